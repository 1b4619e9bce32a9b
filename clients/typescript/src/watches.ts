import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { errorIn, TurnlogError } from "./errors.js";
import * as pb from "./gen/turnlog/v1/match_service_pb.js";
import { copyOf, inGroups } from "./requests.js";
import type { Ledger } from "./two_way.js";

type Init = MessageInitShape<typeof pb.WatchManyRequestSchema>;

/**
 * The watches of one stream, each with its place to resume from. On the wire each has an id that is
 * never used again, so a late result of a stopped watch cannot pass for one of its successor's.
 */
export class OpenWatches implements Ledger<Init, pb.WatchManyRequest, pb.WatchManyResponse> {
  readonly #open = new Map<bigint, { callersId: bigint; request: pb.WatchRequest }>();
  readonly #wireIds = new Map<bigint, bigint>();
  #lastId = 0n;

  get isSettled(): boolean {
    return !this.#open.size;
  }

  add(init: Init): pb.WatchManyRequest {
    const message = copyOf(pb.WatchManyRequestSchema, init);
    message.stop = message.stop.flatMap((callersId) => this.#end(callersId) ?? []);
    for (const start of message.start) {
      const callersId = start.watchId;
      if (this.#wireIds.has(callersId)) {
        const info = { reason: "INVALID_ARGUMENT", metadata: { field: "watch_id" } };
        throw new TurnlogError(`watch_id: ${callersId} is already in use`, Code.InvalidArgument, info);
      }
      this.#wireIds.set(callersId, (start.watchId = ++this.#lastId));
      this.#open.set(start.watchId, { callersId, request: copyOf(pb.WatchRequestSchema, start.request ?? {}) });
    }
    return message;
  }

  replay(): pb.WatchManyRequest[] {
    const starts = [...this.#open].map(([watchId, { request }]) => ({ watchId, request: { ...request } }));
    return inGroups(starts).map((start) => create(pb.WatchManyRequestSchema, { start }));
  }

  take(message: pb.WatchManyResponse): TurnlogError | undefined {
    for (const result of message.results.splice(0)) {
      const watch = this.#open.get(result.watchId);
      if (!watch) continue;
      const error = errorIn(result);
      // One watch over the caller's limit must not make all the others start again.
      if (error?.retryable && error.reason !== "RATE_LIMITED") return error;
      const { kind, receipt } = result.response ?? {};
      if (error || kind?.case === "over") this.#end(watch.callersId);
      else if (receipt) Object.assign(watch.request, { afterSeq: receipt.seq, afterHash: receipt.hash });
      message.results.push({ ...result, watchId: watch.callersId });
    }
  }

  #end(callersId: bigint): bigint | undefined {
    const wireId = this.#wireIds.get(callersId);
    this.#wireIds.delete(callersId);
    if (wireId) this.#open.delete(wireId);
    return wireId;
  }
}
