"""Marks a view's commands with what they were offered for, and refuses lapsed ones (GEN-3)."""

from functools import lru_cache

from google.protobuf.message import Message

from turnlog.engine.errors import Refusal
from turnlog.engine.game import AnyPosition
from turnlog.match.model.state import MatchState
from turnlog.match.rules.preconditions import require_under_way
from turnlog.v1.envelope_pb2 import Command, OfferedFor


class Marker:
    """For one seat's view of one state."""

    __slots__ = ("_decision_id", "_is_side_command", "_position", "_seat", "_seq")

    def __init__(self, match_state: MatchState, position: AnyPosition, seat: int) -> None:
        decision = match_state.decision_of(seat)
        self._decision_id = decision.decision_id if decision else 0
        self._is_side_command = match_state.config.game.is_side_command
        self._position, self._seat, self._seq = position, seat, match_state.seq

    def mark(self, command: Message) -> bytes:
        """A serialised Command, to be merged with the command's own envelope."""
        if self._decision_id and not self._is_side_command(self._position, self._seat, command):
            return _mark(self._seq, self._decision_id)
        return _mark(self._seq, 0)


@lru_cache(maxsize=1024)
def _mark(seq: int, decision_id: int) -> bytes:
    return Command(offered_for=OfferedFor(seq=seq, decision_id=decision_id)).SerializeToString()


def require_still_offered(head: MatchState, seat: int, mark: OfferedFor) -> None:
    if mark.decision_id:
        require_open_decision(head, seat, mark.decision_id)
    require_under_way(head)
    if not head.last_move_seqs[seat - 1] <= mark.seq <= head.seq:
        raise Refusal("GEN-3", "Too late: play has moved on since that command was offered.")


def require_open_decision(head: MatchState, seat: int, decision_id: int) -> None:
    require_under_way(head)
    decision = head.decision_of(seat)
    if decision is None or decision.decision_id != decision_id:
        raise Refusal("GEN-3", "Too late: that decision is no longer open.")
