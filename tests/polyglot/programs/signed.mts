// Holds the TypeScript client to the shared vectors, and then plays two signed seats.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { BrokenHistory, ProposalKind, createClient } from "@turnlog/client";
import * as formats from "./node_modules/@turnlog/client/dist/signing/formats.js";
import { Seat } from "./node_modules/@turnlog/client/dist/signing/seat.js";

const { fromHex, toHex } = formats;
const vectors = JSON.parse(readFileSync(`${process.env.CHECKOUT}/tests/vectors/signed_play.json`, "utf8"));
const { match_id: id, private_key: privateKey, chain, long_chain: long } = vectors;
const publicKey = await formats.publicKeyOf(privateKey);
const linksOf = async ({ last_link, links }: any) =>
  (await formats.chainOf(id, publicKey, fromHex(last_link), links)).map(toHex);

assert.equal(toHex(publicKey), vectors.public_key);
assert.deepEqual(await linksOf(chain), chain.from_commitment);
assert.deepEqual((await linksOf(long)).slice(0, 2), [long.commitment, long.first_link]);
for (const { seat, seq, hash, action, command, bytes, signature } of vectors.statements) {
  const text = formats.statement(id, seat, seq, hash, action, fromHex(command));
  assert.deepEqual([toHex(text), toHex(await formats.signatureOf(privateKey, text))], [bytes, signature]);
}
const headers = vectors.match.record.flatMap((line: any) => (line.header ? [formats.fromBase64(line.header)] : []));
for (const { private_key, last_link, links, seat, used } of vectors.match.devices) {
  const device = await Seat.create(id, links);
  const key = toHex(await formats.publicKeyOf(private_key));
  Object.assign(device.state, { privateKey: private_key, publicKey: key, lastLink: last_link, released: links });
  await device.follow(headers[0]);
  await assert.rejects(device.follow(headers[2]), BrokenHistory);
  await assert.rejects(device.follow(formats.joined([headers[1], fromHex("1002")])), /cannot be read/);
  let numberInLobby = 0;
  for (const header of headers) {
    await device.follow(header);
    if (device.state.inLobby) numberInLobby = device.state.number;
  }
  assert.deepEqual([[numberInLobby, device.state.number].includes(seat), device.state.used], [true, used]);
}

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
