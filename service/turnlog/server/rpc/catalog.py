"""ListGames and GetGame."""

from functools import lru_cache

from turnlog.engine import require
from turnlog.engine.game import AnyGame
from turnlog.engine.words import Language, Reader, reading
from turnlog.match.describing import describe_game, outline_game
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.common.paging import make_token, page_size, read_token
from turnlog.server.rpc.servicer import Servicer, rpc
from turnlog.v1 import catalog_service_pb2 as pb


class CatalogServicer(Servicer):
    @rpc("ListGames", access.ANYONE_OR_INVITED)
    async def list_games(
        self, caller: Caller, request: pb.ListGamesRequest
    ) -> pb.ListGamesResponse:
        size = page_size(request.page_size)
        after = read_token(b"games", request.page_token)[1] if request.page_token else ""
        games = [game for game in self.store.games if game.id > after]
        token = make_token(b"games", 0, games[size - 1].id) if len(games) > size else ""
        with reading(Reader(self.node.languages.find(request.locale))):
            return pb.ListGamesResponse(
                games=map(outline_game, games[:size]), next_page_token=token
            )

    @rpc("GetGame", access.ANYONE_OR_INVITED)
    async def get_game(self, caller: Caller, request: pb.GetGameRequest) -> bytes:
        require(request.game, "game", "is required")
        return _described(self.store.games[request.game], self.node.languages.find(request.locale))


@lru_cache(maxsize=128)
def _described(game: AnyGame, language: Language) -> bytes:
    """Every page asks for it as it opens."""
    with reading(Reader(language)):
        return pb.GetGameResponse(game=describe_game(game)).SerializeToString()
