// Finds out what the link's token is for, and opens its table.

import { Api } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";
import { takeLink } from "../lib/link.js";
import { Invitation } from "./joining.js";
import { ignoreDoubleTaps } from "./outbox.js";
import { Table } from "./table.js";
import { receiptButtons } from "./trust.js";

function stop(message, ...more) {
  byId("table").hidden = byId("connection").hidden = true;
  fill(byId("stopped"), el("p", message), more).hidden = false;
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
  if (caller.renewedToken && api.token !== token) invitation.keep(caller.renewedToken);
  const { match } = await api.call("MatchService/GetMatch", { matchId: caller.matchId ?? linkedMatch });
  const { game } = await api.call("CatalogService/GetGame", { game: match.game });
  const joinForm = () => invitation.form(caller, match, () => location.reload(), table.refuse);
  const table = new Table(api, caller, match, game, joinForm);
  try {
    await table.run();
  } catch (error) {
    const keys = await table.signer.play.seats(match.matchId);
    if (error.name !== "BrokenHistory" && !(error.reason === "CURSOR_LOST" && keys.length)) throw error;
    const warning = "The server has changed this match's history, so this device will sign nothing more for it.";
    stop(warning, el("p.muted", error.message), receiptButtons(keys));
  }
}

ignoreDoubleTaps(document.body);
open(takeLink("table")).catch((error) => {
  // The log was restored to an earlier point, so what the page has shown no longer holds.
  if (error.reason === "CURSOR_LOST") return location.reload();
  stop(error.message);
  if (!error.code) throw error;
});
