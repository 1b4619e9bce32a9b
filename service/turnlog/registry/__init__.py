"""Loads games from their entry points. No other layer looks for a game itself."""

import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from threading import RLock
from typing import Any

from turnlog.engine import Game
from turnlog.engine.game import AnyGame
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.gameplay.envelope import envelopes

__all__ = ["installed_games"]

ENTRY_POINT_GROUP = "turnlog.games"


@cache
def installed_games() -> Catalog:
    """Every game with an entry point. One that fails to load is logged and left out."""
    return _Installed()


class _Installed(Catalog):
    """Loads a game when it is first asked for, since most commands need only one."""

    def __init__(self) -> None:
        super().__init__(())
        self._unloaded = list(entry_points(group=ENTRY_POINT_GROUP))
        self._loading = RLock()

    def __iter__(self) -> Iterator[AnyGame]:
        with self._loading:
            self._load(self._unloaded[:])
        return super().__iter__()

    def __getitem__(self, game_id: str) -> AnyGame:
        if game_id not in self._games:
            with self._loading:
                self._load([each for each in self._unloaded if each.name == game_id])
        return super().__getitem__(game_id)

    def _load(self, found: list[EntryPoint]) -> None:
        for entry_point in found:
            self._unloaded.remove(entry_point)
            try:
                game = entry_point.load()()
                if not isinstance(game, Game) or game.id != entry_point.name:
                    raise TypeError("the entry point must name a Game class, and bear its id")
                if type(self._games.get(game.id, game)) is not type(game):
                    raise TypeError("another installed game has the same id")
                envelopes(game)
            except Exception as error:
                _logger().error("game_not_loaded", game=entry_point.name, error=repr(error))
            else:
                self._games[game.id] = game


def _logger() -> Any:
    import structlog  # It takes as long to import as a game does.

    output = None if structlog.is_configured() else structlog.PrintLogger(sys.stderr)
    return structlog.wrap_logger(output)
