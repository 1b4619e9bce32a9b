"""A game's rules as a Markdown page, made from what GetGame serves."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from turnlog.engine.text import count_range
from turnlog.v1.catalog_service_pb2 import Game, Rule

RULING_NOTE = (
    "A rule marked *(ruling)* holds a decision of turnlog's: it fills a gap in the box's rules, "
    "chooses between readings of them, or narrows them."
)


def game_page(game: Game) -> str:
    seats = count_range(game.min_seats, game.max_seats, "seat")
    lines = [
        f"<!-- Written by `make docs` from the rulebook.toml of {game.id}. -->",
        f"# {game.name}",
        "",
        f"{game.summary} For {seats}. Its id is `{game.id}`, "
        f"and this is version {game.rules_version} of its rules.",
        "",
    ]
    for title, text in (
        ("Stand-in data", game.stand_ins),
        ("Secret", game.secrets),
        ("Standing", game.standing),
    ):
        lines += [f"**{title}.** {text.strip()}", ""] if text else []
    lines += ["## Options", ""]
    lines += _table(("Option", "Values"), ((f"`{o.name}`", o.description) for o in game.options))
    lines += ["## Decisions", ""]
    rows = ((f"`{d.kind}`", d.asks, d.on_timeout) for d in game.decisions)
    lines += _table(("Kind", "What is asked", "On a timeout"), rows)
    lines += ["## Rules", "", f"The [general rules](general.md) hold too. {RULING_NOTE}", ""]
    return "\n".join([*lines, *_chapters(game.rules, "###")])


def general_page(summary: str, rules: Iterable[Rule]) -> str:
    source = "<!-- Written by `make docs` from the engine's rulebook.toml. -->"
    return "\n".join([source, "# General rules", "", summary, "", *_chapters(rules, "##")])


def _chapters(rules: Iterable[Rule], level: str) -> Iterator[str]:
    for section, chapter in groupby(rules, lambda rule: rule.section):
        yield from (f"{level} {section}", "")
        for rule in chapter:
            yield f"- **{rule.id}** {'*(ruling)* ' if rule.ruling else ''}{rule.text}"
        yield ""


def _table(titles: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> list[str]:
    everything = [titles, ("---",) * len(titles), *rows]
    return [
        *("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in everything),
        "",
    ]
