// Turns an invitation into a seat. This browser remembers the seat, so the same link leads back to it.

import type { Match } from "@turnlog/client/browser";
import { fromHex, randomBytes, randomId, toHex } from "../../shared/bytes";
import { Connection } from "../../shared/connection";
import { type Kept, kept } from "../../shared/storage";

interface Joining {
  matchId: string;
  playerId: string;
  requestId: string;
  entropy: string;
  isSigned: boolean;
}

export class Invitation {
  readonly #memory: Kept<{ seatToken?: string; joining?: Joining }>;

  /** The token may also be of another kind, and then nothing is remembered of it. */
  constructor(
    readonly connection: Connection,
    readonly canSign: boolean,
  ) {
    this.#memory = kept("localStorage", `turnlog.invitation.${connection.base}${connection.token.slice(-24)}`);
  }

  get seatToken(): string | undefined {
    return this.#memory.read()?.seatToken;
  }

  keep(seatToken: string): void {
    this.#memory.write({ seatToken });
  }

  /** The seat's token, if this browser has joined with the invitation, or was about to. */
  async resume(): Promise<string | undefined> {
    const joining = this.#memory.read()?.joining;
    return this.seatToken ?? (joining && this.#send(joining).catch(() => undefined));
  }

  /** Gives the seat's token. Another tab may have joined with this invitation, or be about to. */
  async join({ matchId, terms }: Match, playerId = ""): Promise<string> {
    // With this entropy, the server alone cannot have picked the dice.
    const fresh = { matchId, playerId, requestId: randomId(), entropy: toHex(randomBytes(32)) };
    return (
      this.seatToken ?? this.#send(this.#memory.read()?.joining ?? { ...fresh, isSigned: Boolean(terms?.signedPlay) })
    );
  }

  async #send(joining: Joining): Promise<string> {
    const { matchId, playerId, requestId, entropy, isSigned } = joining;
    const { token, server } = this.connection;
    // A seat gets a key only in a match with signed play.
    const { client } = isSigned && this.canSign ? new Connection(token, server, matchId) : this.connection;
    this.#memory.write({ joining });
    try {
      const { seatToken } = await client.joinMatch({ matchId, playerId, requestId, entropy: fromHex(entropy) });
      this.keep(seatToken);
      return seatToken;
    } catch (error) {
      if (this.#memory.read()?.joining?.requestId === requestId) this.#memory.write(null);
      throw error;
    }
  }
}
