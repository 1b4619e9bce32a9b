"""A bot that buys what will earn most before the match ends, then races for the landmarks."""

from random import Random

from google.protobuf.message import Message

from turnlog.games.machi_koro.rules import decisions
from turnlog.games.machi_koro.rules.income import icons_counted, mall_bonus
from turnlog.games.machi_koro.towns import Position, copies, has_power, town, unbuilt
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

ONE_DIE = dict.fromkeys(range(1, 7), 1 / 6)
TWO_DICE = {result: (6 - abs(result - 7)) / 36 for result in range(2, 13)}
SWAP_WORTH = 2
"""What a swap is taken to be worth, in coins."""


def choose(position: Position, seat: int, rng: Random) -> Message:
    match position.state.phase:
        case pb.PHASE_ROLL:
            return pb.Roll(two_dice=odds(position, seat) is TWO_DICE)
        case pb.PHASE_REROLL:
            chances = TWO_DICE if len(position.state.dice) == 2 else ONE_DIE
            now = takings(position, seat, sum(position.state.dice))
            return pb.Keep() if now >= expected(position, seat, chances) else pb.Reroll()
        case pb.PHASE_SWAP:
            return best_swap(position, seat)
        case pb.PHASE_BUY:
            return best_purchase(position, seat, rng)
    return decisions.default(position, seat)


def payout(position: Position, seat: int, card: pb.Establishment) -> int:
    """What one copy brings its owner each time it activates."""
    if card.effect == pb.EFFECT_SWAP:
        return SWAP_WORTH
    base = card.amount * icons_counted(position, seat, card)
    payers = position.seats - 1 if card.effect == pb.EFFECT_TAKE_FROM_ALL else 1
    return base and base * payers + mall_bonus(position, seat, card)


def takings(position: Position, seat: int, result: int) -> int:
    """What the seat gains when it rolls this result itself."""
    total = 0
    for card in position.board.activated[result]:
        if card.colour != pb.COLOUR_RED:
            owned = copies(position, seat, card)
            total += owned and owned * payout(position, seat, card)
        else:
            owed = sum(copies(position, other, card) for other in position.seats_after(seat))
            total -= min(owed * card.amount, town(position, seat).coins)
    return total


def expected(position: Position, seat: int, chances: dict[int, float]) -> float:
    return sum(chance * takings(position, seat, result) for result, chance in chances.items())


def odds(position: Position, seat: int) -> dict[int, float]:
    """The chances of each result, if the seat rolls as many dice as suits it."""
    two = has_power(position, seat, pb.POWER_TWO_DICE) and (
        expected(position, seat, TWO_DICE) > expected(position, seat, ONE_DIE)
    )
    return TWO_DICE if two else ONE_DIE


def income_per_round(position: Position, seat: int) -> dict[str, float]:
    """What one copy of each card would earn the seat in a round."""
    all_odds = {roller: odds(position, roller) for roller in position.all_seats}
    rollers = {pb.COLOUR_BLUE: list(position.all_seats), pb.COLOUR_RED: position.seats_after(seat)}
    return {
        card.id: payout(position, seat, card)
        * sum(
            all_odds[roller].get(result, 0)
            for roller in rollers.get(card.colour, [seat])
            for result in card.activates_on
        )
        for card in position.board.establishments.values()
    }


def best_swap(position: Position, seat: int) -> Message:
    worth = income_per_round(position, seat)
    gains = [(worth[s.take] - worth[s.give], s) for s in decisions.swaps(position, seat)]
    gain, swap = max(gains, key=lambda pair: pair[0], default=(0, None))
    return swap if swap is not None and gain > 0 else pb.DeclineSwap()


def best_purchase(position: Position, seat: int, rng: Random) -> Message:
    own, left = town(position, seat), unbuilt(position, seat)
    affordable = [landmark for landmark in left if landmark.cost <= own.coins]
    if affordable and (len(left) == 1 or affordable[-1].power != pb.POWER_TWO_DICE):
        return pb.Build(landmark=affordable[-1].id)

    worth = income_per_round(position, seat)
    income = sum(worth[card_id] * owned for card_id, owned in own.establishments.items())
    rounds_left = (sum(landmark.cost for landmark in left) - own.coins) / (income + 1)
    profits = [
        (worth[buy.establishment] * rounds_left - cost(position, buy) + rng.random() / 2, buy)
        for buy in decisions.legal(position, seat)
        if isinstance(buy, pb.Buy)
    ]
    profit, buy = max(profits, key=lambda pair: pair[0], default=(0, None))
    return buy if buy is not None and profit > 0.5 else decisions.default(position, seat)


def cost(position: Position, buy: pb.Buy) -> int:
    return position.board.establishments[buy.establishment].cost
