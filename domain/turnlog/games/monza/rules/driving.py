"""A move: the dice, the steps that they pay for, and the bump at its end."""

from turnlog.engine import Refusal
from turnlog.games.monza.board import COLOURS, EVERY_LANE, FINISH, START
from turnlog.games.monza.cars import (
    DICE,
    TURBO_DICE,
    Table,
    can_go_on,
    car,
    colour_name,
    count_of,
    die_steps,
    seats_on,
    space_name,
    space_of,
    unspent,
)
from turnlog.games.monza.rules import bonus
from turnlog.games.monza.rules.steps import space_ahead
from turnlog.monza.v1 import monza_pb2 as pb


def roll(table: Table, seat: int, command: pb.Roll) -> None:
    table.emit("MZ-6", pb.DiceRolled(seat=seat, faces=_throw(table, seat, DICE)))
    _end_if_stuck(table, seat)


def reroll(table: Table, seat: int, command: pb.Reroll) -> None:
    own, dice = car(table, seat), sorted(command.dice)
    if not own.extra_roll:
        raise Refusal("MZ-31", "You have no extra-roll tile.")
    if own.steps:
        raise Refusal("MZ-32", "Dice can be rolled again only before your first step.")
    if not dice or len(set(dice)) < len(dice) or not set(dice) <= set(range(DICE)):
        raise Refusal("MZ-31", "Name one to six different dice, by their indices from 0 to 5.")

    table.emit("MZ-31", pb.DiceRerolled(seat=seat, dice=dice, faces=_throw(table, seat, len(dice))))
    _end_if_stuck(table, seat)


def roll_turbo(table: Table, seat: int, command: pb.RollTurbo) -> None:
    if not table.board.professional:
        raise Refusal("MZ-37", "There is no turbo roll in basic mode.")
    if len(table.state.dice) > DICE:
        raise Refusal("MZ-38", "You have had this turn's turbo roll.")
    if unspent(table):
        raise Refusal("MZ-37", "A turbo roll needs all six dice to be spent.")

    table.emit("MZ-37", pb.TurboRolled(seat=seat, faces=_throw(table, seat, TURBO_DICE)))
    _end_if_stuck(table, seat)


def _throw(table: Table, seat: int, dice: int) -> list[pb.Colour.ValueType]:
    return [COLOURS[table.dice.roll(seat) - 1] for _ in range(dice)]


def step(table: Table, seat: int, command: pb.Step) -> None:
    _take_step(table, seat, command)
    _end_if_stuck(table, seat)


def drive(table: Table, seat: int, command: pb.Drive) -> None:
    """A refusal at any step drops the table, and with it the steps before (MZ-46)."""
    if not command.steps:
        raise Refusal("MZ-46", "A path needs at least one step.")
    for number, one in enumerate(command.steps, start=1):
        try:
            _take_step(table, seat, one)
        except Refusal as refusal:
            raise Refusal(
                refusal.rule,
                "Step {number} of the path: {reason}",
                number=number,
                reason=refusal.message,
            ) from None
    if command.stop:
        stop(table, seat, pb.Stop())
    else:
        _end_if_stuck(table, seat)


def stop(table: Table, seat: int, command: pb.Stop) -> None:
    if table.board.must_move and (ahead := die_steps(table, seat)):
        colour, space = colour_name(ahead[0].colour), space_name(ahead[0].id)
        raise Refusal(
            "MZ-17",
            "You cannot stop while a die fits: {colour} takes you to {space}.",
            colour=colour,
            space=space,
        )

    _end_move(table, seat)


def _take_step(table: Table, seat: int, command: pb.Step) -> None:
    own, there = car(table, seat), space_ahead(table, seat, command.space)
    stepped = pb.CarStepped(seat=seat, origin=own.space, space=there.id, colour=there.colour)
    if command.tile:
        if there.colour not in own.accelerators:
            rule = "MZ-34" if table.board.professional else "MZ-33"
            raise Refusal(
                rule,
                "You have no {colour} accelerator tile.",
                colour=colour_name(there.colour),
            )
        stepped.uncounted = table.options.count_dice_only
    else:
        dice = enumerate(table.state.dice)
        fitting = [index for index, die in dice if die.face == there.colour and not die.spent]
        if not fitting:
            colour = colour_name(there.colour)
            raise Refusal(
                "MZ-7",
                "{space} is {colour}, and you have no {colour} die to spend.",
                space=space_name(there.id),
                colour=colour,
            )
        stepped.die = fitting[0]

    table.emit("MZ-33" if command.tile else "MZ-7", stepped)
    if there.id == FINISH:
        table.emit("MZ-14", pb.CarFinished(seat=seat, count=count_of(own)))


def _end_if_stuck(table: Table, seat: int) -> None:
    if not can_go_on(table, seat):
        _end_move(table, seat)


def _end_move(table: Table, seat: int) -> None:
    own, left = car(table, seat), len(unspent(table))
    table.emit("MZ-19", pb.MoveEnded(seat=seat, space=own.space, steps=own.steps, unused_dice=left))
    _bump(table, seat)
    bonus.offer(table, seat)


def _bump(table: Table, mover: int) -> None:
    here = space_of(table, mover)
    others = [seat for seat in seats_on(table, here.id) if seat != mover]
    if here.lane == EVERY_LANE or not others:
        return
    lane, path = table.board.lanes[here.lane], []
    for space in reversed(lane[: lane.index(here)]):
        path.append(space.id)
        if not space.is_tyre and not seats_on(table, space.id):
            break
    else:
        path.append(START)
    table.emit("MZ-20", pb.CarBumped(seat=others[0], mover=mover, origin=here.id, path=path))
