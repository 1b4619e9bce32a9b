// One match, with whatever the token's role may do to it.

import { button, el, fill } from "../lib/dom.js";
import { openReplay, saveRecord } from "../lib/files.js";
import { randomId } from "../lib/link.js";
import { listing, say } from "../lib/words.js";
import { fromHex, toBase64 } from "../signing/formats.js";
import { linksTo } from "./new_table.js";
import { check, errorLine, field, form, select } from "./widgets.js";
import { STATUSES, holder, labelsOf, standing, when } from "./words.js";

export class MatchDialog {
  constructor(api, caller, onChange) {
    Object.assign(this, { api, caller, onChange });
    [this.errorLine, this.showError] = errorLine();
    this.panel = el("div.stack");
    this.dialog = document.body.appendChild(el("dialog.match", { ariaLabel: say("Match") }));
  }

  async open(matchId) {
    if (!this.dialog.open) fill(this.dialog, this.errorLine).showModal();
    this.api.call("MatchService/GetMatch", { matchId }).then(({ match }) => this.#show(match), this.showError);
  }

  #show(match) {
    this.match = match;
    this.showError(null);
    const facts = [
      [say("Id"), match.matchId],
      [say("Namespace"), match.namespace],
      [say("Status"), say("{status}, at entry {seq}", { status: STATUSES[match.status], seq: match.seq })],
      [say("Seats"), match.seats.map((seat) => `${seat.seat}. ${holder(seat)}`).join("\n")],
      [say("Teams"), match.teams?.map(({ seats }) => say("{count:Seat|Seats} {numbers}", { count: seats.length, numbers: listing(seats.map(String)) })).join("\n")],
      [say("How it stands"), standing(match)],
      [say("Scores"), match.result?.scores?.map((score, index) => say("Seat {seat}: {value}", { seat: index + 1, value: score })).join("\n")],
      [say("Note"), match.note],
      [say("Created"), when(match.createTime)],
      [say("Last entry"), when(match.updateTime)],
      [say("Labels"), labelsOf(match)],
    ].filter(([, value]) => value);
    const top = el("div.top", el("h2", say("A match of {game}", match)), button(say("Close"), () => this.dialog.close()));
    const list = el("dl", facts.map(([name, value]) => [el("dt", name), el("dd", value)]));
    fill(this.dialog, el("div.stack", top, list, el("div.row", this.#actions()), this.errorLine, fill(this.panel)));
    this.dialog.querySelector("button").focus();
  }

  #actions() {
    const { api, match } = this;
    const is = (status) => match.status === `MATCH_STATUS_${status}`;
    const hasKeys = match.seats.some(({ publicKey }) => publicKey);
    const hasSecrets = this.caller.rpcs.includes("ListRefusals") && (is("RUNNING") || is("PAUSED"));
    const decidesRestore = match.restorePause && this.caller.rpcs.includes("ListRefusals");
    const actions = [
      ["ExportRecord", true, say("Open in the viewer"), () => openReplay(api, match)],
      ["ExportRecord", hasSecrets, say("View with every secret"), () => openReplay(api, match, true)],
      ["ExportRecord", true, say("Export the record"), () => saveRecord(api, match)],
      ["CreateToken", true, say("Links to the table"), async () => fill(this.panel, await linksTo(api, match))],
      ["StartMatch", is("LOBBY"), say("Start"), () => this.#change("StartMatch", { dropOpenSeats: this.#hasFreeSeat() })],
      ["PauseMatch", is("RUNNING"), say("Pause…"), () => this.#askForNote(say("Pause"), "PauseMatch")],
      ["ResumeMatch", is("PAUSED") && !match.restorePause, say("Resume"), () => this.#change("ResumeMatch", {})],
      ["ResumeMatch", decidesRestore, say("Play on with fresh dice"), () => this.#change("ForkMatch", { afterRestore: true })],
      ["ResumeMatch", decidesRestore, say("Resume with the old dice"), () => this.#change("ResumeMatch", {})],
      ["AbortMatch", !match.result, say("Call off…"), () => this.#askForNote(say("Call the match off"), "AbortMatch")],
      ["ReplaceKey", hasKeys && !is("LOBBY") && !match.result, say("Replace a key…"), () => this.#askForKey()],
      ["RecordRuling", match.result, say("Rule…"), () => this.#askForRuling()],
      ["ForkMatch", match.result, say("Fork…"), () => this.#askForFork()],
    ];
    const run = (work) => async (event) => {
      if (event.detail > 1) return;
      this.showError(null);
      await Promise.resolve(work()).catch(this.showError);
    };
    return actions
      .filter(([rpc, applies]) => applies && this.caller.rpcs.includes(rpc))
      .map(([, , label, work]) => button(label, run(work)));
  }

  #hasFreeSeat() {
    return this.match.seats.some(({ status, missedStart }) => missedStart || /OPEN|RESERVED/.test(status));
  }

  async #change(rpc, fields, service = "MatchService") {
    const request = { matchId: this.match.matchId, ...fields, requestId: randomId() };
    this.#show((await this.api.call(`${service}/${rpc}`, request)).match);
    this.onChange();
  }

  #ask(fields, label, work) {
    fill(this.panel, form(fields, label, work)).querySelector("input").focus();
  }

  #askForNote(label, rpc) {
    const note = el("input", { maxLength: 2000 });
    this.#ask(field(say("A note, which the players can read"), note), label, () => this.#change(rpc, { note: note.value }));
  }

  #askForKey() {
    const keyed = this.match.seats.filter(({ publicKey }) => publicKey);
    const seat = select(keyed.map((each) => [each.seat, `${each.seat}. ${holder(each)}`]));
    const key = el("input", { required: true, pattern: "\\s*[0-9a-fA-F]{64}\\s*", title: say("64 hex digits") });
    const fields = [field(say("Seat"), seat), field(say("The key that the player's new device shows"), key)];
    this.#ask(fields, say("Replace the key"), () =>
      this.#change("ReplaceKey", { seat: Number(seat.value), publicKey: toBase64(fromHex(key.value.trim())) }),
    );
  }

  #askForRuling() {
    const { seats, result } = this.match;
    const reason = el("input", { required: true, maxLength: 2000 });
    const ranks = seats.map((_, index) =>
      el("input", { type: "number", min: 1, max: seats.length, required: true, value: result.ranks?.[index] ?? 1 }),
    );
    const places = el("fieldset.fields", ranks.map((rank, index) => field(say("Place of seat {seat}", { seat: index + 1 }), rank)));
    const isVoid = el("input", { onchange: () => (places.disabled = isVoid.checked) });
    const fields = [field(say("The reason, which the players can read"), reason), places, check(say("Void the match instead"), isVoid)];
    this.#ask(fields, say("Record the ruling"), () => {
      const outcome = isVoid.checked ? { voidMatch: true } : { ranks: ranks.map(({ value }) => Number(value)) };
      return this.#change("RecordRuling", { reason: reason.value, ...outcome }, "AuditService");
    });
  }

  #askForFork() {
    const { seats, seq: last } = this.match;
    const seq = el("input", { type: "number", min: 1, max: last, required: true });
    const shuffle = el("input", { checked: true });
    const fields = [field(say("Go on from after entry"), seq), check(say("Shuffle what nobody had seen"), shuffle)];
    const isBot = (seat) => seat.bot && !seat.playerId;
    this.#ask(fields, say("Create the fork"), () =>
      this.#change("ForkMatch", {
        seq: seq.value,
        keepOrder: !shuffle.checked,
        playerIds: seats.map(({ playerId }) => playerId ?? ""),
        bots: Object.fromEntries(seats.filter(isBot).map(({ seat, bot }) => [seat, bot])),
      }),
    );
  }
}
