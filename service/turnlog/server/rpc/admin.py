"""CreateToken, GetCaller, RevokeToken and RotateTokenKey."""

import asyncio
import re
from dataclasses import replace

import structlog

from turnlog.engine import Refusal, enum_name, require
from turnlog.match.model.seating import has_player
from turnlog.match.model.times import SECOND, require_duration, timestamp
from turnlog.server.auth import access
from turnlog.server.auth.tokens import (
    DEFAULT_TTL,
    RENEWABLE_TTL,
    Caller,
    expiry,
    may_revoke,
    token_id_from,
    usual_namespace,
)
from turnlog.server.rpc import checks
from turnlog.server.rpc.matches.invitations import use_of
from turnlog.server.rpc.servicer import Servicer, rpc, rpcs_for
from turnlog.store.namespaces import EVERY
from turnlog.v1 import admin_service_pb2 as pb
from turnlog.v1.match_pb2 import Seat

NOTICE = 3 * SECOND
"""How long the other nodes have to learn of a new key before any token is signed with it."""
OVERLAP_ADVICE = (
    "After a leak give 0s, which ends every earlier token at once. "
    "Otherwise give as long as you need to renew them, such as 30d."
)

logger = structlog.get_logger()


class AdminServicer(Servicer):
    @rpc("CreateToken", access.SERVICES)
    async def create_token(
        self, caller: Caller, request: pb.CreateTokenRequest
    ) -> pb.CreateTokenResponse:
        role = request.role
        roles = "admin, service, auditor, support, seat or spectator"
        require(role in access.ANYONE, "role", f"must be {roles}")
        for_staff = role in access.STAFF
        if for_staff and caller.role != pb.ROLE_ADMIN:
            raise access.forbidden("A service may issue only seat and spectator tokens.")
        checks.require_text(request.subject, "subject")
        for field, applies in (
            ("subject", for_staff),
            ("namespace", for_staff),
            ("match_id", not for_staff),
            ("seat", role == pb.ROLE_SEAT),
            ("player_id", role == pb.ROLE_SEAT),
            ("delay", role == pb.ROLE_SPECTATOR),
        ):
            given = any(set_field.name == field for set_field, _ in request.ListFields())
            require(applies or not given, field, f"is not for the role {enum_name(pb.Role, role)}")
        require(
            role != pb.ROLE_SERVICE or request.subject.strip(),
            "subject",
            "is required for a service. Keep it when you renew the token, so retries stay safe.",
        )
        ttl = checks.checked_ttl(request.ttl) if request.HasField("ttl") else DEFAULT_TTL
        if for_staff:
            seat, namespace = Seat(), await self._namespace(caller, request)
        else:
            seat = await self._seat(caller, request)
            namespace = await self.namespace_of(caller, request.match_id)

        token_id = token_id_from(caller, namespace)
        holder = Caller(
            role=role,
            subject=request.subject or token_id,
            token_id=token_id,
            expires=expiry(self.referee.uptime.now(), ttl),
            match_id=request.match_id,
            seat=seat.seat,
            player_seq=seat.player_seq,
            return_seq=seat.return_seq,
            delay=require_duration(request.delay, "delay"),
            namespace=namespace,
        )
        self.node.tokens.require_open(holder)
        logger.info("token_issued", token_id=token_id, to=holder.name, by=caller.name)
        return pb.CreateTokenResponse(
            token=self.node.tokens.issue(holder),
            token_id=token_id,
            expire_time=timestamp(holder.expires),
            namespace=namespace,
        )

    async def _namespace(self, caller: Caller, request: pb.CreateTokenRequest) -> str:
        namespace = access.namespace_for(caller, request.namespace, usual_namespace(request.role))
        is_service = request.role == pb.ROLE_SERVICE
        require(namespace != EVERY or not is_service, "namespace", "must be one name for a service")
        await self.threads.quick(self.store.namespaces.add, namespace)
        return namespace

    async def _seat(self, caller: Caller, request: pb.CreateTokenRequest) -> Seat:
        head = await self.visible_head(caller, request.match_id)
        if request.role == pb.ROLE_SPECTATOR:
            return Seat()
        head.require_seat(number := await self.seat_named_in(request, head))
        seat = head.seats[number - 1]
        if not has_player(seat):
            raise Refusal(
                "GEN-8", "No player holds seat {seat}, so it can have no token.", seat=number
            )
        return seat

    @rpc("GetCaller", access.ANYONE_OR_INVITED)
    async def get_caller(
        self, caller: Caller, request: pb.GetCallerRequest
    ) -> pb.GetCallerResponse:
        response = pb.GetCallerResponse(
            role=caller.role,
            match_id=caller.match_id,
            seat=caller.invited_seat,
            expire_time=timestamp(self.node.tokens.end_of(caller)),
            player_id=caller.invited_player,
            rpcs=rpcs_for(caller),
            namespace=caller.namespace,
        )
        if caller.role == pb.ROLE_SEAT:
            head = await self.referee.head(caller.match_id)
            response.seat = access.own_seat(caller, head)
            if caller.is_renewable and not head.is_over:
                expires = expiry(self.referee.uptime.now(), RENEWABLE_TTL)
                response.renewed_token = self.node.tokens.issue(replace(caller, expires=expires))
        elif caller.role == pb.ROLE_INVITATION:
            keys = [use_of(caller).key]
            uses = await self.threads.quick(self.store.log.accepted, caller.match_id, keys)
            response.used = bool(uses)
        elif caller.role in access.STAFF and caller.namespace != EVERY:
            response.partial_log = await self.threads.quick(self.store.namespaces.are_in_use)
        return response

    @rpc("RevokeToken", access.SERVICES)
    async def revoke_token(
        self, caller: Caller, request: pb.RevokeTokenRequest
    ) -> pb.RevokeTokenResponse:
        token_id = request.token_id
        is_id = re.fullmatch("[0-9a-f]{24}|[0-9a-f]{32}", token_id)
        require(is_id, "token_id", "is not the id of a token")
        if not may_revoke(caller, token_id):
            whose = (
                "of its namespace" if caller.role == pb.ROLE_ADMIN else "that its subject issued"
            )
            raise access.forbidden(f"The token may revoke only the tokens {whose}.")
        await self.threads.urgent(self.node.withdrawals.revoke, token_id)
        self.node.tokens.revoked.add(token_id)
        logger.info("token_revoked", token_id=token_id, by=caller.name)
        return pb.RevokeTokenResponse()

    @rpc("RotateTokenKey", access.ADMINS)
    async def rotate_token_key(
        self, caller: Caller, request: pb.RotateTokenKeyRequest
    ) -> pb.RotateTokenKeyResponse:
        access.namespace_for(caller, EVERY)
        require(request.HasField("overlap"), "overlap", f"is required. {OVERLAP_ADVICE}")
        overlap = require_duration(request.overlap, "overlap")
        tokens, now = self.node.tokens, self.referee.uptime.now
        start = max(now() + NOTICE * self.store.database.shared, max(tokens.keys.by_id) + 1)
        end = start + overlap

        async def rotate() -> None:
            await self.threads.urgent(self.node.withdrawals.rotate_token_key, start, end)
            logger.warning("token_key_rotated", overlap_ms=end - start, by=caller.name)
            while now() < start:
                await asyncio.sleep((start - now()) / SECOND)
            await self.node.credentials.refresh()

        await asyncio.shield(rotate())  # A caller that hangs up must not leave it half done.
        return pb.RotateTokenKeyResponse(
            overlap_end_time=timestamp(end), token=tokens.issue(caller)
        )
