"""What a client with `seat_keys` does around each call.

It makes no calls itself. Each step yields a request and is sent the response, or has the error
thrown in, so the blocking client and the asyncio one share it.
"""

import warnings
from collections.abc import Generator, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import grpc

from turnlog.client.errors import (
    BrokenHistory,
    Forbidden,
    InvalidRequest,
    LinkExposed,
    NotFound,
    RuleRefused,
    StaleSeq,
    TurnlogError,
    from_status,
    status_of,
)
from turnlog.client.signing.keystore import Keystore, SeatFolder
from turnlog.client.signing.seat import LINKS, Seat
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.audit_service_pb2 import ListEntriesRequest

T = TypeVar("T")
Steps = Generator[Any, Any, T]

LINK_NEEDED = "GEN-35"
_LOOKS = (pb.GetMatchRequest, pb.GetViewRequest, pb.StartMatchRequest)
"""The calls after which a seat may turn out to owe its first link."""


class Protocol:
    def __init__(self, keystore: Keystore, links: int = LINKS) -> None:
        self._keystore = keystore
        self.links = links

    def new_key(self, match_id: str) -> bytes:
        seat = Seat(match_id, links=0)
        self._keystore.add(seat)
        return seat.public_key

    def call(self, request: Any) -> Steps[Any]:
        if isinstance(request, pb.JoinMatchRequest | pb.EnrolKeyRequest):
            return (yield from self._enrol(request))
        folders = self._keystore.of(getattr(request, "match_id", ""))
        is_signable = "signed" in request.DESCRIPTOR.fields_by_name
        if folders and is_signable and not request.HasField("signed"):
            response = yield from _sign_and_send(folders, request)
        else:
            response = yield request
        if isinstance(request, _LOOKS):
            for folder in folders:
                yield from _look(folder, response.receipt)
        return response

    def batch(self, requests: Iterable[pb.SubmitRequest]) -> Steps[list[pb.SubmitResult]]:
        """A signature names the entry before, so each command waits for the last one's answer."""
        results: list[pb.SubmitResult] = []
        for request in requests:
            result = pb.SubmitResult(request_id=request.request_id)
            if results and from_status(results[-1].error).retryable:
                result.error.CopyFrom(results[-1].error)  # The retries have run out.
            else:
                try:
                    result.response.CopyFrom((yield from self.call(request)))
                except BrokenHistory:
                    raise
                except TurnlogError as error:
                    result.error.CopyFrom(status_of(error))
            results.append(result)
        return results

    def watched(self, match_id: str, response: pb.WatchResponse) -> Steps[None]:
        for folder in self._keystore.of(match_id):
            yield from _look(folder, response.receipt, response.update.header_bytes)

    def _enrol(self, request: pb.JoinMatchRequest | pb.EnrolKeyRequest) -> Steps[Any]:
        if request.HasField("enrolment"):
            return (yield request)
        folders = self._keystore.of(request.match_id)
        earlier = next((f for f in folders if f.read().request_id == request.request_id), None)
        folder = earlier or self._keystore.add(
            Seat(request.match_id, self.links, request.request_id)
        )
        request.enrolment.CopyFrom(folder.read().enrolment)
        try:
            response = yield request
        except (RuleRefused, InvalidRequest, NotFound, Forbidden):
            if earlier is None:
                folder.remove()
            raise
        folder.keep(response.receipt)
        with folder.changing() as seat:
            seat.enrolled_at = response.receipt.seq
            if seat.seq >= seat.enrolled_at and not (seat.number or seat.lost_at):
                raise seat.broken(f"Entry {seat.enrolled_at} does not enrol this device's key")
        return response


def _catch_up(folder: SeatFolder) -> Steps[None]:
    """It asks for its own head again, so that a history which has lost it cannot pass."""
    while True:
        known = folder.read()
        after = max(known.seq - 1, 0)
        page = yield ListEntriesRequest(match_id=known.match_id, after_seq=after, page_size=1000)
        with folder.changing() as seat:
            for listed in page.entries:
                seat.follow(listed.entry.header)
        reached = after + len(page.entries)
        if page.next_page_token and reached > known.seq:
            continue
        if reached < (promised := max([known.seq, *map(int, known.promised)])):
            raise seat.broken(f"The server no longer has entry {promised}")
        return


def _look(folder: SeatFolder, receipt: log.Receipt, header_bytes: bytes = b"") -> Steps[None]:
    """Follow the chain as far as a receipt, and reveal the first link if it is due."""
    if not receipt.seq:
        return
    with folder.changing() as seat:
        seat.expect(receipt.seq, receipt.hash)
        if header_bytes and receipt.seq == seat.seq + 1:
            seat.follow(header_bytes)
    with suppress(Forbidden):  # The token may be an invitation's, or another seat's.
        if receipt.seq > seat.seq:
            yield from _catch_up(folder)
        yield from _reveal(folder)


def _reveal(folder: SeatFolder) -> Steps[None]:
    with folder.changing() as seat:
        if not (seat.roster and seat.number and seat.in_lobby) or seat.used:
            return
        request = pb.RevealLinkRequest(
            match_id=seat.match_id,
            seat=seat.number,
            request_id=f"reveal-{seat.public_key.hex()[:16]}",
            link=seat.release(1),
            signed=seat.sign("reveal", named=seat.roster),
        )
    with suppress(RuleRefused):  # It has just been called off, or another process was quicker.
        folder.keep((yield request).receipt)


