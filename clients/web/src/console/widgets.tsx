// Fields and forms, as the console's parts use them. The browser holds what is typed, until the form is sent.

import type { ComponentChildren, InputHTMLAttributes, SelectHTMLAttributes } from "preact";
import { useState } from "preact/hooks";
import { messageOf, ruleOf } from "../shared/connection";

export type Options = [value: string | number, label: string][];

export const text = (data: FormData, name: string) => String(data.get(name) ?? "").trim();
export const number = (data: FormData, name: string) => Number(data.get(name));

export const Input = ({ label, ...input }: { label: string } & InputHTMLAttributes<HTMLInputElement>) => (
  <label>
    {label}
    <input {...(input as object)} />
  </label>
);

export const Check = ({ label, ...input }: { label: string } & InputHTMLAttributes<HTMLInputElement>) => (
  <label class="check">
    <input type="checkbox" {...(input as object)} />
    {label}
  </label>
);

export const Select = ({
  label,
  options,
  ...select
}: { label: string; options: Options } & SelectHTMLAttributes<HTMLSelectElement>) => (
  <label>
    {label}
    <select {...(select as object)}>
      {options.map(([value, name]) => (
        <option key={value} value={value}>
          {name}
        </option>
      ))}
    </select>
  </label>
);

export function ErrorLine({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <p class="error" role="alert">
      {messageOf(error)}
      {ruleOf(error) && ` (${ruleOf(error)})`}
    </p>
  );
}

interface FormProps {
  label: string;
  onSend: (data: FormData) => Promise<unknown>;
  children: ComponentChildren;
}

/** It is sent once at a time, and shows what went wrong. */
export function Form({ label, onSend, children }: FormProps) {
  const [state, setState] = useState<{ isBusy?: boolean; error?: unknown }>({});
  const onSubmit = async (event: Event) => {
    event.preventDefault();
    if (state.isBusy) return;
    setState({ isBusy: true });
    await onSend(new FormData(event.target as HTMLFormElement)).then(
      () => setState({}),
      (error) => setState({ error }),
    );
  };
  return (
    <form onSubmit={onSubmit}>
      {children}
      <button type="submit" class="primary" disabled={state.isBusy}>
        {label}
      </button>
      <ErrorLine error={state.error} />
    </form>
  );
}
