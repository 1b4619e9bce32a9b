// The page that checks a record. It is one file, and may make no request.

import type { ComponentChildren } from "preact";
import { show, useModel } from "../shared/model";
import { isolated, preferredOf, say, speak } from "../shared/words";
import { Checker, textIn } from "./checker";
import type { Answer } from "./given";

function Page({ checker }: { checker: Checker }) {
  useModel(checker);
  const onInput = ({ target }: Event) => {
    if ((target as Element).id === "keys") checker.hasServersKey = false;
    checker.check();
  };
  const onReset = () => {
    checker.hasServersKey = false;
    setTimeout(() => checker.check());
  };
  const aboutKey = checker.hasServersKey
    ? say("This one came from the server just now. A copy from before the dispute is better.")
    : say("Its public.key, best a copy from before the dispute.");
  return (
    <main>
      <h1>{say("Check a match's record")}</h1>
      <p>
        {say(
          "This page checks a turnlog record's hashes, signatures and dice. It does not judge the moves by the game's rules. Your files stay on this device, and the page works without a network.",
        )}
      </p>
      {checker.isFromTable && <Verdict answer={checker.answer} />}
      <form onInput={onInput} onReset={onReset}>
        <Label for="record" name={say("The record")} about={say("The exported match, such as match.jsonl.")} />
        <input id="record" type="file" />
        <Label for="keys" name={say("The server's key")} about={aboutKey} />
        <input id="keys" type="file" multiple />
        <Label
          for="receipts"
          name={say("Your receipts")}
          about={say("Optional. They show a history that was changed later.")}
        />
        <input id="receipts" type="file" multiple />
        <details>
          <summary>{say("Witnesses and leaked keys")}</summary>
          <Label for="witnesses" name={say("Witnesses that must have cosigned")} about={say("One key on each line.")} />
          <textarea id="witnesses" rows={2} spellcheck={false} />
          <Label
            for="dropped"
            name={say("Server keys to distrust")}
            about={say("One id of 16 hex digits on each line.")}
          />
          <textarea id="dropped" rows={2} spellcheck={false} />
        </details>
        <button type="reset">{say("Start again")}</button>
      </form>
      {!checker.isFromTable && <Verdict answer={checker.answer} />}
      <footer>
        {say(
          "Whoever gave you this page could have altered it. In a dispute with a server's operator, use a copy from someone else, or build your own from turnlog's source.",
        )}
      </footer>
    </main>
  );
}

const Label = (props: { for: string; name: string; about: string }) => (
  <label for={props.for}>
    {props.name} <small>{props.about}</small>
  </label>
);

function Verdict({ answer }: Pick<Checker, "answer">) {
  const [tone, headline, details] = answer === "busy" ? ["busy", say("Checking…")] : answer ? inWords(answer) : [];
  return (
    <section id="verdict" class={tone} aria-live="polite">
      {headline && <h2>{headline}</h2>}
      {details}
    </section>
  );
}

function whyUnchecked({ refused, error: why = "", crash }: Answer): string {
  if (crash)
    return say("The check could not finish. The record may be too large for this browser. ({why})", { why: crash });
  return refused === undefined ? why : say("{name}: {why}.", { name: refused, why });
}

function inWords(answer: Answer): [string, string, ComponentChildren] {
  const { verdict, sections = [] } = answer;
  if (!verdict) return ["unsure", say("Nothing was checked"), <p>{whyUnchecked(answer)}</p>];
  const names = { match: isolated(verdict.match_id), game: isolated(verdict.game) };
  const match = <p>{say("Match {match} of {game}.", names)}</p>;
  if (!verdict.valid) {
    const { seq = 0, message: why = "" } = verdict.fault ?? {};
    const cause = seq ? say("At entry {seq}: {why}.", { seq, why }) : say("Somewhere in it: {why}.", { why });
    return ["bad", `✕ ${say("This record does not hold")}`, [<p>{cause}</p>, match]];
  }
  const findings = sections.map(({ heading, lines }) =>
    heading ? (
      <div key={heading}>
        <h3>{heading}</h3>
        <ul>
          {lines.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      </div>
    ) : (
      <p key="answer">
        <strong>{lines.join(" ")}</strong>
      </p>
    ),
  );
  if (!verdict.trusted) return ["unsure", say("Anyone could have written this record"), [findings, match]];
  return ["good", `✓ ${say("This record holds, up to entry {seq}", { seq: verdict.seq })}`, [findings, match]];
}

const { languages }: { languages: Record<string, Record<string, string>> } = JSON.parse(textIn("words"));
const tag = preferredOf(["en", ...Object.keys(languages)]);
speak(tag, languages[tag] ?? {});
document.title = say("Check a turnlog record");

const checker = new Checker(languages[tag] ?? {});
show(<Page checker={checker} />);
// A table of the same site may hand over a player's files.
if (opener && location.protocol !== "file:") {
  addEventListener(
    "message",
    ({ source, origin, data }) => source === opener && origin === location.origin && checker.take(data),
  );
  opener.postMessage("ready", location.origin);
}
