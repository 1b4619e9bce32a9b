// Plays Machi Koro against the server's bot.
import { Bot, type Command, TurnlogError, commandFor, createClient } from "@turnlog/client";
import { RollSchema } from "@turnlog/client/gen/machi_koro/v1/machi_koro_pb";

const client = createClient({
  server: process.env.TURNLOG_SERVER ?? "",
  token: process.env.TURNLOG_TOKEN ?? "",
});

const { match } = await client.createMatch({
  game: "machi_koro",
  playerIds: ["p1"],
  bots: { 2: Bot.STANDARD },
  start: true,
});
const seat = { matchId: match!.matchId, seat: 1 };

// A command built by hand. Two dice need the Train Station, so the referee refuses it.
try {
  await client.submit({ ...seat, command: commandFor(RollSchema, { twoDice: true }) });
} catch (error) {
  if (!(error instanceof TurnlogError && error.reason === "RULE_REFUSED")) throw error;
  console.log(`Refused by ${error.rule}: ${error.message}`);
}

// The server may restart at any point: watch resumes, and submit retries under one id.
for await (const { kind } of client.watch({ ...seat, withViews: true, withSentences: true })) {
  let legal: Command[] = [];
  if (kind.case === "view") {
    legal = kind.value.legalCommands;
  } else if (kind.case === "update") {
    console.log(`${kind.value.header!.seq} ${kind.value.sentences.join(" ")}`);
    legal = kind.value.view!.legalCommands;
  } else if (kind.case === "over") {
    console.log(`Seat ${kind.value.winners[0]} won match ${seat.matchId}`);
  }
  if (legal.length > 0) {
    await client.submit({ ...seat, command: legal[0] });
  }
}
client.close();