def _sign_and_send(folders: list[SeatFolder], request: Any) -> Steps[Any]:
    for each in folders:
        yield from _catch_up(each)
    if (folder := _signer_of(folders, request)) is None:
        return (yield request)
    if getattr(request, "kind", 0) == log.PROPOSAL_KIND_TAKE_BACK and not request.to_seq:
        view = (yield pb.GetViewRequest(match_id=request.match_id, seat=folder.read().number)).view
        request.to_seq = view.take_back_seqs[-1] if view.take_back_seqs else view.seq
    with folder.changing() as seat:
        _sign(seat, request)
    if not isinstance(request, pb.SubmitRequest):
        return (yield request)
    request.sign_receipt = True
    try:
        response = yield request
    except RuleRefused as refusal:
        if refusal.rule != LINK_NEEDED:
            raise
        return (yield from _send_with_link(folder, request, refusal))
    folder.keep(response.receipt)
    return response


def _signer_of(folders: list[SeatFolder], request: Any) -> SeatFolder | None:
    seats = {folder: folder.read() for folder in folders}
    if isinstance(request, pb.StartMatchRequest):
        return next((f for f, seat in seats.items() if 0 < seat.number == seat.host_seat), None)
    held = [f for f, seat in seats.items() if seat.number and request.seat in (0, seat.number)]
    if len(held) > 1:
        message = "seat: is required, since this client has the keys of several seats."
        raise InvalidRequest(message, grpc.StatusCode.INVALID_ARGUMENT, metadata={"field": "seat"})
    lost = [seat.lost_at for seat in seats.values() if seat.lost_at and not seat.has_left]
    if lost and not held:
        message = f"Entry {max(lost)} took the seat from this device's key, so nothing was sent."
        code = grpc.StatusCode.FAILED_PRECONDITION
        raise RuleRefused(message, code, "RULE_REFUSED", {"rule": "GEN-32"})
    return held[0] if held else None


def _sign(seat: Seat, request: Any) -> None:
    command = b""
    match request:
        case pb.SubmitRequest() if request.command.HasField("resign"):
            action = "resign"
        case pb.SubmitRequest():
            action, command = "play protobuf", request.command.SerializeToString()
            if not command:
                return  # The server says what is wrong with it.
            request.ClearField("command")
        case pb.ProposeRequest():
            action = f"propose {request.kind} {request.to_seq}"
        case pb.AnswerProposalRequest():
            action = f"answer {request.proposal_id} {int(request.accept)}"
        case pb.LeaveMatchRequest():
            action = "leave"
        case pb.ReclaimSeatRequest():
            action = "reclaim"
        case pb.StartMatchRequest():
            action = "start"
        case _:
            return
    if (sent := seat.sent.get(request.request_id)) and sent.what == [action, command.hex()]:
        request.signed.MergeFromString(bytes.fromhex(sent.signed))
        return
    _require_conditions(seat, request)
    request.signed.CopyFrom(seat.sign(action, command))
    seat.remember(request.request_id, [action, command.hex()], request.signed)


def _require_conditions(seat: Seat, request: Any) -> None:
    """No signature covers them, so the server is not trusted to check them."""
    code = grpc.StatusCode.FAILED_PRECONDITION
    is_leave = isinstance(request, pb.LeaveMatchRequest)
    if is_leave and (request.only_in_lobby or not request.during_play) and not seat.in_lobby:
        message = "The match has started, so you are still in it. To leave, set during_play."
        raise RuleRefused(message, code, "RULE_REFUSED", {"rule": "GEN-10"})
    if not isinstance(request, pb.SubmitRequest):
        return
    if request.HasField("expected_seq") and request.expected_seq != seat.seq:
        message = f"The match is at entry {seat.seq}, not {request.expected_seq}. Look again."
        raise StaleSeq(message, grpc.StatusCode.ABORTED, "STALE_SEQ", {"seq": str(seat.seq)})
    if request.decision_id not in (0, seat.decision_id):
        message = "Too late: that decision is no longer open."
        raise RuleRefused(message, code, "RULE_REFUSED", {"rule": "GEN-3"})


def _send_with_link(
    folder: SeatFolder, request: pb.SubmitRequest, refusal: RuleRefused
) -> Steps[Any]:
    with folder.changing() as seat:
        sent = seat.sent.get(request.request_id)
        # The first link goes out only over the final seats, whatever the server asks.
        if sent is None or not 1 < sent.link <= seat.links:
            raise refusal
        request.link = seat.release(sent.link)
    try:
        response = yield request
    except TurnlogError:
        yield from _tell_if_exposed(folder, sent.link)
        raise
    folder.keep(response.receipt)
    yield from _tell_if_exposed(folder, sent.link)
    return response


def _tell_if_exposed(folder: SeatFolder, number: int) -> Steps[None]:
    try:
        yield from _catch_up(folder)
    except TurnlogError as error:
        if not error.retryable:
            raise
    finally:
        if (seat := folder.read()).used < number:
            message = (
                f"Seat {seat.number} of match {seat.match_id} sent link {number}, and no entry "
                f"up to {seat.seq} has used it. The operator can foresee this seat's next roll."
            )
            warnings.warn(LinkExposed(message), stacklevel=1)


def advance(steps: Steps[T], answer: Any) -> tuple[bool, Any]:
    """Give the steps a response or an error. Returns (False, a request) or (True, the result)."""
    try:
        return False, steps.throw(answer) if isinstance(answer, Exception) else steps.send(answer)
    except StopIteration as stop:
        return True, stop.value
