import {
  create,
  type DescMessage,
  fromBinary,
  isMessage,
  type Message,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { reflect } from "@bufbuild/protobuf/reflect";
import { anyPack } from "@bufbuild/protobuf/wkt";
import type { CallOptions } from "@connectrpc/connect";
import { type Command, CommandSchema } from "./gen/turnlog/v1/envelope_pb.js";
import { PlayRequestSchema, SubmitBatchRequestSchema } from "./gen/turnlog/v1/match_service_pb.js";
import { randomHex } from "./signing/formats.js";

/** Makes a request's command of a game's own message: `commandFor(RollSchema, { twoDice: true })`. */
export function commandFor<D extends DescMessage>(schema: D, init?: MessageInitShape<D>): Command {
  const [command, message] = [create(CommandSchema), create(schema, init)];
  const own = CommandSchema.fields.find((field) => field.oneof && field.message === schema);
  if (own) reflect(CommandSchema, command).set(own, reflect(schema, message));
  else command.game = { case: "plugin", value: anyPack(schema, message) };
  return command;
}

export function fitsHeader(value: unknown): value is string {
  return typeof value === "string" && /^[ -~]+$/.test(value);
}

/** Adds the header by which a load balancer keeps a match on one node. */
export function routed(given: CallOptions["headers"], request: object): Headers {
  const headers = new Headers(given);
  if ("matchId" in request && fitsHeader(request.matchId) && request.matchId.length <= 64) {
    headers.set("turnlog-match-id", request.matchId);
  }
  return headers;
}

/** Goes through the bytes, so that a value of the wrong type fails now, and is never retried. */
export function copyOf<D extends DescMessage>(schema: D, init: MessageInitShape<D>): MessageShape<D> {
  return fromBinary(schema, toBinary(schema, create(schema, init)));
}

export function giveIds(request: Message): void {
  if ("requestId" in request) request.requestId ||= randomHex(16);
  if (isMessage(request, SubmitBatchRequestSchema) || isMessage(request, PlayRequestSchema)) {
    request.requests.forEach(giveIds);
  }
}

/** This many of the largest commands or watches still fit in one message. */
const GROUP = 100;

export function inGroups<T>(items: T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / GROUP) }, (_, n) => items.slice(n * GROUP, (n + 1) * GROUP));
}
