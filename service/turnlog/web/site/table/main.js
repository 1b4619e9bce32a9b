// Finds out what the link's token is for, and opens its table.

import { Api } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";
import { forgetField, takeLink } from "../lib/link.js";
import { locale, say, translatePage } from "../lib/words.js";
import { Invitation } from "./joining.js";
import { ignoreDoubleTaps } from "./outbox.js";
import { Table } from "./table.js";
import { needsBetterBrowser, receiptButtons } from "./trust.js";

function stop(message, ...more) {
  byId("table").hidden = byId("connection").hidden = true;
  fill(byId("stopped"), el("p", message), more).hidden = false;
}

function connect(token, server) {
  const api = new Api(token, server);
  api.onTrouble = (error) =>
    Object.assign(byId("connection"), { hidden: !error, textContent: error ? say("Reconnecting…") : "" });
  return api;
}

// A link that is opened again changes nothing on a device that has played on with it.
async function takeOver({ play, isAble }, code, matchId) {
  if (!isAble) return needsBetterBrowser();
  try {
    await play.takeOver(code);
  } catch (error) {
    if (!error.reason) throw error;
    const isHeld = (await play.seats(matchId)).some(({ number, isHandedOver }) => number && !isHandedOver);
    if (!isHeld) return say("This link is incomplete or out of date. Get a new one from the device that you last played on.");
  }
  forgetField("table", "code");
}

async function open({ token, server, code, match: linkedMatch }) {
  if (!token) return stop(say("Open this page with the link that you were given for your table."));
  const invitation = new Invitation(connect(token, server));
  const api = connect((await invitation.seatToken()) ?? token, server);
  const caller = await api.call("AdminService/GetCaller");
  if (caller.used) return stop(say("This invitation has been used, in another browser. Ask for a new link."));
  if (caller.renewedToken && api.token !== token) invitation.keep(caller.renewedToken);
  const { match } = await api.call("MatchService/GetMatch", { matchId: caller.matchId ?? linkedMatch });
  const { game } = await api.call("CatalogService/GetGame", { game: match.game, locale });
  const joinForm = () => invitation.form(caller, match, () => location.reload(), table.refuse);
  const table = new Table(api, caller, match, game, joinForm);
  const trouble = code && (await takeOver(table.signer, code, match.matchId));
  if (trouble) return stop(trouble);
  try {
    await table.run();
  } catch (error) {
    const keys = await table.signer.play.seats(match.matchId);
    if (error.name !== "BrokenHistory" && !(error.reason === "CURSOR_LOST" && keys.length)) throw error;
    const warning = say("The server has changed this match's history, or given a false receipt, so this page has stopped.");
    const wasTakenOver = keys.some(({ links, requestId }) => links && !requestId);
    const other = wasTakenOver && el("p", say("This also happens if you opened an old link after playing on elsewhere. Then get a new one there."));
    stop(warning, other, el("p.muted", { lang: "en" }, error.message), receiptButtons(keys));
  }
}

translatePage();
ignoreDoubleTaps(document.body);
open(takeLink("table")).catch((error) => {
  // The log was restored to an earlier point, so what the page has shown no longer holds.
  if (error.reason === "CURSOR_LOST") return location.reload();
  stop(error.message, error.reason === "TOKEN_INVALID" && el("p", say("To play or watch, ask whoever sent you the link for a new one.")));
  if (!error.code) throw error;
});
