// Bundles the pages into the folder that it is given, laid out as the checkout is. `make pages` runs it.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildSync } from "esbuild";

const SITE = "service/turnlog/web/site";
const PAGES = ["table", "console", "viewer"];
const [, , out] = process.argv;
/** The files that were bundled, by the folder of their package. */
const libraries = new Map();

const read = (path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n");
const sha256 = (text, encoding) => createHash("sha256").update(text).digest(encoding);

function bundle(entry, options = {}) {
  const built = buildSync({
    entryPoints: [`src/${entry}`],
    bundle: true,
    minify: true,
    // The server finds a page's messages by looking for them in its script.
    charset: "utf8",
    target: "es2022",
    legalComments: "none",
    write: false,
    metafile: true,
    ...options,
  });
  const used = new Set();
  for (const input of Object.keys(built.metafile.inputs).sort()) {
    const [folder] = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input) ?? [];
    if (!folder) continue;
    used.add(folder);
    libraries.set(folder, [...(libraries.get(folder) ?? []), input]);
  }
  const names = [...used].map(nameOf).join(", ");
  const about = `Built from clients/web by \`make pages\`.${names && ` It includes ${names}: see notices.txt.`}`;
  return `/* ${about} */\n${built.outputFiles[0].text}`;
}

const manifestOf = (folder) => JSON.parse(read(join(folder, "package.json")));
const nameOf = (folder) => `${manifestOf(folder).name} ${manifestOf(folder).version} (${manifestOf(folder).license})`;

/** A package has its notice in a file of its own, or at the top of each source file. */
function noticeOf(folder) {
  const files = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
  const tops = libraries.get(folder).flatMap((input) => /^\/\/ Copyright.*\n(\/\/.*\n)+/.exec(read(input))?.[0] ?? []);
  const notices = new Set([...files.map((file) => read(join(folder, file))), ...tops]);
  return [nameOf(folder), ...notices].join("\n\n");
}

/** One HTML file that may make no request. Whoever uses it fills in the other {{places}}. */
function oneFile(page, style, script, { scripts = "", more = "" } = {}) {
  const hashOf = (source) => `'sha256-${sha256(source, "base64")}'`;
  const sources = `script-src ${hashOf(script)}${scripts}; style-src ${hashOf(style)}${more}`;
  const parts = { style, script, policy: `default-src 'none'; ${sources}; base-uri 'none'; form-action 'none'` };
  const template = read(`src/${page}/file.html`);
  return template.replace(/\{\{(\w+)\}\}/g, (place, name) => parts[name] ?? place);
}

function write(path, content) {
  mkdirSync(dirname(join(out, path)), { recursive: true });
  writeFileSync(join(out, path), content);
}

const assets = { "app.js": bundle("app.ts", { format: "esm" }) };
for (const page of PAGES) assets[`${page}.css`] = bundle(`${page}/${page}.css`);
for (const [name, content] of Object.entries(assets)) write(`${SITE}/${name}`, content);
// Under such a name, the server lets a browser keep a file for good.
const versioned = (name) => (assets[name] ? `${name}?v=${sha256(assets[name], "hex").slice(0, 16)}` : name);
for (const page of PAGES) {
  const html = read("src/page.html").replaceAll("{{page}}", page);
  write(`${SITE}/${page === "console" ? "index" : page}.html`, html.replace(/\w+\.(js|css)\b/g, versioned));
}
write("service/turnlog/viewer/page.html", oneFile("viewer", bundle("viewer/viewer.css"), bundle("viewer/file.tsx")));

const check = bundle("check/main.tsx", { define: { WORKER: JSON.stringify(bundle("check/worker.ts")) } });
const needs = { scripts: " 'wasm-unsafe-eval'", more: "; worker-src blob:; img-src data:" };
write("verifier/page/page.html", oneFile("check", bundle("check/check.css"), check, needs));
write(
  `${SITE}/notices.txt`,
  ["The pages include these libraries.\n", ...[...libraries.keys()].sort().map(noticeOf)].join("\n\n"),
);
