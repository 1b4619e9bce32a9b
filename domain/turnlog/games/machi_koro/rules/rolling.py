"""Rolling, and rolling again."""

from turnlog.engine import Refusal
from turnlog.games.machi_koro.rules import income, purple
from turnlog.games.machi_koro.rules.turns import ask
from turnlog.games.machi_koro.towns import Table, has_power
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


def roll(table: Table, seat: int, command: pb.Roll) -> None:
    built, landmark_with = table.state.towns[seat - 1].landmarks[:], table.board.landmark_with
    may_choose = landmark_with.get(pb.POWER_TWO_DICE) in built
    if command.two_dice and not may_choose:
        raise Refusal("MK-10", "You roll one die until you have built the Train Station.")

    faces = [table.dice.roll(seat)]
    if command.two_dice:
        faces.append(table.dice.roll(seat))
    table.emit("MK-11" if may_choose else "MK-10", pb.DiceRolled(seat=seat, faces=faces))
    if landmark_with.get(pb.POWER_REROLL) in built:
        ask(table, "MK-13", pb.PHASE_REROLL)
    else:
        play_final_roll(table, seat)


def keep(table: Table, seat: int, command: pb.Keep) -> None:
    table.emit("MK-13", pb.RollKept(seat=seat))
    play_final_roll(table, seat)


def reroll(table: Table, seat: int, command: pb.Reroll) -> None:
    faces = [table.dice.roll(seat) for _ in table.state.dice]
    table.emit("MK-15", pb.DiceRolled(seat=seat, faces=faces, reroll=True))
    play_final_roll(table, seat)


def play_final_roll(table: Table, seat: int) -> None:
    dice = table.state.dice
    if len(dice) == 2 and dice[0] == dice[1] and has_power(table, seat, pb.POWER_EXTRA_TURN):
        table.emit("MK-48", pb.ExtraTurnEarned(seat=seat))
    income.pay_out(table)
    purple.activate(table)
