"""CreateInvitation and JoinMatch."""

from contextlib import suppress
from hashlib import sha256
from os import urandom

import structlog

from turnlog.engine import Refusal
from turnlog.failures import Failure
from turnlog.match.model.seating import empty_seats
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import DAY, timestamp
from turnlog.referee import changes
from turnlog.referee.unit_of_work import Job, RetryKey
from turnlog.server.auth import access
from turnlog.server.auth.tokens import RANDOM_DIGITS, RENEWABLE_TTL, Caller, expiry, token_id_from
from turnlog.server.node import Node
from turnlog.server.rpc import checks
from turnlog.server.rpc.common.summaries import match_at
from turnlog.server.rpc.matches.changing import ChangingServicer
from turnlog.server.rpc.matches.guests import guest_id, unless_taken
from turnlog.server.rpc.matches.seat_keys import enrolment_of
from turnlog.server.rpc.servicer import rpc
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.admin_service_pb2 import ROLE_INVITATION, ROLE_SEAT
from turnlog.v1.errors_pb2 import ERROR_REASON_REQUEST_ID_REUSED
from turnlog.v1.match_pb2 import SEAT_STATUS_OPEN, SEAT_STATUS_RESERVED, Seat

INVITATION_TTL = 7 * DAY

logger = structlog.get_logger()


def use_of(invitation: Caller, request_id: str = "") -> RetryKey:
    """All uses of an invitation share one key in the request index, which admits only the first.

    The fingerprint tells a retry from a stranger, so it holds nothing that ForgetPlayer erases.
    """
    secret = request_id.encode() or urandom(16)
    return RetryKey.of("invitation", invitation.token_id, secret, personal=False)


def following_id(token_id: str) -> str:
    """For a token that another leads to. Whoever may revoke that one may revoke this."""
    return sha256(token_id.encode()).hexdigest()[:RANDOM_DIGITS] + token_id[RANDOM_DIGITS:]


def seat_token(node: Node, invitation: Caller, seat: Seat) -> str:
    """All that one invitation gives have the same id, so revoking one revokes them all."""
    token_id = following_id(invitation.token_id)
    holder = Caller(
        role=ROLE_SEAT,
        subject=token_id,
        token_id=token_id,
        expires=expiry(node.referee.uptime.now(), RENEWABLE_TTL),
        match_id=invitation.match_id,
        seat=seat.seat,
        player_seq=seat.player_seq,
        return_seq=seat.return_seq,
        namespace=invitation.namespace,
        is_renewable=True,
    )
    logger.info("token_issued", token_id=token_id, to=holder.name, by=invitation.name)
    return node.tokens.issue(holder)


class InvitationServicer(ChangingServicer):
    @rpc("CreateInvitation", access.SERVICES)
    async def create_invitation(
        self, caller: Caller, request: pb.CreateInvitationRequest
    ) -> pb.CreateInvitationResponse:
        checks.require_text(request.player_id, "player_id")
        ttl = checks.checked_ttl(request.ttl) if request.HasField("ttl") else INVITATION_TTL
        head = await self.visible_head(caller, request.match_id)
        if head.header.status != log.MATCH_STATUS_LOBBY:
            raise Refusal("GEN-24", "The match's lobby has closed, so nobody can be invited.")
        namespace = await self.namespace_of(caller, head.match_id)
        token_id = token_id_from(caller, namespace)
        invitation = Caller(
            role=ROLE_INVITATION,
            subject=token_id,
            token_id=token_id,
            expires=expiry(self.referee.uptime.now(), ttl),
            match_id=head.match_id,
            invited_seat=request.seat,
            invited_player=await self._invited_player(caller, head, request),
            namespace=namespace,
        )
        logger.info("token_issued", token_id=token_id, to=invitation.name, by=caller.name)
        return pb.CreateInvitationResponse(
            token=self.node.tokens.issue(invitation),
            token_id=token_id,
            expire_time=timestamp(invitation.expires),
        )

    async def _invited_player(
        self, caller: Caller, head: MatchState, request: pb.CreateInvitationRequest
    ) -> str:
        if not request.seat:
            return request.player_id
        head.require_seat(request.seat)
        seat = (await match_at(self.node, caller, head)).seats[request.seat - 1]
        if seat.status == SEAT_STATUS_OPEN:
            return request.player_id
        if seat.status != SEAT_STATUS_RESERVED:
            raise Refusal("GEN-8", "Seat {seat} is taken.", seat=seat.seat)
        if request.player_id not in ("", seat.player_id):
            raise Refusal("GEN-8", "Seat {seat} is reserved for another player.", seat=seat.seat)
        return seat.player_id

    @rpc("JoinMatch", access.JOINERS)
    async def join_match(
        self, caller: Caller, request: pb.JoinMatchRequest
    ) -> pb.JoinMatchResponse:
        if caller.role == ROLE_INVITATION:
            match_state = await self._use_invitation(caller, request)
        else:
            checks.require_player_id(request.player_id)
            join = changes.join(
                request.player_id, request.seat, request.entropy, enrolment_of(request)
            )
            match_state = await self._commit(caller, request.match_id, request, join)
        await self._start_if_agreed(caller, match_state)
        seat = match_state.header.joined.seat
        return pb.JoinMatchResponse(
            match=await match_at(self.node, caller, match_state),
            receipt=self.node.signer.receipt(match_state.entry),
            seat=seat,
            seat_token=seat_token(self.node, caller, match_state.seats[seat - 1])
            if caller.match_id
            else "",
        )

    async def _start_if_agreed(self, caller: Caller, joined: MatchState) -> None:
        """Only a rematch is created by a seat. A join's receipt must name the entry that seated the
        player, so the start is a change of its own."""
        is_offered = joined.first.header.caller_role == log.CALLER_ROLE_SEAT
        if is_offered and not empty_seats(joined.seats):
            start = changes.start(lambda _: 0, None, drop_open_seats=False)
            with suppress(Refusal):  # It has started already, or a player has yet to enrol a key.
                await self.referee.submit(joined.match_id, Job(start, sender=caller.sender))

    async def _use_invitation(self, caller: Caller, request: pb.JoinMatchRequest) -> MatchState:
        checks.require_text(request.player_id, "player_id")
        if caller.invited_player and request.player_id not in ("", caller.invited_player):
            raise Refusal("GEN-24", "The invitation is for another player.")
        if caller.invited_seat and request.seat not in (0, caller.invited_seat):
            raise Refusal(
                "GEN-24",
                "The invitation is for seat {invited_seat}.",
                invited_seat=caller.invited_seat,
            )
        player_id = caller.invited_player or guest_id(request.player_id, caller.token_id)
        join = changes.join(
            player_id, caller.invited_seat or request.seat, request.entropy, enrolment_of(request)
        )
        if request.player_id and not caller.invited_player:
            join = unless_taken(request.player_id, join)
        use = use_of(caller, request.request_id)
        try:
            return await self._commit(caller, request.match_id, request, join, use)
        except Failure as failure:
            if failure.reason == ERROR_REASON_REQUEST_ID_REUSED:
                raise Refusal("GEN-24", "The invitation has already been used.") from None
            raise
