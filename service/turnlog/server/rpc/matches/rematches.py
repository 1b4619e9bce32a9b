"""A match's rematch: as a service creates it, or as its players agree on it."""

from collections.abc import Sequence
from dataclasses import replace

import structlog

from turnlog.engine import Refusal, copy_of
from turnlog.failures import Failure
from turnlog.match.gameplay.results import turns_of_the_table
from turnlog.match.model.callers import Sender
from turnlog.match.model.seating import has_player
from turnlog.match.model.state import MatchState
from turnlog.match.signed.signing import has_keys
from turnlog.referee.changes import NewMatch, by_operator
from turnlog.referee.unit_of_work import Change, Job, UnitOfWork
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller, expiry
from turnlog.server.node import Node
from turnlog.server.rpc import checks
from turnlog.server.rpc.common.summaries import match_at
from turnlog.server.rpc.matches.changing import ChangingServicer
from turnlog.server.rpc.matches.creating import begin, match_id_from
from turnlog.server.rpc.matches.invitations import INVITATION_TTL, following_id, seat_token
from turnlog.server.rpc.servicer import rpc
from turnlog.store.namespaces import tag_in
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.admin_service_pb2 import ROLE_INVITATION, ROLE_SEAT, ROLE_SERVICE
from turnlog.v1.errors_pb2 import ERROR_REASON_MATCH_NOT_FOUND, ERROR_REASON_RULE_REFUSED
from turnlog.v1.match_pb2 import SEAT_STATUS_RESERVED, Match

SEATS = frozenset({ROLE_SEAT})
AS_A_SEAT = Sender(log.CALLER_ROLE_SEAT)

logger = structlog.get_logger()


def rematch_id(match_id: str) -> str:
    return match_id_from(tag_in(match_id), f"turnlog rematch v1\n{match_id}")


async def offered_rematch(node: Node, caller: Caller, old: MatchState) -> Match | None:
    if not (caller.role == ROLE_SEAT and old.is_over and old.config.settings.rematch_offers):
        return None
    try:
        return await match_at(node, caller, await node.referee.head(rematch_id(old.match_id)))
    except Failure as failure:
        if failure.reason != ERROR_REASON_MATCH_NOT_FOUND:
            raise
        return None


