// One match as one token sees it: what is known of it, and how news of it reaches the page.

import * as pb from "@turnlog/client/browser";
import { type Connection, reasonOf } from "../../shared/connection";
import { Model } from "../../shared/model";
import { asRead, nameIn } from "../../shared/names";
import { millis, sleep } from "../../shared/time";
import { locale, say } from "../../shared/words";
import { Feed, type Wanted } from "./feed";
import type { Invitation } from "./invitation";
import { Journal, PAST_ENTRIES } from "./journal";
import { Moves } from "./moves";
import { type Fields, Outbox, type Rpc } from "./outbox";
import { Playback, type Step, updateIn } from "./playback";
import { Rematch } from "./rematch";
import { Scene } from "./scene";

/** A phone gets the compact scene. It and an upright tablet fold away what is not needed to answer. */
const PHONE = matchMedia("(max-width: 700px), (max-height: 500px)");
export const NARROW = matchMedia(`${PHONE.media}, (max-width: 1100px) and (orientation: portrait)`);
export const STILL = matchMedia("(prefers-reduced-motion: reduce)");
/** A watch ends with its match, so a ruling or a rematch is looked for this often. */
const [POLL_MILLIS, EAGER_POLL_MILLIS] = [3000, 1000];

/** What is known before the table opens. */
export interface Opening {
  connection: Connection;
  invitation: Invitation;
  caller: pb.GetCallerResponse;
  game: pb.Game;
  match: pb.Match;
  canSign: boolean;
}

function namesIn({ seats }: pb.Match): string[] {
  const names = seats.map(({ seat, playerId, bot }) => nameIn(playerId) || (bot ? say("Bot {seat}", { seat }) : ""));
  const isShared = (name: string) => name && names.filter((other) => asRead(other) === asRead(name)).length > 1;
  return names.map((name, index) => (isShared(name) ? `${name} (${index + 1})` : name));
}

