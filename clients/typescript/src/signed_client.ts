// Makes a client's calls sign for the seats whose keys it keeps.

import { create, type DescMessage, type MessageInitShape, type MessageShape, toBinary } from "@bufbuild/protobuf";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { type CallOptions, Code } from "@connectrpc/connect";
import type { Calls, SeatKeys } from "./client.js";
import { statusOf, TurnlogError } from "./errors.js";
import { CommandSchema } from "./gen/turnlog/v1/envelope_pb.js";
import { EnrolmentSchema, ProposalKind, type Receipt, ReceiptSchema, SignedSchema } from "./gen/turnlog/v1/log_pb.js";
import * as pb from "./gen/turnlog/v1/match_service_pb.js";
import { copyOf, giveIds } from "./requests.js";
import { toBase64, toHex } from "./signing/formats.js";
import type { Signed } from "./signing/header.js";
import { heldSeat } from "./signing/held.js";
import { type Intent, type Options, type SeatStore, type Server, SignedPlay } from "./signing/protocol.js";
import type { KeptReceipt } from "./signing/seat.js";

type Answer = { receipt?: Receipt; headerBytes?: Uint8Array[] };
type Call<D extends DescMessage, R> = (request: MessageInitShape<D>, options?: CallOptions) => Promise<R>;

const CODES: Record<string, Code> = { INVALID_ARGUMENT: Code.InvalidArgument, STALE_SEQ: Code.Aborted };

function keptOf({ receipt }: Answer): KeptReceipt {
  const { matchId, seq, hash, signature } = receipt ?? create(ReceiptSchema);
  return {
    match_id: matchId,
    seq: Number(seq),
    hash: toHex(hash),
    time: signature?.time ? timestampMs(signature.time) : 0,
    key_id: signature?.keyId ?? "",
    signature: toBase64(signature?.value ?? new Uint8Array()),
  };
}

function messageOf({ seq, hash, signature, command }: Signed) {
  const encoding = command.length ? ({ case: "command", value: command } as const) : undefined;
  return create(SignedSchema, { seq: BigInt(seq), hash, signature, encoding });
}

function serverOf(plain: Calls): Server {
  return {
    async headers(matchId, afterSeq) {
      const page = await plain.listEntries({ matchId, afterSeq: BigInt(afterSeq), pageSize: 1000 });
      return {
        headers: page.entries.map(({ entry }) => entry?.header ?? new Uint8Array()),
        hasMore: Boolean(page.nextPageToken),
      };
    },
    reveal: async (request, signed, link) =>
      keptOf(await plain.revealLink({ ...request, link, signed: messageOf(signed) })),
    receipt: async (matchId, seq) => keptOf(await plain.getReceipt({ matchId, seq: BigInt(seq) })),
    publicKeys: async () => (await plain.getPublicKeys({})).keys,
    refusal: (message, reason, metadata) =>
      new TurnlogError(message, CODES[reason] ?? Code.FailedPrecondition, { reason, metadata }),
  };
}

