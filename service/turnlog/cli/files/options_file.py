"""A game's options, board included, as a file that people edit."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

from google.protobuf.message import Message

from turnlog.cli.arguments import Parser
from turnlog.cli.files.parsing import parse_json, parse_toml
from turnlog.cli.output.terminal import remark
from turnlog.common.files import decode, read_file
from turnlog.engine import Invalid
from turnlog.engine.game import AnyGame
from turnlog.engine.proto_dict import from_plain, snake_case
from turnlog.match.gameplay.play import complete_options, set_up

WIDTH = 160


def add_options(parser: Parser) -> None:
    about = "the game's options or your own board, as `turnlog games GAME --board` prints it"
    parser.add_argument("--options", type=Path, metavar="FILE", help=about)


def load_options(game: AnyGame, path: Path | None, seats: int) -> Message:
    """The options in a file, checked for that many seats."""
    options: Message = game.messages.Options()
    try:
        if path is not None:
            _read_into(options, game, path)
        set_up(game, complete_options(game, options), seats)
    except Invalid as fault:
        if path is None or fault.place == "seats":
            raise
        place = fault.place.removeprefix("options").lstrip(".")
        raise Invalid(f"{path}: {place}" if place else str(path), fault.reason) from None
    return options


def _read_into(options: Message, game: AnyGame, path: Path) -> None:
    try:
        from_plain(_unwrapped(game, _parse(path)), options)
    except Invalid:
        raise
    except ValueError:
        # Python neither reads nor prints an integer of more than 4,300 digits.
        raise Invalid("", "holds a number with far too many digits") from None


def _unwrapped(game: AnyGame, data: Any) -> Any:
    """Also take options in their envelope, as the API has them, and a board on its own."""
    if not isinstance(data, dict):
        return data
    names = {snake_case(key) for key in data}
    if names == {game.id} and len(data) == 1:
        return next(iter(data.values()))
    fields = game.messages.Options.DESCRIPTOR.fields_by_name
    of_board = set(fields["board"].message_type.fields_by_name if "board" in fields else ())
    # A name that both have, such as Monopoly GO's `sides`, says nothing about which this is.
    only_board, only_options = of_board - set(fields), set(fields) - of_board
    return {"board": data} if names & only_board and not names & only_options else data


def _parse(path: Path) -> Any:
    warning = f"{path} is not UTF-8, so it is read as Windows-1252. Check its accented letters."
    text = decode(read_file(path), str(path), if_not_unicode=partial(remark, warning))
    return parse_toml(text) if path.suffix.lower() == ".toml" else parse_json(text)


def editable_json(data: Any, indent: str = "") -> str:
    """JSON for standard output, with each card or space on a line of its own."""
    # Through any other encoding, only JSON's own escapes are sure to read back as they were.
    flat = json.dumps(data, ensure_ascii=not (sys.stdout.encoding or "").lower().startswith("utf"))
    if not isinstance(data, dict | list) or (
        indent and len(indent + flat) <= WIDTH and not _has_rows(data)
    ):
        return flat
    inner = indent + "  "
    if isinstance(data, list):
        items, ends = [editable_json(item, inner) for item in data], "[]"
    else:
        items = [f"{json.dumps(key)}: {editable_json(item, inner)}" for key, item in data.items()]
        ends = "{}"
    return f"{ends[0]}\n" + ",\n".join(inner + item for item in items) + f"\n{indent}{ends[1]}"


def _has_rows(data: Any) -> bool:
    if isinstance(data, list):
        return any(isinstance(item, dict) for item in data)
    return isinstance(data, dict) and any(map(_has_rows, data.values()))
