// One match, with whatever the token's role may do to it.

import { button, confirmed, el, fill } from "../lib/dom.js";
import { openReplay, saveRecord } from "../lib/files.js";
import { randomId } from "../lib/link.js";
import { listing, say } from "../lib/words.js";
import { fromHex, toBase64 } from "../signing/formats.js";
import { linksTo } from "./new_table.js";
import { check, errorLine, field, form, select } from "./widgets.js";
import { STATUSES, clockOf, holder, labelsOf, standing, when } from "./words.js";

const UNITS = [[60, say("Minutes")], [3600, say("Hours")], [86_400, say("Days")]];

export class MatchDialog {
  // The latest request. An answer to an earlier one is not shown.
  #asked = null;
  #entry = 0;

  constructor(api, caller, onChange) {
    Object.assign(this, { api, caller, onChange });
    [this.errorLine, this.showError] = errorLine();
    this.dialog = document.body.appendChild(el("dialog.match", { ariaLabel: say("Match") }));
    this.dialog.onclose = () => this.dialog.open || history.replaceState(null, "", location.pathname);
  }

  // An address is `#match=ID`, or `#match=ID&seq=ENTRY`.
  openAddress() {
    const fields = new URLSearchParams(location.hash.slice(1));
    if (fields.has("match") && !fields.has("token")) this.open(fields.get("match"), Number(fields.get("seq")));
  }

  open(matchId, entry = 0) {
    this.#entry = Number.isInteger(entry) && entry > 0 ? entry : 0;
    this.showError(null);
    fill(this.dialog, this.errorLine);
    if (!this.dialog.open) this.dialog.showModal();
    this.#call("MatchService/GetMatch", { matchId }).catch(this.showError);
  }

