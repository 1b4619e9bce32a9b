// Finds matches.

import { type Game, type Match, MatchStatus } from "@turnlog/client/browser";
import { Button } from "../shared/dialogs";
import { useModel } from "../shared/model";
import { fragment } from "../shared/storage";
import { DAY, HOUR, inSeconds, MINUTE, millis, when } from "../shared/time";
import { say } from "../shared/words";
import type { Listing, Query } from "./listing";
import { ErrorLine, Form, Input, number, type Options, Select, text } from "./widgets";
import { holder, labelsOf, standing, statuses } from "./words";

function labelsIn(typed: string): Record<string, string> {
  const pairs = typed.split(",").flatMap((pair) => pair.trim() || []);
  const bad = pairs.find((pair) => !pair.includes("="));
  if (bad) throw new Error(say("Write a label as key=value, not as “{bad}”.", { bad }));
  return Object.fromEntries(pairs.map((pair) => [pair.split("=")[0], pair.slice(pair.indexOf("=") + 1)]));
}

function queryIn(data: FormData): Query {
  if (text(data, "id")) return text(data, "id").toLowerCase();
  const [from, until] = ["from", "until"].map((name) => new Date(text(data, name)).getTime());
  const idleSince = number(data, "idle") && Date.now() - number(data, "idle");
  const earliest = (...times: number[]) =>
    times.some(Boolean) ? inSeconds(Math.min(...times.filter(Boolean))) : undefined;
  const times =
    text(data, "timeOf") === "created"
      ? { createdAfter: earliest(from), createdBefore: earliest(until), updatedBefore: earliest(idleSince) }
      : { updatedAfter: earliest(from), updatedBefore: earliest(until, idleSince) };
  // Every match that is over has been idle since, so those are left out unless they are asked for.
  const status = number(data, "status") || (idleSince ? MatchStatus.RUNNING : undefined);
  return {
    game: text(data, "game"),
    playerId: text(data, "player"),
    labels: labelsIn(text(data, "labels")),
    status,
    ...times,
  };
}

function Filters({ games }: { games: Game[] }) {
  const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const idle: Options = [
    [0, say("Any time")],
    [MINUTE, say("A minute")],
    [10 * MINUTE, say("10 minutes")],
    [HOUR, say("An hour")],
    [DAY, say("A day")],
    [7 * DAY, say("A week")],
  ];
  const timeOf: Options = [
    ["created", say("Creation")],
    ["updated", say("Last entry")],
  ];
  const named: Options = games.map(({ id, name }) => [id, name]);
  return (
    <div class="fields">
      <Input label={say("Player")} name="player" />
      <Select label={say("Game")} name="game" options={[["", say("Any")], ...named]} />
      <Select label={say("Status")} name="status" options={[[0, say("Any")], ...statuses()]} />
      <Input label={say("Label")} name="labels" placeholder="key=value" />
      <Select label={say("Idle for at least")} name="idle" options={idle} />
      <Input label={say("Match id")} name="id" />
      <Select label={say("By the time of")} name="timeOf" options={timeOf} />
      <Input label={say("From ({zone})", { zone })} name="from" type="datetime-local" />
      <Input label={say("Before ({zone})", { zone })} name="until" type="datetime-local" />
    </div>
  );
}

export function Search({ games, listing }: { games: Game[]; listing: Listing }) {
  useModel(listing);
  const columns: [string, (match: Match) => string | undefined][] = [
    [say("Game"), ({ game }) => games.find(({ id }) => id === game)?.name ?? game],
    [say("Status"), ({ status }) => statuses().get(status)],
    [say("Players"), ({ seats }) => seats.map(holder).join(", ")],
    [say("How it stands"), standing],
    [say("Created"), ({ createTime }) => when(millis(createTime), "long")],
    [say("Labels"), labelsOf],
  ];
  const found = listing.matches.length;
  const all = found ? say("{found:# match|# matches}.", { found }) : say("No matches.");
  return (
    <section id="search" class="card" aria-labelledby="search-title">
      <h2 id="search-title">{say("Matches")}</h2>
      <Form label={say("Find")} onSend={async (data) => listing.find(queryIn(data))}>
        <Filters games={games} />
      </Form>
      <ErrorLine error={listing.error} />
      <div class="scroll">
        <table>
          <thead>
            <tr>
              {[say("Match"), ...columns.map(([name]) => name)].map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {listing.matches.map((match) => (
              <tr key={match.matchId}>
                <td>
                  <a href={fragment({ match: match.matchId })}>{match.matchId.slice(0, 8)}</a>
                </td>
                {columns.map(([name, textOf]) => (
                  <td key={name} data-name={name}>
                    {textOf(match) || null}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="muted" role="status">
        {listing.nextPageToken ? say("{found:# match|# matches} so far.", { found }) : all}
      </p>
      <div>{listing.nextPageToken && <Button onClick={() => listing.more()}>{say("Show more")}</Button>}</div>
    </section>
  );
}
