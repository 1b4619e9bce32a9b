"""A heist: the target, the two secret dials, and the loot."""

from turnlog.engine import Refusal
from turnlog.games.monopoly_go.board import IMAGES
from turnlog.games.monopoly_go.players import Table, fits, player, require_block, require_target
from turnlog.games.monopoly_go.rules.turns import carry_on, wins_with
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


def start_heist(table: Table, seat: int, command: pb.StartHeist) -> None:
    require_target(table, seat, command.target)

    table.emit("GO-41", pb.HeistStarted(seat=seat, target=command.target))


def set_dial(table: Table, seat: int, command: pb.SetDial) -> None:
    if command.image not in IMAGES:
        raise Refusal("GO-42", "The images on the dial are 0, 1 and 2.")

    table.emit("GO-42", pb.DialSet(seat=seat, image=command.image))
    state = table.state
    attacker, target = player(table, state.attacker), player(table, state.target)
    if attacker.dial_set and target.dial_set:
        matched = attacker.dial == target.dial
        revealed = pb.DialsRevealed(
            seat=state.attacker,
            target=state.target,
            attacker_image=attacker.dial,
            target_image=target.dial,
        )
        table.emit("GO-44" if matched else "GO-43", revealed)
        if not matched:
            carry_on(table)


def spin_dial(table: Table, seat: int, command: pb.SpinDial) -> None:
    set_dial(table, seat, pb.SetDial(image=table.dice.pick(len(IMAGES))))


def steal_block(table: Table, seat: int, command: pb.StealBlock) -> None:
    target, colour = table.state.target, command.colour
    require_block(table, target, colour, "GO-44")
    if command.keep and not fits(table, seat, colour):
        raise Refusal(
            "GO-45", "You have no room for {colour}: that block must go to the tray.", colour=colour
        )

    table.emit("GO-44", pb.BlockStolen(seat=seat, target=target, colour=colour, kept=command.keep))
    if not wins_with(table, seat, colour):
        carry_on(table)
