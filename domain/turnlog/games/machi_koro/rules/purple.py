"""The purple cards: Stadium, TV Station and Business Center, in that order."""

from turnlog.engine import Refusal, Who
from turnlog.games.machi_koro.rules.income import pay
from turnlog.games.machi_koro.rules.turns import ask
from turnlog.games.machi_koro.towns import (
    Position,
    Table,
    at_beginner_limit,
    copies,
    establishment,
    payment_order,
    require_other_seat,
)
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


def is_active(position: Position, effect: pb.Effect.ValueType) -> bool:
    """Whether the roller owns the card with this effect, and rolled its number."""
    card = position.board.by_effect.get(effect)
    return (
        card is not None
        and sum(position.state.dice[:]) in card.activates_on[:]
        and copies(position, position.state.roller, card) > 0
    )


def activate(table: Table) -> None:
    if not table.board.purple[sum(table.state.dice[:])]:
        ask(table, "MK-39", pb.PHASE_BUY)
        return
    if is_active(table, pb.EFFECT_TAKE_FROM_ALL):
        stadium = table.board.by_effect[pb.EFFECT_TAKE_FROM_ALL]
        for payer in payment_order(table):
            pay(table, "MK-33", stadium, payer=payer, owner=table.state.roller)
    if is_active(table, pb.EFFECT_TAKE_FROM_ONE):
        ask(table, "MK-35", pb.PHASE_TV_TARGET)
    else:
        offer_swap(table)


def take_from(table: Table, seat: int, command: pb.TakeFrom) -> None:
    require_other_seat(table, command.seat, "MK-34")

    station = table.board.by_effect[pb.EFFECT_TAKE_FROM_ONE]
    pay(table, "MK-34", station, payer=command.seat, owner=seat)
    offer_swap(table)


def offer_swap(table: Table) -> None:
    if is_active(table, pb.EFFECT_SWAP):
        ask(table, "MK-37", pb.PHASE_SWAP)
    else:
        ask(table, "MK-39", pb.PHASE_BUY)


def swap(table: Table, seat: int, command: pb.Swap) -> None:
    require_other_seat(table, command.seat, "MK-36")
    if command.give in table.board.landmarks or command.take in table.board.landmarks:
        raise Refusal("MK-36", "Landmarks cannot be swapped.")
    give, take = establishment(table, command.give), establishment(table, command.take)
    if pb.COLOUR_PURPLE in (give.colour, take.colour):
        raise Refusal("MK-36", "Purple cards cannot be swapped.")
    if not copies(table, seat, give):
        raise Refusal("MK-36", "You have no {give} to give.", give=give.name)
    if not copies(table, command.seat, take):
        raise Refusal(
            "MK-36", "{who} {:has|have} no {take} to take.", who=Who(command.seat), take=take.name
        )
    if swap_breaks_limit(table, seat, give, command.seat, take):
        raise Refusal("MK-46", "That swap would leave a town with three cards of a kind.")

    swapped = pb.CardsSwapped(seat=seat, gave=give.id, other_seat=command.seat, took=take.id)
    table.emit("MK-36", swapped)
    ask(table, "MK-39", pb.PHASE_BUY)


def swap_breaks_limit(
    position: Position, seat: int, give: pb.Establishment, other: int, take: pb.Establishment
) -> bool:
    return give.id != take.id and (
        at_beginner_limit(position, seat, take) or at_beginner_limit(position, other, give)
    )


def decline_swap(table: Table, seat: int, command: pb.DeclineSwap) -> None:
    table.emit("MK-37", pb.SwapDeclined(seat=seat))
    ask(table, "MK-39", pb.PHASE_BUY)
