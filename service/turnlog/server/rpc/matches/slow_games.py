"""SetVacation, GiveTime and SetForcedMoves."""

from turnlog.referee import changes
from turnlog.referee.move import signature_in
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc import checks
from turnlog.server.rpc.matches.changing import ChangingServicer, seat_finder
from turnlog.server.rpc.servicer import rpc
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb


class SlowGameServicer(ChangingServicer):
    @rpc("SetVacation", access.PLAYERS)
    async def set_vacation(
        self, caller: Caller, request: pb.SetVacationRequest
    ) -> pb.SetVacationResponse:
        vacation = log.Vacation(away=request.away)
        change = changes.by_seat(seat_finder(caller, request), vacation, signature_in(request))
        return pb.SetVacationResponse(**await self._change(caller, request, change))

    @rpc("GiveTime", access.STEWARDS)
    async def give_time(self, caller: Caller, request: pb.GiveTimeRequest) -> pb.GiveTimeResponse:
        checks.require_note(request.note, "note")
        change = changes.give_time(seat_finder(caller, request), request.time, request.note)
        return pb.GiveTimeResponse(**await self._change(caller, request, change))

    @rpc("SetForcedMoves", access.PLAYERS)
    async def set_forced_moves(
        self, caller: Caller, request: pb.SetForcedMovesRequest
    ) -> pb.SetForcedMovesResponse:
        wanted = log.ForcedMovesSet(enabled=request.enabled)
        change = changes.by_seat(seat_finder(caller, request), wanted)
        return pb.SetForcedMovesResponse(**await self._change(caller, request, change))
