// A page's state lives in plain classes, and is drawn again whenever one says that it has changed.

import { type ComponentChild, render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export class Model {
  readonly #listeners = new Set<() => void>();

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  changed(): void {
    for (const listener of this.#listeners) listener();
  }
}

export function useRedraw(): () => void {
  const [, setCount] = useState(0);
  return () => setCount((count) => count + 1);
}

export function useModel(model: Model): void {
  const redraw = useRedraw();
  useLayoutEffect(() => model.listen(redraw), [model]);
}

export function show(page: ComponentChild): void {
  render(page, document.getElementById("app") ?? document.body);
}
