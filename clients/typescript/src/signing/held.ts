// What a front end may want to tell of a seat's key.

import { recoveryCodeFor } from "./handover.js";
import { isTakenAway } from "./protocol.js";
import { answerInJson, type KeptReceipt, type SeatState } from "./seat.js";

export interface HeldSeat {
  /** 0 until the key has a seat, and after it has lost it. */
  seat: number;
  /** Whether its rolls still bring links. */
  hasLinks: boolean;
  isHandedOver: boolean;
  /** Whether it lost its seat against its player's will, and whether that was as the lobby reopened. */
  isTakenAway: boolean;
  wasReopened: boolean;
  /** For `recover`, should this device's storage be lost. It holds the seat's secrets: never send it through the server. */
  recoveryCode: string;
  /** The first and the latest, and one that contradicts what the server showed before. */
  receipts: KeptReceipt[];
  conflicting?: KeptReceipt;
  /** The rolls that were sent and are not in the record. */
  unrecorded: ReturnType<typeof answerInJson>[];
}

export const heldSeat = (state: SeatState): HeldSeat => ({
  seat: state.number,
  hasLinks: state.used < state.links,
  isHandedOver: Boolean(state.isHandedOver),
  isTakenAway: isTakenAway(state),
  wasReopened: Boolean(state.wasReopened),
  recoveryCode: recoveryCodeFor(state),
  receipts: state.receipts,
  conflicting: state.conflicting,
  unrecorded: state.unrecorded.filter(({ isTold }) => isTold).map(answerInJson),
});
