// The TypeScript side of test_clients.py, test_signing_clients.py and test_table.py.
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import * as turnlog from "@turnlog/client";
import { type Client, type ClientOptions, TurnlogError, createClient, responseOf } from "@turnlog/client";
import type { Command } from "@turnlog/client/gen/machi_koro/v1/machi_koro_pb";
import { RollSchema } from "@turnlog/client/gen/machi_koro/v1/machi_koro_pb";

const { env } = process;
const say = (...words: unknown[]) => console.log(words.join(" "));

function connect(options: Partial<ClientOptions> = {}) {
  return createClient({ server: env.TURNLOG_SERVER!, token: env.TURNLOG_TOKEN!, ...options });
}

async function failure(call: () => unknown): Promise<TurnlogError> {
  try {
    await call();
  } catch (error) {
    return error as TurnlogError;
  }
  throw new Error("The call did not fail.");
}

async function sit(matchId: string) {
  const client = connect();
  for await (const { kind } of client.watch({ matchId, afterSeq: 0n, withViews: true })) {
    if (kind.case !== "update") continue;
    const view = kind.value.view!;
    if (view.awaited.some(({ seat }) => seat === view.seat)) {
      say((await client.submit({ matchId, command: view.legalCommands[0] })).receipt!.seq);
    }
  }
  client.close();
}

/** The nth move of a match in which each seat rolls and buys nothing. */
function nthMove(matchId: string, n: number) {
  const kind = n % 2 ? ({ case: "buyNothing", value: {} } as const) : ({ case: "roll", value: {} } as const);
  const seat = (Math.floor(n / 2) % 2) + 1;
  return create(turnlog.SubmitRequestSchema, { matchId, seat, command: { game: { case: "machiKoro", value: { kind } } } });
}

const outcomes = (results: turnlog.SubmitResult[]) =>
  Promise.all(results.map(async (each) => each.response?.receipt!.seq ?? (await failure(() => responseOf(each))).reason));

async function* each<T>(items: T[]) {
  yield* items;
}

async function playAll(client: Client, requests: turnlog.SubmitRequest[]) {
  const results: turnlog.SubmitResult[] = [];
  for await (const message of client.play(each(requests.map((one) => ({ requests: [one] }))))) {
    results.push(...message.results);
  }
  return results;
}

async function streams([a, b]: string[]) {
  const client = connect();
  const requests = [0, 1, 2, 3].flatMap((n) => [nthMove(a, n), nthMove(b, n)]);
  say("batch", ...(await outcomes((await client.submitBatch({ requests })).results)));
  const moves = Array.from({ length: 36 }, (_, n) => nthMove(a, n + 4));
  say("play", ...(await outcomes(await playAll(client, [...moves, nthMove(b, 2)]))));

  const start = [a, b, "nothing", a].map((matchId, n) => ({ watchId: BigInt(10 * n), request: { matchId, afterSeq: 0n } }));
  const seen: unknown[][] = start.map(() => []);
  async function* changes() {
    yield* [{ start: start.slice(3) }, { stop: [30n] }];
    await Promise.all([a, b].map((matchId) => client.abortMatch({ matchId })));
    yield { start: start.slice(0, 3) };
  }
  for await (const { results } of client.watchMany(changes())) {
    for (const result of results) {
      const words = seen[Number(result.watchId) / 10];
      if (result.error) words.push((await failure(() => responseOf(result))).reason);
      else if (responseOf(result).kind.case === "update") words.push(responseOf(result).receipt!.seq);
      else if (responseOf(result).kind.case === "over") words.push("over");
    }
  }
  seen.forEach((words, n) => say("watch", n + 1, ...words));

  async function* faulty(): AsyncGenerator<{}> {
    throw new RangeError("The caller's own.");
  }
  const own = await failure(() => client.watchMany(faulty())[Symbol.asyncIterator]().next());
  if (!(own instanceof RangeError)) throw own;
  client.close();
}

