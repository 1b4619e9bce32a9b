// Signed play for this page: the shared protocol, over the page's JSON calls.

import { ApiError } from "../lib/api.js";
import { randomId } from "../lib/link.js";
import { say } from "../lib/words.js";
import { browserStore } from "../signing/browser_store.js";
import { fromBase64, toBase64, toHex, utf8 } from "../signing/formats.js";
import { SignedPlay } from "../signing/protocol.js";

const KINDS = { PROPOSAL_KIND_TIE: 1, PROPOSAL_KIND_CALL_OFF: 2, PROPOSAL_KIND_TAKE_BACK: 3 };
const ACTIONS = {
  Submit: ({ command }) => (command.resign ? "resign" : "play json"),
  LeaveMatch: () => "leave",
  ReclaimSeat: () => "reclaim",
  StartMatch: () => "start",
  SetVacation: ({ away }) => `vacation ${Number(away)}`,
  Propose: ({ kind, toSeq = 0 }) => `propose ${KINDS[kind]} ${toSeq}`,
  AnswerProposal: ({ proposalId, accept }) => `answer ${proposalId} ${Number(accept)}`,
};

// The protocol's own refusals, for a player.
const REFUSALS = {
  "GEN-3": say("Too late: that decision is no longer open."),
  "GEN-10": say("The match has started, so you are still in it."),
  "GEN-32": say("This device no longer signs for your seat, so your move was not made."),
};

const keptOf = ({ receipt: { matchId, seq = 0, hash = "", signature } = {} }) => ({
  match_id: matchId,
  seq: Number(seq),
  hash: toHex(fromBase64(hash)),
  time: Date.parse(signature?.time),
  key_id: signature?.keyId ?? "",
  signature: signature?.value ?? "",
});
const inJson = ({ seq, hash, signature, command, isJson }) => ({
  ...{ seq, hash: toBase64(hash), signature: toBase64(signature) },
  ...(isJson && { commandJson: new TextDecoder().decode(command) }),
});

// A page without TLS has no WebCrypto, an old browser has no Ed25519, and storage can be switched off.
async function storeIfAble() {
  try {
    await crypto.subtle.generateKey("Ed25519", false, ["sign"]);
    const store = browserStore("turnlog");
    await store.change("", async () => {});
    return store;
  } catch {
    return null;
  }
}

const store = await storeIfAble();
const NO_SEATS = { change: (_, work) => work([]), pin: () => null };

export class Signer {
  isAble = Boolean(store);

  constructor(api, matchId) {
    const server = {
      async headers(matchId, afterSeq) {
        const page = await api.call("AuditService/ListEntries", { matchId, afterSeq, pageSize: 1000 });
        const headers = (page.entries ?? []).map(({ entry }) => fromBase64(entry.header));
        return { headers, hasMore: Boolean(page.nextPageToken) };
      },
      reveal: (request, signed, link) =>
        api.call("MatchService/RevealLink", { ...request, signed: inJson(signed), link: toBase64(link) }).then(keptOf),
      receipt: (matchId, seq) => api.call("AuditService/GetReceipt", { matchId, seq }).then(keptOf),
      async publicKeys() {
        const { keys = [] } = await api.call("AuditService/GetPublicKeys");
        return keys.map(({ value, succession = "" }) => ({ value: fromBase64(value), succession: fromBase64(succession) }));
      },
      refusal: (message, reason, metadata) =>
        new ApiError({ code: "failed_precondition", message: REFUSALS[metadata.rule] ?? message, details: [{ debug: { reason, metadata } }] }),
    };
    this.api = api;
    // The server's key is pinned for each match, since a player could not unpin it for a server that was set up anew.
    // The page tells of unrecorded rolls from what is stored, so that the warning outlasts a reload.
    this.play = new SignedPlay(store ?? NO_SEATS, server, { serverName: `${api.base}${matchId}`, onLinkExposed: () => {} });
  }

  // Calls JoinMatch or EnrolKey with a new key and hash chain.
  async enrol(rpc, fields) {
    const request = { requestId: randomId(), ...fields };
    if (!this.isAble) return this.api.call(`MatchService/${rpc}`, request);
    navigator.storage?.persist?.().catch(() => {});
    let answer;
    await this.play.enrol(request.matchId, request.requestId, async ({ publicKey, commitment, links, protocol }) => {
      const enrolment = { publicKey: toBase64(publicKey), commitment: toBase64(commitment), links, protocol };
      return keptOf((answer = await this.api.call(`MatchService/${rpc}`, { ...request, enrolment })));
    });
    return answer;
  }

  // Every message of the watch comes here before it is shown.
  async saw(matchId, { receipt, update }) {
    if (!receipt) return;
    const headers = update?.headerBytes ? [fromBase64(update.headerBytes)] : [];
    await this.play.saw(matchId, Number(receipt.seq ?? 0), toHex(fromBase64(receipt.hash ?? "")), headers);
  }

  // Makes a change for a seat, signed if this device has the seat's key.
  async send(rpc, request, seat) {
    if (rpc === "SetForcedMoves") return this.api.call(`MatchService/${rpc}`, request); // It is only for seats with no key.
    const { matchId, requestId, decisionId } = request;
    const onlyInLobby = rpc === "LeaveMatch" && !request.duringPlay;
    const action = ACTIONS[rpc](request);
    const intent = { matchId, requestId, seat, action, onlyInLobby, decisionId: Number(decisionId ?? 0) };
    if (action === "play json") {
      const { seq = 0, decisionId: answered = 0 } = request.command.offeredFor ?? {};
      intent.command = utf8(JSON.stringify(request.command));
      intent.offeredFor = { seq: Number(seq), decisionId: Number(answered) };
    }
    let answer;
    await this.play.act(intent, async (signed, link) => {
      const additions = signed && {
        signed: inJson(signed),
        ...(rpc === "Submit" && { signReceipt: true }),
        ...(signed.isJson && { command: undefined }),
        ...(link && { link: toBase64(link) }),
      };
      answer = await this.api.call(`MatchService/${rpc}`, { ...request, ...additions });
      return { receipt: keptOf(answer), headers: answer.headerBytes?.map(fromBase64) };
    });
    return answer;
  }
}
