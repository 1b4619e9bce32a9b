// What is wanted now and then: leaving and proposing, settings, and how the game is played.

import { MatchStatus, ProposalKind, SeatStatus } from "@turnlog/client/browser";
import { useMemo } from "preact/hooks";
import { Button, confirmed } from "../../shared/dialogs";
import { LanguageSwitch } from "../../shared/language";
import { clockOf, optionsOf } from "../../shared/terms";
import { say } from "../../shared/words";
import { isMuted } from "../bell";
import { DeviceButtons } from "../prompts/devices";
import { proposalWords, undone, whyOut } from "../prompts/prompts";
import { Trust } from "../prompts/trust";
import { chosenPace, type PACES } from "../state/playback";
import type { At } from "./common";
import { vacationLeft } from "./seats";

export function More({ table }: At) {
  return (
    <section id="more" class="card" tabIndex={-1} aria-label={say("More")}>
      <div class="row">
        <fieldset id="leaving" disabled={table.isLocked}>
          <Leaving table={table} />
        </fieldset>
        <DeviceButtons table={table} />
      </div>
      <Settings />
      <LanguageSwitch />
      <Help table={table} />
      {table.view.seat > 0 && <Trust table={table} />}
    </section>
  );
}

function Leaving({ table }: At) {
  const { view, seat } = table;
  if (view.result || seat?.status !== SeatStatus.PLAYER || whyOut(table) || !table.mayAct) return null;
  const asking = (label: string, question: string, send: () => void) => (
    <Button key={label} class="danger" onClick={async () => (await confirmed(question, label)) && send()}>
      {label}
    </Button>
  );
  if (view.status === MatchStatus.LOBBY) {
    return asking(say("Leave"), say("Give up your seat? You will need a new link to come back."), () =>
      table.send("leaveMatch", {}),
    );
  }
  const propose = async (kind: ProposalKind) => {
    const toSeq = kind === ProposalKind.TAKE_BACK ? view.takeBackSeqs.at(-1) : undefined;
    const question = say("Ask the others to take your last move back?");
    if (!toSeq || (await confirmed(question, say("Ask them"), undone(table, toSeq))))
      table.send("propose", { kind, toSeq });
  };
  const resign = () => table.send("submit", { command: { game: { case: "resign", value: {} } } });
  return (
    <>
      {view.legalProposals.filter(proposalWords).map((kind) => (
        <Button key={kind} onClick={() => propose(kind)}>
          {proposalWords(kind)?.[0]}
        </Button>
      ))}
      {vacationLeft(table, view.seat) && (
        <Button onClick={() => table.send("setVacation", { away: true })}>{say("Go on vacation")}</Button>
      )}
      {!seat.publicKey.length && (
        <Button
          title={say("The referee sends your answer whenever there is only one, such as a roll or the end of a turn.")}
          onClick={() => table.send("setForcedMoves", { enabled: !view.forcedMoves })}
        >
          {view.forcedMoves ? say("Stop making forced moves") : say("Make forced moves for me")}
        </Button>
      )}
      {asking(say("Resign"), say("Resign from this match? You cannot win it after that."), resign)}
    </>
  );
}

function Settings() {
  const paces: Record<keyof typeof PACES, string> = {
    slow: say("Slow"),
    normal: say("Normal"),
    fast: say("Fast"),
    instant: say("Skip them"),
  };
  return (
    <>
      <label class="check">
        <input
          type="checkbox"
          checked={!isMuted.read()}
          onChange={(event) => isMuted.write(!event.currentTarget.checked)}
        />
        {say("Sound at my turn")}
      </label>
      <label>
        <span>{say("Bots' steps")}</span>
        <select
          value={chosenPace.read() ?? "normal"}
          onChange={(event) => chosenPace.write(event.currentTarget.value as keyof typeof PACES)}
        >
          {Object.entries(paces).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </label>
    </>
  );
}

function Help({ table: { game, match, rules } }: At) {
  return useMemo(() => {
    const terms = [...optionsOf(match, game), [say("Clock"), clockOf(match) || say("No clock")]];
    return (
      <>
        <details id="how">
          <summary>{say("How to play")}</summary>
          <div id="how-text" class="stack">
            {game.howToPlay.map((text) => (
              <p key={text}>{text}</p>
            ))}
          </div>
        </details>
        <details>
          <summary>{say("The rules")}</summary>
          <ul id="terms">
            {terms.map(([label, value]) => (
              <li key={label}>
                {label}: <strong>{value}</strong>
              </li>
            ))}
          </ul>
          <ol id="rules" lang="en">
            {[...rules].map(([id, text]) => (
              <li key={id}>
                <strong>{id}</strong> {text}
              </li>
            ))}
          </ol>
        </details>
      </>
    );
  }, [match.seats.length]);
}