async function call(client: Client, name: string, data: Buffer): Promise<any> {
  const [schemas, method] = [turnlog as any, (client as any)[name[0].toLowerCase() + name.slice(1)]];
  if (["NewKey", "HandOver", "TakeOver"].includes(name)) return method(String(data));
  const request: any = fromBinary(schemas[`${name}RequestSchema`], data);
  if (name === "Watch") {
    for await (const { kind } of client.watch(request)) {
      if (kind.case === "update" && kind.value.header!.change.case === "started") return "";
    }
  }
  const response =
    name === "Play" ? create(turnlog.PlayResponseSchema, { results: await playAll(client, request.requests) }) : await method(request);
  return toBinary(schemas[`${name}ResponseSchema`], response);
}

/** Makes the call on each line of input, and prints how it went. */
async function obey() {
  const onLinkExposed = (message: string) => say("exposed", message);
  for await (const line of createInterface({ input: process.stdin })) {
    const [server, token, seatKeys, name, hex, keyFile] = line.split(" ");
    const serverKey = keyFile ? readFileSync(keyFile, "utf8") : undefined;
    const client = createClient({ server, token, seatKeys, serverKey, onLinkExposed });
    try {
      say("ok", Buffer.from(await call(client, name, Buffer.from(hex, "hex"))).toString("hex"));
    } catch (error) {
      const kind = error instanceof turnlog.BrokenHistory ? "broken" : "failed";
      say(...(error instanceof TurnlogError ? ["refused", error.reason, error.rule] : [kind, error]));
    }
    client.close();
  }
}

async function tour() {
  const tls = { ca: readFileSync(env.AUTHORITY!) };
  const client = connect({ tls });
  const create = { game: "machi_koro", playerIds: ["p1", "p2"], start: true };
  const { matchId } = (await client.createMatch(create)).match!;
  say("distinct", matchId !== (await client.createMatch(create)).match!.matchId);

  const command = (await client.getView({ matchId, seat: 1 })).view!.legalCommands[0];
  const { kind } = command.game.value as Command;
  if (kind.value?.$typeName !== RollSchema.typeName) throw new Error("It is not a roll.");
  const move = { matchId, seat: 1, command };
  const { results } = await client.submitBatch({ requests: [move, move] });
  say("accepted", responseOf(results[0]).receipt!.seq);
  const refusal = await failure(() => responseOf(results[1]));
  say(refusal.reason, refusal.rule);

  const stale = await failure(() => client.submit({ ...move, expectedSeq: 1n }));
  say(stale.reason, stale.metadata.seq, stale.retryable);

  for await (const { kind } of client.watch({ matchId })) {
    if (kind.case === "view") say("view", kind.value.seq);
    break;
  }
  await client.abortMatch({ matchId, requestId: "chosen" });
  for await (const { kind } of client.watch({ matchId, afterSeq: 0n })) {
    if (kind.case === "update") say("update", kind.value.header!.seq);
  }
  let items = 0;
  for await (const page of client.readLog({ follow: true })) {
    if ((items += page.items.length) >= 11) break;
  }
  say("items", items);
  writeFileSync(env.RECORD!, await client.exportRecord({ matchId }));

  say("gave up", (await failure(() => connect({ tls, retryForMs: 0 }).listGames({}))).retryable);
  say("plain text", (await failure(() => connect({ retryForMs: 0 }).getGame({}))).retryable);
  client.close();
  say("closed", (await failure(() => client.getGame({}))) instanceof TurnlogError);
  say("no token", (await failure(() => connect({ token: " " }))) instanceof TypeError);
  // These are never called, so they connect to nothing.
  const elsewhere = { server: "localhost.invalid:7460", token: "t" };
  try {
    createClient(elsewhere).close();
    say("elsewhere refused", false);
  } catch (error) {
    say("elsewhere refused", String(error).includes("unencrypted"));
  }
  createClient({ ...elsewhere, allowPlaintext: true }).close();
  createClient({ ...elsewhere, tls }).close();
}

if (env.MATCH) await sit(env.MATCH);
else if (env.MATCHES) await streams(env.MATCHES.split(" "));
else await (env.SEAT_KEYS ? obey() : tour());
