"""Going to jail, and the ways out."""

from collections.abc import Iterator, Mapping

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Refusal, say
from turnlog.monopoly_common.model.position import (
    BANK,
    Position,
    Table,
    is_asked,
    player,
    require_cash,
)
from turnlog.monopoly_common.model.track import JAIL_ROLLS
from turnlog.monopoly_common.model.variant import Handler
from turnlog.monopoly_common.rules import moving, offers
from turnlog.monopoly_common.rules.payments import charge, listed, payment


def send_to_jail(table: Table, seat: int, rule: str = "") -> None:
    table.emit(rule or table.board.cite.go_to_jail, pb.Jailed(seat=seat, space=table.board.jail))


def pay_fine(table: Table, seat: int, command: pb.PayFine) -> None:
    rule = table.board.cite.jail_fine
    _require_jailed_and_yet_to_roll(table, seat, rule)
    if player(table, seat).failed_rolls >= table.board.fine_turns:
        raise Refusal(rule, "On your last turn in jail you must roll before you pay.")
    require_cash(table, seat, table.board.jail_fine, say("Leaving jail"))
    _charge_fine(table, rule, seat)
    table.emit(rule, pb.Released(seat=seat))


def use_card(table: Table, seat: int, command: pb.UseJailCard) -> None:
    rule = table.board.cite.jail_card
    _require_jailed_and_yet_to_roll(table, seat, rule)
    if command.deck not in player(table, seat).jail_cards:
        raise Refusal(rule, "You do not hold that deck's jail card.")
    return_card(table, rule, seat, command.deck)
    table.emit(rule, pb.Released(seat=seat))


def return_card(table: Table, rule: str, seat: int, deck: pb.Deck.ValueType) -> None:
    table.emit(rule, pb.JailCardReturned(seat=seat, deck=deck, card=table.board.jail_cards[deck]))
    offers.lapse_over(table, jail_cards=[deck])


def roll_for_a_double(table: Table, seat: int) -> None:
    cite = table.board.cite
    first, second = moving.throw(table, cite.jail_roll, seat, pb.PURPOSE_JAIL)
    if first == second:
        _walk_out(table, cite.jail_roll, seat)
        return
    attempt = player(table, seat).failed_rolls + 1
    table.emit(cite.jail_roll, pb.JailRollFailed(seat=seat, attempt=attempt))
    if attempt == JAIL_ROLLS:
        _charge_fine(table, cite.last_jail_roll, seat)


def leave_after_last_roll(table: Table) -> bool:
    """The move waits for the fine, which may have been a debt."""
    seat = table.state.common.turn.seat
    if player(table, seat).failed_rolls < JAIL_ROLLS:
        return False
    _walk_out(table, table.board.cite.last_jail_roll, seat)
    return True


def ways_out(position: Position, seat: int) -> Iterator[Message]:
    own, track = player(position, seat), position.board
    if own.jailed and is_asked(position, seat, "start"):
        yield from (pb.UseJailCard(deck=deck) for deck in own.jail_cards)
        if own.cash >= track.jail_fine and own.failed_rolls < track.fine_turns:
            yield pb.PayFine()


def _require_jailed_and_yet_to_roll(position: Position, seat: int, rule: str) -> None:
    own = player(position, seat)
    if not own.jailed:
        raise Refusal(rule, "You are not in jail.")
    if own.failed_rolls == JAIL_ROLLS:
        last_roll = position.board.cite.last_jail_roll
        raise Refusal(last_roll, "Your third roll has failed, so you must raise the fine.")
    if not is_asked(position, seat, "start"):
        raise Refusal(rule, "You can leave jail only on your own turn, before you roll.")


def _charge_fine(table: Table, rule: str, seat: int) -> None:
    fine = payment(table, seat, BANK, pb.REASON_FINE, listed(rule, table.board.jail_fine))
    charge(table, rule, fine)


def _walk_out(table: Table, rule: str, seat: int) -> None:
    table.emit(rule, pb.Released(seat=seat))
    moving.move(table, rule, seat, sum(table.state.common.turn.dice))


COMMANDS: Mapping[type[Message], Handler] = {pb.PayFine: pay_fine, pb.UseJailCard: use_card}
