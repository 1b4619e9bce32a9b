// Finds out what the link's token is for, and opens its table.

import { Api } from "../lib/api.js";
import { byId } from "../lib/dom.js";
import { takeLink } from "../lib/link.js";
import { Invitation } from "./joining.js";
import { ignoreDoubleTaps } from "./outbox.js";
import { Table } from "./table.js";

function stop(message) {
  byId("table").hidden = byId("connection").hidden = true;
  Object.assign(byId("stopped"), { hidden: false, textContent: message });
}

function connect(token, server) {
  const api = new Api(token, server);
  api.onTrouble = (error) =>
    Object.assign(byId("connection"), { hidden: !error, textContent: error ? "Reconnecting…" : "" });
  return api;
}

async function open({ token, server, match: linkedMatch }) {
  if (!token) return stop("Open this page with the link that you were given for your table.");
  const invitation = new Invitation(connect(token, server));
  const api = connect((await invitation.seatToken()) ?? token, server);
  const caller = await api.call("AdminService/GetCaller");
  if (caller.used) return stop("This invitation has been used, in another browser. Ask for a new link.");
  const { match } = await api.call("MatchService/GetMatch", { matchId: caller.matchId ?? linkedMatch });
  const { game } = await api.call("CatalogService/GetGame", { game: match.game });
  const joinForm = () => invitation.form(caller, () => location.reload(), table.refuse);
  const table = new Table(api, caller, match, game, joinForm);
  await table.run();
}

ignoreDoubleTaps(document.body);
open(takeLink("table")).catch((error) => {
  // The log was restored to an earlier point, so what the page has shown no longer holds.
  if (error.reason === "CURSOR_LOST") return location.reload();
  stop(error.message);
  if (!error.code) throw error;
});
