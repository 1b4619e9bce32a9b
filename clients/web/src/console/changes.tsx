// The forms by which staff change a match.

import type { Client, Match, Seat } from "@turnlog/client/browser";
import { useState } from "preact/hooks";
import { fromHex } from "../shared/bytes";
import { confirmed } from "../shared/dialogs";
import { DAY, HOUR, inSeconds, MINUTE } from "../shared/time";
import { say } from "../shared/words";
import { Check, Form, Input, number, type Options, Select, text } from "./widgets";
import { numbered, wonBy } from "./words";

const LONGEST_NOTE = 2000;

interface Props {
  client: Client;
  match: Match;
  change: (call: Promise<{ match?: Match }>) => Promise<void>;
}

const Note = () => <Input label={say("A note, which the players can read")} name="note" maxLength={LONGEST_NOTE} />;
const SeatChoice = ({ seats }: { seats: Seat[] }) => (
  <Select label={say("Seat")} name="seat" options={seats.map((each) => [each.seat, numbered(each)])} />
);

export function NoteForm({
  client,
  match: { matchId },
  change,
  label,
  rpc,
}: Props & { label: string; rpc: "pauseMatch" | "abortMatch" }) {
  return (
    <Form label={label} onSend={(data) => change(client[rpc]({ matchId, note: text(data, "note") }))}>
      <Note />
    </Form>
  );
}

export function TimeForm({ client, match: { matchId, seats }, change }: Props) {
  const units: Options = [
    [MINUTE, say("Minutes")],
    [HOUR, say("Hours")],
    [DAY, say("Days")],
  ];
  const give = (data: FormData) => {
    const time = inSeconds(number(data, "count") * number(data, "unit"));
    return change(client.giveTime({ matchId, seat: number(data, "seat"), time, note: text(data, "note") }));
  };
  return (
    <Form label={say("Give the time")} onSend={give}>
      <div class="fields">
        <SeatChoice seats={seats.filter(({ bot, resigned }) => !bot && !resigned)} />
        <Input label={say("How much")} name="count" type="number" min={1} max={1_000_000} required />
        <Select label={say("Unit")} name="unit" options={units} />
      </div>
      <Note />
    </Form>
  );
}

export function KeyForm({ client, match: { matchId, seats }, change }: Props) {
  const replace = (data: FormData) =>
    change(client.replaceKey({ matchId, seat: number(data, "seat"), publicKey: fromHex(text(data, "key")) }));
  return (
    <Form label={say("Replace the key")} onSend={replace}>
      <SeatChoice seats={seats.filter(({ publicKey }) => publicKey.length)} />
      <Input
        label={say("The key that the player's new device shows")}
        name="key"
        required
        pattern="\s*[0-9a-fA-F]{64}\s*"
        title={say("64 hex digits")}
      />
    </Form>
  );
}

export function RulingForm({ client, match, change }: Props) {
  const { matchId, seats, result } = match;
  const [voidMatch, setVoid] = useState(false);
  const rule = async (data: FormData) => {
    const ranks = data.getAll("rank").map(Number);
    const winners = ranks.flatMap((rank, index) => (rank === 1 ? [index + 1] : []));
    const what = <strong>{voidMatch ? say("The match is void.") : wonBy(match, winners)}</strong>;
    if (!(await confirmed(say("A ruling stays in the record for good. Record this one?"), say("Record it"), what)))
      return;
    await change(client.recordRuling({ matchId, reason: text(data, "reason"), voidMatch, ranks }));
  };
  return (
    <Form label={say("Record the ruling")} onSend={rule}>
      <Input label={say("The reason, which the players can read")} name="reason" required maxLength={LONGEST_NOTE} />
      <fieldset class="fields" disabled={voidMatch}>
        {seats.map(({ seat }) => (
          <Input
            key={seat}
            label={say("Place of seat {seat}", { seat })}
            name="rank"
            type="number"
            min={1}
            max={seats.length}
            required
            defaultValue={result?.ranks[seat - 1]}
          />
        ))}
      </fieldset>
      <Check label={say("Void the match instead")} onChange={(event) => setVoid(event.currentTarget.checked)} />
    </Form>
  );
}

export function ForkForm({ client, match, change, seq, samePlayers }: Props & { seq: number; samePlayers?: boolean }) {
  const { matchId, seats } = match;
  const bots = Object.fromEntries(
    seats.filter(({ bot, playerId }) => bot && !playerId).map(({ seat, bot }) => [seat, bot]),
  );
  const seating = samePlayers ? { samePlayers } : { playerIds: seats.map(({ playerId }) => playerId), bots };
  const fork = (data: FormData) =>
    change(
      client.forkMatch({ matchId, seq: BigInt(number(data, "seq")), keepOrder: !data.has("shuffle"), ...seating }),
    );
  return (
    <Form label={samePlayers ? say("Play on with the same players") : say("Create the fork")} onSend={fork}>
      <Input
        label={say("Go on from after entry")}
        name="seq"
        type="number"
        min={1}
        max={Number(match.seq)}
        required
        defaultValue={seq || undefined}
      />
      <Check label={say("Shuffle what nobody had seen")} name="shuffle" defaultChecked />
    </Form>
  );
}
