"""GetMatch, ListMatches and GetView."""

import asyncio
from dataclasses import replace
from itertools import chain
from operator import itemgetter

from turnlog.engine import copy_of, require
from turnlog.match.model.state import MatchState
from turnlog.match.views import fill_view
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc import checks
from turnlog.server.rpc.common.displays import checked_display
from turnlog.server.rpc.common.paging import fitting, make_token, page_size, read_token
from turnlog.server.rpc.common.summaries import complete, match_at
from turnlog.server.rpc.matches.rematches import offered_rematch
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
        rematch = await offered_rematch(self.node, caller, head)
        return pb.GetMatchResponse(match=match, receipt=head.entry.receipt, rematch=rematch)

    @rpc("GetView", access.ANYONE_OR_INVITED)
    async def get_view(self, caller: Caller, request: pb.GetViewRequest) -> pb.GetViewResponse:
        match_state = await self.visible_head(caller, request.match_id)
        seat = await self.seat_named_in(request, match_state)
        viewer = access.viewer_for(caller, match_state, seat, request.referee)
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

        statuses = _statuses(request)
        if MATCH_STATUS_PAUSED in statuses:
            # In a task of its own, since a caller that hangs up must not stop it halfway.
            await asyncio.shield(self.node.restore_pauses.complete())
        await self.node.follower.catch_up()
        searches = [replace(search, status=status) for status in statuses]
        page, last = await self.threads.slow(
            self._page, caller, searches, after, size, request.with_terms
        )
        return pb.ListMatchesResponse(
            matches=page, next_page_token=make_token(scope, *last) if last else ""
        )

    def _page(
        self,
        caller: Caller,
        searches: list[Search],
        after: Place | None,
        size: int,
        with_terms: bool,
    ) -> tuple[list[Match], Place | None]:
        """Also the place of its last match, if there are more."""
        each = (self.store.listing.search(search, after, size + 1).items() for search in searches)
        found = dict(sorted(chain(*each), key=itemgetter(0), reverse=True))
        places, matches = list(found), list(found.values())[:size]
        texts = self.store.texts.of_many([match.match_id for match in matches])
        whole = (complete(self.store, match, texts[match.match_id], caller) for match in matches)
        page = fitting(map(self._with_terms, whole) if with_terms else whole)
        return page, places[len(page) - 1] if len(places) > len(page) else None

    def _with_terms(self, match: Match) -> Match:
        first = self.store.log.entries(match.match_id, 0, 1)[0]
        config = MatchState.opening(self.store.games, first).config
        match.terms.CopyFrom(config.without_seats(match.dropped_seats).created)
        return match

    def _search(self, caller: Caller, request: pb.ListMatchesRequest) -> Search:
        checks.require_text(request.player_id, "player_id")
        require(request.order in pb.MatchOrder.values(), "order", "is not a known order")
        require(request.player_id or not request.order, "order", "needs a player_id")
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
            order=request.order,
            player_id=request.player_id,
            waiting_for_player=request.waiting_for_player,
            include_offers=request.include_offers,
            labels=checks.checked_labels(request.labels),
            open_seats=request.open_seats,
            **times,
        )


def _statuses(request: pb.ListMatchesRequest) -> set[int]:
    """0 stands for any."""
    require(request.status in MatchStatus.values(), "status", "is not a known status")
    statuses = set(request.statuses)
    require(statuses <= set(MatchStatus.values()[1:]), "statuses", "has one that is not known")
    require(not (statuses and request.status), "statuses", "cannot be set together with status")
    return {*statuses} or {request.status}
