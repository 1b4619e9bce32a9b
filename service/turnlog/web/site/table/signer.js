// Signed play for this page: the shared protocol, over the page's JSON calls.

import { ApiError } from "../lib/api.js";
import { randomId } from "../lib/link.js";
import { browserStore } from "../signing/browser_store.js";
import { fromBase64, toBase64, toHex, utf8 } from "../signing/formats.js";
import { SignedPlay } from "../signing/protocol.js";

const KINDS = { PROPOSAL_KIND_TIE: 1, PROPOSAL_KIND_CALL_OFF: 2, PROPOSAL_KIND_TAKE_BACK: 3 };
const ACTIONS = {
  Submit: ({ command }) => (command.resign ? "resign" : "play json"),
  LeaveMatch: () => "leave",
  ReclaimSeat: () => "reclaim",
  StartMatch: () => "start",
  Propose: ({ kind, toSeq = 0 }) => `propose ${KINDS[kind]} ${toSeq}`,
  AnswerProposal: ({ proposalId, accept }) => `answer ${proposalId} ${Number(accept)}`,
};

const keptOf = ({ receipt: { matchId, seq, hash, signature } }) => ({
  match_id: matchId,
  seq: Number(seq),
  hash: toHex(fromBase64(hash)),
  time: Date.parse(signature?.time),
  key_id: signature?.keyId,
  signature: signature?.value,
});
const inJson = ({ seq, hash, signature }) => ({ seq, hash: toBase64(hash), signature: toBase64(signature) });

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
const NO_SEATS = { change: (_, work) => work([]) };

export class Signer {
  isAble = Boolean(store);
  onLinkExposed = () => {};

  constructor(api) {
    const server = {
      async headers(matchId, afterSeq) {
        const page = await api.call("AuditService/ListEntries", { matchId, afterSeq, pageSize: 1000 });
        const headers = (page.entries ?? []).map(({ entry }) => fromBase64(entry.header));
        return { headers, hasMore: Boolean(page.nextPageToken) };
      },
      reveal: (request, signed, link) =>
        api.call("MatchService/RevealLink", { ...request, signed: inJson(signed), link: toBase64(link) }).then(keptOf),
      refusal: (message, reason, metadata) =>
        new ApiError({ code: "failed_precondition", message, details: [{ debug: { reason, metadata } }] }),
    };
    this.api = api;
    this.play = new SignedPlay(store ?? NO_SEATS, server, { onLinkExposed: () => this.onLinkExposed() });
  }

  // Calls JoinMatch or EnrolKey with a new key and hash chain.
  async enrol(rpc, fields) {
    const request = { requestId: randomId(), ...fields };
    if (!this.isAble) return this.api.call(`MatchService/${rpc}`, request);
    navigator.storage?.persist?.().catch(() => {});
    let answer;
    await this.play.enrol(request.matchId, request.requestId, async ({ publicKey, commitment, links }) => {
      const enrolment = { publicKey: toBase64(publicKey), commitment: toBase64(commitment), links };
      return keptOf((answer = await this.api.call(`MatchService/${rpc}`, { ...request, enrolment })));
    });
    return answer;
  }

  // Every message of the watch comes here before it is shown.
  async saw(matchId, { receipt, update }) {
    if (!receipt) return;
    await this.play.saw(matchId, Number(receipt.seq), fromBase64(receipt.hash), fromBase64(update?.headerBytes ?? ""));
  }

  // Makes a change for a seat, signed if this device has the seat's key.
  async send(rpc, request, seat) {
    const { matchId, requestId, decisionId } = request;
    const onlyInLobby = rpc === "LeaveMatch" && !request.duringPlay;
    const action = ACTIONS[rpc](request);
    const commandJson = action === "play json" ? JSON.stringify(request.command) : undefined;
    const intent = { matchId, requestId, seat, action, onlyInLobby, decisionId: Number(decisionId ?? 0) };
    let answer;
    await this.play.act({ ...intent, command: utf8(commandJson ?? "") }, async (signed, link) => {
      const additions = signed && {
        signed: { ...inJson(signed), commandJson },
        ...(rpc === "Submit" && { signReceipt: true }),
        ...(commandJson && { command: undefined }),
        ...(link && { link: toBase64(link) }),
      };
      return keptOf((answer = await this.api.call(`MatchService/${rpc}`, { ...request, ...additions })));
    });
    return answer;
  }
}
