// The seat's moves: as buttons, as forms, and on the cards of the board's places.

import { button, byId, confirmed, el, fill } from "../lib/dom.js";
import { Draft, ONE_OF, formElement } from "../lib/forms.js";
import { say } from "../lib/words.js";
import { cardOf } from "./cards.js";

const [FEW_ANSWERS, FEW_SIDE_ACTIONS] = [5, 2];

const isWholeMove = ({ form, field }) => form.fields.length === 1 && field.kind === ONE_OF;
// Its sender can swap an offer for another, just before the click.
const acceptsOffer = (command) => Object.values(command).some((move) => move.acceptOffer);
const unmarked = (key, value) => (key === "offeredFor" ? undefined : value);

export class Moves {
  #view = {};
  #listed = "";
  #draft = null;
  #inspected = null;
  #shownCard = "";

  constructor(board, send) {
    Object.assign(this, { board, send });
    const zoom = byId("zoom");
    zoom.onclick = () => (zoom.ariaPressed = String(byId("board").classList.toggle("zoomed")));
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#inspect(null));
  }

  show(view) {
    this.#view = { legalCommands: [], actions: [], forms: [], ...view };
    const decision = view.awaited?.find(({ seat }) => seat === view.seat)?.decisionId;
    this.isAwaited = Boolean(decision);
    // Another seat's move must not take the focus, or a half-filled form, away from this player.
    const listed = JSON.stringify([decision, this.#view.actions, this.#view.forms], unmarked);
    if (listed !== this.#listed || this.#draft) this.#keepDraft();
    if (listed !== this.#listed) {
      this.#listed = listed;
      this.#list();
    }
    this.#markSpots();
  }

  // After a move has been accepted.
  clear() {
    this.#draft = this.#inspected = null;
    this.#listed = "";
  }

  #keepDraft() {
    const { forms } = this.#view;
    const open = forms.find(({ title }) => title === this.#draft?.form.title);
    if (open) return void (this.#draft.form = open);
    const asked = this.isAwaited && forms.find((form) => form.coveredCommands?.includes(0));
    this.#draft = asked ? new Draft(asked) : null;
  }

  #move(index) {
    const { label, confirmation, card, path, isSideAction } = this.#view.actions[index];
    const send = async () => {
      const command = this.#view.legalCommands[index];
      const question = confirmation || (acceptsOffer(command) && say("Make this trade?"));
      if (!question || (await confirmed(question, label, cardOf(card)))) this.send(command);
    };
    const isAnswer = this.isAwaited && !isSideAction;
    return { index, label, card, path, send, isAnswer, kind: confirmation ? "danger" : isAnswer && !index ? "primary" : "plain" };
  }

  #list() {
    const { actions, forms } = this.#view;
    const covered = new Set(forms.flatMap((form) => form.coveredCommands ?? []));
    const moves = [...actions.keys()].filter((index) => !covered.has(index)).map((index) => this.#move(index));
    const closed = forms.filter((form) => form !== this.#draft?.form);
    const answers = (form) => Boolean(form.command.offeredFor?.decisionId);
    const group = (isAnswer) => [
      this.#buttons(moves.filter((move) => move.isAnswer === isAnswer), isAnswer ? FEW_ANSWERS : FEW_SIDE_ACTIONS),
      closed.filter((form) => answers(form) === isAnswer).map((form) => button(`${form.title}…`, () => this.#open(form))),
    ].flat(Infinity).filter(Boolean);
    const [main, side] = [group(true), group(false)];
    const focused = byId("moves").contains(document.activeElement) && document.activeElement.name;
    fill(
      byId("moves"),
      this.#draft && formElement(this.#draft, { onChange: () => this.#markSpots(), onSend: this.send, onClose: () => this.#open(null) }),
      main.length > 0 && el("div.row.answers", main),
      side.length > 0 && el("div.side", el("p.muted", this.isAwaited ? say("You may also:") : say("Meanwhile, you may:")), el("div.row", side)),
    );
    if (focused) byId("moves").querySelector("form")?.elements.namedItem(focused)?.focus?.({ preventScroll: true });
  }

  // Of many moves, those that are also on the board are folded away. A card comes once, before its moves.
  #buttons(moves, few) {
    const onBoard = new Set(this.board.spots.flatMap(({ commands }) => commands));
    const folded = moves.length > few ? moves.filter(({ index }) => onBoard.has(index)) : [];
    const cards = new Set(this.#view.questions?.map(({ card }) => JSON.stringify(card)));
    const isNew = (card) => card && cards.size < cards.add(JSON.stringify(card)).size;
    const buttons = (list) => list.map((move) => [isNew(move.card) && cardOf(move.card), this.#button(move)]);
    const summary = say("Pick on the board, or from {count:# more move|# more moves}", { count: folded.length });
    return [
      buttons(moves.filter((move) => !folded.includes(move))),
      folded.length > 0 && el("details", el("summary", summary), el("div.list", buttons(folded))),
    ];
  }

  #button({ label, send, path, kind }) {
    const [show, hide] = [() => this.#showWay(path), () => this.#showWay()];
    return Object.assign(button(label, send, `${kind}.move`), { onpointerenter: show, onfocus: show, onpointerleave: hide, onblur: hide });
  }

  // Lights the places that a move passes. Unless one is pointed at, that is the inspected place's move, or the form's.
  #showWay(path) {
    const { spots } = this.board;
    const inspected = spots.find(({ key }) => key === this.#inspected);
    const chosen = this.#draft?.form.fields.flatMap((field) => (field.choices ?? []).filter((choice) => this.#draft.has(field, choice)));
    const way = path ?? (inspected && this.#movesAt(inspected)[0]?.path) ?? chosen?.flatMap((choice) => choice.path ?? []) ?? [];
    for (const { key, node } of spots) node.toggleAttribute("data-way", way.includes(key));
  }

  #open(form) {
    this.#draft = form && new Draft(this.#view.forms.find(({ title }) => title === form.title));
    this.#list();
    this.#markSpots();
    byId("moves").querySelector("input, select, button")?.focus();
  }

  #choicesAt(spot) {
    return spot.choices.flatMap((place) => {
      const [f, n, c] = place.split(".");
      const form = this.#view.forms[f];
      return form ? { form, field: form.fields[n], choice: form.fields[n].choices[c] } : [];
    });
  }

  #movesAt(spot) {
    const wholeMove = ({ form, field, choice }, index) => {
      const send = () => {
        const now = this.#choicesAt(this.board.spots.find(({ key }) => key === spot.key)).filter(isWholeMove)[index];
        const draft = new Draft(now.form);
        draft.toggle(field, choice);
        this.send(draft.command());
      };
      return { label: choice.label, path: choice.path, send, isAnswer: Boolean(form.command.offeredFor?.decisionId), kind: "plain" };
    };
    return [
      ...spot.commands.filter((index) => this.#view.actions[index]).map((index) => this.#move(index)),
      ...this.#choicesAt(spot).filter(isWholeMove).map(wholeMove),
    ];
  }

  // Looking never acts: a click shows a place's card, or else ticks the place in the open form.
  #markSpots() {
    for (const spot of this.board.spots) {
      const { node, key, card } = spot;
      const moves = this.#movesAt(spot);
      const tick = this.#choicesAt(spot).find(({ form, ...rest }) => form.title === this.#draft?.form.title && !isWholeMove({ form, ...rest }));
      const isPicked = Boolean(tick) && this.#draft.has(tick.field, tick.choice);
      const isQuiet = !tick && !moves.some(({ isAnswer }) => isAnswer);
      const kinds = { spot: true, target: tick || moves.length, quiet: isQuiet, picked: isPicked, inspected: key === this.#inspected };
      node.setAttribute("class", Object.keys(kinds).filter((kind) => kinds[kind]).join(" "));
      node.ariaLabel = tick ? `${tick.field.label}: ${tick.choice.label}` : (card?.title ?? moves.map(({ label }) => label).join("; "));
      node.ariaPressed = tick ? String(isPicked) : null;
      node.onclick = () => (tick ? this.#tick(tick) : this.#inspect(key === this.#inspected ? null : key));
      node.onkeydown = (event) => {
        if (event.repeat || ![" ", "Enter"].includes(event.key)) return;
        event.preventDefault();
        node.onclick();
      };
    }
    this.#showCard();
    this.#showWay();
  }

  #tick({ field, choice }) {
    this.#draft.toggle(field, choice);
    this.#list();
    this.#markSpots();
  }

  #inspect(key) {
    const before = this.board.spots.find((spot) => spot.key === this.#inspected);
    if (!key && byId("place").contains(document.activeElement)) before?.node.focus();
    this.#inspected = key;
    this.#markSpots();
    if (key) byId("place").focus({ preventScroll: true });
  }

  #showCard() {
    const [place, spot] = [byId("place"), this.board.spots.find(({ key }) => key === this.#inspected)];
    const moves = spot ? this.#movesAt(spot) : [];
    place.hidden = !spot?.card && !moves.length;
    const shown = JSON.stringify([spot?.key, spot?.card, moves]);
    if (shown === this.#shownCard) return;
    this.#shownCard = shown;
    if (place.hidden) return void fill(place);
    const buttons = moves.map((move) => this.#button({ ...move, kind: move.kind === "plain" && move.isAnswer ? "primary" : move.kind }));
    fill(place, cardOf(spot.card), el("fieldset.list", { disabled: byId("prompts").disabled }, buttons), button(say("Close"), () => this.#inspect(null)));
    // It keeps clear of the place itself.
    const [{ top, height }, whole] = [spot.node, byId("board")].map((node) => node.getBoundingClientRect());
    place.classList.toggle("above", top + height / 2 > whole.top + whole.height / 2);
  }
}
