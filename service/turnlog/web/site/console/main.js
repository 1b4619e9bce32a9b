// Signs in, and shows the parts of the console that the token's role may use.

import { Api } from "../lib/api.js";
import { byId, fill } from "../lib/dom.js";
import { kept, takeLink } from "../lib/link.js";
import { locale, say, translatePage } from "../lib/words.js";
import { MatchDialog } from "./match.js";
import { newTable } from "./new_table.js";
import { search } from "./search.js";

const ROLES = { ROLE_ADMIN: say("admin"), ROLE_SERVICE: say("service"), ROLE_AUDITOR: say("auditor"), ROLE_SUPPORT: say("support") };

function remember(link) {
  kept("sessionStorage", "turnlog.console").write(link);
  location.reload();
}

function askToSignIn(message) {
  byId("sign-in").hidden = false;
  Object.assign(byId("sign-in-error"), { hidden: !message, textContent: message });
}

async function open({ token }) {
  if (!token) return askToSignIn("");
  if (/[^!-~]/.test(token)) return askToSignIn(say("That is not a token."));
  const api = new Api(token);
  api.onTrouble = (error) => (byId("connection").hidden = !error);
  const caller = await api.call("AdminService/GetCaller");
  if (!caller.rpcs.includes("ListMatches")) {
    return askToSignIn(say("That token is for a table. The console needs an admin, service, auditor or support token."));
  }
  const { games } = await api.call("CatalogService/ListGames", { pageSize: 1000, locale });
  const dialog = new MatchDialog(api, caller, () => matches.refresh());
  const matches = search(api, games, (matchId) => dialog.open(matchId));
  const who = { role: ROLES[caller.role], namespace: caller.namespace };
  const isEverywhere = ["*", "default"].includes(caller.namespace);
  byId("role").textContent = isEverywhere ? say("Signed in as {role}", who) : say("Signed in as {role} of {namespace}", who);
  byId("sign-out").hidden = fill(byId("search"), matches.parts).hidden = false;
  if (caller.rpcs.includes("CreateMatch")) {
    fill(byId("new-table"), newTable(api, games, matches.refresh)).hidden = false;
  }
  addEventListener("hashchange", () => dialog.openAddress());
  dialog.openAddress();
  await matches.refresh();
}

translatePage();
byId("sign-out").onclick = () => remember(null);
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  remember({ token: byId("token").value.trim() });
};
open(takeLink("console")).catch((error) => {
  askToSignIn(error.message);
  if (!error.code) throw error;
});