  async #call(rpc, request) {
    this.#asked = request;
    const isWanted = () => this.#asked === request && this.dialog.open;
    try {
      const { match } = await this.api.call(rpc, request);
      if (match.matchId !== request.matchId) this.#entry = 0;
      if (isWanted()) this.#show(match);
    } catch (error) {
      if (isWanted()) throw error;
    }
  }

  #show(match) {
    this.match = match;
    this.panel = el("div.stack");
    history.replaceState(null, "", `#match=${match.matchId}${this.#entry ? `&seq=${this.#entry}` : ""}`);
    this.showError(null);
    const facts = [
      [say("Id"), match.matchId],
      [say("Namespace"), match.namespace],
      [say("Status"), say("{status}, at entry {seq}", { status: STATUSES[match.status], seq: match.seq })],
      [say("Seats"), match.seats.map((seat) => `${seat.seat}. ${holder(seat)}`).join("\n")],
      [say("Teams"), match.teams?.map(({ seats }) => say("{count:Seat|Seats} {numbers}", { count: seats.length, numbers: listing(seats.map(String)) })).join("\n")],
      [say("How it stands"), standing(match)],
      [say("Clock"), clockOf(match.terms)],
      [say("Deadlines"), match.awaited?.filter(({ deadline }) => deadline).map(({ seat, deadline }) => say("Seat {seat}: {value}", { seat, value: when(deadline) })).join("\n")],
      [say("Scores"), match.result?.scores?.map((score, index) => say("Seat {seat}: {value}", { seat: index + 1, value: score })).join("\n")],
      [say("Note"), match.note],
      [say("Created"), when(match.createTime)],
      [say("Last entry"), when(match.updateTime)],
      [say("Labels"), labelsOf(match)],
    ].filter(([, value]) => value);
    const top = el("div.top", el("h2", say("A match of {game}", match)), button(say("Close"), () => this.dialog.close()));
    const address = el("a", { href: location.href }, location.href);
    facts.push([say("Address"), address]);
    const list = el("dl", facts.map(([name, value]) => [el("dt", name), el("dd", value)]));
    fill(this.dialog, el("div.stack", top, list, el("div.row", this.#actions()), this.errorLine, this.panel));
    this.dialog.querySelector("button").focus();
  }

  #actions() {
    const { api, match, panel } = this;
    const is = (status) => match.status === `MATCH_STATUS_${status}`;
    const hasKeys = match.seats.some(({ publicKey }) => publicKey);
    const hasSecrets = this.caller.rpcs.includes("ListRefusals") && (is("RUNNING") || is("PAUSED"));
    const decidesRestore = match.restorePause && this.caller.rpcs.includes("ListRefusals");
    const actions = [
      ["ExportRecord", true, this.#entry ? say("Open entry {seq} in the viewer", { seq: this.#entry }) : say("Open in the viewer"), () => openReplay(api, match, false, this.#entry)],
      ["ExportRecord", hasSecrets, say("View with every secret"), () => openReplay(api, match, true, this.#entry)],
      ["ExportRecord", true, say("Export the record"), () => saveRecord(api, match)],
      ["CreateToken", true, say("Links to the table"), async () => fill(panel, await linksTo(api, match))],
      ["StartMatch", is("LOBBY"), say("Start"), () => this.#change("StartMatch", { dropOpenSeats: this.#hasFreeSeat() })],
      ["PauseMatch", is("RUNNING"), say("Pause…"), () => this.#askForNote(say("Pause"), "PauseMatch")],
      ["ResumeMatch", is("PAUSED") && !match.restorePause, say("Resume"), () => this.#change("ResumeMatch", {})],
      ["ResumeMatch", decidesRestore, say("Play on with fresh dice"), () => this.#change("ForkMatch", { afterRestore: true })],
      ["ResumeMatch", decidesRestore, say("Resume with the old dice"), () => this.#change("ResumeMatch", {})],
      ["GiveTime", clockOf(match.terms) && (is("RUNNING") || is("PAUSED")), say("Give time…"), () => this.#askForTime()],
      ["AbortMatch", !match.result, say("Call off…"), () => this.#askForNote(say("Call the match off"), "AbortMatch")],
      ["ReplaceKey", hasKeys && !is("LOBBY") && !match.result, say("Replace a key…"), () => this.#askForKey()],
      ["RecordRuling", match.result, say("Rule…"), () => this.#askForRuling()],
      ["ResumeMatch", match.result, say("Play on from an entry…"), () => this.#askForFork(true)],
      ["ForkMatch", match.result, say("Fork…"), () => this.#askForFork(false)],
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
    await this.#call(`${service}/${rpc}`, request);
    this.onChange();
  }

  #ask(fields, label, work) {
    fill(this.panel, form(fields, label, work)).querySelector("input").focus();
  }

  #askForNote(label, rpc) {
    const note = el("input", { maxLength: 2000 });
    this.#ask(field(say("A note, which the players can read"), note), label, () => this.#change(rpc, { note: note.value }));
  }

  #askForTime() {
    const seat = select(this.match.seats.filter(({ bot, resigned }) => !bot && !resigned).map((each) => [each.seat, `${each.seat}. ${holder(each)}`]));
    const [count, unit] = [el("input", { type: "number", min: 1, required: true }), select(UNITS)];
    const note = el("input", { maxLength: 2000 });
    const fields = [el("div.fields", field(say("Seat"), seat), field(say("How much"), count), field(say("Unit"), unit)), field(say("A note, which the players can read"), note)];
    this.#ask(fields, say("Give the time"), () => this.#change("GiveTime", { seat: Number(seat.value), time: `${count.value * unit.value}s`, note: note.value }));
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
    const { matchId, seats, result } = this.match;
    const reason = el("input", { required: true, maxLength: 2000 });
    const ranks = seats.map((_, index) =>
      el("input", { type: "number", min: 1, max: seats.length, required: true, value: result.ranks?.[index] ?? "" }),
    );
    const places = el("fieldset.fields", ranks.map((rank, index) => field(say("Place of seat {seat}", { seat: index + 1 }), rank)));
    const isVoid = el("input", { onchange: () => (places.disabled = isVoid.checked) });
    const fields = [field(say("The reason, which the players can read"), reason), places, check(say("Void the match instead"), isVoid)];
    this.#ask(fields, say("Record the ruling"), async () => {
      const outcome = isVoid.checked ? { voidMatch: true } : { ranks: ranks.map(({ value }) => Number(value)) };
      const winners = seats.map(({ seat }) => seat).filter((seat) => outcome.ranks?.[seat - 1] === 1);
      const what = isVoid.checked ? say("The match is void.") : standing({ seats, result: { winners } });
      if (!(await confirmed(say("A ruling stays in the record for good. Record this one?"), say("Record it"), el("p", el("strong", what))))) return;
      await this.#change("RecordRuling", { matchId, reason: reason.value, ...outcome }, "AuditService");
    });
  }

  #askForFork(samePlayers) {
    const { seats, seq: last } = this.match;
    const seq = el("input", { type: "number", min: 1, max: last, required: true, value: this.#entry || "" });
    const shuffle = el("input", { checked: true });
    const fields = [field(say("Go on from after entry"), seq), check(say("Shuffle what nobody had seen"), shuffle)];
    const isBot = (seat) => seat.bot && !seat.playerId;
    const seating = samePlayers
      ? { samePlayers }
      : { playerIds: seats.map(({ playerId }) => playerId ?? ""), bots: Object.fromEntries(seats.filter(isBot).map(({ seat, bot }) => [seat, bot])) };
    const label = samePlayers ? say("Play on with the same players") : say("Create the fork");
    this.#ask(fields, label, () => this.#change("ForkMatch", { seq: seq.value, keepOrder: !shuffle.checked, ...seating }));
  }
}