class RematchServicer(ChangingServicer):
    @rpc("Rematch", access.SERVICES)
    async def rematch(self, caller: Caller, request: pb.RematchRequest) -> pb.RematchResponse:
        labels = checks.checked_labels(request.labels)
        lasting = checks.checked_lasting(request.labels, request.lasting_labels)
        old = await self.visible_head(caller, request.match_id)
        named = await match_at(self.node, caller, old)
        reserve_only = request.reserve_only or has_keys(old.signing)
        create = await self._creation(old, named, labels, lasting, reserve_only=reserve_only)
        match_id = rematch_id(old.match_id)

        def create_once(work: UnitOfWork) -> None:
            if work.exists:
                message = f"The match already has a rematch: {match_id}."
                raise Failure(ERROR_REASON_RULE_REFUSED, message, rule="GEN-30", match_id=match_id)
            create(work)

        match_state = await self._commit(caller, match_id, request, create_once)
        return pb.RematchResponse(**await self._reply(caller, match_state))

    @rpc("OfferRematch", SEATS)
    async def offer_rematch(
        self, caller: Caller, request: pb.OfferRematchRequest
    ) -> pb.OfferRematchResponse:
        old, named, own = await self._offerable(caller, request.match_id)
        named.terms.host_seat = own
        create = await self._creation(old, named, reserve_only=True)

        def create_if_new(work: UnitOfWork) -> None:
            if not work.exists:
                create(work)

        match = await self._in_rematch(caller, create_if_new)
        player_id = named.seats[own - 1].player_id
        seat = next(
            (seat for seat in match.seats if player_id and seat.player_id == player_id), None
        )
        if seat is None or not (has_player(seat) or seat.status == SEAT_STATUS_RESERVED):
            raise Refusal("GEN-30", "You no longer have a seat in the rematch.")
        token_id = following_id(caller.token_id)
        invitation = Caller(
            role=ROLE_INVITATION,
            subject=token_id,
            token_id=token_id,
            expires=expiry(self.referee.uptime.now(), INVITATION_TTL),
            match_id=match.match_id,
            invited_seat=seat.seat,
            invited_player=player_id,
            namespace=caller.namespace,
        )
        if has_player(seat):
            token = seat_token(self.node, invitation, seat)
            return pb.OfferRematchResponse(match=match, seat_token=token)
        logger.info("token_issued", token_id=token_id, to=invitation.name, by=caller.name)
        return pb.OfferRematchResponse(match=match, invitation=self.node.tokens.issue(invitation))

    @rpc("DeclineRematch", SEATS)
    async def decline_rematch(
        self, caller: Caller, request: pb.DeclineRematchRequest
    ) -> pb.DeclineRematchResponse:
        _, named, own = await self._offerable(caller, request.match_id)

        def decline(work: UnitOfWork) -> None:
            if not work.exists:
                raise Refusal("GEN-30", "Nobody has offered a rematch.")
            if not (seat := work.seat_of(named.seats[own - 1].player_id)):
                return
            if work.head.seats[seat - 1].status != SEAT_STATUS_RESERVED:
                raise Refusal("GEN-30", "You have accepted the rematch. Leave it at its table.")
            if not work.head.is_over:
                by_operator(log.Left(seat=seat))(work)

        return pb.DeclineRematchResponse(match=await self._in_rematch(caller, decline))

    async def _offerable(self, caller: Caller, match_id: str) -> tuple[MatchState, Match, int]:
        """The match, also with the labels that its rematch inherits, and the caller's seat."""
        old = await self.visible_head(caller, match_id)
        if not old.config.settings.rematch_offers:
            raise Refusal("GEN-30", "This match does not let its players offer a rematch.")
        named = await match_at(self.node, replace(caller, role=ROLE_SERVICE), old)
        return old, named, access.own_seat(caller, old)

    async def _in_rematch(self, caller: Caller, change: Change) -> Match:
        job = Job(change, sender=AS_A_SEAT)
        head = await self.referee.submit(rematch_id(caller.match_id), job)
        return await match_at(self.node, caller, head)

    async def _creation(
        self,
        old: MatchState,
        named: Match,
        labels: Sequence[str] = (),
        lasting: Sequence[str] = (),
        *,
        reserve_only: bool,
    ) -> Change:
        if not old.is_over or old.state is None:
            raise Refusal("GEN-30", "Only a match that was started, and is over, has a rematch.")
        if not labels:
            labels = checks.checked_labels(named.labels)
            lasting = await self.threads.quick(self.store.texts.lasting_labels, old.match_id)
        by = min(turns_of_the_table(old.config.teams, len(named.seats))[1:], default=1)
        seats = [*named.seats[by:], *named.seats[:by]]
        new = NewMatch(
            self.store.games[named.game],
            _rematch_terms(named.terms, self.node.settings.entry_limit, by),
            log.Opening(),
            [seat.player_id for seat in seats],
            {number: seat.bot for number, seat in enumerate(seats, 1) if not seat.player_seq},
            labels,
            start=not reserve_only,
            reserve_only=reserve_only,
        )

        def create(work: UnitOfWork) -> None:
            if any(seat.player_seq and not seat.player_id for seat in seats):
                raise Refusal("GEN-30", "One of the match's players has been forgotten.")
            begin(new, lasting, work)

        return create


def _rematch_terms(old: log.Created, entry_limit: int, moved_by: int) -> log.Created:
    """A rematch starts from the game's own setup, and its host is the same player."""
    terms = copy_of(old)
    terms.ClearField("origin")
    del terms.label_digests[:], terms.resigned_seats[:], terms.joint_forfeits[:]
    terms.rules_version = terms.engine_version = 0
    terms.shuffle_unseen = False
    # Before version 3, seats could give dice without anyone having asked for that.
    terms.dice_from_services_only |= old.scripted and old.engine_version < 3
    terms.host_seat = old.host_seat and (old.host_seat - moved_by - 1) % old.seats + 1
    terms.entry_limit = entry_limit
    return terms
