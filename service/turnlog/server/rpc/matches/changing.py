"""What the RPCs that change a match, other than by a command, have in common."""

from typing import Any

import structlog

from turnlog.engine import copy_of, require
from turnlog.match.model.state import MatchState
from turnlog.referee import changes
from turnlog.referee.unit_of_work import Change, Job, RetryKey, UnitOfWork
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc import checks
from turnlog.server.rpc.common.summaries import match_at
from turnlog.server.rpc.servicer import Servicer

logger = structlog.get_logger()


def seat_finder(caller: Caller, request: Any) -> changes.SeatOf:
    """For a request that names a `seat`, or a `player_id` if it has that field."""
    seat, player_id = request.seat, getattr(request, "player_id", "")
    access.require_named(caller, seat, player_id)

    def seat_of(work: UnitOfWork) -> int:
        named = player_id and access.require_player_found(work.seat_of(player_id), player_id)
        return access.named_seat(caller, work.head, named or seat)

    return seat_of


def require_not_both(request: Any, flag: str, opposite: str) -> None:
    is_clear = not (getattr(request, flag) and getattr(request, opposite))
    require(is_clear, flag, f"cannot be set together with {opposite}")


class ChangingServicer(Servicer):
    async def _change(self, caller: Caller, request: Any, change: Change) -> dict[str, Any]:
        """A signed request gets a signed receipt, even if its entry names the operator."""
        match_state = await self._commit(caller, request.match_id, request, change)
        is_signed = "signed" in request.DESCRIPTOR.fields_by_name and request.HasField("signed")
        return await self._reply(caller, match_state, signed=is_signed)

    async def _reply(
        self, caller: Caller, match_state: MatchState, *, signed: bool = False
    ) -> dict[str, Any]:
        entry = match_state.entry
        return {
            "match": await match_at(self.node, caller, match_state),
            "receipt": self.node.signer.receipt(entry) if signed else entry.receipt,
        }

    async def _commit(
        self,
        caller: Caller,
        match_id: str,
        request: Any,
        change: Change,
        retry: RetryKey | None = None,
    ) -> MatchState:
        access.require_match(caller, match_id)
        checks.require_text(request.request_id, "request_id")
        rpc = request.DESCRIPTOR.name.removesuffix("Request")
        if request.request_id and retry is None:
            content = copy_of(request)
            content.ClearField("request_id")
            if "signed" in request.DESCRIPTOR.fields_by_name:
                content.ClearField("signed")
            fingerprinted = rpc.encode() + content.SerializeToString(deterministic=True)
            retry = RetryKey.of(caller.name, request.request_id, fingerprinted, personal=True)
        match_state = await self.referee.submit(match_id, Job(change, retry, sender=caller.sender))
        logger.info(
            "match_changed",
            rpc=rpc,
            by=caller.name,
            match_id=match_id,
            request_id=retry.request_id if retry else "",
            seq=match_state.seq,
        )
        return match_state
