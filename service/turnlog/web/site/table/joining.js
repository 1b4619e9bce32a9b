// Turns an invitation into a seat. This browser remembers the seat, so the same link leads back to it.

import { el } from "../lib/dom.js";
import { kept, randomId } from "../lib/link.js";
import { LONGEST_NAME } from "../lib/names.js";
import { toBase64 } from "../signing/formats.js";
import { Signer } from "./signer.js";

export class Invitation {
  constructor(api) {
    this.signer = new Signer(api);
    this.memory = kept("localStorage", `turnlog.invitation.${api.base}${api.token.slice(-24)}`);
  }

  // The seat's token, if this browser has joined with the invitation, or was about to.
  async seatToken() {
    const { request, mayEnrol, seatToken } = this.memory.read() ?? {};
    return seatToken ?? (request && this.#join(request, mayEnrol).catch(() => null));
  }

  keep(seatToken) {
    this.memory.write({ seatToken });
  }

  form(caller, match, onJoined, onRefused) {
    const name = el("input", { required: true, maxLength: LONGEST_NAME, autocomplete: "nickname" });
    const join = el("button.primary", "Take a seat");
    const onsubmit = (event) => {
      event.preventDefault();
      const request = {
        matchId: caller.matchId,
        playerId: caller.playerId ? "" : name.value.trim() || name.value,
        // With this, the server alone cannot have picked the dice.
        entropy: toBase64(crypto.getRandomValues(new Uint8Array(32))),
        requestId: randomId(),
      };
      join.disabled = true;
      this.#join(request, match.terms.engineVersion > 1).then(onJoined, (error) => {
        join.disabled = false;
        onRefused(error);
      });
    };
    return el("form", { onsubmit }, !caller.playerId && el("label", "Your name", name), join);
  }

  // Under the first version of the general rules a seat can have no key.
  async #join(request, mayEnrol) {
    this.memory.write({ request, mayEnrol });
    try {
      const { seatToken } = await (mayEnrol
        ? this.signer.enrol("JoinMatch", request)
        : this.signer.api.call("MatchService/JoinMatch", request));
      this.keep(seatToken);
      return seatToken;
    } catch (error) {
      this.memory.write(null);
      throw error;
    }
  }
}
