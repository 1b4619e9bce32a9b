"""What each card does, in words."""

from turnlog.engine import Card, Who, count, listing, say, sentences
from turnlog.games.machi_koro.board import Cards
from turnlog.games.machi_koro.rules.income import MALL_ICONS
from turnlog.games.machi_koro.towns import Position, Setup, copies
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

COLOURS = {
    pb.COLOUR_BLUE: "#1f63b5",
    pb.COLOUR_GREEN: "#1e7d45",
    pb.COLOUR_RED: "#b5342a",
    pb.COLOUR_PURPLE: "#6f3a96",
}
LANDMARK_COLOUR = "#a86400"
ICONS = {
    "wheat": say("wheat"),
    "cow": say("cow"),
    "bread": say("bread"),
    "cup": say("cup"),
    "gear": say("gear"),
    "tower": say("tower"),
    "factory": say("factory"),
    "fruit": say("fruit"),
}


def name(setup: Setup, card_id: str) -> str:
    board = setup.board
    return (board.establishments.get(card_id) or board.landmarks[card_id]).name


def numbers(card: pb.Establishment) -> str:
    return "/".join(map(str, card.activates_on))


def coins(number: int) -> str:
    return count(number, "coin")


def icon_name(icon: str) -> str:
    return ICONS.get(icon, icon)


def effect(card: pb.Establishment) -> str:
    """In a few words, for a card's face."""
    amount = coins(card.amount)
    if card.per_icon:
        amount = say("{coins} per {icon}", coins=amount, icon=icon_name(card.per_icon))
    match card.colour, card.effect:
        case pb.COLOUR_BLUE, _:
            return say("{amount}, any turn", amount=amount)
        case pb.COLOUR_GREEN, _:
            return say("{amount}, your turn", amount=amount)
        case pb.COLOUR_RED, _:
            return say("{amount} from who rolls", amount=amount)
        case _, pb.EFFECT_TAKE_FROM_ALL:
            return say("{amount} from each rival", amount=amount)
        case _, pb.EFFECT_TAKE_FROM_ONE:
            return say("{amount} from one rival", amount=amount)
    return say("Swap a card")


def _effect_in_full(board: Cards, card: pb.Establishment) -> str:
    values = {"roll": listing(card.activates_on, "or"), "coins": coins(card.amount)}
    match card.colour, card.effect:
        case pb.COLOUR_BLUE, _:
            text = say("When anyone rolls {roll}, the bank pays you {coins}.", **values)
        case pb.COLOUR_GREEN, _:
            text = say("When you roll {roll}, the bank pays you {coins}.", **values)
        case pb.COLOUR_RED, _:
            text = say("When a rival rolls {roll}, that rival pays you {coins}.", **values)
        case _, pb.EFFECT_TAKE_FROM_ALL:
            text = say("When you roll {roll}, each rival pays you {coins}.", **values)
        case _, pb.EFFECT_TAKE_FROM_ONE:
            text = say("When you roll {roll}, a rival of your choice pays you {coins}.", **values)
        case _:
            text = say(
                "When you roll {roll}, you may swap a card with a rival.", roll=values["roll"]
            )
    if not card.per_icon:
        return text
    counted = listing(
        (c.name for c in board.establishments.values() if c.icon == card.per_icon), "or"
    )
    return sentences(text, say("That is for each {cards} that you own.", cards=counted))


def is_mall_narrow(setup: Setup) -> bool:
    return setup.options.mall_bonus == pb.MALL_BONUS_CUP_BREAD


def power(landmark: pb.Landmark, is_narrow: bool) -> str:
    match landmark.power:
        case pb.POWER_TWO_DICE:
            return say("You may roll two dice.")
        case pb.POWER_BONUS_COIN if is_narrow:
            return say(
                "Cards with {icons} pay 1 more.", icons=listing(map(icon_name, MALL_ICONS), "or")
            )
        case pb.POWER_BONUS_COIN:
            return say("Red and green cards pay 1 more.")
        case pb.POWER_EXTRA_TURN:
            return say("Doubles earn another turn.")
        case pb.POWER_REROLL:
            return say("You may reroll once a turn.")
    return ""


def establishment_card(board: Cards, card_id: str, pile: int, owned: tuple[int, ...]) -> Card:
    card = board.establishments[card_id]
    facts: list[tuple[str, int | str]] = [
        (say("Cost"), coins(card.cost)),
        (say("Left to buy"), pile),
    ]
    for seat, number in enumerate(owned, start=1):
        if number:
            facts.append((say("{who} {:owns|own}", who=Who(seat)), number))
    return Card(card.name, facts, _effect_in_full(board, card), COLOURS[card.colour])


def stock_of(position: Position, card: pb.Establishment) -> tuple[int, tuple[int, ...]]:
    """How many copies are in the supply, and how many each seat has."""
    owned = tuple(copies(position, seat, card) for seat in position.all_seats)
    return position.state.supply.get(card.id, 0), owned


def landmark_card(board: Cards, card_id: str, is_narrow: bool, is_built: bool) -> Card:
    landmark = board.landmarks[card_id]
    facts = [
        (say("Cost"), coins(landmark.cost)),
        (say("Built"), say("Yes") if is_built else say("No")),
    ]
    return Card(landmark.name, facts, power(landmark, is_narrow), LANDMARK_COLOUR)
