"""The one purchase that ends a turn."""

from turnlog.engine import Refusal, count, quoted
from turnlog.games.machi_koro.rules.turns import end_turn
from turnlog.games.machi_koro.towns import (
    Position,
    Table,
    at_beginner_limit,
    copies,
    establishment,
    town,
    unbuilt,
)
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


def buy(table: Table, seat: int, command: pb.Buy) -> None:
    card = establishment(table, command.establishment)
    if refusal := bar_to_owning(table, seat, card):
        raise refusal
    require_coins(table, seat, card)

    table.emit("MK-39", pb.EstablishmentBought(seat=seat, establishment=card.id, paid=card.cost))
    end_turn(table)


def bar_to_owning(position: Position, seat: int, card: pb.Establishment) -> Refusal | None:
    """What, besides its price, keeps the seat from buying this card."""
    if not position.state.supply.get(card.id, 0):
        return Refusal("MK-42", "The {card} pile is empty.", card=card.name)
    if card.colour == pb.COLOUR_PURPLE and copies(position, seat, card):
        return Refusal("MK-44", "You may own only one {card}.", card=card.name)
    if at_beginner_limit(position, seat, card):
        return Refusal("MK-45", "You already have two copies of {card}.", card=card.name)
    return None


def build(table: Table, seat: int, command: pb.Build) -> None:
    landmark = table.board.landmarks.get(command.landmark)
    if landmark is None:
        raise Refusal(
            "MK-54", "There is no landmark called {landmark}.", landmark=quoted(command.landmark)
        )
    if landmark.id in town(table, seat).landmarks:
        raise Refusal("MK-39", "You have already built your {landmark}.", landmark=landmark.name)
    require_coins(table, seat, landmark)

    table.emit("MK-39", pb.LandmarkBuilt(seat=seat, landmark=landmark.id, paid=landmark.cost))
    if unbuilt(table, seat):
        end_turn(table)
    else:
        table.emit("MK-53", pb.MatchWon(seat=seat))


def purchase(
    position: Position, seat: int, card: pb.Establishment | pb.Landmark
) -> pb.Buy | pb.Build | None:
    """The command for a card that the seat can afford, unless it may not have that card."""
    if type(card) is pb.Establishment:
        card_id, supply = card.id, position.state.supply
        is_in_stock = card_id in supply and supply[card_id]  # That spares wording most refusals.
        may_own = is_in_stock and not bar_to_owning(position, seat, card)
        return pb.Buy(establishment=card_id) if may_own else None
    return None if card.id in town(position, seat).landmarks[:] else pb.Build(landmark=card.id)


def buy_nothing(table: Table, seat: int, command: pb.BuyNothing) -> None:
    table.emit("MK-40", pb.NothingBought(seat=seat))
    end_turn(table)


def require_coins(table: Table, seat: int, card: pb.Establishment | pb.Landmark) -> None:
    coins = town(table, seat).coins
    if coins < card.cost:
        price = count(card.cost, "coin")
        raise Refusal(
            "MK-41",
            "{card} costs {price}, and you have {coins}.",
            card=card.name,
            price=price,
            coins=coins,
        )
