"""A seat's command, with the conditions that its sender put on it."""

from typing import Any, NamedTuple

from turnlog.engine import copy_of, require
from turnlog.failures import Failure
from turnlog.match.model.actions import SEAT, Action
from turnlog.match.model.state import MatchState
from turnlog.match.offered import require_open_decision, require_still_offered
from turnlog.match.signed.statement import signed_command
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.errors_pb2 import ERROR_REASON_STALE_SEQ
from turnlog.v1.log_pb2 import Signed
from turnlog.v1.match_service_pb2 import SubmitRequest


class Move(NamedTuple):
    seat: int
    request: SubmitRequest

    def action_at(self, head: MatchState) -> Action:
        """The action to judge, if the match is still where the sender took it to be."""
        seat, request = self
        head.require_seat(seat)
        if request.HasField("expected_seq") and request.expected_seq != head.seq:
            message = f"The match is at entry {head.seq}, not {request.expected_seq}. Look again."
            raise Failure(ERROR_REASON_STALE_SEQ, message, seq=head.seq)
        if request.decision_id:
            require_open_decision(head, seat, request.decision_id)
        command = command_of(request)
        if command.HasField("offered_for"):
            require_still_offered(head, seat, command.offered_for)
        action = Action.sending(SEAT, seat, command, request.dice)
        if request.HasField("signed"):
            action.signed, action.link = signature_in(request), request.link
        else:
            require(not request.link, "link", "comes only with a signed command")
        return action


def command_of(request: SubmitRequest) -> Command:
    if request.HasField("signed") and request.signed.WhichOneof("encoding"):
        return signed_command(request.signed)
    return request.command


def signature_in(request: Any) -> Signed | None:
    """Less any unknown fields, which nobody signed and the log must not keep."""
    if not request.HasField("signed"):
        return None
    signed: Signed = copy_of(request.signed)
    signed.DiscardUnknownFields()
    return signed
