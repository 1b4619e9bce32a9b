// Calls a stand-in server again and again, just as it closes the idle connection.
import { type ServerHttp2Session, createServer } from "node:http2";
import type { AddressInfo } from "node:net";
import { setImmediate } from "node:timers/promises";
import { createClient } from "@turnlog/client";

const EMPTY_MESSAGE = Buffer.alloc(5);

let session: ServerHttp2Session | undefined;
const server = createServer();
server.on("session", (opened) => (session = opened));
server.on("stream", (stream) => {
  stream.on("error", () => {}).resume();
  if (stream.destroyed) return;
  stream.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
  stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
  stream.end(EMPTY_MESSAGE);
});
await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));

const client = createClient({ server: `127.0.0.1:${(server.address() as AddressInfo).port}`, token: "any" });
let answered = 0;
await client.listGames({});
// The closing takes a few turns of the event loop, and each of them gets a call.
for (let round = 0; round < 24; round++) {
  for (let turn = 0; turn < 10; turn++) await setImmediate();
  session?.close();
  for (let turn = 0; turn < round % 8; turn++) await setImmediate();
  await client.listGames({});
  answered++;
}
console.log(answered);
client.close();
server.close();
