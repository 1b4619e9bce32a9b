"use strict";

const MIB = 2 ** 20;
const byId = (id) => document.getElementById(id);
const workerUrl = URL.createObjectURL(new Blob([byId("worker").textContent], { type: "text/javascript" }));
let compiled, running, latest;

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
    if (file.size > limit * MIB) throw new Error(`${file.name}: it is larger than the limit of ${limit} MiB.`);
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
  show("busy", "Checking…");
  try {
    const [[record], keys, receipts, program] = await Promise.all([
      filesIn("record", 256),
      filesIn("keys", 1),
      filesIn("receipts", 1),
      (compiled ??= compile()),
    ]);
    if (attempt !== latest) return;
    const given = { record, keys, receipts, witnesses: wordsIn("witnesses"), dropped: wordsIn("dropped") };
    const worker = (running = new Worker(workerUrl));
    worker.onmessage = ({ data }) => {
      worker.terminate();
      if (attempt === latest) showAnswer(data);
    };
    worker.onerror = () => showAnswer({ error: "This browser could not start the check." });
    worker.postMessage({ program, given }, [record.bytes.buffer]);
  } catch (error) {
    if (attempt === latest) showAnswer({ error: error.message });
  }
}

function showAnswer({ error, verdict, findings, seats }) {
  if (error) return show("unsure", "Nothing was checked", el("p", error));
  const match = el("p", "Match ", el("bdi", verdict.match_id), " of ", el("bdi", verdict.game), ".");
  if (!verdict.valid) {
    const { seq, message } = verdict.fault;
    const cause = `${seq ? `At entry ${seq}` : "Somewhere in it"}: ${message}.`;
    return show("bad", "✕ This record does not hold", match, el("p", cause));
  }
  const signer = verdict.trusted
    ? `It is signed by key ${verdict.key_id}, which the server's key that you gave vouches for.`
    : `It is signed by key ${verdict.key_id}, which comes from the record itself. Add the server's key above.`;
  const notChecked = [
    "The moves have not been judged: this page knows no game's rules. An illegal move, a move that ignores its dice or a wrong result that the server signed passes here. The command “turnlog verify” judges them.",
    verdict.agreed_receipts
      ? `Your receipts pin the history up to entry ${Math.max(...verdict.agreed_receipts)}. The server could have cut off or replaced what came later.`
      : "With no kept receipt, nothing shows that this is the history that the players saw, or all of it.",
  ];
  const list = (title, lines) => [el("h3", title), el("ul", ...lines.map((line) => el("li", line)))];
  show(
    verdict.trusted ? "good" : "unsure",
    verdict.trusted ? `✓ This record holds, up to entry ${verdict.seq}` : "Anyone could have written this record",
    match,
    ...list("What was checked", [verdict.trusted ? "No entry has changed since the record was signed." : "The record agrees with itself.", signer, ...findings]),
    ...list("Seat by seat", seats),
    ...list("What was not checked", notChecked),
  );
}

function show(state, headline, ...details) {
  byId("verdict").className = state;
  byId("verdict").replaceChildren(...(headline ? [el("h2", headline), ...details] : []));
}

byId("given").addEventListener("input", check);
byId("given").addEventListener("reset", () => setTimeout(check));
check();
