// Links to an entry and a view, such as "#seq=12&view=seat-2".

const slug = ({ viewer }) => (viewer > 0 ? `seat-${viewer}` : viewer ? "referee" : "spectator");

function linkTo(replay, seq) {
  return `#seq=${seq}` + (replay.view === replay.data.views[0] ? "" : `&view=${slug(replay.view)}`);
}

// What the address asks for, and in `faults` what it asks for in vain.
function linked({ data: { views }, length }) {
  const parts = new URLSearchParams(location.hash.slice(1));
  const [number, name] = [parts.get("seq"), parts.get("view")];
  const seq = /^\d+$/.test(number) ? Number(number) : undefined;
  const view = views.find((each) => slug(each) === name);
  const faults = [
    number !== null && !(seq >= 1 && seq <= length) && say("entry “{number}”, but this page has entries 1 to {length}", { number, length }),
    name !== null && !view && say("the view “{name}”, which this page does not have", { name }),
  ];
  // A mistyped view must not open the referee's, with its secrets, if there is another.
  const otherwise = (name !== null && views.find((each) => each.viewer === 0)) || views[0];
  return { seq, view: view ?? otherwise, faults: faults.filter(Boolean) };
}

function showLinkFaults(faults, replay, seq) {
  const instead = say("This is entry {seq}, in the view “{name}”.", { seq, name: replay.view.name });
  const what = faults.reduce((first, second) => say("{first}, and {second}", { first, second }));
  fill(byId("link-fault"), el("strong", say("The link names {what}.", { what })), " ", instead).hidden = false;
}

// The search and the filter are kept with each place in the browser's history.
const searchMade = () => ({ search: byId("search").value, seat: byId("seat-filter").value });

function pushLink(from, to) {
  history.replaceState(searchMade(), "", from);
  history.pushState(searchMade(), "", to);
}

async function copyLink(event) {
  const link = event.currentTarget;
  event.preventDefault();
  history.replaceState(searchMade(), "", link.hash);
  try {
    await navigator.clipboard.writeText(link.href);
    link.textContent = say("Copied");
  } catch {
    link.textContent = say("Copy it from the address bar");
  }
}

let addressTimer;

// Browsers limit how often the address may change, so it waits until stepping pauses.
function showLink(link) {
  const before = location.hash;
  byId("link").href = link;
  byId("link").textContent = say("Copy link");
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => location.hash === before && history.replaceState(searchMade(), "", link), 200);
}
