"use strict";

const MIB = 2 ** 20;
const byId = (id) => document.getElementById(id);
const workerUrl = URL.createObjectURL(new Blob([byId("worker").textContent], { type: "text/javascript" }));
let compiled, running, latest;

const languages = JSON.parse(byId("words").textContent).languages;
const written = (tag) => new Intl.Locale(tag).maximize().baseName.split("-", 2).join("-");
const nearest = (wanted) => ["en", ...Object.keys(languages)].find((tag) => written(tag) === written(wanted));
const locale = navigator.languages.map(nearest).find(Boolean) ?? "en";

// The template must be a literal, for scripts/messages.py.
const say = (template, values) => (languages[locale]?.[template] ?? template).replace(/\{(\w+)\}/g, (_, name) => values[name]);
const isolated = (text) => `\u2068${text}\u2069`;

// A string always becomes a text node, never markup.
function el(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

async function compile() {
  const packed = Uint8Array.from(atob(byId("program").textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

function filesIn(id, limit) {
  const read = async (file) => {
    if (file.size > limit * MIB) throw new Error(say("{name}: it is larger than the limit of {limit} MiB.", { name: file.name, limit }));
    return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
  };
  return Promise.all([...byId(id).files].map(read));
}

function wordsIn(id) {
  const words = byId(id).value.split(/[\s,]+/).filter(Boolean);
  return words.map((word) => ({ name: word, bytes: new TextEncoder().encode(word) }));
}

async function check() {
  const attempt = (latest = Symbol());
  running?.terminate();
  if (!byId("record").files.length) return show("", "");
  show("busy", say("Checking…"));
  try {
    const [[record], keys, receipts, program] = await Promise.all([
      filesIn("record", 256),
      filesIn("keys", 1),
      filesIn("receipts", 1),
      (compiled ??= compile()),
    ]);
    if (attempt !== latest) return;
    const given = { locale, record, keys, receipts, witnesses: wordsIn("witnesses"), dropped: wordsIn("dropped") };
    const worker = (running = new Worker(workerUrl));
    worker.onmessage = ({ data }) => {
      worker.terminate();
      if (attempt === latest) showAnswer(data);
    };
    worker.onerror = () => showAnswer({ error: say("This browser could not start the check.") });
    worker.postMessage({ program, given }, [record.bytes.buffer]);
  } catch (error) {
    if (attempt === latest) showAnswer({ error: error.message });
  }
}

function showAnswer({ error, verdict, sections }) {
  if (error) return show("unsure", say("Nothing was checked"), el("p", error));
  const match = el("p", say("Match {match} of {game}.", { match: isolated(verdict.match_id), game: isolated(verdict.game) }));
  if (!verdict.valid) {
    const { seq, message: why } = verdict.fault;
    const cause = seq ? say("At entry {seq}: {why}.", { seq, why }) : say("Somewhere in it: {why}.", { why });
    return show("bad", `✕ ${say("This record does not hold")}`, el("p", cause), match);
  }
  const section = ({ heading, lines }) =>
    heading ? [el("h3", heading), el("ul", ...lines.map((line) => el("li", line)))] : [el("p", el("strong", lines.join(" ")))];
  show(
    verdict.trusted ? "good" : "unsure",
    verdict.trusted ? `✓ ${say("This record holds, up to entry {seq}", verdict)}` : say("Anyone could have written this record"),
    ...sections.flatMap(section),
    match,
  );
}

function show(state, headline, ...details) {
  byId("verdict").className = state;
  byId("verdict").replaceChildren(...(headline ? [el("h2", headline), ...details] : []));
}

document.documentElement.lang = locale;
for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.textContent.replace(/\s+/g, " "));
byId("given").addEventListener("input", check);
byId("given").addEventListener("reset", () => setTimeout(check));
check();
