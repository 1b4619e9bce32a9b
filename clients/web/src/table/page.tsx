// The frame that every game has: the question and the journal, the board, and a panel for each seat.

import { Role } from "@turnlog/client/browser";
import type { ComponentChildren } from "preact";
import { Button } from "../shared/dialogs";
import { LanguageSwitch } from "../shared/language";
import { useModel } from "../shared/model";
import { say } from "../shared/words";
import { Board } from "./parts/board";
import { JournalCard } from "./parts/journal";
import { More } from "./parts/more";
import { Seats } from "./parts/seats";
import { Turn } from "./parts/turn";
import type { Table } from "./state/table";

interface HeaderProps {
  title?: string;
  who?: string;
  isDown?: boolean;
  children?: ComponentChildren;
}

export const Header = ({ title = "turnlog", who, isDown, children = <LanguageSwitch /> }: HeaderProps) => (
  <header>
    <h1 id="game">{title}</h1>
    <p id="who">{who}</p>
    <p id="connection" role="status" hidden={!isDown}>
      {say("Reconnecting…")}
    </p>
    {children}
  </header>
);

function whoIs({ view, caller, nameOf }: Table): string {
  if (view.seat) return say("You are {name}", { name: nameOf(view.seat) });
  return caller.role === Role.INVITATION ? say("You are invited") : say("You are watching");
}

function showMore(): void {
  const more = document.getElementById("more");
  more?.scrollIntoView({ block: "nearest" });
  more?.focus({ preventScroll: true });
}

export function TablePage({ table }: { table: Table }) {
  useModel(table);
  const { game, view, scene, connection, isReady } = table;
  const hasBoard = scene.width > 0 || Boolean(view.table);
  return (
    <>
      <Header title={game.name} who={isReady ? whoIs(table) : ""} isDown={connection.isDown}>
        <Button onClick={showMore}>{say("More")}</Button>
      </Header>
      {isReady && (
        <main id="table" class={hasBoard ? "" : "boardless"} data-seq={String(view.seq)} aria-busy={table.isLocked}>
          <div class="dock">
            <Turn table={table} />
            <JournalCard table={table} />
          </div>
          {hasBoard && <Board table={table} />}
          <div class="aside">
            <Seats table={table} />
            <More table={table} />
          </div>
        </main>
      )}
    </>
  );
}
