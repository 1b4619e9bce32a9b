"""The RPCs that change a match's seats, or start and stop it."""

from turnlog.engine import Invalid, require
from turnlog.referee import changes
from turnlog.referee.changes import by_operator
from turnlog.referee.move import signature_in
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc import checks
from turnlog.server.rpc.matches.changing import (
    ChangingServicer,
    require_not_both,
    seat_finder,
)
from turnlog.server.rpc.servicer import rpc
from turnlog.v1 import audit_service_pb2 as audit
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb


class LifecycleServicer(ChangingServicer):
    @rpc("LeaveMatch", access.PLAYERS)
    async def leave_match(
        self, caller: Caller, request: pb.LeaveMatchRequest
    ) -> pb.LeaveMatchResponse:
        seat_of = seat_finder(caller, request)
        require_not_both(request, "during_play", "only_in_lobby")
        leave = changes.leave(seat_of, signature_in(request), during_play=request.during_play)
        return pb.LeaveMatchResponse(**await self._change(caller, request, leave))

    @rpc("ReclaimSeat", access.PLAYERS)
    async def reclaim_seat(
        self, caller: Caller, request: pb.ReclaimSeatRequest
    ) -> pb.ReclaimSeatResponse:
        seat_of = seat_finder(caller, request)
        reclaim = changes.reclaim(
            seat_of, signature_in(request), by_service=caller.role in access.SERVICES
        )
        return pb.ReclaimSeatResponse(**await self._change(caller, request, reclaim))

    @rpc("UpdateSeat", access.SERVICES)
    async def update_seat(
        self, caller: Caller, request: pb.UpdateSeatRequest
    ) -> pb.UpdateSeatResponse:
        access.require_named(caller, seat := request.seat)
        if request.HasField("reserve_for"):
            checks.require_player_id(request.reserve_for, "reserve_for")
            change = changes.reserve(seat, request.reserve_for)
        elif request.HasField("bot"):
            change = changes.seat_bot(seat, request.bot)
        elif request.remove:
            change = changes.remove(seat)
        else:
            raise Invalid("change", "is required: set reserve_for, bot or remove")
        return pb.UpdateSeatResponse(**await self._change(caller, request, change))

    @rpc("StartMatch", access.PLAYERS)
    async def start_match(
        self, caller: Caller, request: pb.StartMatchRequest
    ) -> pb.StartMatchResponse:
        start = changes.start(
            lambda work: access.own_seat(caller, work.head),
            signature_in(request),
            drop_open_seats=request.drop_open_seats,
        )
        return pb.StartMatchResponse(**await self._change(caller, request, start))

    @rpc("PauseMatch", access.STEWARDS)
    async def pause_match(
        self, caller: Caller, request: pb.PauseMatchRequest
    ) -> pb.PauseMatchResponse:
        checks.require_note(request.note, "note")
        pause = changes.pause(request.note)
        return pb.PauseMatchResponse(**await self._change(caller, request, pause))

    @rpc("ResumeMatch", access.STEWARDS)
    async def resume_match(
        self, caller: Caller, request: pb.ResumeMatchRequest
    ) -> pb.ResumeMatchResponse:
        resume = changes.ending_a_pause(log.Resumed())
        return pb.ResumeMatchResponse(**await self._change(caller, request, resume))

    @rpc("AbortMatch", access.STEWARDS)
    async def abort_match(
        self, caller: Caller, request: pb.AbortMatchRequest
    ) -> pb.AbortMatchResponse:
        checks.require_note(request.note, "note")
        abort = changes.ending_a_pause(log.Aborted(), request.note)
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
