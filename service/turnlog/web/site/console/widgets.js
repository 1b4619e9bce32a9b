// Fields, forms and links, as the console's parts use them.

import { copyButton, el, fill } from "../lib/dom.js";
import { say } from "../lib/words.js";

export const field = (label, input) => el("label", label, input);
export const check = (label, input) => el("label.check", Object.assign(input, { type: "checkbox" }), label);

// `options` are pairs of a value and its label.
export const select = (options) => el("select", options.map(([value, label]) => el("option", { value }, label)));

export function errorLine() {
  const line = el("p.error", { role: "alert", hidden: true });
  const show = (error) => {
    const rule = error?.metadata?.rule;
    fill(line, error?.message, rule && ` (${rule})`).hidden = !error;
  };
  return [line, show];
}

// A form that is sent once at a time, and shows what went wrong.
export function form(children, label, work) {
  const [line, show] = errorLine();
  const send = el("button.primary", label);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (send.disabled) return;
    send.disabled = true;
    await work().then(() => show(null), show);
    send.disabled = false;
  };
  return el("form", { onsubmit }, children, send, line);
}

export function tableLink(label, token, verb = say("Open")) {
  const href = new URL(`table#token=${token}`, location.href).href;
  const row = el("div.link", el("bdi", label), el("a", { href, target: "_blank", rel: "noreferrer" }, verb));
  const text = el("input", { value: href, readOnly: true, ariaLabel: say("Link for {label}", { label }) });
  row.append(copyButton(href, () => row.appendChild(text).select()));
  return row;
}
