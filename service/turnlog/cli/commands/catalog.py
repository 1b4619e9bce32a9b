"""`turnlog games`, `turnlog rules` and `turnlog messages`. They need no server."""

import sys
from contextlib import suppress
from itertools import groupby
from textwrap import wrap

from google.protobuf.message import Message

from turnlog.cli.arguments import Args, Commands, add_json, command
from turnlog.cli.files.options_file import add_options, editable_json, load_options
from turnlog.cli.output.rules_page import game_page, general_page
from turnlog.cli.output.terminal import (
    as_dict,
    print_block,
    print_json,
    print_lines,
    print_table,
    remark,
)
from turnlog.engine import Invalid, listing, quoted, require
from turnlog.engine.game import AnyGame
from turnlog.engine.proto_dict import to_plain
from turnlog.engine.rulebook import GENERAL
from turnlog.engine.text import count_range
from turnlog.match.describing import describe_game, outline_game, rules_in
from turnlog.match.gameplay.play import complete_options
from turnlog.registry import installed_games
from turnlog.registry.languages import template

WIDTH = 100


def add_commands(commands: Commands) -> None:
    parser = command(commands, "games", games, "list the games, or describe one")
    parser.add_argument("game", nargs="?", metavar="GAME")
    parser.add_argument("--board", action="store_true", help="print its board, as a file to edit")
    add_options(parser)
    add_json(parser)

    parser = command(commands, "rules", rules, "print a game's numbered rules, or one of them")
    parser.add_argument("game", metavar="GAME", help='a game, or "general"')
    parser.add_argument("rule", nargs="?", metavar="ID", help="such as MK-12")
    parser.add_argument("--markdown", action="store_true", help="print the game's docs page")
    add_json(parser)

    command(
        commands, "messages", messages, "print a gettext catalog to translate, for a new language"
    )


def messages(args: Args) -> None:
    sys.stdout.write(template())


def games(args: Args) -> None:
    if args.game is None:
        require(not args.board, "--board", "needs a game")
        outlines = [outline_game(game) for game in installed_games()]
        if args.json:
            print_json([as_dict(outline) for outline in outlines])
        else:
            rows = [
                (g.id, g.name, listing(sorted({g.min_seats, g.max_seats}), "to")) for g in outlines
            ]
            print_table([("ID", "NAME", "SEATS"), *rows])
    elif args.board:
        _print_board(installed_games()[args.game], args)
    elif args.json:
        print_json(describe_game(installed_games()[args.game]))
    else:
        _print_game(installed_games()[args.game])


def _print_board(game: AnyGame, args: Args) -> None:
    options = to_plain(complete_options(game, _for_any_table(game, args)))
    require("board" in options, "--board", f"{game.name} has one fixed board")
    print(editable_json(options))
    if game.rulebook.stand_ins and args.options is None:
        remark(f"Stand-in data: {' '.join(game.rulebook.stand_ins.split())}")


def _for_any_table(game: AnyGame, args: Args) -> Message:
    """The options, if they suit some number of seats."""
    for seats in reversed(game.seats[1:]):
        with suppress(Invalid):
            return load_options(game, args.options, seats)
    return load_options(game, args.options, game.seats[0])


def _print_game(game: AnyGame) -> None:
    book = game.rulebook
    print_lines(
        f"{game.name} ({game.id}), for {count_range(game.seats[0], game.seats[-1], 'seat')}", ""
    )
    print_lines(*wrap(book.summary, WIDTH))
    if book.stand_ins:
        print_lines("", *wrap(f"Stand-in data: {book.stand_ins}", WIDTH))
    print_lines("", "Options")
    for name, description in book.options.items():
        _hang(name, description, max(map(len, book.options)))


def rules(args: Args) -> None:
    game = None if args.game == "general" else installed_games()[args.game]
    found = rules_in(game.rulebook if game else GENERAL)
    if args.markdown:
        page = game_page(describe_game(game)) if game else general_page(GENERAL.summary, found)
        print_block(page.rstrip("\n"))
        return
    if args.rule is not None:
        wanted = args.rule.strip().upper()
        last = found[-1].id if found else ""
        found = [rule for rule in found + rules_in(GENERAL) if rule.id.upper() == wanted][:1]
        if not found:
            raise Invalid("", f"There is no rule {quoted(args.rule)}. Ids look like {last}.")
    if args.json:
        print_json([as_dict(rule) for rule in found])
        return
    for section, chapter in groupby(found, lambda rule: rule.section):
        print_lines(section)
        for rule in chapter:
            _hang(rule.id, rule.text + " (ruling)" * rule.ruling, 7)


def _hang(title: str, text: str, width: int) -> None:
    first = f"  {title:<{width}}  "
    print_lines(*wrap(text, WIDTH, initial_indent=first, subsequent_indent=" " * len(first)))
