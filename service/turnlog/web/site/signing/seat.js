// `make clients` compiles this from clients/typescript/src/signing. Do not edit it.
// What a device knows of one seat: its secrets, and the chain of headers that it has followed.
import * as formats from "./formats.js";
import { fromHex, toHex } from "./formats.js";
import { readHeader } from "./header.js";
const KEPT_HASHES = 32;
const KEPT_REQUESTS = 16;
const KEPT_CHAINS = 16;
const RESEATING = ["joined", "left", "reserved", "bot_seated"];
/** The server has contradicted what it showed before. Nothing was signed. Keep the receipts. */
export class BrokenHistory extends Error {
    name = "BrokenHistory";
}
const chains = new Map();
export class Seat {
    state;
    constructor(state) {
        this.state = state;
    }
    static async create(matchId, links, requestId = "") {
        const privateKey = formats.randomHex(32);
        const publicKey = toHex(await formats.publicKeyOf(privateKey));
        return new Seat({
            ...{ matchId, requestId, privateKey, publicKey, lastLink: formats.randomHex(32), links },
            ...{ number: 0, enrolledAt: 0, lostAt: 0, hostSeat: 0, seq: 0, hashes: [], promised: {} },
            ...{ inLobby: true, decisionId: 0, used: 0, released: 0, sent: [], receipts: [] },
        });
    }
    get head() {
        return { seq: this.state.seq, hash: this.state.hashes.at(-1) ?? "" };
    }
    async link(number) {
        const { matchId, publicKey, lastLink, links } = this.state;
        if (!chains.has(publicKey)) {
            if (chains.size === KEPT_CHAINS)
                chains.delete([...chains.keys()][0]);
            chains.set(publicKey, formats.chainOf(matchId, fromHex(publicKey), fromHex(lastLink), links));
        }
        return (await chains.get(publicKey))[number];
    }
    release(number) {
        this.state.released = Math.max(this.state.released, number);
        return this.link(number);
    }
    async sign(action, command, { seq, hash } = this.head) {
        const { matchId, number, privateKey, used } = this.state;
        const text = formats.statement(matchId, number, seq, hash, action, command);
        return { seq, hash, signature: toHex(await formats.signatureOf(privateKey, text)), link: used + 1 };
    }
    remember(what, sent) {
        this.state.sent = [...this.state.sent, { ...sent, what }].slice(-KEPT_REQUESTS);
    }
    /** Holds the server to a hash that it has given for an entry. */
    expect(seq, hash) {
        const { state } = this;
        const known = seq > state.seq ? (state.promised[seq] ??= hash) : state.hashes.at(seq - state.seq - 1);
        if (known !== undefined && known !== hash) {
            throw this.broken(`The server has shown two versions of entry ${seq}`);
        }
    }
    keep(receipt) {
        if (!receipt.signature || receipt.match_id !== this.state.matchId) {
            throw this.broken(`The server gave no signed receipt for entry ${receipt.seq}`);
        }
        this.expect(receipt.seq, receipt.hash);
        const [first = receipt, latest = receipt] = this.state.receipts;
        this.state.receipts = [first, receipt.seq > latest.seq ? receipt : latest];
    }
    /** Moves the head on to this header, unless it is already past it. */
    async follow(bytes) {
        const { state } = this;
        const [header, hash] = [this.#read(bytes), toHex(await formats.sha256(bytes))];
        const { seq } = header;
        this.expect(seq, hash);
        if (seq <= state.seq)
            return;
        if (header.matchId !== state.matchId || seq !== state.seq + 1 || header.previousHash !== this.head.hash) {
            throw this.broken(`Entry ${seq} does not follow the entry ${state.seq} seen here`);
        }
        await this.#noteSeat(header);
        if (seq === state.enrolledAt && !state.number) {
            throw this.broken(`Entry ${seq} should enrol this device's key, and does not`);
        }
        if (state.number && header.change === "seats_closed")
            state.roster ??= { seq, hash };
        if (header.link && state.number && header.actor === state.number) {
            if (state.used >= state.released || header.link !== toHex(await this.link(state.used + 1))) {
                throw this.broken(`Entry ${seq} holds a link that this seat did not send`);
            }
            state.used++;
        }
        state.inLobby = header.inLobby;
        state.decisionId = header.awaited.find(({ seat }) => seat === state.number)?.decisionId ?? 0;
        state.seq = seq;
        state.hashes = [...state.hashes, hash].slice(-KEPT_HASHES);
        delete state.promised[seq];
    }
    broken(what) {
        return new BrokenHistory(`${what}, in match ${this.state.matchId}. Keep your receipts.`);
    }
    #read(bytes) {
        try {
            return readHeader(bytes);
        }
        catch {
            throw this.broken("The server sent a header that cannot be read");
        }
    }
    async #noteSeat(header) {
        const { state } = this;
        const { change, actor } = header;
        const isOwnKey = header.publicKey === state.publicKey;
        if (change === "created") {
            state.hostSeat = header.hostSeat;
        }
        else if (change === "started") {
            state.number -= header.droppedSeats.filter((other) => other < state.number).length;
        }
        else if (change === "rekeyed" && isOwnKey && !state.number) {
            Object.assign(state, { number: actor, lostAt: 0 });
        }
        else if (isOwnKey && !state.number && !state.lostAt) {
            if (header.links !== state.links || header.commitment !== toHex(await this.link(0))) {
                throw this.broken(`Entry ${header.seq} enrols this key with another chain`);
            }
            state.number = actor;
        }
        else if (state.number && actor === state.number) {
            if (change === "rekeyed" || change === "enrolled" || (state.inLobby && RESEATING.includes(change))) {
                const hasLeft = change === "left" && state.sent.some(({ what }) => JSON.parse(what)[1] === "leave");
                Object.assign(state, { number: 0, lostAt: header.seq, hasLeft });
            }
        }
    }
}
