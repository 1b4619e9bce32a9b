"""Who is asked, what they may answer, and what a timeout answers."""

from collections.abc import Callable, Iterator
from typing import Any

from google.protobuf.message import Message

from turnlog.engine import Awaited, Refusal
from turnlog.engine.words import template
from turnlog.games.monza.cars import (
    DICE,
    Position,
    Table,
    bonus_steps,
    die_steps,
    may_reroll,
    may_turbo,
    tile_steps,
)
from turnlog.games.monza.rules import bonus, driving, routes
from turnlog.monza.v1 import monza_pb2 as pb

COMMANDS: dict[type[Message], tuple[pb.Phase.ValueType, Callable[[Table, int, Any], None]]] = {
    pb.Roll: (pb.PHASE_ROLL, driving.roll),
    pb.Step: (pb.PHASE_DRIVE, driving.step),
    pb.Drive: (pb.PHASE_DRIVE, driving.drive),
    pb.Stop: (pb.PHASE_DRIVE, driving.stop),
    pb.Reroll: (pb.PHASE_DRIVE, driving.reroll),
    pb.RollTurbo: (pb.PHASE_DRIVE, driving.roll_turbo),
    pb.TakeBonus: (pb.PHASE_BONUS, bonus.take_bonus),
    pb.DeclineBonus: (pb.PHASE_BONUS, bonus.decline_bonus),
}

OUT_OF_PHASE = {
    pb.PHASE_ROLL: ("MZ-6", template("Your turn begins with a roll.")),
    pb.PHASE_DRIVE: ("MZ-19", template("Your move is under way: drive on, or stop.")),
    pb.PHASE_BONUS: ("MZ-44", template("First take your bonus step, or decline it.")),
}


def decide(table: Table, seat: int, command: Message) -> None:
    phase, play = COMMANDS[type(command)]
    if phase != table.state.phase:
        raise Refusal(*OUT_OF_PHASE[table.state.phase])
    play(table, seat, command)


def awaited(position: Position) -> list[Awaited]:
    """A seat has one turn in a round, so the round's number can name that turn's one clock."""
    state = position.state
    if state.phase == pb.PHASE_BONUS:
        return [Awaited(state.bonus_seat, "bonus", state.decisions)]
    kind = "roll" if state.phase == pb.PHASE_ROLL else "drive"
    return [Awaited(state.mover, kind, state.decisions, state.round)] if state.phase else []


def may_draw(position: Position, decision: Awaited) -> bool:
    if decision.kind != "drive":
        return decision.kind == "roll"
    return may_turbo(position) or may_reroll(position, decision.seat)


def legal(position: Position, seat: int) -> Iterator[Message]:
    state = position.state
    if seat != (state.bonus_seat or state.mover):
        return
    match state.phase:
        case pb.PHASE_ROLL:
            yield pb.Roll()
        case pb.PHASE_DRIVE:
            yield from _legal_drives(position, seat)
        case pb.PHASE_BONUS:
            yield from (pb.TakeBonus(space=space.id) for space in bonus_steps(position, seat))
            yield pb.DeclineBonus()


def _legal_drives(position: Position, seat: int) -> Iterator[Message]:
    by_die = die_steps(position, seat)
    yield from (pb.Step(space=space.id) for space in by_die)
    yield from (pb.Step(space=space.id, tile=True) for space in tile_steps(position, seat))
    if may_turbo(position):
        yield pb.RollTurbo()
    if may_reroll(position, seat):
        spare = routes.dice_left_by(position, routes.furthest(position, seat))
        if 0 < len(spare) < DICE:
            yield pb.Reroll(dice=spare)
        yield pb.Reroll(dice=range(DICE))
    if not (by_die and position.board.must_move):
        yield pb.Stop()


def default(position: Position, seat: int) -> Message:
    if position.state.phase == pb.PHASE_ROLL:
        return pb.Roll()
    if position.state.phase == pb.PHASE_DRIVE:
        return routes.command_for(position, routes.furthest(position, seat))
    best = max(bonus_steps(position, seat), key=lambda space: space.end, default=None)
    return pb.TakeBonus(space=best.id) if best else pb.DeclineBonus()
