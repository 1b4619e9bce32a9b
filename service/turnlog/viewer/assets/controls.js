// Binds the buttons, the keys and the address to a Viewer.

function bindControls(viewer) {
  const on = (id, event, action) => byId(id).addEventListener(event, action);
  const { views } = viewer.replay.data;
  byId("view").append(...views.map((view) => new Option(view.name)));
  byId("view").disabled = views.length === 1;
  byId("scrubber").max = viewer.replay.length;

  on("first", "click", () => viewer.step(-Infinity));
  on("previous", "click", () => viewer.step(-1));
  on("play", "click", () => viewer.togglePlay());
  on("next", "click", () => viewer.step(1));
  on("last", "click", () => viewer.step(Infinity));
  on("link", "click", copyLink);
  on("scrubber", "input", (event) => viewer.go(Number(event.target.value)));
  on("view", "change", (event) => viewer.look(views[event.target.selectedIndex]));
  on("search", "keydown", (event) => {
    if (event.key === "Enter") viewer.findNext(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") {
      event.target.value = "";
      event.target.dispatchEvent(new Event("input"));
      byId("timeline").focus();
    }
  });
  for (const id of ["search", "seat-filter"]) {
    on(id, "input", () => {
      viewer.hasFound = false;
      showLink(linkTo(viewer.replay, viewer.seq));
    });
  }
  on("notices", "click", (event) => {
    if (!event.target.dataset.seq) return;
    event.preventDefault();
    viewer.pick(Number(event.target.dataset.seq));
  });
  on("to-timeline", "click", () => byId("timeline").parentElement.scrollIntoView());
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => viewer.follow());
  addEventListener("keydown", (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionFor(event, viewer);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

// A key is left alone wherever the focused element has its own use for it.
function actionFor({ key, shiftKey, target }, viewer) {
  if (target.matches("#search, select")) return null;
  if (key === " " && target.matches("button, summary")) return null;
  const scrollsSideways = target.matches("#board-frame, .wide") && target.scrollWidth > target.clientWidth;
  if (key.startsWith("Arrow") && scrollsSideways) return null;
  const stride = shiftKey ? 10 : 1;
  const steps = {
    ArrowLeft: -stride,
    ArrowRight: stride,
    Home: -Infinity,
    End: Infinity,
    ...(target.id === "timeline" && { ArrowUp: -stride, ArrowDown: stride, PageUp: -10, PageDown: 10 }),
  }[key];
  if (steps) return () => viewer.step(steps);
  return {
    " ": () => viewer.togglePlay(),
    "/": () => byId("search").focus(),
    v: () => viewer.nextView(),
  }[key.toLowerCase()];
}
