// Finds matches.

import { button, el, fill } from "../lib/dom.js";
import { say } from "../lib/words.js";
import { errorLine, field, form, select } from "./widgets.js";
import { STATUSES, holder, labelsOf, standing, when } from "./words.js";

const IDLE = [["", say("Any time")], [60, say("A minute")], [600, say("10 minutes")], [3600, say("An hour")], [86_400, say("A day")], [604_800, say("A week")]];
const SHORT_ID = /^[0-9a-f-]{4,35}$/;
const [MOST_A_PAGE, PAGES_A_SEARCH] = [1000, 10];
const COLUMNS = [say("Game"), say("Status"), say("Players"), say("How it stands"), say("Created"), say("Labels")];

function labelsIn(text) {
  const pairs = text.split(",").map((pair) => pair.trim()).filter(Boolean);
  const bad = pairs.find((pair) => !pair.includes("="));
  if (bad) throw new Error(say("Write a label as key=value, not as “{bad}”.", { bad }));
  return Object.fromEntries(pairs.map((pair) => [pair.split("=")[0], pair.slice(pair.indexOf("=") + 1)]));
}

export function search(api, games, openMatch) {
  const nameOf = (id) => games.find((game) => game.id === id)?.name ?? id;
  const [id, player, labels] = [el("input"), el("input"), el("input", { placeholder: "key=value" })];
  const game = select([["", say("Any")], ...games.map(({ id, name }) => [id, name])]);
  const status = select([["", say("Any")], ...Object.entries(STATUSES)]);
  const [from, until] = [el("input", { type: "datetime-local" }), el("input", { type: "datetime-local" })];
  const timeOf = select([["created", say("Creation")], ["updated", say("Last entry")]]);
  const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const [idle, rows, count] = [select(IDLE), el("tbody"), el("p.muted", { role: "status" })];
  const [line, showError] = errorLine();
  const more = Object.assign(button(say("Show more"), () => load(true).catch(showError)), { hidden: true });
  let [request, pageToken, loads] = [{}, "", 0];

  const row = (match) => {
    const players = match.seats.map(holder).join(", ");
    const cells = [nameOf(match.game), STATUSES[match.status], players, standing(match), when(match.createTime), labelsOf(match)];
    const named = cells.map((text, index) => {
      const cell = el("td", text);
      cell.dataset.name = COLUMNS[index];
      return cell;
    });
    return el("tr", el("td", button(match.matchId.slice(0, 8), () => openMatch(match.matchId))), named);
  };
  const fetchPage = async ({ matchId, ...filters }, pageToken) => {
    if (!matchId) return api.call("MatchService/ListMatches", { ...filters, pageToken });
    if (!SHORT_ID.test(matchId)) return { matches: [(await api.call("MatchService/GetMatch", { matchId })).match] };
    // The server finds only whole ids, so the start of one is looked for in the list.
    for (let pages = 1; ; pages++) {
      const page = await api.call("MatchService/ListMatches", { pageSize: MOST_A_PAGE, pageToken });
      page.matches = page.matches?.filter((match) => match.matchId.startsWith(matchId));
      pageToken = page.nextPageToken;
      if (page.matches?.length || !pageToken || pages === PAGES_A_SEARCH) return page;
    }
  };
  const load = async (isNextPage) => {
    const turn = ++loads;
    if (!isNextPage) more.hidden = true;
    const page = await fetchPage(request, isNextPage ? pageToken : "");
    if (turn !== loads) return;
    fill(rows, isNextPage && [...rows.children], (page.matches ?? []).map(row));
    pageToken = page.nextPageToken;
    more.hidden = !pageToken;
    const found = rows.children.length;
    const all = found ? say("{found:# match|# matches}.", { found }) : say("No matches.");
    count.textContent = pageToken ? say("{found:# match|# matches} so far.", { found }) : all;
  };
  const find = async () => {
    const time = ({ value }) => (value ? new Date(value).toISOString() : undefined);
    // Every match that is over has been idle since, so those are left out unless they are asked for.
    const wanted = status.value || (idle.value ? "MATCH_STATUS_RUNNING" : undefined);
    request = id.value.trim()
      ? { matchId: id.value.trim().toLowerCase() }
      : {
          game: game.value,
          status: wanted,
          playerId: player.value.trim(),
          labels: labelsIn(labels.value),
          [`${timeOf.value}After`]: time(from),
          [`${timeOf.value}Before`]: time(until),
        };
    if (idle.value && !request.matchId) {
      request.updatedBefore = [new Date(Date.now() - idle.value * 1000).toISOString(), request.updatedBefore].sort()[0];
    }
    await load(false);
  };

  const fields = el(
    "div.fields",
    field(say("Player"), player),
    field(say("Game"), game),
    field(say("Status"), status),
    field(say("Label"), labels),
    field(say("Idle for at least"), idle),
    field(say("Match id"), id),
    field(say("By the time of"), timeOf),
    field(say("From ({zone})", { zone }), from),
    field(say("Before ({zone})", { zone }), until),
  );
  const head = el("thead", el("tr", [say("Match"), ...COLUMNS].map((name) => el("th", { scope: "col" }, name))));
  const table = el("div.scroll", el("table", head, rows));
  return {
    parts: [el("h2", say("Matches")), form(fields, say("Find"), find), line, table, count, el("div", more)],
    refresh: () => load(false).then(() => showError(null), showError),
  };
}
