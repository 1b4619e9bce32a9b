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

function showBoard(replay, seq) {
  const scene = replay.seen("scene", seq);
  const { viewer, name } = replay.view;
  const whose = viewer > 0 ? name : `The ${name.toLowerCase()}`;
  byId("board-title").textContent = `${whose}'s view after entry ${Math.min(seq, replay.playable)}`;
  if (replay.data.board) byId("moving").innerHTML = scene.join("");
  else byId("plain-board").textContent = scene.join("\n") || "Play has not started.";
}
