"""When a seat may deal with the bank."""

from turnlog.engine import Refusal
from turnlog.games.monopoly.estate import Position


def may_invest(position: Position) -> bool:
    """Whether seats may build and redeem now (MON-29)."""
    return position.state.common.decision.kind in position.board.building_times


def may_raise_money(position: Position, seat: int) -> bool:
    """Whether the seat may sell and mortgage now (MON-69)."""
    decision = position.state.common.decision
    return decision.kind != "auction" or decision.seat == seat


def require_time_to_invest(position: Position, verb: str) -> None:
    if not may_invest(position):
        raise Refusal(
            "MON-29", "You cannot {verb} in the middle of a move. Request a pause.", verb=verb
        )


def require_time_to_raise_money(position: Position, seat: int, verb: str) -> None:
    if not may_raise_money(position, seat):
        raise Refusal(
            "MON-69", "During an auction you may {verb} only when it is your bid.", verb=verb
        )
