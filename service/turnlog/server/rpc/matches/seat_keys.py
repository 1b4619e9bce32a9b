"""EnrolKey, RevealLink and ReplaceKey."""

from typing import Any

from turnlog.engine import require
from turnlog.referee import changes
from turnlog.referee.move import signature_in
from turnlog.referee.unit_of_work import Change
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc.matches.changing import ChangingServicer, seat_finder
from turnlog.server.rpc.servicer import rpc
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb


def enrolment_of(request: pb.JoinMatchRequest | pb.EnrolKeyRequest) -> log.Enrolment | None:
    """Field by field, so that nothing unknown gets into a header."""
    if not request.HasField("enrolment"):
        return None
    given = request.enrolment
    return log.Enrolment(
        public_key=given.public_key,
        commitment=given.commitment,
        links=given.links,
        protocol=given.protocol,
    )


class SeatKeyServicer(ChangingServicer):
    @rpc("EnrolKey", access.PLAYERS)
    async def enrol_key(self, caller: Caller, request: pb.EnrolKeyRequest) -> pb.EnrolKeyResponse:
        require(request.HasField("enrolment"), "enrolment", "is required")
        enrolled = log.Enrolled(enrolment=enrolment_of(request))
        enrol = changes.by_seat(seat_finder(caller, request), enrolled)
        return pb.EnrolKeyResponse(**await self._with_signed_receipt(caller, request, enrol))

    @rpc("RevealLink", access.PLAYERS)
    async def reveal_link(
        self, caller: Caller, request: pb.RevealLinkRequest
    ) -> pb.RevealLinkResponse:
        seat_of = seat_finder(caller, request)
        reveal = changes.reveal(seat_of, signature_in(request), request.link)
        return pb.RevealLinkResponse(**await self._with_signed_receipt(caller, request, reveal))

    @rpc("ReplaceKey", access.SERVICES)
    async def replace_key(
        self, caller: Caller, request: pb.ReplaceKeyRequest
    ) -> pb.ReplaceKeyResponse:
        access.require_named(caller, request.seat)
        rekey = changes.by_operator(log.Rekeyed(seat=request.seat, public_key=request.public_key))
        return pb.ReplaceKeyResponse(**await self._with_signed_receipt(caller, request, rekey))

    async def _with_signed_receipt(
        self, caller: Caller, request: Any, change: Change
    ) -> dict[str, Any]:
        match_state = await self._commit(caller, request.match_id, request, change)
        return await self._reply(caller, match_state, signed=True)
