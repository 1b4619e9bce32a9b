// The rematch, as the players agree on it from the end of a match.

import { type Match, MatchStatus, type Seat, SeatStatus } from "@turnlog/client/browser";
import { Connection } from "../../shared/connection";
import { switchLink } from "../../shared/storage";
import { Invitation } from "./invitation";
import type { Table } from "./table";

export class Rematch {
  match: Match | undefined;
  isBusy = false;
  /** Once the player has accepted on this page, which then goes there by itself. */
  #seatToken: string | undefined;

  constructor(readonly table: Table) {}

  get isAllowed(): boolean {
    const { match, view, isSeated } = this.table;
    return Boolean(isSeated && match.terms?.rematchOffers && view.result?.seats.length);
  }

  get isAwaited(): boolean {
    return Boolean(this.#seatToken);
  }

  /** What has become of a seat of the old match. */
  seatOf({ playerId }: Seat): Seat | undefined {
    return this.match?.seats.find((seat) => playerId && seat.playerId === playerId);
  }

  /** The seats of the old match whose players have that status in the rematch, or have declined. */
  seatsThatAre(status?: SeatStatus): number[] {
    const people = this.table.match.seats.filter(({ playerId }) => playerId);
    return people.filter((seat) => this.seatOf(seat)?.status === status).map(({ seat }) => seat);
  }

  learn(match?: Match): void {
    this.match = match;
    const isStarting = match?.status === MatchStatus.RUNNING || match?.seats.every(({ status }) => isTaken(status));
    if (this.#seatToken && isStarting) this.#enter(this.#seatToken);
  }

  accept(): Promise<void> {
    return this.#doing(async () => {
      this.#seatToken = await this.#takeSeat();
      await this.table.readMatch();
    });
  }

  go(): Promise<void> {
    return this.#doing(async () => this.#enter(await this.#takeSeat()));
  }

  decline(): Promise<void> {
    const { client, match } = this.table;
    return this.#doing(async () => this.learn((await client.declineRematch({ matchId: match.matchId })).match));
  }

  async #takeSeat(): Promise<string> {
    const { client, match, connection, canSign } = this.table;
    const offer = await client.offerRematch({ matchId: match.matchId });
    if (!offer.invitation || !offer.match) return offer.seatToken;
    return new Invitation(new Connection(offer.invitation, connection.server), canSign).join(offer.match);
  }

  #enter(token: string): void {
    switchLink("table", { token, server: this.table.connection.server });
  }

  async #doing(work: () => Promise<void>): Promise<void> {
    this.isBusy = true;
    this.table.tell(undefined);
    await work().catch((error) => this.table.tell(error));
    this.isBusy = false;
    this.table.changed();
  }
}

export const isTaken = (status: SeatStatus) => status === SeatStatus.PLAYER || status === SeatStatus.BOT;
