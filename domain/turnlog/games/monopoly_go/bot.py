"""A bot that grows its tallest stack, saves GO buttons for the win, and attacks the leader."""

from random import Random

from google.protobuf.message import Message

from turnlog.games.monopoly_go.board import WINNING_HEIGHT
from turnlog.games.monopoly_go.players import (
    Position,
    available,
    colours_held,
    fits,
    height,
    in_tray,
    player,
    targets,
)
from turnlog.games.monopoly_go.rules import decisions
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

WORTH = (0, 1, 3, 9, 100)
"""What a stack of each height is taken to be worth."""


def choose(position: Position, seat: int, rng: Random) -> Message:
    state, own = position.state, player(position, seat)
    match state.phase:
        case pb.PHASE_BUILD if own.duty in (pb.DUTY_BAG, pb.DUTY_GO):
            return _free_choice(position, seat)
        case pb.PHASE_BUILD if not own.duty:
            return _tile(position, seat)
        case pb.PHASE_HEIST_TARGET:
            target = max(targets(position, seat), key=lambda t: _best_loot(position, seat, t)[0])
            return pb.StartHeist(target=target)
        case pb.PHASE_DIALS:
            # The referee's draw is secret, whereas a bot's seed need not be.
            return pb.SpinDial()
        case pb.PHASE_LOOT:
            colour = _best_loot(position, seat, state.target)[1]
            return pb.StealBlock(colour=colour, keep=fits(position, seat, colour))
        case pb.PHASE_DEFENCE if height(position, seat, state.threatened_colour) == 1:
            return pb.AllowShutdown()
        case pb.PHASE_MEGA:
            return pb.CallMegaShutdown(colour=_best_mega(position, seat)[1])
    return decisions.default(position, seat)


def _last_block(blocks: int) -> int:
    """What the top block of a stack adds to its worth."""
    return WORTH[blocks] - WORTH[blocks - 1]


def _free_choice(position: Position, seat: int) -> Message:
    def promise(colour: str) -> tuple[bool, int, int]:
        built, left = height(position, seat, colour), in_tray(position, colour)
        return built + left >= WINNING_HEIGHT, built, left

    colours = available(position, seat)
    if not colours:
        return pb.QueueAttack(attack=pb.ATTACK_SHUTDOWN)
    return pb.TakeBlock(colour=max(colours, key=promise))


def _tile(position: Position, seat: int) -> Message:
    """A tile in the hand cannot be attacked, so it is kept until it does the most."""
    own = player(position, seat)
    hand = list(own.hand)
    buttons = hand.count(pb.TILE_GO_BUTTON)
    if buttons and any(
        height(position, seat, colour) + min(buttons, in_tray(position, colour)) >= WINNING_HEIGHT
        for colour in available(position, seat)
    ):
        return pb.PlayTile(tile=pb.TILE_GO_BUTTON)
    in_reach = 0 < position.board.track_end - own.marker <= hand.count(pb.TILE_MR_MONOPOLY)
    if in_reach and _best_mega(position, seat)[0] >= WORTH[WINNING_HEIGHT - 1]:
        return pb.PlayTile(tile=pb.TILE_MR_MONOPOLY)
    return pb.FinishBuilding()


def _best_loot(position: Position, seat: int, target: int) -> tuple[int, str]:
    def gain(colour: str) -> int:
        kept = fits(position, seat, colour) and _last_block(height(position, seat, colour) + 1)
        return kept + _last_block(height(position, target, colour))

    return max((gain(colour), colour) for colour in colours_held(position, target))


def _best_mega(position: Position, seat: int) -> tuple[int, str]:
    return max(
        (sum(WORTH[height(position, other, c)] for other in position.seats_after(seat)), c)
        for c in position.board.colours
    )
