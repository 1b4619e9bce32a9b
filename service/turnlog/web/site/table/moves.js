// The board, and the seat's moves: as places to click on it, as buttons, and as forms.

import { button, byId, el, fill } from "../lib/dom.js";
import { Draft, ONE_OF, formElement } from "./forms.js";

const FEW_MOVES = 5;
const SVG = "http://www.w3.org/2000/svg";

const items = (shape, name) => shape.dataset[name]?.split(" ") ?? [];
const kindOf = (command) => Object.keys(Object.values(command)[0]).find((key) => key !== "@type");

export class Moves {
  #view = {};
  #drawn = "";
  #listed = "";
  #draft = null;
  #menu = null;

  constructor(send) {
    this.send = send;
    const zoom = byId("zoom");
    zoom.onclick = () => (zoom.ariaPressed = String(byId("board").classList.toggle("zoomed")));
  }

  show(view) {
    this.#view = { legalCommands: [], legalLabels: [], forms: [], ...view };
    const decision = view.awaited?.find(({ seat }) => seat === view.seat)?.decisionId;
    this.isAwaited = Boolean(decision);
    this.#drawBoard();
    // Another seat's move must not take the focus, or a half-filled form, away from this player.
    const unmarked = (key, value) => (key === "offeredFor" ? undefined : value);
    const listed = JSON.stringify([decision, this.#view.legalLabels, this.#view.forms], unmarked);
    if (listed !== this.#listed || this.#draft) this.#keepDraft();
    if (listed !== this.#listed) {
      this.#listed = listed;
      this.#menu = null;
      this.#list();
    }
    this.#markTargets();
  }

  // After a move has been accepted.
  clear() {
    this.#draft = this.#menu = null;
    this.#listed = "";
  }

  #drawBoard() {
    const { board, table } = this.#view;
    if ((board ?? table) === this.#drawn) return;
    this.#drawn = board ?? table;
    const picture = board && new DOMParser().parseFromString(board, "image/svg+xml").documentElement;
    picture?.querySelectorAll("text").forEach((text) => (text.ariaHidden = "true"));
    fill(byId("board"), picture ?? (table && el("pre", table)));
  }

  #keepDraft() {
    const { forms } = this.#view;
    const open = forms.find(({ title }) => title === this.#draft?.form.title);
    if (open) return void (this.#draft.form = open);
    const asked = this.isAwaited && forms.find((form) => form.coveredCommands?.includes(0));
    this.#draft = asked ? new Draft(asked) : null;
  }

  #move(index) {
    return { label: this.#view.legalLabels[index], send: () => this.send(this.#view.legalCommands[index]), index };
  }

  #list() {
    const { legalCommands, forms } = this.#view;
    const covered = new Set(forms.flatMap((form) => form.coveredCommands ?? []));
    const shapes = [...byId("board").querySelectorAll("[data-commands]")];
    const onBoard = new Set(shapes.flatMap((shape) => items(shape, "commands")).map(Number));
    const moves = [...legalCommands.keys()].filter((n) => !covered.has(n)).map((n) => this.#move(n));
    const folded = moves.length > FEW_MOVES ? moves.filter(({ index }) => onBoard.has(index)) : [];
    const open = moves.filter((move) => !folded.includes(move));
    const kind = ({ index }) => (index === 0 && this.isAwaited ? "primary.move" : "move");
    const buttons = (list) => list.map((move) => button(move.label, move.send, kind(move)));
    const closedForms = forms.filter((form) => form !== this.#draft?.form);
    fill(
      byId("moves"),
      this.#menu && this.#menuElement(),
      this.#draft && this.#formElement(),
      open.length > 0 && el("div.row", buttons(open)),
      folded.length > 0 &&
        el(
          "details",
          el("summary", `Pick on the board, or from ${folded.length} more moves`),
          el("div.list", buttons(folded)),
        ),
      closedForms.length > 0 &&
        el("div.row", closedForms.map((form) => button(`${form.title}…`, () => this.#open(form)))),
    );
  }

  #formElement() {
    const onChange = () => this.#markTargets();
    return formElement(this.#draft, { onChange, onSend: this.send, onClose: () => this.#open(null) });
  }

  #menuElement() {
    const choices = this.#menu.map((move) => button(move.label, move.send, "primary.move"));
    return el("div.prompt.list", choices, button("Cancel", () => this.#offer(null)));
  }

  #open(form) {
    this.#draft = form && new Draft(this.#view.forms.find(({ title }) => title === form.title));
    this.#offer(null);
  }

  #offer(menu) {
    this.#menu = menu;
    this.#list();
    this.#markTargets();
    byId("moves").querySelector("input, select, button")?.focus();
  }

  // With a form open, its choices are what can be clicked. Otherwise a click is a whole move.
  #markTargets() {
    for (const shape of byId("board").querySelectorAll("[data-commands], [data-choices]")) {
      const choices = items(shape, "choices").map((place) => {
        const [f, n, c] = place.split(".");
        const form = this.#view.forms[f];
        return { form, field: form.fields[n], choice: form.fields[n].choices[c] };
      });
      const inDraft = choices.find(({ form }) => form.title === this.#draft?.form.title);
      const moves = [
        ...items(shape, "commands").map((index) => this.#move(Number(index))),
        ...choices.filter(isWholeMove).map((whole) => this.#wholeMove(whole)),
      ];
      if (inDraft) this.#markChoice(shape, inDraft);
      else if (moves.length) this.#markMoves(shape, moves);
      else markTarget(shape, "", null);
    }
  }

  #wholeMove({ form, field, choice }) {
    const draft = new Draft(form);
    draft.toggle(field, choice);
    return { label: choice.label, send: () => this.send(draft.command()) };
  }

  #markChoice(shape, { field, choice }) {
    markTarget(shape, `${field.label}: ${choice.label}`, () => {
      this.#draft.toggle(field, choice);
      this.#list();
      this.#markTargets();
    });
    const isPicked = this.#draft.has(field, choice);
    shape.classList.toggle("picked", isPicked);
    shape.ariaPressed = String(isPicked);
  }

  // A stray click must not mortgage a deed, so only a plain answer is sent without asking.
  #markMoves(shape, moves) {
    const isAnswer = moves.some(({ index }) => this.#isAnswer(index));
    const act = moves.length === 1 && isAnswer ? moves[0].send : () => this.#offer(moves);
    markTarget(shape, moves.map((move) => move.label).join("; or "), act);
    shape.classList.toggle("quiet", !isAnswer);
  }

  // Answers are listed before side commands, and the default is one of them.
  #isAnswer(index) {
    if (!this.isAwaited || index === undefined) return this.isAwaited;
    const kinds = this.#view.legalCommands.map(kindOf);
    const last = Math.max(0, kinds.lastIndexOf(kindOf(this.#view.defaultCommand)));
    return kinds.indexOf(kinds[index]) <= last;
  }
}

const isWholeMove = ({ form, field }) => form.fields.length === 1 && field.kind === ONE_OF;

function markTarget(shape, label, act) {
  shape.setAttribute("class", act ? "target" : "");
  for (const [name, value] of Object.entries({ role: "button", tabindex: 0, "aria-label": label })) {
    if (act) shape.setAttribute(name, value);
    else shape.removeAttribute(name);
  }
  shape.ariaPressed = null;
  shape.onclick = act;
  shape.onkeydown = (event) => {
    if (!act || event.repeat || ![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    act();
  };
  fill(shape, act && fill(document.createElementNS(SVG, "title"), label));
}
