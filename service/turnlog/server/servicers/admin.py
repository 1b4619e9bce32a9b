"""CreateToken, RevokeToken and ForgetPlayer."""

import re

import structlog

from turnlog.engine import Refusal, enum_name, require
from turnlog.match.model.times import DAY, SECOND, require_duration, timestamp
from turnlog.server import checks
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller, new_token_id
from turnlog.server.servicer import Servicer, rpc
from turnlog.v1 import admin_service_pb2 as pb
from turnlog.v1.match_pb2 import SEAT_STATUS_PLAYER

DEFAULT_TTL = 30 * DAY

logger = structlog.get_logger()


class AdminServicer(Servicer):
    @rpc("CreateToken", access.SERVICES)
    async def create_token(
        self, caller: Caller, request: pb.CreateTokenRequest
    ) -> pb.CreateTokenResponse:
        role = request.role
        require(role in access.ANYONE, "role", "must be admin, service, auditor, seat or spectator")
        for_staff = role in access.STAFF
        if for_staff and caller.role != pb.ROLE_ADMIN:
            raise access.forbidden("A service may issue only seat and spectator tokens.")
        checks.require_text(request.subject, "subject")
        for field, applies in (
            ("subject", for_staff),
            ("match_id", not for_staff),
            ("seat", role == pb.ROLE_SEAT),
            ("delay", role == pb.ROLE_SPECTATOR),
        ):
            given = any(set_field.name == field for set_field, _ in request.ListFields())
            require(applies or not given, field, f"is not for the role {enum_name(pb.Role, role)}")
        ttl = require_duration(request.ttl, "ttl") if request.HasField("ttl") else DEFAULT_TTL
        require(ttl >= SECOND, "ttl", "must be at least one second")

        token_id = new_token_id()
        holder = Caller(
            role=role,
            subject=request.subject or token_id,
            token_id=token_id,
            expires=-(-(self.referee.heartbeat.now() + ttl) // SECOND) * SECOND,
            match_id=request.match_id,
            seat=request.seat,
            player_seq=0 if for_staff else await self._player_seq(caller, request),
            delay=require_duration(request.delay, "delay"),
        )
        logger.info("token_issued", token_id=token_id, to=holder.name, by=caller.name)
        return pb.CreateTokenResponse(
            token=self.node.tokens.issue(holder),
            token_id=token_id,
            expire_time=timestamp(holder.expires),
        )

    async def _player_seq(self, caller: Caller, request: pb.CreateTokenRequest) -> int:
        head = await self.visible_head(caller, request.match_id)
        if request.role == pb.ROLE_SPECTATOR:
            return 0
        head.require_seat(request.seat)
        seat = head.seats[request.seat - 1]
        if seat.status != SEAT_STATUS_PLAYER:
            raise Refusal("GEN-8", f"No player holds seat {request.seat}, so it can have no token.")
        return seat.player_seq

    @rpc("RevokeToken", access.ADMINS)
    async def revoke_token(
        self, caller: Caller, request: pb.RevokeTokenRequest
    ) -> pb.RevokeTokenResponse:
        token_id = request.token_id
        require(re.fullmatch("[0-9a-f]{24}", token_id), "token_id", "is not the id of a token")
        await self.threads.urgent(
            self.store.identity.revoke, token_id, self.referee.heartbeat.now()
        )
        self.node.tokens.revoked.add(token_id)
        logger.info("token_revoked", token_id=token_id, by=caller.name)
        return pb.RevokeTokenResponse()

    @rpc("ForgetPlayer", access.ADMINS)
    async def forget_player(
        self, caller: Caller, request: pb.ForgetPlayerRequest
    ) -> pb.ForgetPlayerResponse:
        checks.require_player_id(request.player_id)
        matches = await self.threads.slow(self.store.texts.forget, request.player_id)
        for match_id in matches:
            if live := self.referee.cache.peek(match_id):
                live.forget_player(request.player_id)
        logger.info("player_forgotten", matches=len(matches), by=caller.name)
        return pb.ForgetPlayerResponse(matches=len(matches))
