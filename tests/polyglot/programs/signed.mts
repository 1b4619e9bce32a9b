// Holds the TypeScript client to the shared vectors, and then plays two signed seats.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { BrokenHistory, ProposalKind, createClient } from "@turnlog/client";
import * as formats from "./node_modules/@turnlog/client/dist/signing/formats.js";
import { Seat } from "./node_modules/@turnlog/client/dist/signing/seat.js";
import { seatIn } from "./node_modules/@turnlog/client/dist/signing/handover.js";
import { ServerKeys } from "./node_modules/@turnlog/client/dist/signing/server_keys.js";

const { fromHex, toHex } = formats;
const vectors = JSON.parse(readFileSync(`${process.env.CHECKOUT}/tests/vectors/signed_play.json`, "utf8"));
const { match_id: id, private_key: privateKey, chain, long_chain: long } = vectors;
const publicKey = await formats.publicKeyOf(privateKey);
const linksOf = async ({ last_link, links }: any) =>
  (await formats.chainOf(id, publicKey, fromHex(last_link), links)).map(toHex);

assert.equal(toHex(publicKey), vectors.public_key);
assert.deepEqual(await linksOf(chain), chain.from_commitment);
assert.deepEqual((await linksOf(long)).slice(0, 2), [long.commitment, long.first_link]);
const headersOf = ({ record }: any) => record.flatMap((line: any) => (line.header ? [formats.fromBase64(line.header)] : []));
for (const [protocol, statements, match] of [[2, vectors.statements, vectors.match], [3, vectors.version_3.statements, vectors.match_3]]) {
  for (const { seat, seq, hash, action, command, link = "", bytes, signature } of statements) {
    const text = formats.statement(protocol, id, seat, [seq, hash], action, fromHex(command), fromHex(link));
    assert.deepEqual([toHex(text), toHex(await formats.signatureOf(privateKey, text))], [bytes, signature]);
  }
  const headers = headersOf(match);
  for (const { private_key, last_link, links, seat, used } of match.devices) {
    const device = await Seat.create(id, links, { privateKey: private_key, lastLink: last_link, released: used, protocol });
    await device.follow(headers[0]);
    await assert.rejects(device.follow(headers[2]), BrokenHistory);
    await assert.rejects(device.follow(formats.joined([headers[1], fromHex("1002")])), /cannot be read/);
    for (const header of headers) await device.follow(header);
    assert.deepEqual([device.state.number, device.state.used], [seat, used]);
  }
}
const taken = new Seat((await seatIn(vectors.match_3.handover))!);
for (const header of headersOf(vectors.match_3)) await taken.follow(header);
assert.deepEqual([taken.state.number, taken.state.used, taken.state.promised], [1, vectors.match_3.devices[2].used, {}]);

const { keys, succession, receipt, signature } = vectors.version_3.receipts;
const check = (word: string) =>
  new ServerKeys({ place: "", read: async () => [keys[0]], write: async () => {} }, async () => [
    { value: fromHex(keys[1]), succession: fromHex(word) },
  ]).check({ ...receipt, match_id: id, signature: formats.toBase64(fromHex(signature)) }, id);
await check(succession);
await assert.rejects(check(succession.slice(0, 128).padEnd(256, "0")), BrokenHistory);

const options = { server: process.env.TURNLOG_SERVER!, token: process.env.TURNLOG_TOKEN!, seatKeys: "keys" };
let client = createClient({ ...options, onLinkExposed: assert.fail });
const created = await client.createMatch({
  game: "machi_koro",
  seats: 3,
  playerIds: ["", "ana"],
  hostSeat: 2,
  allowedProposals: [ProposalKind.TAKE_BACK],
});
const { matchId } = created.match!;
await client.enrolKey({ matchId, seat: 2 });
await client.joinMatch({ matchId, playerId: "bo", seat: 3 });
await client.startMatch({ matchId, dropOpenSeats: true });

const move = async (seat: number, requestId = "") => {
  const { view } = await client.getView({ matchId, seat });
  const request = { matchId, seat, requestId, command: view!.legalCommands[0] };
  return [request, await client.submit({ ...request, decisionId: view!.awaited[0].decisionId })] as const;
};
const [roll, first] = await move(1, "once");
client.close();
client = createClient({ ...options, onLinkExposed: assert.fail });
const decisionId = first.receipt!.seq - 1n;
assert.equal((await client.submit({ ...roll, decisionId })).receipt!.seq, first.receipt!.seq);
await assert.rejects(client.submit({ ...roll, requestId: "", decisionId }), { rule: "GEN-3" });
await move(1);
const { proposal } = await client.propose({ matchId, seat: 1, kind: ProposalKind.TAKE_BACK });
await client.answerProposal({ matchId, seat: 2, proposalId: proposal!.proposalId, accept: true });

let moves = 0;
for await (const { kind } of client.watch({ matchId, withViews: true })) {
  const view = kind.case === "view" ? kind.value : kind.case === "update" ? kind.value.view : undefined;
  if (!view?.awaited.length) continue;
  if (++moves <= 20) await move(view.awaited[0].seat);
  else await client.leaveMatch({ matchId, seat: 2, duringPlay: true });
}
writeFileSync("receipt.json", JSON.stringify((await client.receipts(matchId)).at(-1)));
console.log(matchId);
client.close();