export class Table extends Model {
  readonly connection: Connection;
  readonly client: pb.BrowserClient;
  readonly invitation: Invitation;
  readonly caller: pb.GetCallerResponse;
  readonly game: pb.Game;
  readonly canSign: boolean;
  readonly json: pb.GameJson;
  readonly rules: Map<string, string>;
  readonly scene = new Scene();
  readonly journal = new Journal();
  readonly moves = new Moves(this);
  readonly rematch = new Rematch(this);
  readonly playback = new Playback((step, isSkipped) => this.#show(step, isSkipped));
  match: pb.Match;
  /** The view on show, which may be behind the match. It is empty until `isReady`. */
  view: pb.View;
  isReady = false;
  note = "";
  /** Why the last thing that the player tried has failed. */
  refusal: unknown;
  /** This device's keys for the match. */
  keys: pb.HeldSeat[] = [];
  readonly #feed: Feed;
  readonly #outbox: Outbox;
  #names: string[];
  /** The entry of the player's last change. */
  #awaitedSeq = 0n;
  #needsText = false;
  #mayEnrol = true;
  #mayStartAlone = true;
  #giveUp: (error: unknown) => void = () => {};

  constructor({ connection, invitation, caller, game, match, canSign }: Opening) {
    super();
    [this.connection, this.client, this.invitation, this.caller] = [connection, connection.client, invitation, caller];
    [this.game, this.match, this.canSign] = [game, match, canSign];
    this.#names = namesIn(match);
    this.json = new pb.GameJson(game);
    this.view = this.json.read(pb.ViewSchema, {});
    this.rules = new Map([...game.rules, ...game.generalRules].map(({ id, text }) => [id, text]));
    this.#feed = new Feed(connection, {
      request: () => this.#request(true),
      receive: (message, isLive) => this.#receive(message, isLive),
      isFarBehind: async (seq) => (await this.readMatch()).seq - seq > PAST_ENTRIES,
    });
    this.#outbox = new Outbox(connection, this.json, {
      accepted: (receipt) => this.#accepted(receipt),
      refused: (error) => this.tell(error),
    });
    connection.listen(() => this.changed());
    PHONE.onchange = () => this.#feed.refresh();
    NARROW.onchange = () => this.changed();
  }

  nameOf = (seat: number) => this.#names[seat - 1] || say("Seat {seat}", { seat });

  get isSeated(): boolean {
    return this.caller.role === pb.Role.SEAT;
  }

  get seat(): pb.Seat | undefined {
    return this.match.seats[this.view.seat - 1];
  }

  get decision(): pb.Decision | undefined {
    return this.view.awaited.find(({ seat }) => seat === this.view.seat);
  }

  get ownKey(): pb.HeldSeat | undefined {
    return this.keys.find(({ seat }) => seat && seat === this.view.seat);
  }

  get mayAct(): boolean {
    return !this.ownKey?.isHandedOver;
  }

  get isSending(): boolean {
    return this.#outbox.isBusy;
  }

  /** Moves are shut from sending one until the page shows its outcome, and all that followed it. */
  get isLocked(): boolean {
    return this.#awaitsOutcome || this.playback.behind > 0;
  }

  get hasReopened(): boolean {
    return this.keys.some((key) => key.wasReopened) || this.match.seats.some((seat) => seat.missedStart);
  }

  /** Whether the start waits for a seat to enrol a key. */
  lacksKey(number: number): boolean {
    const { status, seats, terms } = this.match;
    const seat = seats[number - 1];
    const isOpen = status === pb.MatchStatus.LOBBY && !seats.some(({ owesLink }) => owesLink);
    const hasKey = seat?.publicKey.length || this.keys.some((key) => key.seat === number);
    return Boolean(isOpen && seat?.status === pb.SeatStatus.PLAYER && (terms?.signedPlay || seat.needsKey) && !hasKey);
  }

  /** What was confirmed in a dialog is sent even while other seats' moves are being shown. It names what it answers. */
  send<R extends Rpc>(rpc: R, fields: Fields<R>): void {
    if (this.#awaitsOutcome) return;
    this.#outbox.send(rpc, { matchId: this.match.matchId, seat: this.view.seat, ...fields });
    this.tell(undefined);
  }

  tell(refusal: unknown): void {
    if (refusal instanceof pb.BrokenHistory) this.#giveUp(refusal);
    this.refusal = refusal;
    this.changed();
    if (refusal) this.readKeys();
  }

  async enrol(): Promise<void> {
    await this.client.enrolKey({ matchId: this.match.matchId });
  }

  async readKeys(): Promise<void> {
    if (this.canSign) this.keys = await this.client.heldSeats(this.match.matchId);
    if (this.keys.length) this.changed();
  }

  async readMatch(): Promise<pb.Match> {
    const { match = this.match, rematch } = await this.client.getMatch({ matchId: this.match.matchId });
    const before = String(this.#names);
    [this.match, this.#names] = [match, namesIn(match)];
    this.rematch.learn(rematch);
    if (String(this.#names) !== before) this.#feed[match.status === pb.MatchStatus.LOBBY ? "reopen" : "refresh"]();
    return match;
  }

  /** Ends only by throwing what has stopped the table. */
  async run(): Promise<void> {
    this.#outbox.deliver();
    try {
      await new Promise((_, reject) => {
        this.#giveUp = reject;
        this.#follow().catch(reject);
      });
    } finally {
      this.client.close();
    }
  }

  async #follow(): Promise<void> {
    for (await this.#feed.run(); ; ) {
      await sleep(this.rematch.isAwaited ? EAGER_POLL_MILLIS : POLL_MILLIS);
      if (document.hidden && !this.rematch.isAwaited) continue;
      const { seq } = await this.readMatch();
      if (seq > (this.#feed.after?.seq ?? 0n)) await this.#feed.run();
      this.changed();
    }
  }

  get #awaitsOutcome(): boolean {
    return this.#outbox.isBusy || this.view.seq < this.#awaitedSeq;
  }

  #request(withViews: boolean): Wanted {
    const parts = withViews && { scene: true, questions: true, panels: true, forms: true, compact: PHONE.matches };
    const display = { ...parts, seatNames: this.#names, locale };
    return {
      matchId: this.match.matchId,
      withSentences: true,
      withViews,
      withText: withViews && this.#needsText,
      display,
    };
  }

  async #receive(message: pb.WatchResponse, isLive: boolean): Promise<void> {
    const update = updateIn(message);
    const view = message.kind.case === "view" ? message.kind.value : update?.view;
    if (!view) return;
    if (isLive && update) this.connection.clockError = Date.now() - millis(view.time);
    if (this.canSign) this.keys = await this.client.heldSeats(this.match.matchId);
    if (update ? update.header?.change.case !== "played" : view.result || view.seq !== this.match.seq)
      await this.readMatch();
    if (view.scene?.isWhole && !view.scene.width && !this.#needsText) {
      this.#needsText = true; // The game has no drawing.
      return this.#feed.refresh();
    }
    if (await this.#enrolled(view)) return;
    if (!update || !this.isReady) {
      this.playback.skip();
      // The table can do without its past, and the feed meets any lasting trouble itself.
      const reading = this.journal.catchUp(this.client, this.#request(false), view.seq);
      reading.catch(() => {}).then(() => this.changed());
    }
    this.playback.add({ message, view });
    this.changed();
  }

  /** A player whom a service seated gets a key here, but agrees to a second start only by a click.
   * The view after that is the first to be shown. */
  async #enrolled(view: pb.View): Promise<boolean> {
    if (!(this.lacksKey(view.seat) && !this.hasReopened && this.canSign && this.#mayEnrol)) return false;
    this.#mayEnrol = false;
    try {
      await this.enrol();
      return true;
    } catch (error) {
      if (!reasonOf(error)) throw error;
      return false; // Another device was quicker.
    }
  }

  #show({ message, view }: Step, isSkipped: boolean): number {
    const events = updateIn(message)?.events.map((event) => this.json.write(pb.EventSchema, event));
    this.journal.tell(message);
    this.scene.take(view, /rolled":/i.test(JSON.stringify(events ?? [])));
    if (isSkipped || STILL.matches) this.scene.holdStill();
    this.note = message.note || (view.status === this.view.status ? this.note : "");
    [this.view, this.isReady] = [view, true];
    this.moves.follow();
    this.changed();
    this.#startIfAlone();
    return this.scene.motion.millis;
  }

  /** A host who has only bots for company has nobody to wait for. */
  #startIfAlone(): void {
    const { view, match } = this;
    const isAlone = match.seats.every(({ seat, status }) => seat === view.seat || status === pb.SeatStatus.BOT);
    if (!(view.mayStart && isAlone && this.#mayStartAlone) || this.lacksKey(view.seat) || this.isLocked) return;
    this.#mayStartAlone = false;
    this.send("startMatch", {});
  }

  #accepted(receipt?: pb.Receipt): void {
    this.#awaitedSeq = receipt?.seq ?? 0n;
    this.moves.clear();
    if (!this.#awaitsOutcome) this.moves.follow();
    this.changed();
    this.readKeys();
  }
}
