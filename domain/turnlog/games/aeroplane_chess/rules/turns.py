"""Setting up, rolling, moving, and passing the turn."""

from turnlog.aeroplane_chess.v1 import aeroplane_chess_pb2 as pb
from turnlog.engine import Refusal
from turnlog.games.aeroplane_chess.board import FINISH, HANGAR, PLANES
from turnlog.games.aeroplane_chess.fleets import (
    Plane,
    Table,
    bar_to_moving,
    finished,
    fleet,
    movable,
    race_is_over,
)
from turnlog.games.aeroplane_chess.rules.flight import Flight, sent_back


def setup(table: Table) -> None:
    for seat, colour in table.board.colours.items():
        table.emit("AIR-2", pb.FleetParked(seat=seat, colour=pb.Colour.values()[colour + 1]))
    table.emit("AIR-3", pb.TurnStarted(seat=table.options.first_seat or 1))


def roll(table: Table, seat: int) -> None:
    table.emit("AIR-4", pb.DieRolled(seat=seat, face=table.dice.roll(seat)))
    if table.state.sixes == 3 and table.options.third_six == pb.THIRD_SIX_PENALTY:
        _penalise(table, seat)
    else:
        _lose_a_useless_roll(table, seat)


def move(table: Table, seat: int, command: pb.Move) -> None:
    if command.plane not in PLANES:
        raise Refusal("AIR-35", "Your planes are numbered 0 to 3.")
    if refusal := bar_to_moving(table, command.plane):
        raise refusal
    if command.stay and not table.options.optional_flight:
        raise Refusal("AIR-29", "In this match a plane cannot turn down a jump or a shortcut.")

    for rule, fact in Flight(table, command).facts:
        table.emit(rule, fact)
    if finished(table, seat) < len(PLANES):
        _after_the_roll(table, seat)
        return
    table.emit("AIR-34", pb.FleetFinished(seat=seat, place=len(table.state.finishers) + 1))
    if race_is_over(table):
        table.emit(ending_rule(table.options), pb.RaceEnded())
    else:
        _pass_the_turn(table, seat)


def resign(table: Table, seat: int) -> None:
    if race_is_over(table):
        table.emit("AIR-41", pb.RaceEnded())
    elif table.state.phase == pb.PHASE_MOVE and seat == table.state.mover:
        _lose_a_useless_roll(table, seat)  # AIR-36 may have barred its only move.


def ending_rule(options: pb.Options) -> str:
    return "AIR-41" if options.play_on else "AIR-34"


def _lose_a_useless_roll(table: Table, seat: int) -> None:
    if not movable(table):
        table.emit("AIR-5", pb.RollLost(seat=seat))
        _after_the_roll(table, seat)


def _penalise(table: Table, seat: int) -> None:
    table.emit("AIR-38", pb.ThirdSixPenalised(seat=seat))
    for number in table.state.moved_planes:
        plane = Plane(seat, number, fleet(table, seat)[number])
        if HANGAR < plane.progress < FINISH:
            table.emit("AIR-38", sent_back(plane, pb.SETBACK_PENALTY, seat))
    _pass_the_turn(table, seat)


def _after_the_roll(table: Table, seat: int) -> None:
    if table.state.die == 6:
        table.emit("AIR-6", pb.ExtraRollEarned(seat=seat))
    else:
        _pass_the_turn(table, seat)


def _pass_the_turn(table: Table, seat: int) -> None:
    following = next(s for s in table.seats_after(seat) if s not in table.state.finishers)
    table.emit("AIR-3", pb.TurnStarted(seat=following))
