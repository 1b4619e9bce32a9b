// The seat's moves, as buttons and as forms. The answers to the question come first, and side actions apart.

import type { Form } from "@turnlog/client/browser";
import { Button, confirmed } from "../../shared/dialogs";
import { Field } from "../../shared/forms";
import { say } from "../../shared/words";
import { answers, type Move } from "../state/moves";
import { NARROW, type Table } from "../state/table";
import { type At, Thing } from "./common";

const [FEW_ANSWERS, FEW_SIDE_ACTIONS] = [6, 2];

const isShut = (table: Table) => table.isLocked || table.decision?.forced;

export function MoveButton({ table, move }: At & { move: Move }) {
  const { label, command, question, card, path, isFirst, isCostly } = move;
  const send = async () => {
    if (!question || (await confirmed(question, label, <Thing card={card} />))) table.send("submit", { command });
  };
  const point = () => path.length > 0 && table.moves.point(path);
  const leave = () => path.length > 0 && table.moves.point();
  return (
    <button
      type="button"
      class={`move ${isCostly ? "danger" : isFirst ? "primary" : ""}`}
      disabled={isShut(table)}
      onClick={send}
      onPointerEnter={point}
      onFocus={point}
      onPointerLeave={leave}
      onBlur={leave}
    >
      {label}
    </button>
  );
}

export function MoveList({ table }: At) {
  const { moves, view } = table;
  const { listed, forms, openForm } = moves;
  // A card comes once, before the moves that are about it.
  const cards = new Set(view.questions.map(({ card }) => JSON.stringify(card)));
  const buttons = (list: Move[]) =>
    list.flatMap((move) => {
      const isNew = move.card && cards.size < cards.add(JSON.stringify(move.card)).size;
      const button = <MoveButton key={move.label} table={table} move={move} />;
      return isNew ? [<Thing key={`about ${move.label}`} card={move.card} />, button] : [button];
    });
  // Of many moves, those that are also on the board are folded away.
  const group = (isAnswer: boolean, few: number) => {
    const own = listed.filter((move) => move.isAnswer === isAnswer);
    const folded = own.length > few ? own.filter(({ isOnBoard }) => isOnBoard) : [];
    const closed = forms.filter((form) => form !== openForm && answers(form.command) === isAnswer);
    const openers = closed.map((form) => (
      <Button key={`open ${form.title}`} disabled={isShut(table)} onClick={() => moves.open(form)}>
        {form.title}…
      </Button>
    ));
    const rest = folded.length > 0 && (
      <details key="folded">
        <summary>
          {say("Pick on the board, or from {count:# more move|# more moves}", { count: folded.length })}
        </summary>
        <div class="list">{buttons(folded)}</div>
      </details>
    );
    const plain = [...buttons(own.filter((move) => !folded.includes(move))), ...openers];
    return (isAnswer ? [rest, ...plain] : [...plain, rest]).filter(Boolean);
  };
  const [main, side] = [group(true, FEW_ANSWERS), group(false, FEW_SIDE_ACTIONS)];
  // An offer that awaits the player is never folded away.
  const hasOffer = listed.some(({ isAnswer, question, isCostly }) => !isAnswer && question && !isCostly);
  return (
    <div id="moves">
      {openForm && <MoveForm key={moves.openings} table={table} form={openForm} />}
      {main.length > 0 && <div class="row answers">{main}</div>}
      {side.length > 0 && (
        <details class="side" open={!NARROW.matches || hasOffer}>
          <summary>{say("Other moves")}</summary>
          <div class="row">{side}</div>
        </details>
      )}
    </div>
  );
}

function MoveForm({ table, form }: At & { form: Form }) {
  const { moves } = table;
  const onSubmit = (event: Event) => {
    event.preventDefault();
    table.send("submit", { command: moves.commandOf(form) });
  };
  return (
    <form class="form" onSubmit={onSubmit}>
      <h3>{form.title}</h3>
      {form.fields.map((field) => (
        <Field key={field.label} draft={moves.draft} field={field} onChange={() => table.changed()} />
      ))}
      <div class="row">
        <button type="submit" class="primary" disabled={isShut(table)}>
          {say("Send")}
        </button>
        <Button onClick={() => moves.open()}>{say("Close")}</Button>
      </div>
    </form>
  );
}
