// Links to an entry and a view, such as "#seq=12&view=seat-2".

const slug = (view) => view.name.toLowerCase().replace(" ", "-");

function linkTo(replay, seq) {
  return `#seq=${seq}` + (replay.view === replay.data.views[0] ? "" : `&view=${slug(replay.view)}`);
}

// What the address asks for. A part that is missing or makes no sense is undefined.
function linked({ views }) {
  const parts = new URLSearchParams(location.hash.slice(1));
  const seq = /^\d+$/.test(parts.get("seq")) ? Number(parts.get("seq")) : undefined;
  return { seq, view: views.find((view) => slug(view) === parts.get("view")) };
}

async function copyLink(event) {
  const link = event.currentTarget;
  event.preventDefault();
  history.replaceState(null, "", link.hash);
  try {
    await navigator.clipboard.writeText(link.href);
    link.textContent = "Copied";
  } catch {
    link.textContent = "Copy it from the address bar";
  }
}

let addressTimer;

// Browsers limit how often the address may change, so it waits until stepping pauses.
function showLink(link) {
  const before = location.hash;
  byId("link").href = link;
  byId("link").textContent = "Copy link";
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => location.hash === before && history.replaceState(null, "", link), 200);
}
