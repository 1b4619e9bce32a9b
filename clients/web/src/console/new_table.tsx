// Starts a table.

import { Bot, type Game, GameJson, type JsonValue, OptionsSchema, ProposalKind } from "@turnlog/client/browser";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Draft, Field, valueAt } from "../shared/forms";
import { useRedraw } from "../shared/model";
import { DAY, inSeconds, MINUTE } from "../shared/time";
import { locale, say } from "../shared/words";
import { linksTo } from "./links";
import type { Session } from "./main";
import { Check, ErrorLine, Form, Input, number, type Options, Select, text } from "./widgets";

/** The options that follow from the number of seats. */
const BY_SEATS: Record<string, (seats: number) => Record<string, JsonValue>> = {
  monza: (seats) => ({ sixCars: seats > 4 }),
};

const clocks = () =>
  [
    [undefined, say("No clock")],
    [{ perDecision: inSeconds(MINUTE / 2) }, say("30 seconds a move")],
    [{ perDecision: inSeconds(2 * MINUTE) }, say("2 minutes a move")],
    [{ bank: inSeconds(10 * MINUTE), increment: inSeconds(5000) }, say("10 minutes, and 5 seconds more a move")],
    [{ perTurn: inSeconds(DAY) }, say("A day a turn")],
    [{ perTurn: inSeconds(3 * DAY) }, say("3 days a turn")],
    [{ perTurn: inSeconds(7 * DAY) }, say("A week a turn")],
  ] as const;

function optionsIn(game: Game, draft: Draft) {
  const json = new GameJson(game);
  const changed = game.optionsForm.filter((field) => draft.isChanged(field));
  const type = valueAt(json.write(OptionsSchema, game.defaultOptions ?? {}), ["plugin", "@type"]);
  return changed.length
    ? json.read(OptionsSchema, draft.filled(type ? { plugin: { "@type": type } } : {}, changed))
    : undefined;
}

async function create({ connection: { client } }: Session, game: Game, draft: Draft, data: FormData) {
  const holders = data.getAll("holder");
  const seatsOf = (kind: string) => holders.flatMap((holder, index) => (holder === kind ? [index + 1] : []));
  const [mine, friends, name] = [seatsOf("me"), seatsOf("friend"), text(data, "name")];
  const [times] = clocks()[number(data, "clock")];
  const vacation = number(data, "vacation") ? inSeconds(number(data, "vacation")) : undefined;
  const proposals = [ProposalKind.TIE, ProposalKind.CALL_OFF, ...(game.hasTakeBacks ? [ProposalKind.TAKE_BACK] : [])];
  const { match } = await client.createMatch({
    game: game.id,
    seats: holders.length,
    options: optionsIn(game, draft),
    playerIds: holders.map((holder, index) => (holder !== "me" ? "" : mine.length > 1 ? `${name} ${index + 1}` : name)),
    bots: Object.fromEntries(seatsOf("bot").map((seat) => [seat, Bot.STANDARD])),
    // The host starts it from the table page, so only a table of bots starts at once.
    start: !mine.length && !friends.length,
    hostSeat: mine[0] ?? friends[0] ?? 0,
    ...(times && { clock: { ...times, vacation }, substitute: Bot.STANDARD }),
    allowedProposals: data.has("agreements") ? proposals : [],
    rematchOffers: data.has("rematch"),
    signedPlay: data.has("signed"),
  });
  const isLocal = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);
  return (
    <>
      <h3>{say("Your table of {game} is ready", { game: game.name })}</h3>
      {match && (await linksTo(client, match, mine))}
      {friends.length > 0 && isLocal && (
        <p class="muted">
          {say("These links work on this machine only. For others, serve on an address that they can reach.")}
        </p>
      )}
    </>
  );
}

