"""The table as SVG, with a shape over each place where a click means a move."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from html import escape, unescape

from google.protobuf.message import Message

from turnlog.engine import Area, Canvas, Form, Number
from turnlog.engine.columns import clipped
from turnlog.engine.game import AnyGame, AnyPosition, AnySetup
from turnlog.match.display.seat_names import with_names

NAME_COLUMNS = 10
"""Drawings leave room for "Seat 2", and not much more."""

_TEXT_WITH_A_SEAT = re.compile(r">([^<]*[Ss]eats? \d[^<]*)<")


@lru_cache(maxsize=64)
def _empty_board(game: AnyGame, setup: AnySetup) -> Canvas:
    return game.draw_board(setup)


def board_svg(
    game: AnyGame,
    setup: AnySetup,
    position: AnyPosition,
    seat: int,
    commands: Sequence[Message],
    forms: Sequence[Form],
    names: Sequence[str],
) -> str:
    """Empty for a game that has no drawing."""
    empty = _empty_board(game, setup)
    if not empty.width:
        return ""
    canvas = Canvas(empty.width, empty.height)
    canvas.shapes += empty.shapes
    game.draw(position, canvas)
    meanings: dict[Area, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    controls = game.optional_parts.controls
    for index, command in enumerate(commands):
        if controls and (area := controls.area(position, seat, command)):
            meanings[area]["data_commands"].append(str(index))
    for f, form in enumerate(forms):
        for n, field in enumerate(form.fields):
            for c, choice in enumerate(() if isinstance(field, Number) else field.choices):
                if choice.area:
                    meanings[choice.area]["data_choices"].append(f"{f}.{n}.{c}")
    for area, meaning in meanings.items():
        canvas.polygon(area, fill="transparent", **{k: " ".join(v) for k, v in meaning.items()})
    short = [clipped(name, NAME_COLUMNS) for name in names]
    if not any(short):
        return canvas.svg()
    return _TEXT_WITH_A_SEAT.sub(
        lambda text: f">{escape(with_names(unescape(text[1]), short))}<", canvas.svg()
    )
