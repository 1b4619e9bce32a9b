"""Brings the shipped catalogs up to date with the source. --check only reports what is wrong.

A new message is added with no translation, and one that is no longer used is dropped.
"""

import argparse
import ast
import json
import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.pofile import write_po

from turnlog.audit.wording.sentences import HEADINGS, SENTENCES
from turnlog.engine.words import placeholders
from turnlog.registry.languages import SHIPPED, translations_in
from turnlog.v1.verdict_pb2 import VerdictPart

ROOT = Path(__file__).resolve().parents[1]
GAMES = ROOT / "domain/turnlog/games"
WEB = ROOT / "clients/web/src"
GO = ROOT / "verifier/check"
PARTS = {
    **{game.name: [game] for game in sorted(GAMES.iterdir()) if (game / "game.py").exists()},
    "monopoly_common": [ROOT / "domain/turnlog/monopoly_common"],
    "verdict": [
        ROOT / "domain/turnlog/audit",
        ROOT / "service/turnlog/viewer",
        WEB / "viewer",
        WEB / "check",
        GO,
    ],
    "pages": [WEB / "shared", WEB / "table", WEB / "console"],
    "terminal": [ROOT / "service/turnlog/cli" / name for name in ("play", "output", "commands")],
    "general": [ROOT / "domain/turnlog" / name for name in ("engine", "match")]
    + [ROOT / "service/turnlog" / name for name in ("server", "referee", "admission", "failures")],
}
TEMPLATE_ARGUMENT = {"say": 0, "Refusal": 1}
PLAIN_ARGUMENT = {"template": 0, "Failure": 1, "invalid_token": 0, "forbidden": 0}
"""A failure is translated if it has no values. The others are for programmers."""
BUILT_IN = ["you", "seat {number}", "seats {numbers}", "{first}, {second}", "{first} {second}"]
DATA_KEYS = {"name", "text", "group", "summary", "how_to_play", "label", "help", "choices"}
IN_SCRIPT = re.compile(r"""\bsay\(\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')""")
IN_GO = re.compile(r'\b(?:problem|phrase)\("([^"]*)"')
GO_WORDS = GO / "words.json"
GO_ALSO_NEEDS = [
    *BUILT_IN,
    "{first} and {second}",
    *(f"{{number:# {unit}|# {unit}s}}" for unit in ("second", "minute", "hour", "day")),
]

problems: list[str] = []


def in_python(path: Path) -> Iterator[str]:
    tree = ast.parse(path.read_text("utf-8"))
    assigned: dict[str, list[ast.Assign]] = defaultdict(list)
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            assigned[node.targets[0].id].append(node)
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name, place = getattr(call.func, "id", ""), f"{path.relative_to(ROOT)}:{call.lineno}"
        words = [each.value for each in call.args if isinstance(each, ast.Constant)]
        nouns = [word for word in words if isinstance(word, str)]
        if name == "count" and nouns:
            yield f"{{number:# {nouns[0]}|# {nouns[1] if nouns[1:] else nouns[0] + 's'}}}"
        elif name == "listing" and (last := nouns[0] if nouns else "and"):
            yield f"{{first}} {last} {{second}}"
        elif (index := (TEMPLATE_ARGUMENT | PLAIN_ARGUMENT).get(name, 99)) < len(call.args):
            given = call.args[index]
            if isinstance(given, ast.Name):
                earlier = [each for each in assigned[given.id] if each.lineno < call.lineno]
                given = max(earlier, key=lambda each: each.lineno).value if earlier else given
            yield from _templates(given, call, place, name in TEMPLATE_ARGUMENT)


def _templates(given: ast.expr, call: ast.Call, place: str, is_required: bool) -> Iterator[str]:
    if isinstance(given, ast.IfExp):
        yield from _templates(given.body, call, place, is_required)
        yield from _templates(given.orelse, call, place, is_required)
    elif isinstance(given, ast.JoinedStr | ast.BinOp) and is_required:
        problems.append(f"{place}: Give a template and its values, and no finished string.")
    elif isinstance(given, ast.Constant) and isinstance(given.value, str):
        values = {keyword.arg for keyword in call.keywords}
        if is_required and None not in values and (missing := placeholders(given.value) - values):
            problems.append(f"{place}: There is no value for {sorted(missing)}.")
        yield given.value