export function NewTable({ session, onCreated }: { session: Session; onCreated: () => void }) {
  const [outline, setOutline] = useState(session.games[0]);
  const [wanted, setWanted] = useState(0);
  const [holders, setHolders] = useState(["me"]);
  const [hasClock, setHasClock] = useState(false);
  const [links, setLinks] = useState<ComponentChildren>();
  const redraw = useRedraw();
  const seats = Math.min(outline.maxSeats, Math.max(outline.minSeats, wanted));
  // The game in full, which has the form for its options.
  const chosen = useMemo(() => {
    const loading = session.connection.client.getGame({ game: outline.id, locale }).then(({ game = outline }) => game);
    const state = { loading, draft: new Draft(), game: outline, error: undefined as unknown };
    loading
      .then(
        (game) => Object.assign(state, { game }),
        (error) => Object.assign(state, { error }),
      )
      .then(redraw);
    return state;
  }, [outline]);
  const { draft, game } = chosen;
  const suitSeats = ({ id, optionsForm }: Game) => {
    for (const field of optionsForm) {
      const value = BY_SEATS[id]?.(seats)[field.path[field.path.length - 1]];
      if (value !== undefined) draft.set(field, value);
    }
  };
  useMemo(() => suitSeats(game), [game, seats]);
  useLayoutEffect(() => document.querySelector<HTMLElement>("#links a")?.focus(), [links]);
  const onSend = async (data: FormData) => {
    const whole = await chosen.loading;
    if (whole !== game) suitSeats(whole);
    setLinks(await create(session, whole, draft, data));
    onCreated();
  };
  const sizes = Array.from({ length: outline.maxSeats - outline.minSeats + 1 }, (_, n) => outline.minSeats + n);
  const kinds: Options = Object.entries({ me: say("Me"), bot: say("A bot"), friend: say("A friend, by link") });
  const vacations: Options = [
    [0, say("No vacation")],
    [3 * DAY, say("3 days")],
    [7 * DAY, say("A week")],
    [14 * DAY, say("2 weeks")],
  ];
  return (
    <section id="new-table" class="card" aria-labelledby="new-title">
      <h2 id="new-title">{say("Start a table")}</h2>
      <Form label={say("Create the table")} onSend={onSend}>
        <fieldset class="games" aria-label={say("Game")}>
          {session.games.map((each) => (
            <label key={each.id}>
              <input type="radio" name="game" checked={each === outline} onChange={() => setOutline(each)} />
              <strong>{each.name}</strong>
              <span>{each.summary.split(/(?<=\.) |(?<=。)/)[0]}</span>
            </label>
          ))}
        </fieldset>
        <div class="fields">
          <Input label={say("Your name")} name="name" defaultValue={say("Player")} required maxLength={24} />
          <Select
            label={say("Seats")}
            options={sizes.map((size) => [size, String(size)])}
            value={seats}
            onChange={(event) => setWanted(Number(event.currentTarget.value))}
          />
          <Select
            label={say("Clock")}
            name="clock"
            options={clocks().map(([, label], index) => [index, label])}
            onChange={(event) => setHasClock(event.currentTarget.selectedIndex > 0)}
          />
          <Select label={say("Vacation")} name="vacation" options={vacations} disabled={!hasClock} />
        </div>
        <div class="fields">
          {Array.from({ length: seats }, (_, index) => (
            <Select
              label={say("Seat {seat}", { seat: index + 1 })}
              name="holder"
              options={kinds}
              value={holders[index] ?? "bot"}
              onChange={(event) => setHolders(Object.assign([...holders], { [index]: event.currentTarget.value }))}
            />
          ))}
        </div>
        {game.optionsForm.length > 0 && (
          <details onInvalidCapture={(event) => event.currentTarget.toggleAttribute("open", true)}>
            <summary>{say("House rules")}</summary>
            <div key={outline.id} class="options">
              {game.optionsForm.map((field) => (
                <Field key={field.label} draft={draft} field={field} onChange={redraw} />
              ))}
            </div>
          </details>
        )}
        <ErrorLine error={chosen.error} />
        {/* Browsers can sign only on a page that comes from this machine, or over TLS. */}
        <Check
          label={say("Signed play: each player's browser signs their moves and adds to their dice")}
          name="signed"
          disabled={!isSecureContext}
        />
        <Check
          label={say("Let the players agree on a tie, a take-back or calling it off")}
          name="agreements"
          defaultChecked
        />
        <Check label={say("Let the players agree on a rematch")} name="rematch" defaultChecked />
      </Form>
      <div id="links" class="stack" aria-live="polite">
        {links}
      </div>
    </section>
  );
}
