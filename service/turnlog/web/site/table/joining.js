// Turns an invitation into a seat. This browser remembers the seat, so the same link leads back to it.

import { el } from "../lib/dom.js";
import { kept, randomBytes, randomId } from "../lib/link.js";

export class Invitation {
  constructor(api) {
    this.api = api;
    this.memory = kept("localStorage", `turnlog.invitation.${api.base}${api.token.slice(-24)}`);
  }

  // The seat's token, if this browser has joined with the invitation, or was about to.
  async seatToken() {
    const { request, seatToken } = this.memory.read() ?? {};
    return seatToken ?? (request && this.#join(request).catch(() => null));
  }

  form(caller, onJoined, onRefused) {
    const name = el("input", { required: true, maxLength: 24, autocomplete: "nickname" });
    const join = el("button.primary", "Take a seat");
    const onsubmit = (event) => {
      event.preventDefault();
      const request = {
        matchId: caller.matchId,
        playerId: caller.playerId ? "" : name.value.trim(),
        // With this, the server alone cannot have picked the dice.
        entropy: btoa(String.fromCharCode(...randomBytes(32))),
        requestId: randomId(),
      };
      join.disabled = true;
      this.#join(request).then(onJoined, (error) => {
        join.disabled = false;
        onRefused(error);
      });
    };
    return el("form", { onsubmit }, !caller.playerId && el("label", "Your name", name), join);
  }

  async #join(request) {
    this.memory.write({ request });
    try {
      const { seatToken } = await this.api.call("MatchService/JoinMatch", request);
      this.memory.write({ seatToken });
      return seatToken;
    } catch (error) {
      this.memory.write(null);
      throw error;
    }
  }
}
