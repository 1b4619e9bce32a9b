"""ForgetPlayer."""

import re

import structlog

from turnlog.engine import Invalid, listing, require
from turnlog.match.model.erasable import TextKind
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc import checks
from turnlog.server.rpc.servicer import Servicer, rpc
from turnlog.store.erasable import Erasure
from turnlog.store.namespaces import DEFAULT, EVERY, tag_for, tag_in
from turnlog.v1 import admin_service_pb2 as pb

_GUEST = re.compile(r"guest:(?P<name>.*?)(?P<invitation>(#|(?<=^guest:))[0-9a-f]{8})?", re.DOTALL)

logger = structlog.get_logger()


class ForgettingServicer(Servicer):
    @rpc("ForgetPlayer", access.SERVICES)
    async def forget_player(
        self, caller: Caller, request: pb.ForgetPlayerRequest
    ) -> pb.ForgetPlayerResponse:
        if request.subject:
            require(not request.player_id, "subject", "cannot be set together with player_id")
            access.require_role(caller, access.ADMINS, "ForgetPlayer with a subject")
            checks.require_text(request.subject, "subject")
        else:
            checks.require_player_id(request.player_id)
        if request.match_id:
            await self.visible_head(caller, request.match_id)
        kind = TextKind.CALLER if request.subject else TextKind.PLAYER_ID
        name = request.subject or request.player_id

        await self.node.follower.catch_up()  # Refusals may be waiting to be written.
        erasure = await self.threads.slow(self._erasure, caller, request, kind, name)
        await self.threads.slow(self.node.withdrawals.erase, erasure)
        for match_id in erasure.texts:
            if live := self.referee.cache.peek(match_id):
                live.forget(kind, name)
        logger.info("player_forgotten", matches=len(erasure.texts), by=caller.name)
        return pb.ForgetPlayerResponse(matches=len(erasure.texts))

    def _erasure(
        self, caller: Caller, request: pb.ForgetPlayerRequest, kind: TextKind, name: str
    ) -> Erasure:
        texts, tag = self.store.texts, tag_for(access.namespace_for(caller, request.namespace))
        matches = texts.matches_naming(kind, name, tag)
        if request.match_id:
            matches = [match_id for match_id in matches if match_id == request.match_id]
        elif caller.namespace == EVERY and not request.namespace:
            self._require_only_in_default(matches)
        if kind is TextKind.CALLER:
            return texts.erasure_of_subject(name, matches)

        guest = _GUEST.fullmatch(name)
        if guest and not guest["invitation"] and not request.match_id:
            is_short = not matches and texts.has_player_between(f"{name}#", f"{name}#g", tag)
            advice = "is only a guest's name. Give the whole id, with its # and what follows."
            require(not is_short, "player_id", advice)
            advice = (
                f"is required: guests of {len(matches):,} matches took that name, and may be "
                "different people. Erase each match's on its own (`turnlog forget --match`)."
            )
            require(len(matches) < 2, "match_id", advice)
        may_mean_staff = not matches and caller.role in access.ADMINS
        if may_mean_staff and texts.matches_naming(TextKind.CALLER, name, tag):
            raise Invalid(
                "player_id",
                "names no player, but it is a token's subject. "
                "To erase that, set `subject` (`turnlog forget --subject`).",
            )
        return texts.erasure_of_player(name, (guest and guest["name"]) or name, matches)

    def _require_only_in_default(self, matches: list[str]) -> None:
        names = {self.store.namespaces.name(tag) for tag in set(map(tag_in, matches))}
        if names - {DEFAULT}:
            raise Invalid(
                "namespace",
                f"is required, since the id is in {listing(sorted(names))}. Name one, or '*' for "
                "all. Nothing was erased.",
            )
