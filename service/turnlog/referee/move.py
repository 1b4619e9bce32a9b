"""A seat's command, with the conditions that its sender put on it."""

from typing import NamedTuple

from turnlog.engine import Refusal
from turnlog.match.model.actions import SEAT, Action
from turnlog.match.model.state import MatchState
from turnlog.match.rules.judge import require_under_way
from turnlog.referee.failure import Failure
from turnlog.v1.errors_pb2 import ERROR_REASON_STALE_SEQ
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
            require_under_way(head)
            decision = head.decision_of(seat)
            if decision is None or decision.decision_id != request.decision_id:
                raise Refusal("GEN-3", "Too late: that decision is no longer open.")
        return Action.sending(SEAT, seat, request.command, request.dice)
