"""Lists what scripts and dashboards rely on: flags, variables, `--json` keys and metrics.

In the listing, `=` follows a flag that takes a value, and `!` an argument that is required.
To list a release, run this file in that release's checkout, with its Python:

    PYTHONPATH=. .venv/bin/python tests/compatibility/operator_api.py \
        > tests/compatibility/operator_api.txt
"""

import io
import json
import re
import shutil
import tempfile
import textwrap
from contextlib import closing, redirect_stdout, suppress
from pathlib import Path

from tests.support.server import Server
from turnlog import cli, client
from turnlog.cli.commands.operating.serve import SETTINGS
from turnlog.cli.main import main, parser

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format1"
GAME_DATA = {"options", "default_options", "state", "labels"}
"""What lies below these keys is a game's message, which `buf breaking` guards, or a user's text."""


def listing(folder):
    """The names under each heading. `folder` is for the data of a server that this starts."""
    with closing(Server(folder, "--metrics-listen=127.0.0.1:0")) as server:
        shutil.copytree(FIXTURES / "data", server.data)
        server.start()
        return {
            **_arguments(),
            "variables": _variables(),
            **_json_keys(server),
            "metrics": _metrics(server),
        }


def _arguments():
    commands = next(action.choices for action in parser()._actions if action.choices)
    return {
        f"turnlog {name}": [word for action in command._actions for word in _spellings(action)]
        for name, command in commands.items()
    }


def _spellings(action):
    required = "!" * action.required
    if not action.option_strings:
        return [f"{action.metavar or action.dest}{required}"]
    values = [""] if action.nargs == 0 else [f"={choice}" for choice in action.choices or [""]]
    return [f"{flag}{value}{required}" for flag in action.option_strings for value in values]


def _variables():
    sources = [path for part in (cli, client) for path in Path(part.__path__[0]).rglob("*.py")]
    read = re.findall(r'"(TURNLOG_[A-Z_]+)"', "".join(path.read_text() for path in sources))
    return sorted({*read, *(f"TURNLOG_{field.name.upper()}" for field in SETTINGS)})


def _json_keys(server):
    match_id = json.loads((FIXTURES / "contents.json").read_text())["machi_koro"]
    record, there = FIXTURES / "records" / "machi_koro.jsonl", f"--data={server.data}"
    runs = {
        "games": [],
        "games monza": [],
        "rules monza": [],
        "simulate monza": ["--matches=1"],
        "matches": [there],
        "replay": [record, "--why", there],
        "verify": [record, there, f"--receipt={FIXTURES / 'receipt.json'}"],
        "audit": [there],
        "ruling": [match_id, "--winner=1", "--reason=Agreed.", there],
        "fork": [match_id, "--at=9", there],
        "token": ["--role=service", "--subject=web", "--ttl=1h", there],
        "forget": ["player-1", there],
    }
    keys = {}
    for command, arguments in runs.items():
        with redirect_stdout(io.StringIO()) as printed:
            assert main([*command.split(), *map(str, arguments), "--json"]) == 0
        keys[f"turnlog {command} --json"] = sorted(set(_paths(json.loads(printed.getvalue()))))
    return keys


def _paths(data, prefix=""):
    if isinstance(data, list):
        for item in data:
            yield from _paths(item, prefix)
    elif isinstance(data, dict):
        for key, value in data.items():
            yield prefix + key
            if key not in GAME_DATA:
                yield from _paths(value, f"{prefix}{key}.")


def _metrics(server):
    """Each metric with its type, and again with each of its labels."""
    caller = server.client()
    match = caller.create_match(game="monza", player_ids=["ana", "bo"], start=True).match
    for seat in (2, 1):
        with suppress(client.RuleRefused):
            caller.submit(match_id=match.match_id, seat=seat, command={"monza": {"roll": {}}})
    page = server.status_page("/metrics")[1]
    names = {":".join(found) for found in re.findall(r"# TYPE (turnlog_\w+) (\w+)", page)}
    for name, labels in re.findall(r"^(turnlog_\w+)\{(.*)\}", page, re.MULTILINE):
        names |= {f"{name}{{{label}}}" for label in re.findall(r'(\w+)="', labels)}
    return sorted(name for name in names if "_created" not in name)


def parsed(text):
    sections = (section.partition("\n") for section in text.strip().split("\n\n"))
    return {heading: names.split() for heading, _, names in sections}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for heading, names in listing(Path(scratch)).items():
            lines = textwrap.wrap(" ".join(names), 98, break_on_hyphens=False)
            print(heading, *(f"  {line}" for line in lines), "", sep="\n")
