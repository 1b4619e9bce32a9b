// Starts a table, and gives the links to its seats.

import { el, fill } from "../lib/dom.js";
import { Draft, fieldElement } from "../lib/forms.js";
import { randomId } from "../lib/link.js";
import { locale, say } from "../lib/words.js";
import { check, field, form, select, tableLink } from "./widgets.js";

const HOLDERS = [["me", say("Me")], ["bot", say("A bot")], ["friend", say("A friend, by link")]];
const CLOCKS = [
  [null, say("No clock")],
  [{ perDecision: "30s" }, say("30 seconds a move")],
  [{ perDecision: "120s" }, say("2 minutes a move")],
  [{ bank: "600s", increment: "5s" }, say("10 minutes, and 5 seconds more a move")],
  [{ perTurn: "86400s" }, say("A day a turn")],
  [{ perTurn: "259200s" }, say("3 days a turn")],
  [{ perTurn: "604800s" }, say("A week a turn")],
];
const VACATIONS = [["", say("No vacation")], ["259200s", say("3 days")], ["604800s", say("A week")], ["1209600s", say("2 weeks")]];
// The options that follow from the number of seats.
const BY_SEATS = { monza: (seats) => ({ sixCars: seats > 4 }) };
const PROPOSALS = ["PROPOSAL_KIND_TIE", "PROPOSAL_KIND_CALL_OFF"];
const TAKE_BACK = "PROPOSAL_KIND_TAKE_BACK";

export function newTable(api, games, onCreated) {
  let game = games[0];
  let holders = [];
  let [draft, loading] = [null, null];
  const name = el("input", { value: say("Player"), required: true, maxLength: 24 });
  const [size, clock, agreements] = [el("select"), select(CLOCKS.map(([, label], index) => [index, label])), el("input", { checked: true })];
  const vacation = Object.assign(select(VACATIONS), { disabled: true });
  clock.onchange = () => (vacation.disabled = !CLOCKS[clock.value][0]);
  // Browsers can sign only on a page that comes from this machine, or over TLS.
  const signed = el("input", { disabled: !isSecureContext });
  const options = el("div.options");
  const [seats, links] = [el("div.fields"), el("div.stack", { id: "links", ariaLive: "polite" })];

  const showSeats = () => {
    holders = Array.from({ length: size.value }, (_, index) => {
      return holders[index] ?? Object.assign(select(HOLDERS), { value: index ? "bot" : "me" });
    });
    fill(seats, holders.map((holder, index) => field(say("Seat {seat}", { seat: index + 1 }), holder)));
    if (draft) showOptions();
  };
  const showOptions = () => {
    const needed = BY_SEATS[game.id]?.(holders.length) ?? {};
    for (const each of draft.form.fields) if (each.path.at(-1) in needed) draft.set(each, needed[each.path.at(-1)]);
    fill(options, draft.form.fields.map((each) => fieldElement(draft, each, () => {})));
  };
  const loadOptions = async ({ id }) => {
    const { optionsForm = [], defaultOptions } = (await api.call("CatalogService/GetGame", { game: id, locale })).game;
    if (id !== game.id) return;
    const type = defaultOptions?.plugin?.["@type"];
    draft = new Draft({ command: type ? { plugin: { "@type": type } } : {}, fields: optionsForm });
    showOptions();
  };
  const choose = (chosen) => {
    [game, draft] = [chosen, null];
    fill(options);
    loading = loadOptions(chosen).catch((error) => fill(options, el("p.error", error.message)));
    const sizes = Array.from({ length: game.maxSeats - game.minSeats + 1 }, (_, n) => game.minSeats + n);
    fill(size, sizes.map((seatCount) => el("option", String(seatCount))));
    showSeats();
  };
  size.onchange = showSeats;
  choose(game);

  const cards = games.map((each) =>
    el(
      "label",
      el("input", { type: "radio", name: "game", checked: each === game, onchange: () => choose(each) }),
      el("strong", each.name),
      el("span", each.summary.split(/(?<=\.) |(?<=。)/)[0]),
    ),
  );
  const create = async () => {
    await loading;
    const [times] = CLOCKS[clock.value];
    const choices = { name: name.value.trim(), clock: times && { ...times, vacation: vacation.value || undefined }, agreements: agreements.checked, signedPlay: signed.checked };
    if (draft?.changedFields.length) choices.options = draft.command(draft.changedFields);
    fill(links, await createTable(api, game, holders.map(({ value }) => value), choices));
    links.querySelector("a").focus();
    onCreated();
  };
  const parts = [
    el("fieldset.games", { ariaLabel: say("Game") }, cards),
    el("div.fields", field(say("Your name"), name), field(say("Seats"), size), field(say("Clock"), clock), field(say("Vacation"), vacation)),
    seats,
    options,
    check(say("Signed play: each player's browser signs their moves and adds to their dice"), signed),
    check(say("Let the players agree on a tie, a take-back or calling it off"), agreements),
  ];
  return [el("h2", say("Start a table")), form(parts, say("Create the table"), create), links];
}

async function createTable(api, game, holders, { name, clock, agreements, signedPlay, options }) {
  const seatsOf = (kind) => holders.flatMap((holder, index) => (holder === kind ? [index + 1] : []));
  const [mine, friends] = [seatsOf("me"), seatsOf("friend")];
  const playerId = (seat) => (mine.length > 1 ? `${name} ${seat}` : name);
  const { match } = await api.call("MatchService/CreateMatch", {
    game: game.id,
    seats: holders.length,
    options,
    signedPlay,
    playerIds: holders.map((holder, index) => (holder === "me" ? playerId(index + 1) : "")),
    bots: Object.fromEntries(seatsOf("bot").map((seat) => [seat, "BOT_STANDARD"])),
    // The host starts it from the table page, so only a table of bots starts at once.
    start: !mine.length && !friends.length,
    hostSeat: mine[0] ?? friends[0] ?? 0,
    ...(clock && { clock, substitute: "BOT_STANDARD" }),
    allowedProposals: agreements ? [...PROPOSALS, ...(game.hasTakeBacks ? [TAKE_BACK] : [])] : [],
    requestId: randomId(),
  });
  const isLocal = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);
  return [
    el("h3", say("Your table of {game} is ready", { game: game.name })),
    await linksTo(api, match, (seat) => mine.includes(seat)),
    friends.length > 0 &&
      isLocal &&
      el("p.muted", say("These links work on this machine only. For others, serve on an address that they can reach.")),
  ];
}

// A link for each player, an invitation for each free seat, and one for spectators.
export function linksTo(api, match, isMine = () => false) {
  const { matchId } = match;
  const link = async (label, rpc, request, verb) =>
    tableLink(label, (await api.call(rpc, { matchId, ...request })).token, verb);
  const forSeat = ({ seat, status, playerId, timedOut }) => {
    if (status === "SEAT_STATUS_PLAYER" || timedOut) {
      const verb = isMine(seat) ? say("Play") : say("Open");
      return link(say("Seat {seat}: {value}", { seat, value: playerId ?? "" }), "AdminService/CreateToken", { role: "ROLE_SEAT", seat }, verb);
    }
    const isFree = match.status === "MATCH_STATUS_LOBBY" && /OPEN|RESERVED/.test(status);
    return isFree && link(say("Seat {seat}: an invitation", { seat }), "MatchService/CreateInvitation", { seat });
  };
  const spectators = link(say("Spectators"), "AdminService/CreateToken", { role: "ROLE_SPECTATOR" }, say("Watch"));
  return Promise.all([...match.seats.map(forSeat), spectators]);
}
