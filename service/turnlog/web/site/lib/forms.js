// A form for a wide choice, built from the view's description of it.

import { button, el } from "./dom.js";
import { locale, say } from "./words.js";

const NUMBER = "FORM_FIELD_KIND_NUMBER";
export const ONE_OF = "FORM_FIELD_KIND_ONE_OF";

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// What a player has entered so far. It outlasts the other seats' moves.
export class Draft {
  #entered = new Map();
  // The number fields' inputs are used again, with whatever is half typed in them.
  inputs = new Map();

  constructor(form) {
    this.form = form;
  }

  value(field) {
    const entered = this.#entered.get(field.label);
    const isOffered = (value) => field.choices.some((choice) => same(choice.value, value));
    if (entered === undefined) return field.firstValue;
    if (field.kind === NUMBER) return entered;
    if (field.kind === ONE_OF) return isOffered(entered) ? entered : field.firstValue;
    return entered.filter(isOffered);
  }

  set(field, value) {
    this.#entered.set(field.label, value);
  }

  has(field, choice) {
    const value = this.value(field);
    return (field.kind === ONE_OF ? [value] : value).some((each) => same(each, choice.value));
  }

  toggle(field, choice) {
    if (field.kind === ONE_OF) return this.set(field, choice.value);
    const others = this.value(field).filter((each) => !same(each, choice.value));
    this.set(field, this.has(field, choice) ? others : [...others, choice.value]);
  }

  get changedFields() {
    return this.form.fields.filter((field) => !same(this.value(field), field.firstValue));
  }

  command(fields = this.form.fields) {
    const command = structuredClone(this.form.command);
    for (const field of fields) {
      const holder = field.path.slice(0, -1).reduce((outer, key) => (outer[key] ??= {}), command);
      holder[field.path.at(-1)] = this.value(field);
    }
    return command;
  }
}

export function formElement(draft, { onChange, onSend, onClose }) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSend(draft.command());
  };
  return el(
    "form.form",
    { onsubmit },
    el("h3", draft.form.title),
    draft.form.fields.map((field) => fieldElement(draft, field, onChange)),
    el("div.row", el("button.primary", say("Send")), button(say("Close"), onClose)),
  );
}

export const fieldElement = (draft, field, onChange) =>
  el("div.field", inputOf(draft, field, onChange), field.help && el("p.muted", field.help));

function inputOf(draft, field, onChange) {
  if (field.kind === NUMBER) {
    const [min, max] = [field.minimum ?? 0, field.maximum ?? 0].map(Number);
    const input = draft.inputs.get(field.label) ?? el("input", { type: "number", name: field.label, required: true, value: draft.value(field) });
    draft.inputs.set(field.label, Object.assign(input, { min, max }));
    input.oninput = () => {
      // 2.000 is two in some countries and two thousand in others.
      input.setCustomValidity(/^-?\d*$/.test(input.value) ? "" : say("Type a whole number in plain digits."));
      draft.set(field, Number(input.value));
    };
    const range = say("({least} to {most})", { least: min.toLocaleString(locale), most: max.toLocaleString(locale) });
    return el("label", el("span", `${field.label} `, el("span.muted", range)), input);
  }
  const pick = (choice) => {
    draft.toggle(field, choice);
    onChange();
  };
  if (field.kind === ONE_OF) {
    const options = field.choices.map((choice) =>
      el("option", { selected: draft.has(field, choice) }, choice.label),
    );
    const select = el("select", { name: field.label, onchange: () => pick(field.choices[select.selectedIndex]) }, options);
    return el("label", el("span", field.label), select);
  }
  const boxes = field.choices.map((choice) => {
    const state = { type: "checkbox", name: `${field.label}: ${choice.label}`, checked: draft.has(field, choice), onchange: () => pick(choice) };
    return el("label", el("input", state), choice.label);
  });
  return el("fieldset", el("legend", field.label), boxes);
}