export function signing(plain: Calls, store: SeatStore, options: Options): Calls & SeatKeys {
  const play = new SignedPlay(store, serverOf(plain), options);

  function prepared<D extends DescMessage>(schema: D, init: MessageInitShape<D>) {
    const request = copyOf(schema, init);
    giveIds(request);
    return request;
  }

  function looking<D extends DescMessage, R extends Answer>(call: Call<D, R>): Call<D, R> {
    return async (request, options) => {
      const response = await call(request, options);
      const { matchId } = request as { matchId?: string };
      if (response.receipt) await play.saw(matchId ?? "", Number(response.receipt.seq), toHex(response.receipt.hash));
      return response;
    };
  }

  function enrolling<D extends DescMessage, R extends Answer>(schema: D, call: Call<D, R>): Call<D, R> {
    return async (init, options) => {
      const request = prepared(schema, init) as MessageShape<D> & Omit<pb.EnrolKeyRequest, "$typeName">;
      if (request.enrolment) return call(request as MessageInitShape<D>, options);
      let response!: R;
      await play.enrol(request.matchId, request.requestId, async (enrolment) => {
        request.enrolment = create(EnrolmentSchema, enrolment);
        return keptOf((response = await call(request as MessageInitShape<D>, options)));
      });
      return response;
    };
  }

  /** `intentOf` may complete the request. */
  function acting<D extends DescMessage, R extends Answer>(
    schema: D,
    call: Call<D, R>,
    intentOf: (request: MessageShape<D>) => Promise<Partial<Intent> & { action: string }>,
  ): Call<D, R> {
    return async (init, options) => {
      const request = prepared(schema, init) as MessageShape<D> & Partial<Omit<pb.SubmitRequest, "$typeName">>;
      if (request.signed) return call(request as MessageInitShape<D>, options);
      if (request.playerId && !request.seat) {
        // Keys are kept by seat.
        const { match } = await plain.getMatch({ matchId: request.matchId }, options);
        const found = match?.seats.find(({ playerId }) => playerId === request.playerId);
        if (!found) return call(request as MessageInitShape<D>, options);
        Object.assign(request, { seat: found.seat, playerId: "" });
      }
      const { matchId = "", requestId = "", seat = 0 } = request;
      const intent = { matchId, requestId, seat, ...(await intentOf(request)) };
      let response!: R;
      await play.act(intent, async (signed, link) => {
        if (signed) request.signed = messageOf(signed);
        if (signed && "signReceipt" in request) request.signReceipt = true;
        if (signed && intent.command) request.command = undefined;
        if (signed && "link" in request) request.link = link ?? new Uint8Array();
        response = await call(request as MessageInitShape<D>, options);
        return { receipt: keptOf(response), headers: response.headerBytes };
      });
      return response;
    };
  }

  /** A signature names the entry before, so each command waits for the last one's answer. */
  async function submitEach(requests: pb.SubmitRequest[], options?: CallOptions): Promise<pb.SubmitResult[]> {
    const results: pb.SubmitResult[] = [];
    let failure: TurnlogError | undefined;
    for (const request of requests) {
      const result = create(pb.SubmitResultSchema, { requestId: request.requestId });
      try {
        if (failure?.retryable) throw failure; // The retries have run out.
        result.response = await client.submit(request, options);
      } catch (error) {
        if (!(error instanceof TurnlogError)) throw error;
        result.error = statusOf((failure = error));
      }
      results.push(result);
    }
    return results;
  }

  async function follow(matchId: string, { receipt, kind }: pb.WatchResponse): Promise<void> {
    const headers = kind.case === "update" && kind.value.headerBytes.length ? [kind.value.headerBytes] : [];
    if (receipt) await play.saw(matchId, Number(receipt.seq), toHex(receipt.hash), headers);
  }

  const client: Calls & SeatKeys = {
    ...plain,
    getMatch: looking<typeof pb.GetMatchRequestSchema, pb.GetMatchResponse>(plain.getMatch),
    getView: looking<typeof pb.GetViewRequestSchema, pb.GetViewResponse>(plain.getView),
    joinMatch: enrolling(pb.JoinMatchRequestSchema, plain.joinMatch),
    enrolKey: enrolling(pb.EnrolKeyRequestSchema, plain.enrolKey),
    startMatch: looking(acting(pb.StartMatchRequestSchema, plain.startMatch, async () => ({ action: "start" }))),
    reclaimSeat: acting(pb.ReclaimSeatRequestSchema, plain.reclaimSeat, async () => ({ action: "reclaim" })),
    setVacation: acting(pb.SetVacationRequestSchema, plain.setVacation, async ({ away }) => ({
      action: `vacation ${Number(away)}`,
    })),
    leaveMatch: acting(pb.LeaveMatchRequestSchema, plain.leaveMatch, async ({ onlyInLobby, duringPlay }) => ({
      action: "leave",
      onlyInLobby: onlyInLobby || !duringPlay,
    })),
    answerProposal: acting(pb.AnswerProposalRequestSchema, plain.answerProposal, async (answer) => ({
      action: `answer ${answer.proposalId} ${Number(answer.accept)}`,
    })),
    propose: acting(pb.ProposeRequestSchema, plain.propose, async (request) => {
      if (request.kind === ProposalKind.TAKE_BACK && !request.toSeq) {
        const { view } = await plain.getView({ matchId: request.matchId, seat: request.seat });
        request.toSeq = view?.takeBackSeqs.at(-1) ?? view?.seq ?? 0n;
      }
      return { action: `propose ${request.kind} ${request.toSeq}` };
    }),
    submit: acting(pb.SubmitRequestSchema, plain.submit, async ({ command, decisionId, expectedSeq }) => {
      const whole = command ?? create(CommandSchema);
      const [bytes, unmarked] = [whole, { ...whole, offeredFor: undefined }].map((each) =>
        toBinary(CommandSchema, each),
      );
      const { seq = 0, decisionId: answered = 0 } = whole.offeredFor ?? {};
      return {
        ...(whole.game.case === "resign"
          ? { action: "resign" }
          : { action: "play protobuf", command: bytes, unmarked }),
        offeredFor: { seq: Number(seq), decisionId: Number(answered) },
        decisionId: Number(decisionId),
        expectedSeq: expectedSeq === undefined ? undefined : Number(expectedSeq),
      };
    }),

    async submitBatch(init, options) {
      const results = await submitEach(prepared(pb.SubmitBatchRequestSchema, init).requests, options);
      return create(pb.SubmitBatchResponseSchema, { results });
    },

    async *play(messages, options) {
      for await (const init of messages) {
        const results = await submitEach(prepared(pb.PlayRequestSchema, init).requests, options);
        yield create(pb.PlayResponseSchema, { results });
      }
    },

    async *watch(init, options) {
      const request = copyOf(pb.WatchRequestSchema, init);
      request.withHeaderBytes = true;
      for await (const message of plain.watch(request, options)) {
        await follow(request.matchId, message);
        yield message;
      }
    },

    async *watchMany(messages, options) {
      async function* withHeaders() {
        for await (const init of messages) {
          const message = copyOf(pb.WatchManyRequestSchema, init);
          for (const { request } of message.start) if (request) request.withHeaderBytes = true;
          yield message;
        }
      }
      for await (const message of plain.watchMany(withHeaders(), options)) {
        for (const { response } of message.results) {
          if (response?.receipt) await follow(response.receipt.matchId, response);
        }
        yield message;
      }
    },

    newKey: (matchId) => play.newKey(matchId),
    handOver: (matchId, seat) => play.handOver(matchId, seat),
    takeOver: (code) => play.takeOver(code),
    recover: (code) => play.recover(code),
    heldSeats: async (matchId) => (await play.seats(matchId)).map(heldSeat),
    receipts: async (matchId) =>
      (await play.seats(matchId)).flatMap(({ receipts, conflicting }) => receipts.concat(conflicting ?? [])),
  };
  return client;
}
