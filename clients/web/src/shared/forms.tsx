// The fields of a form that the server describes: for a wide choice, or for a game's options.

import { type FormChoice, type FormField, FormFieldKind, type JsonValue, jsonIn } from "@turnlog/client/browser";
import { locale, say } from "./words";

type JsonObject = Record<string, JsonValue>;

const same = (one?: JsonValue, other?: JsonValue) => JSON.stringify(one) === JSON.stringify(other);

export const choiceOf = (field: FormField, value?: JsonValue) =>
  field.choices.find((choice) => same(jsonIn(choice.value), value));

export const valueAt = (json: JsonValue, path: string[]) =>
  path.reduce<JsonValue | undefined>((outer, key) => (outer as JsonObject | undefined)?.[key], json);

/** What has been entered so far, by the fields' labels, so that it outlasts a change of the form. */
export class Draft {
  readonly #entered = new Map<string, JsonValue>();

  value(field: FormField): JsonValue {
    const entered = this.#entered.get(field.label);
    if (Array.isArray(entered) && field.kind === FormFieldKind.SOME_OF) {
      return entered.filter((each) => choiceOf(field, each));
    }
    const isGood = field.kind === FormFieldKind.NUMBER || choiceOf(field, entered);
    return entered !== undefined && isGood ? entered : jsonIn(field.firstValue);
  }

  set(field: FormField, value: JsonValue): void {
    this.#entered.set(field.label, value);
  }

  has(field: FormField, choice: FormChoice): boolean {
    return this.#picked(field).some((each) => same(each, jsonIn(choice.value)));
  }

  toggle(field: FormField, choice: FormChoice): void {
    const value = jsonIn(choice.value);
    const others = this.#picked(field).filter((each) => !same(each, value));
    if (field.kind === FormFieldKind.ONE_OF) this.set(field, value);
    else this.set(field, this.has(field, choice) ? others : [...others, value]);
  }

  isChanged(field: FormField): boolean {
    return !same(this.value(field), jsonIn(field.firstValue));
  }

  /** A copy of a message's JSON, with each field's value at its path. */
  filled(json: JsonValue, fields: FormField[]): JsonValue {
    const whole = structuredClone(json);
    for (const field of fields) {
      let holder = whole as JsonObject;
      for (const key of field.path.slice(0, -1)) {
        holder[key] ??= {};
        holder = holder[key] as JsonObject;
      }
      holder[field.path[field.path.length - 1]] = this.value(field);
    }
    return whole;
  }

  #picked(field: FormField): JsonValue[] {
    const value = this.value(field);
    return field.kind === FormFieldKind.SOME_OF && Array.isArray(value) ? value : [value];
  }
}

interface Props {
  draft: Draft;
  field: FormField;
  onChange: () => void;
}

export function Field(props: Props) {
  const { kind, help } = props.field;
  const Input = kind === FormFieldKind.NUMBER ? NumberInput : kind === FormFieldKind.ONE_OF ? OneOf : SomeOf;
  return (
    <div class="field">
      <Input {...props} />
      {help && <p class="muted">{help}</p>}
    </div>
  );
}

/** The browser holds its text, so that drawing the form again leaves a half-typed number alone. */
function NumberInput({ draft, field }: Props) {
  const [min, max] = [field.minimum, field.maximum].map(Number);
  const typed = (input: HTMLInputElement) => {
    // 2.000 is two in some countries and two thousand in others.
    input.setCustomValidity(/^-?\d*$/.test(input.value) ? "" : say("Type a whole number in plain digits."));
    draft.set(field, Number(input.value));
  };
  const range = say("({least} to {most})", { least: min.toLocaleString(locale), most: max.toLocaleString(locale) });
  return (
    <label>
      <span>
        {field.label} <span class="muted">{range}</span>
      </span>
      <input
        type="number"
        required
        min={min}
        max={max}
        defaultValue={String(draft.value(field))}
        onFocus={(event) => event.currentTarget.select()}
        onInput={(event) => typed(event.currentTarget)}
      />
    </label>
  );
}

function OneOf({ draft, field, onChange }: Props) {
  const pick = (index: number) => {
    draft.toggle(field, field.choices[index]);
    onChange();
  };
  const picked = field.choices.findIndex((choice) => draft.has(field, choice));
  return (
    <label>
      <span>{field.label}</span>
      <select value={picked} onChange={(event) => pick(event.currentTarget.selectedIndex)}>
        {field.choices.map(({ label }, index) => (
          <option key={label} value={index}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

function SomeOf({ draft, field, onChange }: Props) {
  const pick = (choice: FormChoice) => {
    draft.toggle(field, choice);
    onChange();
  };
  return (
    <fieldset>
      <legend>{field.label}</legend>
      {field.choices.map((choice) => (
        <label key={choice.label} class="check">
          <input type="checkbox" checked={draft.has(field, choice)} onChange={() => pick(choice)} />
          {choice.label}
        </label>
      ))}
    </fieldset>
  );
}
