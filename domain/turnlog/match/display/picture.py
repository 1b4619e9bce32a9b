"""The table as a viewer sees it: as one SVG, or as a scene of which only the changes are sent."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from google.protobuf.message import Message

from turnlog.engine import Area, Canvas, Form, Number
from turnlog.engine.controls import Point
from turnlog.engine.drawing import Piece, Place, paste
from turnlog.engine.game import AnyGame, AnyPosition, AnySetup
from turnlog.engine.words import NeedsNames, Reader, current_reader, reading
from turnlog.match.display.cards import card_of
from turnlog.v1 import display_pb2 as pb

LOOSE_SHAPES = ""
"""The key of the part that holds whatever a game draws with no key of its own."""
MARKER_SIZE = 32


class Target(NamedTuple):
    """What a click on one place may mean. See `Target` in display.proto."""

    commands: list[int]
    choices: list[str]


Targets = dict[Area | str, Target]


class Picture(NamedTuple):
    """Draw it, and use it, while `reading`."""

    drawing: Any
    """The game, or its compact drawing."""
    backdrop: Canvas
    canvas: Canvas

    @classmethod
    def of(cls, game: AnyGame, setup: AnySetup, position: AnyPosition, compact: bool) -> "Picture":
        drawing: Any = (compact and game.optional_parts.compact_drawing) or game
        reader = current_reader()
        backdrop = _backdrop(drawing, setup, reader.anyone()) or _backdrop(drawing, setup, reader)
        if backdrop is None:
            raise NeedsNames
        canvas = backdrop.copy()
        canvas.shapes, canvas.postponed = [], [] if reader.names is None else None
        if canvas.width:
            drawing.draw(position, canvas)
        return cls(drawing, backdrop, canvas)

    def completed(self) -> "Picture":
        """One that was drawn for all readers, with what it left for the present one."""
        if not self.canvas.postponed:
            return self
        canvas = self.canvas.copy()
        for draw in self.canvas.postponed:
            draw(canvas)
        return Picture(self.drawing, self.backdrop, canvas)

    def svg(self, targets: Targets) -> str:
        """With a shape over each place where a click means a move. Empty without a drawing."""
        if not self.canvas.width:
            return ""
        whole = Canvas(self.canvas.width, self.canvas.height)
        whole.shapes += [*self.backdrop.shapes, *self.canvas.painted()]
        for where, target in targets.items():
            meanings = {
                "data_commands": [*map(str, target.commands)],
                "data_choices": [*target.choices],
            }
            whole.polygon(
                self.canvas.places[where].area if isinstance(where, str) else where,
                fill="transparent",
                **{name: " ".join(items) for name, items in meanings.items() if items},
            )
        return whole.svg()

    def fill_scene(
        self, scene: pb.Scene, before: "Picture | None", paths: dict[str, list[Point]]
    ) -> None:
        """With what has changed since `before`, or with everything."""
        old_pieces, old_places = (before._parts(), before.canvas.places) if before else ({}, {})
        scene.SetInParent()
        if before is None:
            scene.is_whole, scene.backdrop = True, "".join(self.backdrop.shapes)
            scene.width, scene.height = self.canvas.width, self.canvas.height
        pieces, places = self._parts(), self.canvas.places
        changed = [
            key for key, piece in pieces.items() if old_pieces.get(key) != piece or key in paths
        ]
        for key in changed:
            piece, old = pieces[key], old_pieces.get(key)
            part = scene.parts.add(key=key, x=piece.at[0], y=piece.at[1], layer=piece.layer)
            if key in paths:
                part.path.extend(chain(*paths[key]))
            if old is None or (old.draw, old.arguments) != (piece.draw, piece.arguments):
                part.svg = piece.markup()
        if places != old_places:
            for key, place in places.items():
                if old_places.get(key) != place:
                    shown = _place_for_all(key, place, current_reader().anyone())
                    scene.places.append(shown or _described(key, place))
        if not old_pieces.keys() <= pieces.keys():
            scene.removed_parts.extend([key for key in old_pieces if key not in pieces])
        if not old_places.keys() <= places.keys():
            scene.removed_places.extend([key for key in old_places if key not in places])

    def paths(
        self, game: AnyGame, position: AnyPosition, facts: Iterable[Message]
    ) -> dict[str, list[Point]]:
        """The way by which each piece came, over the facts that the viewer may see."""
        drawing: Any = game.optional_parts.drawing if self.drawing is game else self.drawing
        found: dict[str, list[Point]] = {}
        for fact in facts if hasattr(drawing, "paths") else ():
            for key, points in drawing.paths(position, fact):
                found.setdefault(key, []).extend(points)
        return found

    def targets(
        self,
        game: AnyGame,
        position: AnyPosition,
        seat: int,
        commands: Sequence[Message],
        forms: Sequence[Form],
    ) -> Targets:
        found: Targets = defaultdict(lambda: Target([], []))
        controls = game.optional_parts.controls
        for index, command in enumerate(commands if controls else ()):
            if controls and self._has(game, where := controls.area(position, seat, command)):
                found[where or ""].commands.append(index)
        for f, form in enumerate(forms):
            for n, field in enumerate(form.fields):
                for c, choice in enumerate(() if isinstance(field, Number) else field.choices):
                    if self._has(game, choice.area):
                        found[choice.area or ""].choices.append(f"{f}.{n}.{c}")
        return found

    def _has(self, game: AnyGame, where: Area | str | None) -> bool:
        """An area is on the full drawing, while a place may be on either."""
        if isinstance(where, str):
            return where in self.canvas.places
        return bool(where) and self.drawing is game

    def _parts(self) -> dict[str, Piece]:
        if not (shapes := "".join(self.canvas.shapes)):
            return self.canvas.pieces
        return {LOOSE_SHAPES: Piece(paste, (shapes,), (0, 0), -1000), **self.canvas.pieces}


def fill_targets(scene: pb.Scene, targets: Targets) -> None:
    for where, (commands, choices) in targets.items():
        if isinstance(where, str):
            scene.targets.add(place=where, commands=commands, choices=choices)
        else:
            scene.targets.add(outline=chain(*where), commands=commands, choices=choices)


def _described(key: str, place: Place) -> pb.Place:
    card = card_of(place.describe(*place.arguments))
    return pb.Place(key=key, outline=chain(*place.area), card=card)


@lru_cache(maxsize=2048)
def _place_for_all(key: str, place: Place, anyone: Reader) -> pb.Place | None:
    try:
        with reading(anyone):
            return _described(key, place)
    except NeedsNames:
        return None


@lru_cache(maxsize=128)
def _backdrop(drawing: Any, setup: AnySetup, reader: Reader) -> Canvas | None:
    try:
        with reading(reader):
            board: Canvas = drawing.draw_board(setup)
    except NeedsNames:
        return None
    return board


def marker(game: AnyGame, setup: AnySetup, seat: int) -> str:
    canvas, middle = Canvas(MARKER_SIZE, MARKER_SIZE), MARKER_SIZE / 2
    if draw := getattr(game.optional_parts.drawing, "marker", None):
        draw(setup, seat, canvas)
    else:
        canvas.token(middle, middle, seat, middle - 2)
    return "".join(canvas.painted())
