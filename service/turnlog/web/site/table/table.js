// One match as one token sees it: what is known of it, and how news of it reaches the page.

import { sleep } from "../lib/api.js";
import { byId, el, fill, update } from "../lib/dom.js";
import { locale, say } from "../lib/words.js";
import { Bell } from "./bell.js";
import { Board } from "./board.js";
import { cardOf } from "./cards.js";
import { Feed } from "./feed.js";
import { Journal } from "./journal.js";
import { hasReopened, lacksKey } from "./lobby.js";
import { Moves } from "./moves.js";
import { Outbox } from "./outbox.js";
import { headline, isForced, showPrompts } from "./prompts.js";
import { namesOf, runClocks, showSeats } from "./seats.js";
import { Signer } from "./signer.js";
import { ownKey, showTrust } from "./trust.js";

const JOURNAL_ENTRIES = 30;
const NARROW = matchMedia("(max-width: 600px)");
// Bots move at once. Their moves are shown one by one, but never for long, since clocks run.
const PAUSE_MILLIS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450;
const MOST_LAG_MILLIS = 2500;
const RULING_POLL_MILLIS = 5000;

export class Table {
  #waiting = [];
  #isShowing = false;
  #awaitedSeq = 0;
  #journal = new Journal();
  #bell = new Bell();
  #needsText = false;
  #hadFocus = false;
  #mayEnrol = true;
  #hasStarted = false;
  #hasStopped = false;
  #giveUp;