def in_data(data: Any, is_wanted: bool = False) -> Iterator[str]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from in_data(value, key in DATA_KEYS or (is_wanted and isinstance(value, str)))
    elif isinstance(data, list):
        for item in data:
            yield from in_data(item, is_wanted)
    elif is_wanted and isinstance(data, str):
        yield data


def messages_in(path: Path) -> Iterator[str]:
    if path.suffix == ".py":
        yield from in_python(path)
    elif path.suffix == ".toml" and path.is_relative_to(GAMES):
        yield from in_data(tomllib.loads(path.read_text("utf-8")))
    elif path.suffix == ".go":
        yield from IN_GO.findall(path.read_text("utf-8"))
    elif path.suffix in (".ts", ".tsx"):
        for found in IN_SCRIPT.findall(path.read_text("utf-8")):
            yield re.sub(r"\\(.)", r"\1", "".join(found))


def messages_of(part: str) -> list[str]:
    paths = [path for folder in PARTS[part] for path in sorted(folder.rglob("*"))]
    found = [message for path in paths for message in messages_in(path)]
    if part == "general":
        found += BUILT_IN
    elif (GAMES / part).exists():
        found += re.findall(
            r'^    name = "(.+)"$', (GAMES / part / "game.py").read_text("utf-8"), re.M
        )
    return [message for message in dict.fromkeys(found) if message]


def written(tag: str, messages: list[str], known: dict[str, str]) -> bytes:
    catalog, text = Catalog(locale=tag.replace("-", "_")), BytesIO()
    for message in messages:
        catalog.add(message, known.get(message, "")).flags.clear()
    write_po(text, catalog, width=0, omit_header=True)
    about = "# Translated by a language model. No native speaker has reviewed it.\n\n"
    return about.encode() + text.getvalue().rstrip() + b"\n"


def update(folder: Path, parts: list[str], is_check: bool) -> None:
    known: dict[str, str] = {}
    for path in sorted(folder.glob("*.po")):
        for english, text in translations_in(path).items():
            if known.setdefault(english, text) != text:
                problems.append(f"{path.name}: {english!r} is {known[english]!r} in another part.")
    general = set(messages_of("general"))
    for part in parts:
        path = folder / f"{part}.po"
        messages = [each for each in messages_of(part) if part == "general" or each not in general]
        content = written(folder.name, messages, known)
        if not is_check:
            path.write_bytes(content)
        elif not path.exists() or path.read_bytes() != content:
            problems.append(f"{path.relative_to(ROOT)} is out of date. Run `make messages`.")
        for english in messages:
            if english not in known:
                problems.append(f"{folder.name}/{path.name} has no translation of {english!r}.")
            elif placeholders(english) != placeholders(known[english]):
                problems.append(f"{folder.name}/{path.name} leaves a value out of {english!r}.")


def update_go_words(is_check: bool) -> None:
    """The Go verifier and its page derive a verdict by themselves, and tell it in these words."""
    sources = [
        *(ROOT / "domain/turnlog/audit/wording").glob("*.py"),
        *(WEB / "check").iterdir(),
        *GO.iterdir(),
    ]
    needed = {*GO_ALSO_NEEDS, *(message for path in sources for message in messages_in(path))}
    words = {
        "parts": [
            {"name": name, "heading": HEADINGS.get(part, "")}
            for name, part in VerdictPart.items()
            if part
        ],
        "sentences": [{"kind": k, "part": p, "text": text} for k, (p, text) in SENTENCES.items()],
        "languages": {
            folder.name: {
                english: text
                for part in ("general", "verdict")
                for english, text in sorted(translations_in(folder / f"{part}.po").items())
                if english in needed
            }
            for folder in sorted(SHIPPED.iterdir())
        },
    }
    content = json.dumps(words, ensure_ascii=False, indent=1).encode() + b"\n"
    if not is_check:
        GO_WORDS.write_bytes(content)
    elif GO_WORDS.read_bytes() != content:
        problems.append(f"{GO_WORDS.relative_to(ROOT)} is out of date. Run `make messages`.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("parts", nargs="*", help=f"unset means all of {', '.join(PARTS)}")
    args = parser.parse_args()
    for folder in sorted(SHIPPED.iterdir()):
        update(folder, args.parts or list(PARTS), args.check)
    update_go_words(args.check)
    print(*dict.fromkeys(problems), sep="\n", end="\n" * bool(problems))
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
