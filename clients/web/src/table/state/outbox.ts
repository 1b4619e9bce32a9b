// Sends one change at a time. It is stored with its request id before it leaves, so after a reload
// or a broken connection it is sent again, and the server applies it once.

import * as pb from "@turnlog/client/browser";
import { randomId } from "../../shared/bytes";
import type { Connection } from "../../shared/connection";
import { type Kept, kept } from "../../shared/storage";

const REQUESTS = {
  answerProposal: pb.AnswerProposalRequestSchema,
  leaveMatch: pb.LeaveMatchRequestSchema,
  propose: pb.ProposeRequestSchema,
  reclaimSeat: pb.ReclaimSeatRequestSchema,
  setForcedMoves: pb.SetForcedMovesRequestSchema,
  setVacation: pb.SetVacationRequestSchema,
  startMatch: pb.StartMatchRequestSchema,
  submit: pb.SubmitRequestSchema,
};

export type Rpc = keyof typeof REQUESTS;
export type Fields<R extends Rpc> = Omit<Parameters<pb.Client[R]>[0], "$typeName">;

interface Change {
  rpc: Rpc;
  request: pb.JsonValue;
}

export interface Sender {
  accepted(receipt?: pb.Receipt): void;
  refused(error: unknown): void;
}

export class Outbox {
  isBusy = false;
  readonly #unsent: Kept<Change>;

  constructor(
    readonly connection: Connection,
    readonly json: pb.GameJson,
    readonly sender: Sender,
  ) {
    this.#unsent = kept("sessionStorage", `turnlog.outbox.${connection.token.slice(-24)}`);
  }

  send(rpc: Rpc, fields: object): void {
    this.#unsent.write({ rpc, request: this.json.write(REQUESTS[rpc], { ...fields, requestId: randomId() }) });
    this.deliver();
  }

  /** Sends what is stored, if anything is. */
  async deliver(): Promise<void> {
    const change = this.#unsent.read();
    if (!change) return;
    this.isBusy = true;
    const settle = () => {
      this.#unsent.write(null);
      this.isBusy = false;
    };
    try {
      const request = this.json.read(REQUESTS[change.rpc], change.request);
      const { receipt } = await this.connection.client[change.rpc](request as never);
      settle();
      this.sender.accepted(receipt);
    } catch (error) {
      settle();
      this.sender.refused(error);
    }
  }
}
