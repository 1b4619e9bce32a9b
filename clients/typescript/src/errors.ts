import { create } from "@bufbuild/protobuf";
import { anyPack, anyUnpack } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import { type ErrorInfo, ErrorInfoSchema, LocalizedMessageSchema } from "./gen/google/rpc/error_details_pb.js";
import { type Status, StatusSchema } from "./gen/google/rpc/status_pb.js";
import type { ErrorReason } from "./gen/turnlog/v1/errors_pb.js";
import type { SubmitResponse, SubmitResult, WatchResponse, WatchResult } from "./gen/turnlog/v1/match_service_pb.js";

/** Why the server failed a call. A later server may add reasons. */
export type Reason = Exclude<keyof typeof ErrorReason, "UNSPECIFIED">;

/** A failed call. Branch on `reason` and `rule`: the message's wording may change. */
export class TurnlogError extends Error {
  override readonly name = "TurnlogError";
  readonly code: Code;
  /** Undefined if the server never answered. */
  readonly reason: Reason | undefined;
  /** The id of the rule that refused a command, such as "MK-10". */
  readonly rule: string | undefined;
  readonly metadata: Readonly<Record<string, string>>;
  /** The message in the language that the call asked for, or else in English. */
  readonly localized: string;

  constructor(
    message: string,
    code: Code,
    info?: Pick<ErrorInfo, "reason" | "metadata"> & { localized?: string },
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.code = code;
    this.reason = info?.reason as Reason | undefined;
    this.metadata = info?.metadata ?? {};
    this.rule = this.metadata.rule;
    this.localized = info?.localized ?? message;
  }

  /** Whether the same request, with the same id, can succeed after a pause. */
  get retryable(): boolean {
    if (this.code === Code.ResourceExhausted) {
      return this.reason !== undefined; // Without one it is gRPC's own: the message is too large.
    }
    // A server that is stopping cancels the calls that it has not begun.
    return [Code.Unavailable, Code.DeadlineExceeded, Code.Canceled].includes(this.code);
  }
}

/** Unwraps one result of `submitBatch`, `play` or `watchMany`. Throws what `submit` or `watch` would have. */
export function responseOf(result: WatchResult): WatchResponse;
export function responseOf(result: SubmitResult): SubmitResponse;
export function responseOf(result: SubmitResult | WatchResult): SubmitResponse | WatchResponse {
  if (result.response) return result.response;
  throw errorIn(result) ?? new TurnlogError("The result is empty.", Code.Unknown);
}

export function errorIn({ error }: { error?: Status }): TurnlogError | undefined {
  const info = error?.details.map((detail) => anyUnpack(detail, ErrorInfoSchema)).find(Boolean);
  const words = error?.details.map((detail) => anyUnpack(detail, LocalizedMessageSchema)).find(Boolean);
  return error && new TurnlogError(error.message, error.code, info && { ...info, localized: words?.message });
}

export function statusOf({ code, message, reason, metadata, localized }: TurnlogError): Status {
  const details = reason ? [anyPack(ErrorInfoSchema, create(ErrorInfoSchema, { reason, metadata }))] : [];
  if (localized !== message)
    details.push(anyPack(LocalizedMessageSchema, create(LocalizedMessageSchema, { message: localized })));
  return create(StatusSchema, { code, message, details });
}

export function errorFrom(cause: unknown): TurnlogError {
  if (cause instanceof TurnlogError) return cause;
  const error = ConnectError.from(cause);
  const [info] = error.findDetails(ErrorInfoSchema);
  const code = !info && isBrokenConnection(error) ? Code.Unavailable : error.code;
  const [words] = error.findDetails(LocalizedMessageSchema);
  return new TurnlogError(error.rawMessage, code, info && { ...info, localized: words?.message }, { cause });
}

/** Connect's code for a broken connection depends on how far the answer had got. */
function isBrokenConnection({ code, rawMessage }: ConnectError): boolean {
  return [Code.Unknown, Code.Internal, Code.Aborted].includes(code) || rawMessage.startsWith("protocol error");
}
