"""Facts, commands and cards in words."""

from google.protobuf.message import Message

from turnlog.engine import Step, count, listing
from turnlog.games.machi_koro.rules.income import MALL_ICONS
from turnlog.games.machi_koro.towns import Setup
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


def name(setup: Setup, card_id: str) -> str:
    board = setup.board
    return (board.establishments.get(card_id) or board.landmarks[card_id]).name


def numbers(card: pb.Establishment) -> str:
    return "/".join(map(str, card.activates_on))


def describe(setup: Setup, fact: Message) -> str:
    match fact:
        case pb.TownFounded():
            cards = [c.name for c in setup.board.establishments.values() if c.starting_copies]
            return f"Seat {fact.seat} starts with {listing([*cards, count(fact.coins, 'coin')])}."
        case pb.SupplyLaid():
            return f"The supply is laid out in {count(len(fact.piles), 'pile')}."
        case pb.TurnStarted():
            return f"Seat {fact.seat} begins {'an extra' if fact.extra else 'a'} turn."
        case pb.DiceRolled():
            total = f", making {sum(fact.faces)}" if len(fact.faces) > 1 else ""
            verb = "rerolls and gets" if fact.reroll else "rolls"
            return f"Seat {fact.seat} {verb} {listing(fact.faces)}{total}."
        case pb.RollKept():
            return f"Seat {fact.seat} keeps the roll."
        case pb.ExtraTurnEarned():
            return f"The double earns seat {fact.seat} another turn."
        case pb.IncomePaid():
            return _income(setup, fact)
        case pb.CardsSwapped():
            gave, took = name(setup, fact.gave), name(setup, fact.took)
            return f"Seat {fact.seat} swaps its {gave} for seat {fact.other_seat}'s {took}."
        case pb.SwapDeclined():
            return f"Seat {fact.seat} swaps nothing."
        case pb.EstablishmentBought():
            card = name(setup, fact.establishment)
            return f"Seat {fact.seat} buys one {card} for {count(fact.paid, 'coin')}."
        case pb.LandmarkBuilt():
            landmark = name(setup, fact.landmark)
            return f"Seat {fact.seat} builds its {landmark} for {count(fact.paid, 'coin')}."
        case pb.NothingBought():
            return f"Seat {fact.seat} buys nothing."
        case pb.MatchWon():
            return f"Seat {fact.seat} has built every landmark."
    return ""


def _income(setup: Setup, paid: pb.IncomePaid) -> str:
    payer = f"Seat {paid.payer}" if paid.payer else "The bank"
    cards = name(setup, paid.establishment) + (f" ×{paid.copies}" if paid.copies > 1 else "")
    if not paid.amount:
        return f"{payer} has no coins to pay for seat {paid.payee}'s {cards}."
    short = f", all it has of the {paid.owed} owed" if paid.amount < paid.owed else ""
    return f"{payer} pays {count(paid.amount, 'coin')} to seat {paid.payee} for {cards}{short}."


def explain(setup: Setup, fact: Message) -> list[Step]:
    if not isinstance(fact, pb.IncomePaid):
        return []
    card = setup.board.establishments[fact.establishment]
    each = fact.rate * fact.icons
    steps = [Step("MK-17", f"{card.name} pays {fact.rate} on a roll of {numbers(card)}.")]
    if card.per_icon:
        icons = count(fact.icons, f"{card.per_icon} card")
        steps.append(Step("MK-27", f"That is for each of {icons}: {each}."))
    if fact.mall_bonus:
        steps.append(Step("MK-28", f"The Shopping Mall adds 1: {each + fact.mall_bonus}."))
    if fact.copies > 1:
        steps.append(Step("MK-17", f"Each of {fact.copies} copies pays: {fact.owed}."))
    if fact.amount < fact.owed:
        steps.append(Step("MK-24", f"Seat {fact.payer} has {fact.amount}; the rest is cancelled."))
    return steps


def label(setup: Setup, command: Message) -> str:
    match command:
        case pb.Roll():
            return "Roll two dice" if command.two_dice else "Roll one die"
        case pb.Keep():
            return "Keep the roll"
        case pb.Reroll():
            return "Roll again"
        case pb.TakeFrom():
            return f"Take coins from seat {command.seat}"
        case pb.Swap():
            give, take = name(setup, command.give), name(setup, command.take)
            return f"Swap your {give} for seat {command.seat}'s {take}"
        case pb.DeclineSwap():
            return "Swap nothing"
        case pb.Buy():
            card = setup.board.establishments[command.establishment]
            return f"Buy {card.name} for {card.cost} (on {numbers(card)}: {effect(card)})"
        case pb.Build():
            landmark = setup.board.landmarks[command.landmark]
            does = f" ({power(setup, landmark)})" if landmark.power else ""
            return f"Build {landmark.name} for {landmark.cost}{does}"
    return "Buy nothing"


def effect(card: pb.Establishment) -> str:
    amount = f"{card.amount} per {card.per_icon}" if card.per_icon else str(card.amount)
    purple = {
        pb.EFFECT_TAKE_FROM_ALL: f"{amount} from each seat",
        pb.EFFECT_TAKE_FROM_ONE: f"{amount} from one seat",
        pb.EFFECT_SWAP: "swap a card",
    }
    return {
        pb.COLOUR_BLUE: f"{amount}, any turn",
        pb.COLOUR_GREEN: f"{amount}, own turn",
        pb.COLOUR_RED: f"{amount} from the roller",
    }.get(card.colour) or purple[card.effect]


def power(setup: Setup, landmark: pb.Landmark) -> str:
    narrow = setup.options.mall_bonus == pb.MALL_BONUS_CUP_BREAD
    return {
        pb.POWER_TWO_DICE: "may roll two dice",
        pb.POWER_BONUS_COIN: f"+1 on {listing(MALL_ICONS) if narrow else 'red and green'}",
        pb.POWER_EXTRA_TURN: "doubles earn a turn",
        pb.POWER_REROLL: "one reroll a turn",
    }.get(landmark.power, "")
