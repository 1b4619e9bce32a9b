"""CreateToken, GetCaller, RevokeToken and ForgetPlayer."""

import re

import structlog

from turnlog.engine import Refusal, enum_name, require
from turnlog.match.model.seating import has_player
from turnlog.match.model.times import require_duration, timestamp
from turnlog.server import checks
from turnlog.server.auth import access
from turnlog.server.auth.tokens import DEFAULT_TTL, Caller, expiry, new_token_id
from turnlog.server.servicer import Servicer, rpc, rpcs_for
from turnlog.server.servicers.invitations import use_of
from turnlog.v1 import admin_service_pb2 as pb
from turnlog.v1.match_pb2 import Seat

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
        ttl = checks.checked_ttl(request.ttl) if request.HasField("ttl") else DEFAULT_TTL
        seat = Seat() if for_staff else await self._seat(caller, request)

        token_id = new_token_id()
        holder = Caller(
            role=role,
            subject=request.subject or token_id,
            token_id=token_id,
            expires=expiry(self.referee.heartbeat.now(), ttl),
            match_id=request.match_id,
            seat=request.seat,
            player_seq=seat.player_seq,
            return_seq=seat.return_seq,
            delay=require_duration(request.delay, "delay"),
        )
        logger.info("token_issued", token_id=token_id, to=holder.name, by=caller.name)
        return pb.CreateTokenResponse(
            token=self.node.tokens.issue(holder),
            token_id=token_id,
            expire_time=timestamp(holder.expires),
        )

    async def _seat(self, caller: Caller, request: pb.CreateTokenRequest) -> Seat:
        head = await self.visible_head(caller, request.match_id)
        if request.role == pb.ROLE_SPECTATOR:
            return Seat()
        head.require_seat(request.seat)
        seat = head.seats[request.seat - 1]
        if not has_player(seat):
            raise Refusal("GEN-8", f"No player holds seat {request.seat}, so it can have no token.")
        return seat

    @rpc("GetCaller", access.ANYONE_OR_INVITED)
    async def get_caller(
        self, caller: Caller, request: pb.GetCallerRequest
    ) -> pb.GetCallerResponse:
        response = pb.GetCallerResponse(
            role=caller.role,
            match_id=caller.match_id,
            seat=caller.invited_seat,
            expire_time=timestamp(caller.expires),
            player_id=caller.invited_player,
            rpcs=rpcs_for(caller),
        )
        if caller.role == pb.ROLE_SEAT:
            response.seat = access.own_seat(caller, await self.referee.head(caller.match_id))
        elif caller.role == pb.ROLE_INVITATION:
            keys = [use_of(caller).key]
            uses = await self.threads.quick(self.store.log.accepted, caller.match_id, keys)
            response.used = bool(uses)
        return response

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
