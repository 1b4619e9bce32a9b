"""Which key signs a request, and what it signs."""

from typing import Any

import grpc

from turnlog.client.errors import InvalidRequest, RuleRefused, StaleSeq
from turnlog.client.signing.formats import PROTOCOL
from turnlog.client.signing.keystore import SeatFolder
from turnlog.client.signing.seat import Answer, Seat, Sent
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.log_pb2 import Signed

PLAY = "play protobuf"


def refusal(rule: str, message: str) -> RuleRefused:
    return RuleRefused(message, grpc.StatusCode.FAILED_PRECONDITION, "RULE_REFUSED", {"rule": rule})


def holder_of(folders: list[SeatFolder], number: int) -> SeatFolder | None:
    """Of the seat with that number, or of the only one if it is 0. None if it never had a key."""
    seats = {folder: folder.read() for folder in folders}
    held = [f for f, seat in seats.items() if seat.number and number in (0, seat.number)]
    if len(held) > 1:
        message = "seat: is required, since this client has the keys of several seats."
        raise InvalidRequest(message, grpc.StatusCode.INVALID_ARGUMENT, metadata={"field": "seat"})
    lost = [
        seat.lost_at
        for seat in seats.values()
        if seat.lost_at and not (seat.has_left or (seat.was_reopened and seat.in_lobby))
    ]
    if lost and not held:
        raise refusal("GEN-32", f"Entry {max(lost)} took the seat from this device's key.")
    return held[0] if held else None


def signer_of(folders: list[SeatFolder], request: Any) -> SeatFolder | None:
    if isinstance(request, pb.StartMatchRequest):
        return next((f for f in folders if 0 < (seat := f.read()).number == seat.host_seat), None)
    folder = holder_of(folders, request.seat)
    if folder is not None and folder.read().is_handed_over:
        raise refusal("GEN-32", "This seat was handed to another device. Play on there.")
    return folder


def sign(seat: Seat, request: Any) -> None:
    """A retry gets the signature and the link of the first attempt."""
    if not (action := _action_of(request)):
        return
    command = Command()
    if action == PLAY:
        command.CopyFrom(request.command)
        request.ClearField("command")
    mark, signed_bytes = command.offered_for.decision_id, command.SerializeToString()
    unmarked = Command.FromString(signed_bytes)
    unmarked.ClearField("offered_for")
    what = [action, unmarked.SerializeToString().hex()]
    if (sent := seat.sent.get(request.request_id)) is None or sent.what != what:
        _require_conditions(seat, request, mark)
        signed = seat.sign(action, signed_bytes)
        sent = Sent(what, signed.SerializeToString().hex(), seat.due_link if action == PLAY else 0)
        seat.remember(request.request_id, sent)
        if mark and sent.link and seat.protocol == PROTOCOL:
            sign_again(seat, request, with_link=True)
    _attach(seat, request, sent)


def sign_again(seat: Seat, request: pb.SubmitRequest, *, with_link: bool) -> bool:
    """The same move after the same entry. Returns False if there is nothing else to send."""
    sent = seat.sent.get(request.request_id)
    if sent is None or not 1 < sent.link <= seat.links or sent.has_link == with_link:
        return False
    first = Signed.FromString(bytes.fromhex(sent.signed))
    link = seat.release(sent.link) if with_link else b""
    signed = seat.sign(PLAY, first.command, (first.seq, first.hash.hex()), link)
    sent.signed, sent.has_link = signed.SerializeToString().hex(), with_link
    if with_link and sent.link > seat.used:
        seat.unrecorded.append(Answer(sent.link, seat.decision_id, sent.signed, first.seq))
    _attach(seat, request, sent)
    return True


def _attach(seat: Seat, request: Any, sent: Sent) -> None:
    request.signed.CopyFrom(Signed.FromString(bytes.fromhex(sent.signed)))
    if isinstance(request, pb.SubmitRequest):
        request.link = seat.link(sent.link) if sent.has_link else b""


def _action_of(request: Any) -> str:
    match request:
        case pb.SubmitRequest() if request.command.HasField("resign"):
            return "resign"
        case pb.SubmitRequest() if request.command.ByteSize():
            return PLAY
        case pb.ProposeRequest():
            return f"propose {request.kind} {request.to_seq}"
        case pb.AnswerProposalRequest():
            return f"answer {request.proposal_id} {int(request.accept)}"
        case pb.SetVacationRequest():
            return f"vacation {int(request.away)}"
        case pb.LeaveMatchRequest():
            return "leave"
        case pb.ReclaimSeatRequest():
            return "reclaim"
        case pb.StartMatchRequest():
            return "start"
    return ""  # The server says what is wrong with it.


def _require_conditions(seat: Seat, request: Any, offered_for: int) -> None:
    """No verifier checks them, so the server is not trusted to."""
    is_leave = isinstance(request, pb.LeaveMatchRequest)
    if is_leave and (request.only_in_lobby or not request.during_play) and not seat.in_lobby:
        message = "The match has started, so you are still in it. To leave, set during_play."
        raise refusal("GEN-10", message)
    if not isinstance(request, pb.SubmitRequest):
        return
    if request.HasField("expected_seq") and request.expected_seq != seat.seq:
        message = f"The match is at entry {seat.seq}, not {request.expected_seq}. Look again."
        raise StaleSeq(message, grpc.StatusCode.ABORTED, "STALE_SEQ", {"seq": str(seat.seq)})
    if {request.decision_id, offered_for} - {0, seat.decision_id}:
        raise refusal("GEN-3", "Too late: that decision is no longer open.")
