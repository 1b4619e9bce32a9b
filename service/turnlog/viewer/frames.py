"""Records what each viewer is told and shown, entry by entry."""

from collections.abc import Hashable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from turnlog.audit.records.replay import Frame
from turnlog.engine import SPECTATOR, Canvas
from turnlog.engine.errors import game_code
from turnlog.engine.game import AnyPosition
from turnlog.engine.words import say, tell
from turnlog.match.model.config import MatchConfig
from turnlog.match.sight import REFEREE
from turnlog.viewer.tracks import Piece, Pool, Row, Track


class Picture(NamedTuple):
    """A position as rows of pool numbers."""

    scene: Row
    """SVG shapes, or lines of text for a game that has no drawing."""
    figures: Row
    standing: Row


BEFORE_THE_START = Picture((), (), ())
TRACKS = ("told", *Picture._fields)


class FrameRecorder:
    def __init__(self, config: MatchConfig, viewers: Sequence[int], pool: Pool) -> None:
        self._game, self._pool = config.game, pool
        with game_code(config.game.id):
            self._board = config.game.draw_board(config.setup)
        self._canvas = Canvas(self._board.width, self._board.height)
        is_shared = config.game.optional_parts.same_for_all and SPECTATOR in viewers
        self._drawn_for_all = viewers.index(SPECTATOR) if is_shared else None
        self._viewers = viewers
        self._told = [Track() for _ in viewers]
        self._shown = [
            [Track() for _ in Picture._fields] for _ in (viewers[:1] if is_shared else viewers)
        ]
        self.cited: set[str] = set()
        """The ids of the rules behind all that has been told."""

    def add(self, frames: Sequence[Frame]) -> None:
        """Takes one frame for each viewer. If the game's code fails, nothing is added."""
        drawn: dict[bytes, Picture] = {}
        shown = frames if self._drawn_for_all is None else [frames[self._drawn_for_all]]
        pictures = [self._picture(frame.position, drawn) for frame in shown]
        for tracks, picture in zip(self._shown, pictures, strict=True):
            for track, row in zip(tracks, picture, strict=True):
                track.add(row)
        told: Row = ()
        for index, track in enumerate(self._told):
            if not index or frames[index].sentences != frames[index - 1].sentences:
                told = self._sentences(frames[index])
            track.add(told)

    def as_data(self) -> dict[str, Any]:
        """Viewers who saw the same share a track."""
        distinct: list[list[tuple[Piece, ...]]] = []
        views = []
        for viewer, told, shown in zip(self._viewers, self._told, cycle(self._shown)):
            view: dict[str, int | str] = {"viewer": viewer, "name": _name(viewer)}
            for kind, track in zip(TRACKS, (told, *shown), strict=True):
                if track.rows not in distinct:
                    distinct.append(track.rows)
                view[kind] = distinct.index(track.rows)
            views.append(view)
        board = self._board
        drawn = {"width": board.width, "height": board.height, "shapes": "".join(board.shapes)}
        return {"board": drawn if board.width else None, "views": views, "tracks": distinct}

    def _sentences(self, frame: Frame) -> Row:
        for sentence in frame.sentences:
            self.cited.update([sentence.rule], (step.rule for step in sentence.working))
        return self._pool.numbers((s.rule, s.text, tuple(s.working)) for s in frame.sentences)

    def _picture(self, position: AnyPosition | None, drawn: dict[bytes, Picture]) -> Picture:
        """Drawing is most of the work, so viewers who see the same state share one."""
        if position is None:
            return BEFORE_THE_START
        state = position.state.SerializeToString(deterministic=True)
        if state not in drawn:
            with game_code(self._game.id):
                drawn[state] = Picture(*map(self._pool.numbers, self._depict(position)))
        return drawn[state]

    def _depict(self, position: AnyPosition) -> tuple[Sequence[Hashable], ...]:
        game, canvas = self._game, self._canvas
        canvas.shapes.clear()
        canvas.pieces = dict(self._board.pieces)
        if canvas.width:
            game.draw(position, canvas)
        figures = [
            (seat, tell(name), value)
            for seat in position.all_seats
            for name, value in game.figures(position, seat).items()
        ]
        scene = canvas.painted() if canvas.width else game.show(position).split("\n")
        return scene, figures, list(game.standing(position))


def _name(viewer: int) -> str:
    return {REFEREE: say("Referee"), SPECTATOR: say("Spectator")}.get(viewer) or say(
        "Seat {number}", number=viewer
    )
