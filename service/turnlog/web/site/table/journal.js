// What happened. It stays scrolled to the latest news, unless the player has scrolled back.

import { byId, el } from "../lib/dom.js";

const KEPT_ENTRIES = 200;

export class Journal {
  #list = byId("journal");
  #follows = true;
  #isHandled = false;
  toldSeq = 0;

  constructor() {
    new ResizeObserver(() => this.follow()).observe(this.#list);
    // A change of layout scrolls it too, and that is not the player's wish.
    for (const kind of ["wheel", "pointerdown", "touchmove", "keydown"]) {
      this.#list.addEventListener(kind, () => (this.#isHandled = true), { passive: true });
    }
    this.#list.onscroll = () => {
      const { scrollHeight, scrollTop, clientHeight } = this.#list;
      if (this.#isHandled) this.#follows = scrollHeight - scrollTop - clientHeight < 40;
    };
  }

  tell({ update, note }) {
    const seq = Number(update?.header.seq ?? 0);
    if (seq <= this.toldSeq) return;
    if (this.toldSeq && seq > this.toldSeq + 1) this.#list.append(el("li", "…"));
    this.toldSeq = seq;
    const words = [...(update.sentences ?? []), note ?? ""].join(" ");
    if (words.trim()) this.#list.append(el("li", words));
    while (this.#list.children.length > KEPT_ENTRIES) this.#list.firstChild.remove();
    this.follow();
  }

  follow() {
    if (!this.#follows) return;
    this.#list.scrollTop = this.#list.scrollHeight;
    this.#isHandled = false;
  }
}
