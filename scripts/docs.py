"""Write the docs that are made from the source, or check that they are up to date."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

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


def pages() -> Iterator[tuple[Path, str]]:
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
