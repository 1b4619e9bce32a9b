// The game's drawing, or its table as text if it has none.
// Shapes are the only markup in the data. The engine's Canvas has escaped all text in them.

function setUpBoard({ board }) {
  for (const id of board ? ["plain-board"] : ["board", "zoom"]) byId(id).remove();
  if (!board) return;
  byId("board").setAttribute("viewBox", `0 0 ${board.width} ${board.height}`);
  byId("still").innerHTML = board.shapes;
  byId("zoom").addEventListener("click", () => {
    byId("zoom").setAttribute("aria-pressed", byId("board-frame").classList.toggle("enlarged"));
  });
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
  const { viewer, name } = replay.view;
  const whose = viewer > 0 ? name : `The ${name.toLowerCase()}`;
  byId("board-title").textContent = `${whose}'s view after entry ${Math.min(seq, replay.playable)}`;
  if (replay.data.board) paint(byId("moving"), scene);
  else byId("plain-board").textContent = scene.join("\n") || "Play has not started.";
}
