// What the seat may do, and what the player is in the middle of: a form, or looking at a place.

import {
  type Card,
  type Command,
  CommandSchema,
  type Form,
  type FormChoice,
  type FormField,
  FormFieldKind,
} from "@turnlog/client/browser";
import { Draft } from "../../shared/forms";
import { say } from "../../shared/words";
import type { Spot } from "./scene";
import type { Table } from "./table";

export interface Move {
  label: string;
  command: Command;
  /** Whether it answers the open question, and whether it stands out as the usual answer. */
  isAnswer: boolean;
  isFirst?: boolean;
  /** What to ask before it is sent, and whether that is because it costs dearly. */
  question?: string;
  isCostly?: boolean;
  card?: Card;
  path: string[];
}

interface Pick {
  form: Form;
  field: FormField;
  choice: FormChoice;
}

const isWholeMove = ({ form, field }: Pick) => form.fields.length === 1 && field.kind === FormFieldKind.ONE_OF;
export const answers = (command?: Command) => Boolean(command?.offeredFor?.decisionId);

export class Moves {
  draft = new Draft();
  /** Tells each opening of a form from the last. */
  openings = 0;
  inspected: string | undefined;
  /** The places on the way of the move that is pointed at. */
  pointed: string[] | undefined;
  #openTitle: string | undefined;
  #askedDecision: bigint | undefined;

  constructor(readonly table: Table) {}

  get forms(): Form[] {
    return this.table.mayAct ? this.table.view.forms : [];
  }

  get openForm(): Form | undefined {
    return this.forms.find(({ title }) => title === this.#openTitle);
  }

  /** Those that no form stands for, and whether each is also on the board. */
  get listed(): (Move & { isOnBoard: boolean })[] {
    const covered = new Set(this.forms.flatMap((form) => form.coveredCommands));
    const onBoard = new Set(this.table.scene.spots.flatMap(({ commands }) => commands));
    const indexes = this.table.mayAct ? [...this.table.view.actions.keys()] : [];
    return indexes.filter((n) => !covered.has(n)).map((n) => ({ ...this.#move(n), isOnBoard: onBoard.has(n) }));
  }

  /** The places to light: those of the move that is pointed at, or else of the inspected place's, or else the form's. */
  get way(): string[] {
    const inspected = this.table.scene.spots.find(({ key }) => key === this.inspected);
    const chosen = this.openForm?.fields.flatMap((field) =>
      field.choices.filter((each) => this.draft.has(field, each)),
    );
    return this.pointed ?? (inspected && this.at(inspected)[0]?.path) ?? chosen?.flatMap(({ path }) => path) ?? [];
  }

  /** A new question opens the form that answers it, unless the player is busy with another. */
  follow(): void {
    const decision = this.table.decision?.decisionId;
    if (!this.openForm && (this.#openTitle || decision !== this.#askedDecision)) {
      this.#setForm(decision ? this.forms.find((form) => form.coveredCommands.includes(0)) : undefined);
    }
    this.#askedDecision = decision;
  }

  /** After a move has been accepted. */
  clear(): void {
    this.inspected = this.pointed = this.#askedDecision = undefined;
    this.#setForm(undefined);
  }

  open(form?: Form): void {
    this.#setForm(form);
    this.table.changed();
  }

  inspect(key?: string): void {
    this.inspected = key;
    this.pointed = undefined;
    this.table.changed();
  }

  point(path?: string[]): void {
    this.pointed = path;
    this.table.changed();
  }

  commandOf(form: Form, draft = this.draft): Command {
    const { json } = this.table;
    return json.read(CommandSchema, draft.filled(json.write(CommandSchema, form.command ?? {}), form.fields));
  }

  /** The moves that a spot's card offers. */
  at(spot: Spot): Move[] {
    const wholeMove = ({ form, field, choice }: Pick): Move => {
      const draft = new Draft();
      draft.toggle(field, choice);
      return {
        label: choice.label,
        path: choice.path,
        command: this.commandOf(form, draft),
        isAnswer: answers(form.command),
      };
    };
    const listed = this.table.mayAct ? spot.commands.map((index) => this.#move(index)) : [];
    return [...listed, ...this.#picksAt(spot).filter(isWholeMove).map(wholeMove)];
  }

  /** The choice of the open form that a click on a spot ticks. */
  tickAt(spot: Spot): Pick | undefined {
    return this.#picksAt(spot).find((pick) => pick.form === this.openForm && !isWholeMove(pick));
  }

  #setForm(form?: Form): void {
    this.#openTitle = form?.title;
    this.draft = new Draft();
    this.openings++;
  }

  #move(index: number): Move {
    const { view, json } = this.table;
    const [{ label, confirmation, card, path }, command] = [view.actions[index], view.legalCommands[index]];
    // Its sender can swap an offer for another, just before the click.
    const accepts = JSON.stringify(json.write(CommandSchema, command)).includes('"acceptOffer":');
    const question = confirmation || (accepts ? say("Make this trade?") : undefined);
    const isAnswer = answers(command);
    // Among many answers, none is put forward.
    const isPlain = view.legalCommands.filter(answers).length <= 2 && !view.forms.some((form) => answers(form.command));
    return {
      label,
      command,
      card,
      path,
      question,
      isAnswer,
      isFirst: isAnswer && !index && isPlain,
      isCostly: Boolean(confirmation),
    };
  }

  #picksAt({ choices }: Spot): Pick[] {
    return choices.flatMap((place) => {
      const [f, n, c] = place.split(".").map(Number);
      const form = this.forms[f];
      return form ? [{ form, field: form.fields[n], choice: form.fields[n].choices[c] }] : [];
    });
  }
}
