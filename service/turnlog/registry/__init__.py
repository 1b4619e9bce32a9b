"""Loads games from their entry points. No other layer looks for a game itself."""

from functools import cache
from importlib.metadata import entry_points

import structlog

from turnlog.engine import Game
from turnlog.engine.game import AnyGame
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.gameplay.envelope import envelopes

ENTRY_POINT_GROUP = "turnlog.games"

logger = structlog.get_logger()


@cache
def installed_games() -> Catalog:
    """Every game with an entry point. One that fails to load is logged and left out."""
    games: dict[str, AnyGame] = {}
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            game = entry_point.load()()
            if not isinstance(game, Game) or game.id != entry_point.name:
                raise TypeError("the entry point must name a Game class, and bear its id")
            if type(games.get(game.id, game)) is not type(game):
                raise TypeError("another installed game has the same id")
            envelopes(game)
        except Exception as error:
            logger.error("game_not_loaded", game=entry_point.name, error=repr(error))
        else:
            games[game.id] = game
    return Catalog(games.values())
