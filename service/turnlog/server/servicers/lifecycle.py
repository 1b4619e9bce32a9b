"""The RPCs that create a match, change its seats, or start and stop it."""

from functools import partial
from hashlib import sha256
from typing import Any
from uuid import UUID, uuid4

import structlog

from turnlog.engine import Invalid, Refusal, copy_of, require
from turnlog.engine.game import AnyGame
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.state import MatchState
from turnlog.referee import changes
from turnlog.referee.changes import NewMatch, by_operator
from turnlog.referee.threads import charge_to
from turnlog.referee.unit_of_work import Change, Job, RetryKey
from turnlog.server import checks
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.servicer import Servicer, rpc
from turnlog.server.servicers.summaries import match_at
from turnlog.v1 import audit_service_pb2 as audit
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb

MAX_SEATS = 1000

logger = structlog.get_logger()


class LifecycleServicer(Servicer):
    @rpc("CreateMatch", access.SERVICES)
    async def create_match(
        self, caller: Caller, request: pb.CreateMatchRequest
    ) -> pb.CreateMatchResponse:
        require(request.game, "game", "is required. ListGames names them.")
        game = self.store.games[request.game]
        terms = log.Created(
            seats=request.seats or max(len(request.player_ids), *request.bots, game.seats[0]),
            options=request.options,
            scripted=request.scripted or bool(request.script),
            substitute=request.substitute,
            lobby_timeout=request.lobby_timeout,
            idle_timeout=request.idle_timeout,
            rules_version=request.rules_version,
            engine_version=request.engine_version,
        )
        opening = log.Opening(script=request.script)
        if request.HasField("position"):
            checks.require_size(request.position.ByteSize(), checks.MAX_POSITION_BYTES, "position")
            opening.position.CopyFrom(request.position)
        return pb.CreateMatchResponse(**await self._create(caller, request, game, terms, opening))

    @rpc("ForkMatch", access.STAFF)
    async def fork_match(
        self, caller: Caller, request: pb.ForkMatchRequest
    ) -> pb.ForkMatchResponse:
        require(request.seq, "seq", "is required")
        head = await self.visible_head(caller, request.match_id)
        if not head.is_over:
            raise Refusal("GEN-20", "The match is not over, so a fork would give its secrets away.")
        origin = await self.history.state_at(caller, head, request.seq)
        if origin.state is None or origin.is_over:
            raise Refusal("GEN-20", f"Play was not under way after entry {origin.seq}.")
        old = origin.config.created
        game = self.store.games[old.game]
        terms = log.Created(
            seats=old.seats,
            options=old.options,
            rules_version=old.rules_version,
            engine_version=old.engine_version,
            origin=origin.entry.receipt,
            resigned_seats=origin.resigned,
        )
        opening = log.Opening()
        envelopes(origin.config.game).wrap(origin.state, opening.position)
        return pb.ForkMatchResponse(**await self._create(caller, request, game, terms, opening))

    @rpc("JoinMatch", access.SERVICES)
    async def join_match(
        self, caller: Caller, request: pb.JoinMatchRequest
    ) -> pb.JoinMatchResponse:
        checks.require_player_id(request.player_id)
        join = changes.join(request.player_id, request.seat, request.entropy)
        match_state = await self._commit(caller, request.match_id, request, join)
        return pb.JoinMatchResponse(
            match=await match_at(self.node, caller, match_state),
            receipt=self.node.signer.receipt(match_state.entry),
            seat=match_state.header.joined.seat,
        )

    @rpc("LeaveMatch", access.PLAYERS)
    async def leave_match(
        self, caller: Caller, request: pb.LeaveMatchRequest
    ) -> pb.LeaveMatchResponse:
        seat = access.acting_seat(caller, request.seat)
        leave = changes.leave(seat, partial(access.require_seated, caller))
        return pb.LeaveMatchResponse(**await self._change(caller, request, leave))

    @rpc("UpdateSeat", access.SERVICES)
    async def update_seat(
        self, caller: Caller, request: pb.UpdateSeatRequest
    ) -> pb.UpdateSeatResponse:
        seat = access.acting_seat(caller, request.seat)
        if request.HasField("reserve_for"):
            checks.require_player_id(request.reserve_for, "reserve_for")
            change = changes.reserve(seat, request.reserve_for)
        elif request.HasField("bot"):
            change = by_operator(log.BotSeated(seat=seat, bot=request.bot))
        elif request.remove:
            change = by_operator(log.Left(seat=seat))
        else:
            raise Invalid("change", "is required: set reserve_for, bot or remove")
        return pb.UpdateSeatResponse(**await self._change(caller, request, change))

    @rpc("StartMatch", access.SERVICES)
    async def start_match(
        self, caller: Caller, request: pb.StartMatchRequest
    ) -> pb.StartMatchResponse:
        start = by_operator(log.Started())
        return pb.StartMatchResponse(**await self._change(caller, request, start))

    @rpc("PauseMatch", access.SERVICES)
    async def pause_match(
        self, caller: Caller, request: pb.PauseMatchRequest
    ) -> pb.PauseMatchResponse:
        checks.require_note(request.note, "note")
        pause = by_operator(log.Paused(), request.note)
        return pb.PauseMatchResponse(**await self._change(caller, request, pause))

    @rpc("ResumeMatch", access.SERVICES)
    async def resume_match(
        self, caller: Caller, request: pb.ResumeMatchRequest
    ) -> pb.ResumeMatchResponse:
        resume = by_operator(log.Resumed())
        return pb.ResumeMatchResponse(**await self._change(caller, request, resume))

    @rpc("AbortMatch", access.SERVICES)
    async def abort_match(
        self, caller: Caller, request: pb.AbortMatchRequest
    ) -> pb.AbortMatchResponse:
        checks.require_note(request.note, "note")
        abort = by_operator(log.Aborted(), request.note)
        return pb.AbortMatchResponse(**await self._change(caller, request, abort))

    @rpc("RecordRuling", access.AUDITORS)
    async def record_ruling(
        self, caller: Caller, request: audit.RecordRulingRequest
    ) -> audit.RecordRulingResponse:
        require(request.reason.strip(), "reason", "is required")
        checks.require_note(request.reason, "reason")
        require(request.void_match != bool(request.ranks), "ranks", "set either them or void_match")
        ruling = by_operator(log.Ruled(ranks=request.ranks), request.reason)
        return audit.RecordRulingResponse(**await self._change(caller, request, ruling))

    async def _create(
        self,
        caller: Caller,
        request: pb.CreateMatchRequest | pb.ForkMatchRequest,
        game: AnyGame,
        terms: log.Created,
        opening: log.Opening,
    ) -> dict[str, Any]:
        players = list(request.player_ids)
        require(len(players) <= MAX_SEATS, "player_ids", f"lists {len(players):,} players")
        if terms.seats in game.seats:
            require(len(players) <= terms.seats, "player_ids", f"lists more than {terms.seats}")
        for index, player_id in enumerate(players):
            checks.require_text(player_id, f"player_ids[{index}]")
            unique = not player_id or player_id not in players[:index]
            require(unique, f"player_ids[{index}]", "names a player twice")
            require(not player_id or index + 1 not in request.bots, "bots", "names a player's seat")
        if request.HasField("clock"):
            terms.clock.CopyFrom(request.clock)
        terms.entry_limit = self.node.settings.entry_limit
        labels = checks.checked_labels(request.labels)
        new = NewMatch(game, terms, opening, players, request.bots, labels, request.start)
        match_state = await self._commit(
            caller, _new_match_id(caller, request.request_id), request, new
        )
        return await self._reply(caller, match_state)

    async def _change(self, caller: Caller, request: Any, change: Change) -> dict[str, Any]:
        match_state = await self._commit(caller, request.match_id, request, change)
        return await self._reply(caller, match_state)

    async def _reply(self, caller: Caller, match_state: MatchState) -> dict[str, Any]:
        return {
            "match": await match_at(self.node, caller, match_state),
            "receipt": match_state.entry.receipt,
        }

    async def _commit(
        self, caller: Caller, match_id: str, request: Any, change: Change
    ) -> MatchState:
        access.require_match(caller, match_id)
        checks.require_text(request.request_id, "request_id")
        rpc, retry = request.DESCRIPTOR.name.removesuffix("Request"), None
        if request.request_id:
            content = copy_of(request)
            content.ClearField("request_id")
            fingerprinted = rpc.encode() + content.SerializeToString(deterministic=True)
            retry = RetryKey.of(caller.name, request.request_id, fingerprinted, personal=True)
        match_state = await self.referee.submit(
            match_id, Job(change, retry, charge=charge_to.get())
        )
        logger.info(
            "match_changed",
            rpc=rpc,
            match_id=match_id,
            request_id=request.request_id,
            seq=match_state.seq,
        )
        return match_state


def _new_match_id(caller: Caller, request_id: str) -> str:
    """A retry names the same match, on any node, and so finds the first answer."""
    if not request_id:
        return str(uuid4())
    digest = sha256(f"turnlog match v1\n{caller.name}\n{request_id}".encode()).digest()
    return str(UUID(bytes=digest[:16], version=4))
