// Turns an invitation into a seat. This browser remembers the seat, so the same link leads back to it.

import { el } from "../lib/dom.js";
import { kept, randomId } from "../lib/link.js";
import { LONGEST_NAME } from "../lib/names.js";
import { say } from "../lib/words.js";
import { toBase64 } from "../signing/formats.js";
import { Signer } from "./signer.js";

export class Invitation {
  constructor(api) {
    this.api = api;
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
    const join = el("button.primary", say("Take a seat"));
    addEventListener("storage", () => this.memory.read()?.seatToken && onJoined());
    const onsubmit = (event) => {
      event.preventDefault();
      // Another tab may have joined with this invitation, or be about to.
      const earlier = this.memory.read();
      if (earlier?.seatToken) return onJoined();
      const request = earlier?.request ?? {
        matchId: caller.matchId,
        playerId: caller.playerId ? "" : name.value.trim() || name.value,
        // With this, the server alone cannot have picked the dice.
        entropy: toBase64(crypto.getRandomValues(new Uint8Array(32))),
        requestId: randomId(),
      };
      join.disabled = true;
      this.#join(request, match.terms.signedPlay).then(onJoined, (error) => {
        join.disabled = false;
        onRefused(error);
      });
    };
    return el("form", { onsubmit }, !caller.playerId && el("label", say("Your name"), name), join);
  }

  // A seat gets a key only in a match with signed play.
  async #join(request, mayEnrol) {
    this.memory.write({ request, mayEnrol });
    try {
      const { seatToken } = await (mayEnrol
        ? new Signer(this.api, request.matchId).enrol("JoinMatch", request)
        : this.api.call("MatchService/JoinMatch", request));
      this.keep(seatToken);
      return seatToken;
    } catch (error) {
      if (this.memory.read()?.request?.requestId === request.requestId) this.memory.write(null);
      throw error;
    }
  }
}
