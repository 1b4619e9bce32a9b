// Commands of a batch or of `play` that have no final answer yet.

import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { CallOptions } from "@connectrpc/connect";
import { errorIn, type TurnlogError } from "./errors.js";
import * as pb from "./gen/turnlog/v1/match_service_pb.js";
import { copyOf, giveIds, inGroups } from "./requests.js";
import { Retries, type RetryPolicy } from "./retries.js";
import type { Ledger } from "./two_way.js";

type BatchInit = MessageInitShape<typeof pb.SubmitBatchRequestSchema>;
type PlayInit = MessageInitShape<typeof pb.PlayRequestSchema>;

export const MAX_REPLY_BYTES = 64 * 1024 * 1024;

function retryableFailure(result: pb.SubmitResult): TurnlogError | undefined {
  const error = errorIn(result);
  return error?.retryable ? error : undefined;
}

/** A match's later commands go again too, since they were judged without the one that failed. */
export async function submitAll(
  policy: RetryPolicy,
  send: (request: BatchInit, options: CallOptions) => Promise<pb.SubmitBatchResponse>,
  init: BatchInit,
  options: CallOptions,
): Promise<pb.SubmitBatchResponse> {
  const batch = copyOf(pb.SubmitBatchRequestSchema, init);
  giveIds(batch);
  batch.maxReplyBytes ||= MAX_REPLY_BYTES;
  const retries = new Retries(policy, options);
  const whole = await send(batch, options);
  for (;;) {
    const held = new Set<string>();
    const open = [...batch.requests.keys()].filter((index) => {
      if (retryableFailure(whole.results[index])) held.add(batch.requests[index].matchId);
      return held.has(batch.requests[index].matchId);
    });
    if (!open.length) return whole;
    try {
      await retries.pauseAfter(retryableFailure(whole.results[open[0]]));
      const requests = open.map((index) => batch.requests[index]);
      const { results } = await send({ ...batch, requests }, { ...options, timeoutMs: retries.remainingMs });
      for (const [place, result] of results.entries()) whole.results[open[place]] = result;
    } catch {
      return whole; // Its results say which commands are still in doubt.
    }
  }
}

export class Unanswered implements Ledger<PlayInit, pb.PlayRequest, pb.PlayResponse> {
  readonly #requests: pb.SubmitRequest[] = [];

  get isSettled(): boolean {
    return !this.#requests.length;
  }

  add(init: PlayInit): pb.PlayRequest {
    const message = copyOf(pb.PlayRequestSchema, init);
    giveIds(message);
    for (const request of message.requests) this.#requests.push(request);
    return message;
  }

  replay(): pb.PlayRequest[] {
    return inGroups(this.#requests).map((requests) => create(pb.PlayRequestSchema, { requests }));
  }

  take({ results }: pb.PlayResponse): TurnlogError | undefined {
    const place = results.findIndex(retryableFailure);
    const [failed] = place < 0 ? [] : results.splice(place);
    this.#requests.splice(0, results.length);
    return failed && errorIn(failed);
  }
}
