"""How a match ends, and how its seats are ranked."""

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Outcome, ranks_by
from turnlog.monopoly_common.model.position import Position, Table, contenders, player


def end_if_one_is_left(table: Table) -> bool:
    left = contenders(table)
    if len(left) == 1:
        _end(table, pb.ENDING_LAST_SEAT, left)
    return len(left) == 1


def end_at_round_limit(table: Table) -> None:
    scores = {seat: table.board.variant.score(table, seat) for seat in contenders(table)}
    best = max(scores.values())
    _end(table, pb.ENDING_ROUND_LIMIT, [seat for seat, score in scores.items() if score == best])


def end_at_goal(table: Table, seat: int) -> None:
    _end(table, pb.ENDING_GOAL, [seat])


def _end(table: Table, ending: pb.Ending.ValueType, winners: list[int]) -> None:
    table.emit(_rule(table, ending), pb.MatchEnded(ending=ending, winners=winners))


def _rule(position: Position, ending: pb.Ending.ValueType) -> str:
    cite = position.board.cite
    return {
        pb.ENDING_LAST_SEAT: cite.last_seat,
        pb.ENDING_ROUND_LIMIT: cite.round_limit,
        pb.ENDING_GOAL: cite.goal,
    }[ending]


def outcome(position: Position) -> Outcome | None:
    """Winners, then the other live seats by score, then the bankrupt, the latest first."""
    common = position.state.common
    if not common.ending:
        return None

    def merit(seat: int) -> tuple[int, ...]:
        if bankruptcy := player(position, seat).bankruptcy:
            return (0, bankruptcy)
        return (
            (2,) if seat in common.winners else (1, *position.board.variant.score(position, seat))
        )

    return Outcome(_rule(position, common.ending), ranks_by([merit(s) for s in position.all_seats]))
