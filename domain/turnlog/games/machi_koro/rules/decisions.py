"""What the roller is asked, what it may answer, and what a timeout answers."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from google.protobuf.message import Message

from turnlog.engine import Awaited, Refusal, enum_name, say
from turnlog.games.machi_koro.rules import buying, purple, rolling
from turnlog.games.machi_koro.towns import (
    Position,
    Table,
    has_power,
    payment_order,
    town,
    unbuilt,
)
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

COMMANDS: dict[type[Message], tuple[pb.Phase.ValueType, Callable[[Table, int, Any], None]]] = {
    pb.Roll: (pb.PHASE_ROLL, rolling.roll),
    pb.Keep: (pb.PHASE_REROLL, rolling.keep),
    pb.Reroll: (pb.PHASE_REROLL, rolling.reroll),
    pb.TakeFrom: (pb.PHASE_TV_TARGET, purple.take_from),
    pb.Swap: (pb.PHASE_SWAP, purple.swap),
    pb.DeclineSwap: (pb.PHASE_SWAP, purple.decline_swap),
    pb.Buy: (pb.PHASE_BUY, buying.buy),
    pb.Build: (pb.PHASE_BUY, buying.build),
    pb.BuyNothing: (pb.PHASE_BUY, buying.buy_nothing),
}

KINDS = {phase: enum_name(pb.Phase, phase) for phase in pb.Phase.values()}

OUT_OF_PHASE = {
    pb.PHASE_ROLL: ("MK-9", say("Your turn begins with a roll.")),
    pb.PHASE_REROLL: ("MK-13", say("First keep your roll, or roll again.")),
    pb.PHASE_TV_TARGET: ("MK-35", say("First name the seat that pays for your TV Station.")),
    pb.PHASE_SWAP: ("MK-37", say("First swap a card, or decline to.")),
    pb.PHASE_BUY: ("MK-54", say("All that is left of your turn is to buy one card, or nothing.")),
}


def decide(table: Table, seat: int, command: Message) -> None:
    phase, play = COMMANDS[type(command)]
    if phase == table.state.phase:
        play(table, seat, command)
    elif isinstance(command, pb.Reroll) and table.state.dice:
        if has_power(table, seat, pb.POWER_REROLL):
            raise Refusal("MK-14", "This roll is final: you get one chance a turn to reroll.")
        raise Refusal("MK-13", "You need the Radio Tower to roll again.")
    else:
        raise Refusal(*OUT_OF_PHASE[table.state.phase])


def awaited(position: Position) -> list[Awaited]:
    state = position.state
    return [] if state.winner else [Awaited(state.roller, KINDS[state.phase], state.decisions)]


def legal(position: Position, seat: int) -> Iterator[Message]:
    if seat != position.state.roller:
        return
    match position.state.phase:
        case pb.PHASE_ROLL:
            yield pb.Roll()
            if has_power(position, seat, pb.POWER_TWO_DICE):
                yield pb.Roll(two_dice=True)
        case pb.PHASE_REROLL:
            yield from (pb.Keep(), pb.Reroll())
        case pb.PHASE_TV_TARGET:
            yield from (pb.TakeFrom(seat=other) for other in payment_order(position))
        case pb.PHASE_SWAP:
            yield pb.DeclineSwap()
            yield from swaps(position, seat)
        case pb.PHASE_BUY:
            for card in position.board.within_means(town(position, seat).coins):
                if command := buying.purchase(position, seat, card):
                    yield command
            yield pb.BuyNothing()


def random_command(position: Position, seat: int, rng: Random) -> Message:
    """Draws among all purchases, or all swaps, until it has a legal one, so that none is listed."""
    phase, random = position.state.phase, rng.random
    if phase == pb.PHASE_ROLL:
        two_dice = random() < 0.5 and has_power(position, seat, pb.POWER_TWO_DICE)
        return pb.Roll(two_dice=True) if two_dice else pb.Roll()
    if phase == pb.PHASE_BUY:
        cards = position.board.within_means(position.state.towns[seat - 1].coins)
        while (drawn := int(random() * (len(cards) + 1))) < len(cards):
            if command := buying.purchase(position, seat, cards[drawn]):
                return command
        return pb.BuyNothing()
    if phase == pb.PHASE_SWAP:
        own = swappable(position, seat)
        theirs = [(s, card) for s in payment_order(position) for card in swappable(position, s)]
        while drawn := rng.randrange(len(own) * len(theirs) + 1):
            give, (other, take) = own[drawn % len(own)], theirs[(drawn - 1) // len(own)]
            if not purple.swap_breaks_limit(position, seat, give, other, take):
                return pb.Swap(give=give.id, seat=other, take=take.id)
        return pb.DeclineSwap()
    return rng.choice([*legal(position, seat)])


def swappable(position: Position, owner: int) -> list[pb.Establishment]:
    owned = town(position, owner).establishments
    return [card for name, card in position.board.not_purple if owned.get(name)]


def swaps(position: Position, seat: int) -> Iterator[pb.Swap]:
    own = swappable(position, seat)
    for other in payment_order(position):
        for take in swappable(position, other):
            for give in own:
                if not purple.swap_breaks_limit(position, seat, give, other, take):
                    yield pb.Swap(give=give.id, seat=other, take=take.id)


def default(position: Position, seat: int) -> Message:
    match position.state.phase:
        case pb.PHASE_ROLL:
            return pb.Roll()
        case pb.PHASE_REROLL:
            return pb.Keep()
        case pb.PHASE_TV_TARGET:
            richest = max(payment_order(position), key=lambda other: town(position, other).coins)
            return pb.TakeFrom(seat=richest)
        case pb.PHASE_SWAP:
            return pb.DeclineSwap()
    cheapest, *dearer = unbuilt(position, seat)
    would_win_after_resigning = seat in position.resigned and not dearer  # MK-55
    if cheapest.cost > town(position, seat).coins or would_win_after_resigning:
        return pb.BuyNothing()
    return pb.Build(landmark=cheapest.id)
