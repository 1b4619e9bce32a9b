"""GetMatch, ListMatches and GetView."""

import asyncio

from turnlog.engine import copy_of, require
from turnlog.match.model.times import millis
from turnlog.match.views import fill_view
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc import checks
from turnlog.server.rpc.common.displays import checked_display
from turnlog.server.rpc.common.paging import fitting, make_token, page_size, read_token
from turnlog.server.rpc.common.summaries import complete, match_at
from turnlog.server.rpc.servicer import Servicer, rpc
from turnlog.store.namespaces import tag_for
from turnlog.store.projections.search import Place, Search
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.log_pb2 import MATCH_STATUS_PAUSED, MatchStatus
from turnlog.v1.match_pb2 import Match


class LookupServicer(Servicer):
    @rpc("GetMatch", access.ANYONE_OR_INVITED)
    async def get_match(self, caller: Caller, request: pb.GetMatchRequest) -> pb.GetMatchResponse:
        head = await self.visible_head(caller, request.match_id)
        match = await match_at(self.node, caller, head)
        return pb.GetMatchResponse(match=match, receipt=head.entry.receipt)

    @rpc("GetView", access.ANYONE_OR_INVITED)
    async def get_view(self, caller: Caller, request: pb.GetViewRequest) -> pb.GetViewResponse:
        match_state = await self.visible_head(caller, request.match_id)
        viewer = access.viewer_for(caller, match_state, request.seat, request.referee)
        if request.HasField("seq"):
            match_state = await self.history.state_at(caller, match_state, request.seq)
        response = pb.GetViewResponse(receipt=match_state.entry.receipt)
        fill_view(
            response.view,
            match_state,
            viewer,
            with_text=request.with_text,
            display=checked_display(request.display, self.node.languages),
        )
        return response

    @rpc("ListMatches", access.STAFF)
    async def list_matches(
        self, caller: Caller, request: pb.ListMatchesRequest
    ) -> pb.ListMatchesResponse:
        search, size = self._search(caller, request), page_size(request.page_size, default=50)
        filters = copy_of(request)
        filters.ClearField("page_size")
        filters.ClearField("page_token")
        scope = filters.SerializeToString(deterministic=True)
        after = Place(*read_token(scope, request.page_token)) if request.page_token else None

        if request.status == MATCH_STATUS_PAUSED:
            # In a task of its own, since a caller that hangs up must not stop it halfway.
            await asyncio.shield(self.node.restore_pauses.complete())
        await self.node.follower.catch_up()
        page, has_more = await self.threads.slow(self._page, caller, search, after, size)
        response = pb.ListMatchesResponse(matches=page)
        if has_more:
            last = page[-1]
            response.next_page_token = make_token(scope, millis(last.create_time), last.match_id)
        return response

    def _page(
        self, caller: Caller, search: Search, after: Place | None, size: int
    ) -> tuple[list[Match], bool]:
        found = self.store.listing.search(search, after, size + 1)
        texts = self.store.texts.of_many([match.match_id for match in found[:size]])
        page = fitting(
            complete(self.store, match, texts[match.match_id], caller) for match in found[:size]
        )
        return page, len(found) > len(page)

    def _search(self, caller: Caller, request: pb.ListMatchesRequest) -> Search:
        checks.require_text(request.player_id, "player_id")
        require(request.status in MatchStatus.values(), "status", "is not a known status")
        require(
            request.player_id or not request.waiting_for_player,
            "waiting_for_player",
            "needs a player_id",
        )
        is_waiting = request.waiting_for_player
        require(
            is_waiting or not request.include_offers, "include_offers", "needs waiting_for_player"
        )
        times = {
            field.name: checks.checked_time(value, field.name)
            for field, value in request.ListFields()
            if field.name in ("created_after", "created_before", "updated_after", "updated_before")
        }
        return Search(
            namespace=tag_for(access.namespace_for(caller, request.namespace)),
            game=request.game and self.store.games[request.game].id,
            status=request.status,
            player_id=request.player_id,
            waiting_for_player=request.waiting_for_player,
            include_offers=request.include_offers,
            labels=checks.checked_labels(request.labels),
            open_seats=request.open_seats,
            **times,
        )
