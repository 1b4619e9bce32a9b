"""A set of games, found by id."""

from collections.abc import Iterable, Iterator

from turnlog.engine.errors import Unsupported
from turnlog.engine.game import AnyGame
from turnlog.engine.text import quoted
from turnlog.engine.words import listing


class UnknownGame(Unsupported):
    pass


class Catalog:
    def __init__(self, games: Iterable[AnyGame]) -> None:
        self._games = {game.id: game for game in games}

    def __iter__(self) -> Iterator[AnyGame]:
        return iter(sorted(self._games.values(), key=lambda game: game.id))

    def __getitem__(self, game_id: str) -> AnyGame:
        if game_id not in self._games:
            installed = listing(game.id for game in self)
            raise UnknownGame(f"There is no game called {quoted(game_id)}. Installed: {installed}.")
        return self._games[game_id]
