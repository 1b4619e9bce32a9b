// `make clients` compiles this from clients/typescript/src/signing. Do not edit it.
// The client's protocol of docs/guides/signed-play.md, for any way of calling the server.
import { fromHex, toHex } from "./formats.js";
import { Seat } from "./seat.js";
const LINKS = 10_000;
const LINK_NEEDED = "GEN-35";
const NEVER_ENROLLED = ["RULE_REFUSED", "INVALID_ARGUMENT", "MATCH_NOT_FOUND", "FORBIDDEN"];
const reasonOf = (error) => error.reason ?? "";
const ruleOf = (error) => error.metadata?.rule;
const signedOf = ({ seq, hash, signature }) => ({
    seq,
    hash: fromHex(hash),
    signature: fromHex(signature),
});
export class SignedPlay {
    store;
    server;
    options;
    constructor(store, server, options) {
        this.store = store;
        this.server = server;
        this.options = options;
    }
    /** The seats of a match whose keys this device has made. */
    seats(matchId) {
        return this.store.change(matchId, async (seats) => structuredClone(seats));
    }
    /** A key with no chain, for ReplaceKey. One that is still waiting for its seat is given again. */
    newKey(matchId) {
        return this.store.change(matchId, async (seats) => {
            let waiting = seats.find(({ links, number, lostAt }) => !links && !number && !lostAt);
            if (!waiting)
                seats.push((waiting = (await Seat.create(matchId, 0)).state));
            return fromHex(waiting.publicKey);
        });
    }
    /** `send` makes the call to JoinMatch or EnrolKey. */
    async enrol(matchId, requestId, send) {
        const [seat, isNew] = await this.store.change(matchId, async (seats) => {
            const earlier = seats.find((state) => state.requestId === requestId);
            if (earlier)
                return [new Seat(earlier), false];
            const made = await Seat.create(matchId, this.options.links ?? LINKS, requestId);
            seats.push(made.state);
            return [made, true];
        });
        const { publicKey, links } = seat.state;
        const enrolment = { publicKey: fromHex(publicKey), commitment: await seat.link(0), links };
        const receipt = await send(enrolment).catch(async (error) => {
            if (isNew && NEVER_ENROLLED.includes(reasonOf(error))) {
                const isIt = (state) => state.publicKey === publicKey;
                await this.store.change(matchId, async (seats) => seats.splice(seats.findIndex(isIt), 1));
            }
            throw error;
        });
        await this.#keep(seat.state, receipt);
        await this.#change(seat.state, async (own) => {
            const { seq, number, lostAt } = Object.assign(own.state, { enrolledAt: receipt.seq });
            if (seq >= receipt.seq && !number && !lostAt) {
                throw own.broken(`Entry ${receipt.seq} does not enrol this device's key`);
            }
        });
    }
    /** Follows the chain as far as an entry that the server has named, and reveals a link that is due. */
    async saw(matchId, seq, hash, header) {
        if (!seq)
            return;
        const seats = await this.store.change(matchId, async (states) => {
            for (const seat of states.map((state) => new Seat(state))) {
                seat.expect(seq, toHex(hash));
                if (header?.length && seq === seat.state.seq + 1)
                    await seat.follow(header);
            }
            return structuredClone(states);
        });
        for (const known of seats) {
            try {
                await this.#revealIfDue(seq > known.seq ? await this.#catchUp(known) : known);
            }
            catch (error) {
                if (reasonOf(error) !== "FORBIDDEN")
                    throw error; // The token may be another seat's.
            }
        }
    }
    /** `send` makes the call. It gets no signature if this device has no key for the seat. */
    async act(intent, send) {
        const known = await this.#signerOf(intent);
        if (!known)
            return void (await send());
        const sent = await this.#change(known, (seat) => this.#sign(seat, intent));
        const deliver = async (link) => this.#keep(known, await send(signedOf(sent), link));
        try {
            await deliver();
        }
        catch (refusal) {
            // The first link goes out only over the final seats, whatever the server asks.
            if (ruleOf(refusal) !== LINK_NEEDED || sent.link < 2 || sent.link > known.links)
                throw refusal;
            const link = await this.#change(known, (seat) => seat.release(sent.link));
            await deliver(link).finally(() => this.#tellIfExposed(known, sent.link));
        }
    }
    /** A seat whose enrolment has been refused meanwhile is no longer stored, and stays so. */
    #change(known, work) {
        const isIt = (state) => state.publicKey === known.publicKey;
        return this.store.change(known.matchId, (seats) => work(new Seat(seats.find(isIt) ?? known)));
    }
    async #keep(known, receipt) {
        await this.#change(known, async (seat) => seat.keep(receipt)).catch(async (error) => {
            if (receipt.signature)
                await this.#change(known, async ({ state }) => (state.conflicting = receipt));
            throw error;
        });
    }
    /** It asks for its own head again, so that a history which has lost it cannot pass. */
    async #catchUp(known) {
        const afterSeq = Math.max(known.seq - 1, 0);
        const { headers, hasMore } = await this.server.headers(known.matchId, afterSeq);
        const now = await this.#change(known, async (seat) => {
            for (const header of headers)
                await seat.follow(header);
            return structuredClone(seat.state);
        });
        const reached = afterSeq + headers.length;
        if (hasMore && reached > known.seq)
            return this.#catchUp(now);
        const promised = Math.max(known.seq, ...Object.keys(known.promised).map(Number));
        if (reached < promised)
            throw new Seat(now).broken(`The server no longer has entry ${promised}`);
        return now;
    }
    async #revealIfDue(known) {
        const { matchId, publicKey, roster, number, inLobby, used } = known;
        if (!roster || !number || !inLobby || used)
            return;
        const [sent, link] = await this.#change(known, async (seat) => {
            return [await seat.sign("reveal", new Uint8Array(), roster), await seat.release(1)];
        });
        const request = { matchId, seat: number, requestId: `reveal-${publicKey.slice(0, 16)}` };
        try {
            await this.#keep(known, await this.server.reveal(request, signedOf(sent), link));
        }
        catch (error) {
            if (reasonOf(error) !== "RULE_REFUSED")
                throw error; // It has just been called off.
        }
    }
    async #signerOf({ matchId, seat, action }) {
        const seats = await Promise.all((await this.seats(matchId)).map((known) => this.#catchUp(known)));
        if (action === "start")
            return seats.find(({ number, hostSeat }) => number && number === hostSeat);
        const held = seats.filter(({ number }) => number && (!seat || number === seat));
        const lost = seats.find(({ lostAt, hasLeft }) => lostAt && !hasLeft);
        if (lost && !held.length) {
            const message = `Entry ${lost.lostAt} took the seat from this device's key, so nothing was sent.`;
            throw this.server.refusal(message, "RULE_REFUSED", { rule: "GEN-32" });
        }
        if (held.length > 1) {
            const message = "seat: is required, since this client has the keys of several seats.";
            throw this.server.refusal(message, "INVALID_ARGUMENT", { field: "seat" });
        }
        return held[0];
    }
    async #sign(seat, intent) {
        const { requestId, action, command = new Uint8Array() } = intent;
        const what = JSON.stringify([requestId, action, toHex(command)]);
        const earlier = seat.state.sent.find((sent) => sent.what === what);
        if (earlier)
            return earlier;
        this.#requireConditions(seat.state, intent);
        const sent = await seat.sign(action, command);
        seat.remember(what, sent);
        return sent;
    }
    #requireConditions({ inLobby, seq, decisionId }, intent) {
        const { refusal } = this.server;
        if (intent.onlyInLobby && !inLobby) {
            throw refusal("The match has started, so you are still in it. To leave, set during_play.", "RULE_REFUSED", { rule: "GEN-10" });
        }
        if ((intent.expectedSeq ?? seq) !== seq) {
            const message = `The match is at entry ${seq}, not ${intent.expectedSeq}. Look again.`;
            throw refusal(message, "STALE_SEQ", { seq: String(seq) });
        }
        if ((intent.decisionId || decisionId) !== decisionId) {
            throw refusal("Too late: that decision is no longer open.", "RULE_REFUSED", { rule: "GEN-3" });
        }
    }
    async #tellIfExposed(known, link) {
        let seen = await this.#change(known, async (seat) => structuredClone(seat.state));
        try {
            if (seen.used < link)
                seen = await this.#catchUp(seen);
        }
        catch (error) {
            if (!error.retryable)
                throw error;
        }
        finally {
            if (seen.used < link) {
                this.options.onLinkExposed(`Seat ${seen.number} of match ${seen.matchId} sent link ${link}, and no entry up to ` +
                    `${seen.seq} has used it. The operator can foresee this seat's next roll.`);
            }
        }
    }
}
