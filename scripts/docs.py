"""Write the docs that are made from the source, or check that they are up to date."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from turnlog.cli.main import parser as command_line
from turnlog.cli.output.rules_page import game_page, general_page
from turnlog.engine.rulebook import GENERAL
from turnlog.match.describing import describe_game, rules_in
from turnlog.registry import installed_games

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
CLIENT_READMES = sorted(ROOT.glob("clients/*/README.md"))

# A code block that follows `<!-- file: PATH -->` holds that file.
QUOTED_FILE = re.compile(r"(<!-- file: (\S+) -->\n```\w*\n).*?(^```$)", re.DOTALL | re.MULTILINE)
CODE_BLOCK = re.compile(r"^```.*?^```$", re.DOTALL | re.MULTILINE)

SERVER_FLAGS = (
    "--server", "--token", "--data", "--allow-plaintext",
    "--tls", "--server-ca", "--client-cert", "--client-key",
)  # fmt: skip
COMMANDS = """\
# Commands

`make docs` writes this page from `turnlog COMMAND --help`. [The command line](command-line.md) has
the exit codes, the limits on files, and playing in the terminal.
"""


def flag_table(actions: Iterable[argparse.Action]) -> str:
    rows = []
    for action in actions:
        value = action.metavar or action.dest.upper()
        if action.choices:
            value = "{" + ",".join(map(str, action.choices)) + "}"
        spelling = f"{', '.join(action.option_strings)} {value if action.nargs != 0 else ''}"
        about = ((action.help or "") % vars(action)).replace("|", "\\|")
        rows.append(f"| `{spelling.strip()}` | {about} |\n")
    return "| Argument | Meaning |\n| --- | --- |\n" + "".join(rows)


def commands_page() -> str:
    """argparse has no public way to list a parser's arguments."""
    top: Any = command_line()
    sections, shared = [COMMANDS], []
    for name, command in next(each.choices for each in top._actions if each.choices).items():
        actions = [each for each in command._actions[1:] if each.help != argparse.SUPPRESS]
        about = " ".join(filter(None, (command.description, command.epilog)))
        if "--server" in command._option_string_actions:
            shared = [command._option_string_actions[flag] for flag in SERVER_FLAGS]
            actions = [each for each in actions if each not in shared]
            about += " It takes [the flags for calling a server](#calling-a-server)."
        sections += [f"## {name}\n", f"{about}\n", flag_table(actions)]
    tls = "Each of the last four turns TLS on, as does its variable, such as `TURNLOG_SERVER_CA`.\n"
    return "\n".join([*sections, "## Calling a server\n", flag_table(shared), tls])


def pages() -> Iterator[tuple[Path, str]]:
    yield DOCS / "reference" / "commands.md", commands_page()
    yield (
        DOCS / "reference" / "games" / "general.md",
        general_page(GENERAL.summary, rules_in(GENERAL)),
    )
    for game in installed_games():
        if type(game).__module__.startswith("turnlog.games."):
            yield DOCS / "reference" / "games" / f"{game.id}.md", game_page(describe_game(game))
    for page in sorted([*DOCS.glob("guides/*.md"), *CLIENT_READMES]):
        text = page.read_text("utf-8")
        yield page, QUOTED_FILE.sub(lambda m: m[1] + (ROOT / m[2]).read_text("utf-8") + m[3], text)


def broken_links() -> Iterator[str]:
    for page in (ROOT / "README.md", *DOCS.rglob("*.md"), *CLIENT_READMES):
        prose = CODE_BLOCK.sub("", page.read_text("utf-8"))
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            if not (page.parent / target).exists():
                yield f"{page.relative_to(ROOT)} links to {target}, which does not exist."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if stale")
    check, faults = parser.parse_args().check, []
    for path, text in pages():
        if not check:
            path.write_text(text, "utf-8")
        elif not path.exists() or path.read_text("utf-8") != text:
            faults.append(f"{path.relative_to(ROOT)} is stale. Run `make docs`.")
    sys.exit("\n".join([*faults, *broken_links()]) or None)


if __name__ == "__main__":
    main()