  constructor(api, caller, match, game, joinForm) {
    Object.assign(this, { api, caller, game, joinForm, view: null, note: "", keys: [] });
    this.signer = new Signer(api, match.matchId);
    this.#learn(match);
    this.board = new Board();
    this.moves = new Moves(this.board, (command) => this.send("Submit", { command, decisionId: this.#decision() }));
    this.feed = new Feed(api, {
      request: () => this.#request(true),
      receive: (...news) => this.#receive(...news),
      isFarBehind: async (seq) => (await this.#getMatch()).seq - seq > JOURNAL_ENTRIES,
    });
    NARROW.onchange = () => this.feed.refresh();
    this.outbox = new Outbox(this.signer, match.matchId, {
      onBusy: () => this.#lock(),
      onDone: (answer) => this.#accepted(answer),
      onRefused: (error) => (error.name === "BrokenHistory" ? this.#giveUp(error) : this.readKeys().then(() => this.refuse(error))),
    });
    this.rules = new Map([...game.rules, ...game.generalRules].map(({ id, text }) => [id, text]));
    fill(byId("how-text"), (game.howToPlay ?? [game.summary]).map((text) => el("p", text)));
    fill(byId("rules"), [...this.rules].map(([id, text]) => el("li", el("strong", `${id} `), text)));
  }

  nameOf = (seat) => this.names[seat - 1] || say("Seat {seat}", { seat });
  ruleText = (id) => this.rules.get(id) ?? "";
  serverTime = () => Date.now() - this.api.clockError;

  // What was confirmed in a dialog is sent even while other seats' moves are being shown. It names what it answers.
  send = (rpc, fields) => {
    if (!this.#awaitsOutcome()) this.outbox.send(rpc, fields, this.view.seat);
  };

  get isHandedOver() {
    return Boolean(ownKey(this.keys, this.view.seat)?.isHandedOver);
  }

  enrol = async () => {
    await this.signer.enrol("EnrolKey", { matchId: this.match.matchId });
    this.feed.hurry();
  };

  async readKeys() {
    this.keys = await this.signer.play.seats(this.match.matchId);
    if (this.view && !this.#waiting.length) this.#show();
  }

  refuse = (error) => {
    const { rule } = error.metadata ?? {};
    const citation = rule && el("span.muted", say("Rule {rule}: {text}", { rule, text: this.ruleText(rule) }));
    fill(byId("refusal"), error.message, citation).hidden = false;
    this.#lock(false);
  };

  async run() {
    await this.#readJournal(Number(this.match.seq));
    this.outbox.resend();
    setInterval(() => runClocks(this.serverTime()), 250);
    const givenUp = new Promise((_, reject) => (this.#giveUp = reject));
    await Promise.race([this.#follow(), givenUp]).catch((error) => {
      this.#hasStopped = true;
      this.feed.stop();
      throw error;
    });
  }

  // A watch ends with its match, and a ruling may come at any time after that.
  async #follow() {
    await this.feed.run();
    while (!this.#hasStopped) {
      await sleep(RULING_POLL_MILLIS);
      if (document.hidden) continue;
      const answer = await this.api.callOnce("MatchService/GetMatch", { matchId: this.match.matchId }).catch((error) => ({ error }));
      if (answer.error && !answer.error.retryable) return;
      if (Number(answer.match?.seq) > Number(this.feed.after?.seq)) await this.feed.run();
    }
  }

  #learn(match) {
    Object.assign(this, { match, names: namesOf(match) });
  }

  #decision() {
    return this.view.awaited?.find(({ seat }) => seat === this.view.seat)?.decisionId;
  }

  async #getMatch() {
    return (await this.api.call("MatchService/GetMatch", { matchId: this.match.matchId })).match;
  }

  #request(withViews) {
    const parts = withViews && { scene: true, questions: true, panels: true, forms: true, compact: NARROW.matches };
    const display = { ...parts, seatNames: this.names, locale };
    return { matchId: this.match.matchId, withSentences: true, withViews, withText: withViews && this.#needsText, withHeaderBytes: withViews, display };
  }

  // The last entries up to `seq` that the page has missed, without their pictures.
  async #readJournal(seq) {
    const afterSeq = Math.max(this.#journal.toldSeq, seq - JOURNAL_ENTRIES);
    if (afterSeq >= seq) return;
    try {
      for await (const message of this.api.stream("MatchService/Watch", { ...this.#request(false), afterSeq })) {
        this.#journal.tell(message);
        if (!message.update || this.#journal.toldSeq >= seq) return;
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
    if (isLive && message.update) this.api.clockError = Date.now() - Date.parse(view.time);
    if (!message.update?.header.played) {
      const before = String(this.names);
      this.#learn(await this.#getMatch());
      if (String(this.names) !== before) this.feed[view.scene ? "refresh" : "reopen"]();
    }
    if (view.scene?.isWhole && !view.scene.width && !this.#needsText) {
      this.#needsText = true; // The game has no drawing.
      return this.feed.refresh();
    }
    if (await this.#enrolled(view)) return;
    if (message.view) {
      while (this.#isShowing) await sleep(50);
      await this.#readJournal(Number(view.seq));
    }
    this.#waiting.push({ message, view, arrived: Date.now() });
    this.#showWaiting();
  }

  // A player whom a service seated gets a key here, but agrees to a second start only by a click.
  // The view after that is the first to be shown.
  async #enrolled(view) {
    if (!(lacksKey(this, view.seat) && !hasReopened(this) && this.signer.isAble && this.#mayEnrol)) return false;
    this.#mayEnrol = false;
    try {
      await this.enrol();
      return true;
    } catch (error) {
      if (!error.reason) throw error;
      return false; // Another device was quicker.
    }
  }

  // A host who has only bots for company has nobody to wait for.
  #startIfAlone() {
    const { view, match } = this;
    const isAlone = match.seats.every(({ seat, status }) => seat === view.seat || status === "SEAT_STATUS_BOT");
    if (!view.mayStart || !isAlone || lacksKey(this, view.seat) || this.#hasStarted || this.#isLocked()) return;
    this.#hasStarted = true;
    this.send("StartMatch", {});
  }

  async #showWaiting() {
    if (this.#isShowing) return;
    this.#isShowing = true;
    while (this.#waiting.length) {
      const { message, view, arrived } = this.#waiting.shift();
      const isLate = document.hidden || Date.now() - arrived > MOST_LAG_MILLIS;
      this.#journal.tell(message);
      const sliding = this.board.take(view, PAUSE_MILLIS > 0 && !isLate);
      this.note = message.note ?? (view.status === this.view?.status ? this.note : "");
      this.view = view;
      if (!this.#waiting.length || (PAUSE_MILLIS && !isLate)) this.#show();
      const isOwn = message.update?.header.actor?.seat === view.seat && this.#decision();
      if (message.update && !isLate && !isOwn) await sleep(this.#decision() ? 0 : Math.max(PAUSE_MILLIS, sliding));
    }
    this.#isShowing = false;
    this.#lock(false);
    this.#startIfAlone();
  }

  #show() {
    if (this.#hasStopped) return;
    const { view, game } = this;
    const { title, text, card, isMine } = headline(this);
    this.#noteFocus();
    byId("table").hidden = false;
    byId("table").classList.toggle("boardless", !this.board.isDrawn && !view.table);
    byId("table").dataset.seq = view.seq;
    if (isMine && !byId("turn").matches(".mine")) this.#bell.ring();
    byId("turn").classList.toggle("mine", Boolean(isMine));
    byId("game").textContent = game.name;
    byId("who").textContent = view.seat ? say("You are {name}", { name: this.nameOf(view.seat) }) : say("You are watching");
    if (byId("headline").textContent !== title) byId("headline").textContent = title;
    byId("question").textContent = text ?? "";
    update("subject", [card], () => cardOf(card));
    document.title = `${title} – ${game.name}`;
    this.moves.show(this.isHandedOver ? {} : view);
    showPrompts(this);
    showSeats(this);
    showTrust(this);
    this.#journal.follow();
    this.#lock(false);
  }

  #accepted({ receipt }) {
    this.#awaitedSeq = Number(receipt.seq);
    this.moves.clear();
    this.#lock(false);
    this.readKeys();
    if (Number(this.feed.after?.seq) < this.#awaitedSeq) this.feed.hurry();
  }

  // Moves are shut from sending one until the page shows its outcome, and all that followed it.
  #isLocked() {
    return this.#awaitsOutcome() || this.#waiting.length > 0;
  }

  #awaitsOutcome() {
    return this.outbox.isBusy || Number(this.view?.seq) < this.#awaitedSeq;
  }

  #lock(isNewChange = true) {
    const isLocked = this.#isLocked();
    if (isNewChange) byId("refusal").hidden = true;
    this.#noteFocus();
    // Typing in a form goes on while the other seats' moves are shown.
    byId("actions").disabled = this.outbox.isBusy;
    for (const part of document.querySelectorAll("#prompts, #leaving")) part.disabled = isLocked;
    for (const part of document.querySelectorAll("#moves button, #place fieldset")) part.disabled = isLocked || isForced(this.view ?? {});
    byId("table").ariaBusy = String(isLocked);
    if (!isLocked && this.#hadFocus && document.activeElement === document.body) {
      byId("actions").querySelector("input, select, button, summary")?.focus({ preventScroll: true });
    }
  }

  // Someone who plays by keyboard goes on from the next moves, once the last ones have gone.
  #noteFocus() {
    const focused = document.activeElement;
    if (focused !== document.body) this.#hadFocus = Boolean(focused.closest("#actions, #place fieldset"));
  }
}
