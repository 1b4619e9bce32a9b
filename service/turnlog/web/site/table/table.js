// One match as one token sees it: what is known of it, and how news of it reaches the page.

import { sleep } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";
import { Feed } from "./feed.js";
import { Moves } from "./moves.js";
import { Outbox } from "./outbox.js";
import { headline, showPrompts } from "./prompts.js";
import { namesOf, runClocks, showSeats } from "./seats.js";
import { Signer } from "./signer.js";
import { LINK_EXPOSED, ownKey, showTrust } from "./trust.js";

const JOURNAL_ENTRIES = 40;
const KEPT_ENTRIES = 200;
// Bots move at once. Their moves are shown one by one, but never for long, since clocks run.
const PAUSE_MILLIS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450;
const MOST_LAG_MILLIS = 2500;

export class Table {
  #waiting = [];
  #isShowing = false;
  #awaitedSeq = 0;
  #toldSeq = 0;
  #clockError = 0;
  #hadFocus = false;
  #mayEnrol = true;
  #hasStarted = false;
  #hasStopped = false;
  #giveUp;

  constructor(api, caller, match, game, joinForm) {
    Object.assign(this, { api, caller, game, joinForm, view: null, note: "", keys: [] });
    this.signer = new Signer(api);
    this.signer.onLinkExposed = () => (fill(byId("warning"), LINK_EXPOSED).hidden = false);
    this.#learn(match);
    this.moves = new Moves((command) => this.send("Submit", { command, decisionId: this.#decision() }));
    this.feed = new Feed(api, () => this.#request(true), (...news) => this.#receive(...news));
    this.outbox = new Outbox(this.signer, match.matchId, {
      onBusy: () => this.#lock(),
      onDone: (answer) => this.#accepted(answer),
      onRefused: (error) => (error.name === "BrokenHistory" ? this.#giveUp(error) : this.refuse(error)),
    });
    this.rules = new Map([...game.rules, ...game.generalRules].map(({ id, text }) => [id, text]));
    fill(byId("rules"), [...this.rules].map(([id, text]) => el("li", el("strong", `${id} `), text)));
  }

  nameOf = (seat) => this.names[seat - 1] || `Seat ${seat}`;
  ruleText = (id) => this.rules.get(id) ?? "";
  serverTime = () => Date.now() - this.#clockError;

  send = (rpc, fields) => {
    if (!this.#isLocked()) this.outbox.send(rpc, fields, this.view.seat);
  };

  refuse = (error) => {
    const { rule } = error.metadata ?? {};
    const citation = rule && el("span.muted", `Rule ${rule}: ${this.ruleText(rule)}`);
    fill(byId("refusal"), error.message, citation).hidden = false;
    this.#lock(false);
  };

  async run() {
    await this.#readJournal();
    this.outbox.resend();
    setInterval(() => runClocks(this.serverTime()), 250);
    const givenUp = new Promise((_, reject) => (this.#giveUp = reject));
    await Promise.race([this.feed.run(), givenUp]).catch((error) => {
      this.#hasStopped = true;
      this.feed.stop();
      throw error;
    });
  }

  #learn(match) {
    Object.assign(this, { match, names: namesOf(match) });
  }

  #decision() {
    return this.view.awaited?.find(({ seat }) => seat === this.view.seat)?.decisionId;
  }

  #request(withViews) {
    const display = { board: withViews, forms: withViews, seatNames: this.names };
    return { matchId: this.match.matchId, withSentences: true, withViews, withText: withViews, withHeaderBytes: true, display };
  }

  // The entries from before the page was opened, without their pictures.
  async #readJournal() {
    const afterSeq = Math.max(0, this.match.seq - JOURNAL_ENTRIES);
    try {
      for await (const message of this.api.stream("MatchService/Watch", { ...this.#request(false), afterSeq })) {
        if (!message.update) return;
        this.#tell(message);
      }
    } catch {
      // The table can do without its past, and the feed meets any lasting trouble itself.
    }
  }

  async #receive(message, isLive) {
    await this.signer.saw(this.match.matchId, message);
    const view = message.view ?? message.update?.view;
    if (!view) return;
    this.keys = await this.signer.play.seats(this.match.matchId);
    if (isLive && message.update) this.#clockError = Date.now() - Date.parse(view.time);
    if (!message.update?.header.played) {
      const before = String(this.names);
      this.#learn((await this.api.call("MatchService/GetMatch", { matchId: this.match.matchId })).match);
      if (String(this.names) !== before) this.feed.reopen();
    }
    if (await this.#enrolled(view)) return;
    this.#waiting.push({ message, view, arrived: Date.now() });
    this.#showWaiting();
  }

  // A player whom a service seated gets a key here. The view after that is the first to be shown.
  async #enrolled(view) {
    const { matchId, status, seats, terms } = this.match;
    const seat = seats[view.seat - 1];
    const isOpen = status === "MATCH_STATUS_LOBBY" && terms.engineVersion > 1;
    const lacksKey = seat?.status === "SEAT_STATUS_PLAYER" && !seat.publicKey && !ownKey(this.keys, view.seat);
    if (!(isOpen && lacksKey && this.signer.isAble && this.#mayEnrol)) return false;
    this.#mayEnrol = false;
    try {
      await this.signer.enrol("EnrolKey", { matchId });
      this.feed.hurry();
      return true;
    } catch (error) {
      if (!error.reason) throw error;
      return false; // The start, or another device, was quicker.
    }
  }

  // A host who has only bots for company has nobody to wait for.
  #startIfAlone() {
    const { view, match } = this;
    const isAlone = match.seats.every(({ seat, status }) => seat === view.seat || status === "SEAT_STATUS_BOT");
    if (!view.mayStart || !isAlone || this.#hasStarted || this.#isLocked()) return;
    this.#hasStarted = true;
    this.send("StartMatch", {});
  }

  async #showWaiting() {
    if (this.#isShowing) return;
    this.#isShowing = true;
    while (this.#waiting.length) {
      const { message, view, arrived } = this.#waiting.shift();
      const isLate = document.hidden || Date.now() - arrived > MOST_LAG_MILLIS;
      this.#tell(message);
      this.note = message.note ?? (view.status === this.view?.status ? this.note : "");
      this.view = view;
      if (!this.#waiting.length || (PAUSE_MILLIS && !isLate)) this.#show();
      const isOwn = message.update?.header.actor?.seat === view.seat && this.#decision();
      if (message.update && !isLate && !isOwn) await sleep(this.#decision() ? 0 : PAUSE_MILLIS);
    }
    this.#isShowing = false;
    this.#lock(false);
    this.#startIfAlone();
  }

  #tell({ update, note }) {
    if (!update || Number(update.header.seq) <= this.#toldSeq) return;
    this.#toldSeq = Number(update.header.seq);
    const [journal, words] = [byId("journal"), [...(update.sentences ?? []), note ?? ""].join(" ")];
    const isAtEnd = journal.scrollHeight - journal.scrollTop - journal.clientHeight < 40;
    if (words.trim()) journal.append(el("li", words));
    if (journal.children.length > KEPT_ENTRIES) journal.firstChild.remove();
    if (isAtEnd) journal.scrollTop = journal.scrollHeight;
  }

  #show() {
    if (this.#hasStopped) return;
    const { view, game } = this;
    const [title, question] = headline(this);
    const isFirst = byId("table").hidden;
    this.#noteFocus();
    byId("table").hidden = false;
    byId("table").classList.toggle("boardless", !view.board && !view.table);
    byId("table").dataset.seq = view.seq;
    byId("turn").classList.toggle("mine", title === "Your turn");
    byId("game").textContent = game.name;
    byId("who").textContent = view.seat ? `You are ${this.nameOf(view.seat)}` : "You are watching";
    if (byId("headline").textContent !== title) byId("headline").textContent = title;
    byId("question").textContent = question ?? "";
    byId("table-text").textContent = view.table ?? "";
    document.title = `${title} – ${game.name}`;
    this.moves.show(view);
    showPrompts(this);
    showSeats(this);
    showTrust(this);
    if (isFirst) byId("journal").scrollTop = byId("journal").scrollHeight;
    this.#lock(false);
  }

  #accepted({ receipt }) {
    this.#awaitedSeq = Number(receipt.seq);
    this.signer.play.seats(this.match.matchId).then((keys) => {
      this.keys = keys;
      if (this.view) showTrust(this);
    });
    this.moves.clear();
    if (this.view) this.moves.show(this.view);
    this.#lock(false);
    if (Number(this.feed.after?.seq) < this.#awaitedSeq) this.feed.hurry();
  }

  // Moves are shut from sending one until the page shows its outcome, and all that followed it.
  #isLocked() {
    return this.outbox.isBusy || this.#waiting.length > 0 || Number(this.view?.seq) < this.#awaitedSeq;
  }

  #lock(isNewChange = true) {
    const isLocked = this.#isLocked();
    if (isNewChange) byId("refusal").hidden = true;
    this.#noteFocus();
    byId("actions").disabled = byId("leaving").disabled = isLocked;
    byId("table").ariaBusy = String(isLocked);
    if (!isLocked && this.#hadFocus && document.activeElement === document.body) {
      byId("actions").querySelector("input, select, button, summary")?.focus({ preventScroll: true });
    }
  }

  // Someone who plays by keyboard goes on from the next moves, once the last ones have gone.
  #noteFocus() {
    const focused = document.activeElement;
    if (focused !== document.body) this.#hadFocus = Boolean(focused.closest("#actions, #board"));
  }
}
