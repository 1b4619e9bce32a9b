// Sends one change at a time. It is stored with its request id before it leaves, so after a reload
// or a broken connection it is sent again, and the server applies it once.

import { kept, randomId } from "../lib/link.js";

export class Outbox {
  constructor(signer, matchId, { onBusy, onDone, onRefused }) {
    Object.assign(this, { signer, matchId, onBusy, onDone, onRefused, isBusy: false });
    this.unsent = kept("sessionStorage", `turnlog.unsent.${signer.api.token.slice(-24)}`);
  }

  send(rpc, fields, seat) {
    if (this.isBusy) return;
    const change = { rpc, seat, request: { matchId: this.matchId, ...fields, requestId: randomId() } };
    this.unsent.write(change);
    this.#deliver(change);
  }

  resend() {
    const change = this.unsent.read();
    if (change) this.#deliver(change);
  }

  async #deliver({ rpc, request, seat }) {
    this.isBusy = true;
    this.onBusy();
    const settle = (tell) => (outcome) => {
      this.unsent.write(null);
      this.isBusy = false;
      tell(outcome);
    };
    await this.signer.send(rpc, request, seat).then(settle(this.onDone), settle(this.onRefused));
  }
}

// The second tap of a double tap would land on whatever button the first one brought up.
export function ignoreDoubleTaps(root) {
  let lastTap = -Infinity;
  const onClick = (event) => {
    if (!event.target.closest("#actions button, #leaving button, #place button, dialog button, .spot")) return;
    const isSecondTap = event.pointerType === "touch" && event.timeStamp - lastTap < 350;
    if (event.detail > 1 || isSecondTap) {
      event.stopPropagation();
      event.preventDefault();
    }
    lastTap = event.timeStamp;
  };
  root.addEventListener("click", onClick, true);
  root.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
}
