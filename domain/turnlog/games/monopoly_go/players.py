"""Lookups on the seats' boards, in the game's own words."""

from turnlog import engine
from turnlog.engine import Refusal, Who, listing, quoted
from turnlog.games.monopoly_go.board import WINNING_HEIGHT, Box
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

Setup = engine.Setup[pb.Options, Box]
Position = engine.Position[pb.State, pb.Options, Box]
Table = engine.Table[pb.State, pb.Options, Box]


def player(position: Position, seat: int) -> pb.Player:
    return position.state.players[seat - 1]


def turn_order(position: Position) -> list[int]:
    roller = position.state.roller
    return [roller, *position.seats_after(roller)]


def height(position: Position, seat: int, colour: str) -> int:
    return player(position, seat).stacks.get(colour, 0)


def tallest(position: Position, seat: int) -> int:
    return max(player(position, seat).stacks.values(), default=0)


def colours_held(position: Position, seat: int) -> list[str]:
    stacks = player(position, seat).stacks
    return [colour for colour in position.board.colours if colour in stacks]


def in_tray(position: Position, colour: str) -> int:
    return position.state.tray.get(colour, 0)


def fits(position: Position, seat: int, colour: str) -> bool:
    stacks = player(position, seat).stacks
    if colour not in stacks:
        return len(stacks) < position.board.spots
    return seat not in position.resigned or stacks[colour] + 1 < WINNING_HEIGHT  # GO-54


def is_available(position: Position, seat: int, colour: str) -> bool:
    return in_tray(position, colour) > 0 and fits(position, seat, colour)


def available(position: Position, seat: int) -> list[str]:
    return [colour for colour in position.board.colours if is_available(position, seat, colour)]


def can_meet_duty(position: Position, seat: int) -> bool:
    own = player(position, seat)
    if own.duty == pb.DUTY_COLOUR:
        return is_available(position, seat, own.duty_colour)
    return own.duty != pb.DUTY_BAG or bool(available(position, seat))


def is_unfinished(own: pb.Player) -> bool:
    return bool(own.duty or (own.hand and not own.finished_building))


def builders(position: Position) -> list[int]:
    """The seats that the build phase is waiting for (GO-37, GO-38)."""
    seats = [seat for seat in turn_order(position) if is_unfinished(player(position, seat))]
    return seats[:1] if position.options.build_order == pb.BUILD_ORDER_TURN_ORDER else seats


def targets(position: Position, attacker: int) -> list[int]:
    """The seats that can be attacked, clockwise from the attacker (GO-41)."""
    return [seat for seat in position.seats_after(attacker) if player(position, seat).stacks]


def require_colour(setup: Setup, colour: str, rule: str) -> None:
    if colour not in setup.board.blocks:
        known = listing(setup.board.colours, "or")
        raise Refusal(rule, "A block is {known}, not {colour}.", known=known, colour=quoted(colour))


def require_target(position: Position, attacker: int, target: int) -> None:
    if target not in targets(position, attacker):
        choice = listing(map(Who, targets(position, attacker)), "or")
        raise Refusal(
            "GO-41", "The target must be a rival who has a block: {choice}.", choice=choice
        )


def require_block(position: Position, owner: int, colour: str, rule: str) -> None:
    require_colour(position, colour, rule)
    if not height(position, owner, colour):
        raise Refusal(rule, "{who} {:has|have} no {colour} block.", who=Who(owner), colour=colour)
