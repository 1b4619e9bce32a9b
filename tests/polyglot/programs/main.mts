// The TypeScript side of test_clients.py and test_table.py.
import { readFileSync, writeFileSync } from "node:fs";
import { type ClientOptions, TurnlogError, createClient, responseOf } from "@turnlog/client";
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
  const answered = new Set<bigint>();
  for await (const { kind } of client.watch({ matchId, afterSeq: 0n, withViews: true })) {
    if (kind.case !== "update") continue;
    const view = kind.value.view!;
    for (const { seat, decisionId } of view.awaited) {
      if (seat !== view.seat || answered.has(decisionId)) continue;
      answered.add(decisionId);
      try {
        const move = { matchId, command: view.legalCommands[0], decisionId };
        say((await client.submit(move)).receipt!.seq);
      } catch (error) {
        if (!(error instanceof TurnlogError && error.reason === "RULE_REFUSED")) throw error;
      }
    }
  }
  client.close();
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
}

await (env.MATCH ? sit(env.MATCH) : tour());
