// Builds elements. A string always becomes a text node, never markup.

import { say } from "./words.js";

export const byId = (id) => document.getElementById(id);

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

// `el("button.primary", {type: "submit"}, "Send")`. The object of properties is optional.
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  return fill(node, children);
}

export const button = (label, onclick, kind = "plain") =>
  el(`button.${kind}`, { type: "button", onclick }, label);

// Asks before something that cannot be undone. Resolves to whether the person agreed.
export function confirmed(question, yes, ...more) {
  return new Promise((resolve) => {
    const dialog = el("dialog", el("p", question), more);
    dialog.append(
      el(
        "div.row",
        button(say("Cancel"), () => dialog.close()),
        button(yes, () => dialog.close("yes"), "danger"),
      ),
    );
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
    document.body.appendChild(dialog).showModal();
  });
}

export function download(name, blob) {
  const link = el("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// A page without TLS has no clipboard, so `otherwise` shows the text.
export function copyButton(text, otherwise) {
  const copy = button(say("Copy link"), async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = say("Copied");
    } catch {
      copy.disabled = true;
      otherwise();
    }
  });
  return copy;
}

const shown = new Map();

// Rebuilds a part only when what it says has changed, so that it keeps the focus.
export function update(id, key, build) {
  if (shown.get(id) !== JSON.stringify(key)) fill(byId(id), build());
  shown.set(id, JSON.stringify(key));
}
