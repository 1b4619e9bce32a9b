// Dialogs hold still: what one shows does not change under the pointer.

import { type ComponentChildren, render } from "preact";
import { useState } from "preact/hooks";
import { say } from "./words";

type Close = (answer?: string) => void;

/** Resolves to the answer that it was closed with. */
export function showDialog(label: string, content: (close: Close) => ComponentChildren): Promise<string> {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.ariaLabel = label;
  render(
    content((answer = "") => dialog.close(answer)),
    dialog,
  );
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      render(null, dialog);
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

/** Asks before something that cannot be undone. Resolves to whether the person agreed. */
export async function confirmed(question: string, yes: string, details?: ComponentChildren): Promise<boolean> {
  const answer = await showDialog(question, (close) => (
    <div class="stack">
      <p>{question}</p>
      {details}
      <div class="row end">
        <Button onClick={() => close()}>{say("Cancel")}</Button>
        <Button class="danger" onClick={() => close("yes")}>
          {yes}
        </Button>
      </div>
    </div>
  ));
  return answer === "yes";
}

interface ButtonProps {
  onClick: (event: MouseEvent) => unknown;
  class?: string;
  title?: string;
  disabled?: boolean;
  children: ComponentChildren;
}

export const Button = (props: ButtonProps) => <button type="button" {...props} />;

/** A page without TLS has no clipboard, so `otherwise` shows the text. */
export function CopyButton({ text, otherwise }: { text: string; otherwise: () => void }) {
  const [copied, setCopied] = useState("");
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    } catch {
      otherwise();
    }
  };
  return <Button onClick={copy}>{copied === text ? say("Copied") : say("Copy link")}</Button>;
}
