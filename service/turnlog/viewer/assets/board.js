// The game's drawing, or its table as text if it has none.
// Shapes are the only markup in the data. The engine's Canvas has escaped all text in them.

const LEGIBLE = 11; // The least size of text on an enlarged board, in pixels.

function setUpBoard({ board }) {
  for (const id of board ? ["plain-board"] : ["board", "zoom", "zoom-hint"]) byId(id).remove();
  if (!board) return;
  byId("board").setAttribute("viewBox", `0 0 ${board.width} ${board.height}`);
  byId("still").innerHTML = board.shapes;
  const sizes = [...byId("still").querySelectorAll("text")].map((text) => Number(text.getAttribute("font-size")));
  const scale = clamp(LEGIBLE / Math.min(10, ...sizes), 1.1, 2);
  byId("board").style.setProperty("--enlarged", `${Math.ceil(board.width * scale)}px`);
  byId("zoom").addEventListener("click", () => zoom(0.5, 0.5));
  byId("board").addEventListener("click", ({ clientX, clientY }) => {
    const { left, top, width, height } = byId("board").getBoundingClientRect();
    zoom((clientX - left) / width, (clientY - top) / height);
  });
}

// Enlarges the board around a point, given as shares of its width and height, or shrinks it again.
function zoom(across, down) {
  const frame = byId("board-frame");
  byId("zoom").setAttribute("aria-pressed", frame.classList.toggle("enlarged"));
  frame.scrollTo(across * frame.scrollWidth - frame.clientWidth / 2, down * frame.scrollHeight - frame.clientHeight / 2);
}

// What is printed on the game's cards, such as a deed's rents, if its board says.
function showCards() {
  const cards = [...document.querySelectorAll("#still [data-facts]")].map(({ dataset: { name, facts } }) => {
    const lines = facts.split("; ").map((fact) => fact.split(": "));
    return el("div", el("h3", name), el("dl", lines.map(([what, value]) => el("div", el("dt", what), el("dd", value)))));
  });
  fill(byId("card-list"), cards);
  byId("cards").hidden = !cards.length;
}

// A game whose seats have colours of their own, or whose faces have names, says so on its board.
function marked(kind, number, property) {
  return document.querySelector(`#still [data-${kind}="${number}"]`)?.dataset[property];
}

const shapeOf = new WeakMap();

// Keeps the elements of the shapes that stay, since laying out text again is most of a step.
function paint(layer, shapes) {
  const wanted = new Set(shapes);
  for (const node of [...layer.children]) if (!wanted.has(shapeOf.get(node))) node.remove();
  let place = layer.firstElementChild;
  for (const shape of shapes) {
    if (place && shapeOf.get(place) === shape) {
      place = place.nextElementSibling;
    } else {
      const holder = Object.assign(svgEl("g", {}), { innerHTML: shape });
      shapeOf.set(layer.insertBefore(holder, place), shape);
    }
  }
  while (layer.children.length > shapes.length) layer.lastElementChild.remove();
}

function showBoard(replay, seq) {
  const scene = replay.seen("scene", seq);
  const place = { number: replay.view.viewer, seq: Math.min(seq, replay.playable) };
  let title = say("The spectator's view after entry {seq}", place);
  if (place.number > 0) title = say("Seat {number}'s view after entry {seq}", place);
  if (place.number < 0) title = say("The referee's view after entry {seq}", place);
  byId("board-title").textContent = title;
  if (replay.data.board) paint(byId("moving"), scene);
  else byId("plain-board").textContent = scene.join("\n") || say("Play has not started.");
}
