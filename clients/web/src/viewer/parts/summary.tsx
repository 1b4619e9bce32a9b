// The top of the page: which match this is, the verdict, and what a reader must not miss.

import type { ComponentChildren } from "preact";
import { say } from "../../shared/words";
import type { Summary, Verdict } from "../data";
import { dateAndTime } from "../replay";

export function Heading({ data, children }: { data: Summary; children?: ComponentChildren }) {
  const { game, warning, origin } = data.match;
  return (
    <>
      <header class="masthead">
        <div>
          <p class="brand">{say("turnlog replay")}</p>
          <h1 id="game">{game}</h1>
        </div>
        <Facts {...data} />
      </header>
      <section class="summary" aria-label={say("Verdict")}>
        <Findings {...data.verdict} />
        <div id="notices">
          {warning && <Notice title={say("Not for players.")}>{warning}</Notice>}
          {origin && (
            <Notice title={say("A fork.")}>
              {say("It goes on, with fresh dice, from entry {seq} of match {id}.", origin)}
            </Notice>
          )}
          {children}
        </div>
      </section>
    </>
  );
}

export const Notice = ({ title, children }: { title: ComponentChildren; children: ComponentChildren }) => (
  <p class="notice">
    <strong>{title}</strong> {children}
  </p>
);

function Facts({ match, entries, verdict }: Summary) {
  const toDice = verdict.dice && (
    <button type="button" class="as-link" onClick={() => document.getElementById("dice")?.scrollIntoView()}>
      {verdict.dice.answer}
    </button>
  );
  const labels = match.labels?.map((label) => (
    <bdi key={label} class="label">
      {label}
    </bdi>
  ));
  const facts: [string, ComponentChildren][] = [
    [say("Result"), match.result],
    [say("As played"), match.played],
    [say("Dice"), toDice],
    [say("Created"), entries.length && dateAndTime(entries[0][0])],
    [say("Match"), <code>{match.id}</code>],
    [say("Labels"), labels?.length && labels],
  ];
  return (
    <dl id="facts">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

function Findings({ valid, trusted, headline, sections }: Verdict) {
  let [tone, mark, title] = ["good", "✓", say("The record passes its checks.")];
  if (!valid) [tone, mark, title] = ["bad", "✕", say("The record fails its checks.")];
  else if (!trusted) [tone, mark, title] = ["unsure", "?", say("Anyone could have written this record.")];
  return (
    <details id="verdict" class={tone} open={!valid}>
      <summary>
        <span id="verdict-mark" aria-hidden="true">
          {mark}
        </span>
        <span class="verdict-text">
          <strong id="verdict-title">{title}</strong> <span id="verdict-headline">{headline}</span>
        </span>
        <span class="more">{say("Details")}</span>
      </summary>
      <div id="findings">
        {sections.map(([heading, lines]) => (
          <div key={heading}>
            {heading && <h2>{heading}</h2>}
            <ul>
              {lines.map((line) => (
                <li key={line}>{line}</li>
              ))}
            </ul>
          </div>
        ))}
      </div>
    </details>
  );
}
