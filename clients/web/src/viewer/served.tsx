// The viewer at /viewer#match=ID. It asks the server for the replay page, and shows that page's data.

import { Connection, messageOf } from "../shared/connection";
import { show } from "../shared/model";
import { address, fragment, takeLink } from "../shared/storage";
import { say } from "../shared/words";
import { dataIn } from "./data";
import { pageOf } from "./page";

const notice = (text: string) =>
  show(
    <main class="notice" aria-live="polite">
      <h1>{text}</h1>
    </main>,
  );

export async function openViewer(): Promise<void> {
  const { token, server } = takeLink("viewer");
  const fields = Object.fromEntries(address());
  if (!token) return location.replace(`./${fragment({ ...fields, next: "viewer" })}`);
  const [matchId, referee] = [fields.match, Boolean(fields.referee)];
  addEventListener("hashchange", () => address().get("match") !== matchId && location.reload());
  notice(say("Checking every move…"));
  try {
    const { client } = new Connection(token, server);
    const [html, { rpcs }] = await Promise.all([client.replayPage({ matchId, referee }), client.getCaller({})]);
    const data = dataIn(new DOMParser().parseFromString(dataPart(new TextDecoder().decode(html)), "text/html"));
    const inConsole = (seq: number) => location.assign(`./${fragment({ match: matchId, seq, token })}`);
    document.title = say("{game} replay", { game: data.match.game });
    show(pageOf(data, rpcs.includes("ResumeMatch") && !server ? inConsole : undefined));
  } catch (error) {
    notice(messageOf(error));
  }
}

/** Parsing the page's own style would count against this page's content policy. */
const dataPart = (html: string) => html.slice(html.indexOf('<script id="data"'));
