"""The build phase: duties, the race for blocks, and tiles played from the hand."""

from turnlog.engine import Refusal, Who
from turnlog.games.monopoly_go.players import (
    Position,
    Table,
    builders,
    can_meet_duty,
    fits,
    height,
    in_tray,
    player,
    require_colour,
    turn_order,
)
from turnlog.games.monopoly_go.rules.turns import carry_on, wins_with
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

DUTY_RULES = {pb.DUTY_COLOUR: "GO-18", pb.DUTY_BAG: "GO-29", pb.DUTY_GO: "GO-25"}


def take_block(table: Table, seat: int, command: pb.TakeBlock) -> None:
    own, colour = player(table, seat), command.colour
    if not own.duty:
        raise Refusal("GO-18", "You have no duty that lets you take a block.")
    rule = DUTY_RULES[own.duty]
    require_colour(table, colour, rule)
    if own.duty == pb.DUTY_COLOUR and colour != own.duty_colour:
        raise Refusal(
            rule,
            "You landed on {duty_colour}, so that is the colour you take.",
            duty_colour=own.duty_colour,
        )
    if not in_tray(table, colour):
        raise Refusal(
            "GO-22", "The last {colour} block has been taken. Choose again.", colour=colour
        )
    if not fits(table, seat, colour):
        raise Refusal(
            "GO-19", "You have no {colour} stack, and no empty spot to start one.", colour=colour
        )

    table.emit(
        rule, pb.BlockTaken(seat=seat, colour=colour, height=height(table, seat, colour) + 1)
    )
    if not wins_with(table, seat, colour):
        settle(table, taker=seat)


def refuse_if_beaten(position: Position, seat: int) -> None:
    """Tell the loser of a race what happened, though the turn may have moved on meanwhile."""
    own = player(position, seat)
    if own.beaten_by and not own.duty:
        raise Refusal(
            "GO-22",
            "Too late: {who} took the last block that you could use.",
            who=Who(own.beaten_by),
        )


def queue_attack(table: Table, seat: int, command: pb.QueueAttack) -> None:
    if player(table, seat).duty != pb.DUTY_GO:
        raise Refusal("GO-25", "Only GO or a GO button lets you choose an attack.")
    if command.attack not in (pb.ATTACK_HEIST, pb.ATTACK_SHUTDOWN):
        raise Refusal("GO-25", "The attack must be a heist or a shutdown.")

    table.emit("GO-26", pb.AttackQueued(seat=seat, attack=command.attack))
    settle(table)


def play_tile(table: Table, seat: int, command: pb.PlayTile) -> None:
    own, tile = player(table, seat), command.tile
    if own.duty:
        raise Refusal("GO-32", "Meet your duty before you play a tile.")
    if tile not in (pb.TILE_MR_MONOPOLY, pb.TILE_GO_BUTTON):
        raise Refusal("GO-32", "Only Mr. Monopoly and the GO button are played while building.")
    if tile not in own.hand:
        raise Refusal("GO-32", "You do not hold that tile.")
    if tile == pb.TILE_MR_MONOPOLY and own.marker == table.board.track_end:
        raise Refusal("GO-33", "Your marker is already at the end of its track.")

    table.emit("GO-32", pb.TileUsed(seat=seat, tile=tile))
    if tile == pb.TILE_MR_MONOPOLY:
        _advance_marker(table, seat, "GO-33")
    else:
        table.emit("GO-34", pb.DutyGiven(seat=seat, duty=pb.DUTY_GO))
    settle(table)


def finish_building(table: Table, seat: int, command: pb.FinishBuilding) -> None:
    if player(table, seat).duty:
        raise Refusal("GO-36", "You cannot finish while you have a duty to meet.")

    table.emit("GO-36", pb.BuildingFinished(seat=seat))
    settle(table)


def resign(table: Table, seat: int) -> None:
    """A block that would have won no longer fits the seat, which may close its duty (GO-54)."""
    if table.state.phase == pb.PHASE_BUILD:
        settle(table)


def settle(table: Table, taker: int = 0) -> None:
    """Close the duties that cannot be met (GO-23), and end the phase if every seat is finished."""
    for seat in turn_order(table):
        if not can_meet_duty(table, seat):
            own = player(table, seat)
            missed = pb.DutyMissed(seat=seat, duty=own.duty, beaten_by=taker)
            if own.duty == pb.DUTY_BAG:
                table.emit("GO-30", missed)
            else:
                missed.colour = own.duty_colour
                missed.no_room = not fits(table, seat, own.duty_colour)
                table.emit("GO-23", missed)
                _advance_marker(table, seat, "GO-21")
    if not builders(table):
        carry_on(table)


def _advance_marker(table: Table, seat: int, rule: str) -> None:
    marker = player(table, seat).marker
    if marker < table.board.track_end:
        table.emit(rule, pb.MarkerAdvanced(seat=seat, position=marker + 1))
