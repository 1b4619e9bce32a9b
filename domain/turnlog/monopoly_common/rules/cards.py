"""Shuffling the decks, drawing a card and doing what it says."""

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.monopoly_common.model.position import BANK, Table, live_after, player
from turnlog.monopoly_common.model.spaces import Card
from turnlog.monopoly_common.rules import jail, moving
from turnlog.monopoly_common.rules.payments import charge, listed, pay, payment


def shuffle(table: Table) -> None:
    for deck, cards in table.board.decks.items():
        order = table.dice.shuffled(range(1, len(cards) + 1))
        unseen = len(order) if table.board.variant.version >= 2 else None
        table.emit(table.board.cite.shuffle, pb.DeckShuffled(deck=deck, cards=order, unseen=unseen))


def shuffle_unseen(table: Table) -> None:
    """Cards that were drawn stay at the bottom. If the deck does not say which, all are mixed."""
    for deck in table.board.decks:
        lying = table.state.common.decks[deck - 1]
        unseen = lying.unseen if lying.HasField("unseen") else len(lying.cards)
        order = table.dice.shuffled(lying.cards[:unseen]) + lying.cards[unseen:]
        table.emit(table.board.cite.shuffle, pb.DeckShuffled(deck=deck, cards=order, unseen=unseen))


def draw(table: Table, seat: int, deck: pb.Deck.ValueType) -> None:
    track = table.board
    number = table.state.common.decks[deck - 1].cards[0]
    card = track.decks[deck][number - 1]
    kept = card.effect == "jail_card"
    table.emit(track.cite.card, pb.CardDrawn(seat=seat, deck=deck, card=number, kept=kept))
    if steps := track.steps_of(card, player(table, seat).space):
        moving.move(table, track.cite.card_move, seat, steps, card)
    elif not kept:
        _play(table, seat, card)


def _play(table: Table, seat: int, card: Card) -> None:
    cite = table.board.cite

    def amount(payer: int, payee: int) -> pb.Payment:
        return payment(table, payer, payee, pb.REASON_CARD, listed(cite.card, card.printed.amount))

    match card.effect:
        case "go_to_jail":
            jail.send_to_jail(table, seat)
        case "gain":
            pay(table, cite.card, amount(BANK, seat))
        case "pay":
            charge(table, cite.card, amount(seat, BANK))
        case "pay_each":
            charge(table, cite.card_debts, *(amount(seat, s) for s in live_after(table, seat)))
        case "collect_from_each":
            for other in live_after(table, seat):
                charge(table, cite.card_debts, amount(other, seat))
        case _:
            table.board.variant.play_card(table, seat, card)
