"""What a client with `seat_keys` does around each call."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from turnlog.client.errors import (
    BrokenHistory,
    Forbidden,
    InvalidRequest,
    NotFound,
    RuleRefused,
    TurnlogError,
    Unauthenticated,
    from_status,
    invalid,
    status_of,
)
from turnlog.client.signing import acts, handover
from turnlog.client.signing.following import Follower, catch_up, tell_of_unrecorded
from turnlog.client.signing.formats import PROTOCOL
from turnlog.client.signing.keystore import Keystore, SeatFolder
from turnlog.client.signing.seat import LINKS, Seat
from turnlog.client.signing.server_keys import ServerKeys
from turnlog.client.signing.steps import Steps
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb

LINK_NEEDED, LINK_UNWANTED = "GEN-35", "GEN-36"
_LOOKS = (pb.GetMatchRequest, pb.GetViewRequest, pb.StartMatchRequest)
"""The calls whose replies show how far the match has got."""


class Protocol:
    def __init__(self, keystore: Keystore, server_keys: ServerKeys, links: int = LINKS) -> None:
        self._keystore = keystore
        self._follower = Follower(server_keys)
        self.links = links

    def new_key(self, match_id: str) -> bytes:
        seat = Seat(match_id, links=0)
        self._keystore.add(seat)
        return seat.public_key

    def hand_over(self, match_id: str, number: int) -> str:
        if (folder := acts.holder_of(self._keystore.of(match_id), number)) is None:
            raise invalid("This device has no key for that seat. Call get_view first if it should.")
        with folder.changing() as seat:
            if seat.in_lobby:
                raise invalid(
                    "This device has not seen the match start. Call get_view once it has."
                )
            seat.is_handed_over = True
        return handover.code_for(seat)

    def take_over(self, code: str) -> str:
        seat = handover.seat_in(code)
        for folder in self._keystore.of(seat.match_id):
            known = folder.read()
            is_ahead = known.seq > int(*seat.promised) or known.released > seat.released
            if known.private_key == seat.private_key and is_ahead:
                raise invalid("That code is older than what this device knows of the seat.")
        self._keystore.add(seat)
        return seat.match_id

    def call(self, request: Any) -> Steps[Any]:
        if isinstance(request, pb.JoinMatchRequest | pb.EnrolKeyRequest):
            return (yield from self._enrol(request))
        folders = self._keystore.of(getattr(request, "match_id", ""))
        is_signable = "signed" in request.DESCRIPTOR.fields_by_name
        if folders and is_signable and not request.HasField("signed"):
            response = yield from self._sign_and_send(folders, request)
        else:
            response = yield request
        if isinstance(request, _LOOKS):
            for folder in _followed(folders):
                yield from self._follower.look(folder, response.receipt)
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
        headers = [response.update.header_bytes] if response.update.header_bytes else []
        for folder in _followed(self._keystore.of(match_id)):
            yield from self._follower.look(folder, response.receipt, headers)

    def _enrol(self, request: pb.JoinMatchRequest | pb.EnrolKeyRequest) -> Steps[Any]:
        if request.HasField("enrolment"):
            return (yield request)
        folders = self._keystore.of(request.match_id)
        earlier = next((f for f in folders if f.read().request_id == request.request_id), None)
        folder = earlier or self._keystore.add(
            Seat(request.match_id, self.links, request.request_id, protocol=PROTOCOL)
        )
        request.enrolment.CopyFrom(folder.read().enrolment)
        try:
            response = yield request
        except (RuleRefused, InvalidRequest, NotFound, Forbidden):
            if earlier is None:
                folder.remove()
            raise
        yield from self._follower.keep(folder, response.receipt)
        with folder.changing() as seat:
            seat.enrolled_at = response.receipt.seq
            if seat.seq >= seat.enrolled_at and not (seat.number or seat.lost_at):
                raise seat.broken(f"Entry {seat.enrolled_at} does not enrol this device's key")
        return response

    def _sign_and_send(self, folders: list[SeatFolder], request: Any) -> Steps[Any]:
        if (player_id := getattr(request, "player_id", "")) and not request.seat:
            seats = (yield pb.GetMatchRequest(match_id=request.match_id)).match.seats
            request.seat = next((seat.seat for seat in seats if seat.player_id == player_id), 0)
            if not request.seat:
                return (yield request)
            request.ClearField("player_id")
        is_move = isinstance(request, pb.SubmitRequest)
        # A command from a view needs no call beforehand, if the device has followed that far.
        shown_seq = request.command.offered_for.seq if is_move else 0
        for each in _followed(folders):
            if not 0 < shown_seq <= each.read().seq:
                yield from catch_up(each)
        if (folder := acts.signer_of(folders, request)) is None:
            return (yield request)
        if getattr(request, "kind", 0) == log.PROPOSAL_KIND_TAKE_BACK and not request.to_seq:
            number = folder.read().number
            view = (yield pb.GetViewRequest(match_id=request.match_id, seat=number)).view
            request.to_seq = view.take_back_seqs[-1] if view.take_back_seqs else view.seq
        with folder.changing() as seat:
            acts.sign(seat, request)
        try:
            response = yield from (_send_move(folder, request) if is_move else _send(request))
        except TurnlogError as error:
            if not error.retryable:
                with suppress(Forbidden, Unauthenticated):
                    yield from catch_up(folder)
            tell_of_unrecorded(folder, request.signed)
            acts.signer_of(folders, request)  # It says so if the key has lost its seat.
            raise
        yield from self._follower.keep(folder, response.receipt)
        headers = response.header_bytes if is_move else ()
        for each in _followed(folders):
            yield from self._follower.look(each, response.receipt, headers)
        tell_of_unrecorded(folder, request.signed)
        return response


def _followed(folders: list[SeatFolder]) -> list[SeatFolder]:
    return [folder for folder in folders if not folder.read().is_handed_over]


def _send(request: Any) -> Steps[Any]:
    return (yield request)


def _send_move(folder: SeatFolder, request: pb.SubmitRequest) -> Steps[Any]:
    """Only the server can say whether a command that was built by hand answers the decision. A
    plug-in may also offer a side command as an answer."""
    request.sign_receipt = True
    try:
        return (yield request)
    except RuleRefused as refused:
        if refused.rule not in (LINK_NEEDED, LINK_UNWANTED):
            raise
        with folder.changing() as seat:
            if not acts.sign_again(seat, request, with_link=refused.rule == LINK_NEEDED):
                raise
    return (yield request)
