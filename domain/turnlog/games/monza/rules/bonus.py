"""The bonus step of professional mode, which comes between a move and the next turn."""

from turnlog.engine import Refusal
from turnlog.games.monza.board import FINISH
from turnlog.games.monza.cars import Table, bonus_steps, car, count_of
from turnlog.games.monza.rules.steps import space_ahead
from turnlog.games.monza.rules.turns import pass_the_turn
from turnlog.monza.v1 import monza_pb2 as pb


def offer(table: Table, mover: int) -> None:
    if table.board.professional:
        colour, mover_only = table.state.last_colour, table.options.bonus == pb.BONUS_MOVER_ONLY
        for seat in [mover] if mover_only else table.all_seats:
            if table.board.cars[seat] == colour and bonus_steps(table, seat):
                rule = "MZ-41" if mover_only else "MZ-40"
                table.emit(rule, pb.BonusOffered(seat=seat, colour=colour))
                return
    pass_the_turn(table)


def take_bonus(table: Table, seat: int, command: pb.TakeBonus) -> None:
    own, there = car(table, seat), space_ahead(table, seat, command.space)
    if there not in bonus_steps(table, seat):
        raise Refusal(
            "MZ-43",
            "A bonus step needs an empty space, and {space} has a car on it.",
            space=there.id,
        )

    table.emit("MZ-43", pb.BonusTaken(seat=seat, origin=own.space, space=there.id))
    if there.id == FINISH:
        table.emit("MZ-45", pb.CarFinished(seat=seat, count=count_of(own)))
    pass_the_turn(table)


def decline_bonus(table: Table, seat: int, command: pb.DeclineBonus) -> None:
    table.emit("MZ-44", pb.BonusDeclined(seat=seat))
    pass_the_turn(table)
