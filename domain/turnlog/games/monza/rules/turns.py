"""Setting up, passing the turn, and ending the race with the round."""

from turnlog.games.monza.board import COLOURS, FINISH
from turnlog.games.monza.cars import Position, Table, car, finishers, winners
from turnlog.monza.v1 import monza_pb2 as pb


def setup(table: Table) -> None:
    professional = table.board.professional
    for seat, colour in table.board.cars.items():
        tiles = COLOURS if professional else []
        placed = pb.CarPlaced(seat=seat, colour=colour, accelerators=tiles, extra_roll=professional)
        table.emit("MZ-30" if professional else "MZ-2", placed)
    _start_round(table)


def pass_the_turn(table: Table) -> None:
    order = table.board.order
    if not _start_turn(table, order[order.index(table.state.mover) + 1 :]):
        _end_round(table)


def _start_round(table: Table) -> None:
    table.emit("MZ-4", pb.RoundStarted(round=table.state.round + 1))
    _start_turn(table, table.board.order)


def _start_turn(table: Table, seats: list[int]) -> bool:
    """Give the turn to the first of the seats that is still racing, if any is."""
    for seat in seats:
        if car(table, seat).space != FINISH:
            table.emit("MZ-4", pb.TurnStarted(seat=seat))
            return True
        table.emit("MZ-45", pb.TurnSkipped(seat=seat))
    return False


def _end_round(table: Table) -> None:
    counts = finishers(table)
    if not counts and table.state.round < table.board.round_limit:
        _start_round(table)
        return
    home = [pb.CarFinished(seat=seat, count=count) for seat, count in counts.items()]
    ended = pb.RaceEnded(round=table.state.round, finishers=home, winners=winners(table))
    table.emit(ending_rule(table), ended)
    for seat in ended.winners:
        table.emit("MZ-5", pb.TrophyTaken(seat=seat))


def ending_rule(position: Position) -> str:
    if len(winners(position)) > 1:
        return "MZ-28"
    return {0: "MZ-29", 1: "MZ-25"}.get(len(finishers(position)), "MZ-26")
