"""Games with one bug each, of the kinds that authors make. They are here so that another process
can import them."""

import datetime
import logging
import random
from time import time

from tests.support.plugin import Hands, hands_pb2
from tests.support.whist import Whist, whist
from tests.support.whist import whist_pb2 as pb
from turnlog.deeds.v1 import deeds_pb2
from turnlog.engine import Awaited, Outcome, Refusal, copy_of
from turnlog.games.monopoly import Monopoly
from turnlog.games.monopoly_go import MonopolyGo
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as go

# Secrets


class RedactsNothing(Whist):
    def redact(self, fact, viewer):
        return fact


class ShowsThePartnersDeal(Whist):
    def redact(self, fact, viewer):
        is_partners = isinstance(fact, pb.Dealt) and viewer and fact.seat % 2 == viewer % 2
        return fact if is_partners else super().redact(fact, viewer)


class ShowsSpectatorsTheDeal(Whist):
    def redact(self, fact, viewer):
        return super().redact(fact, viewer) if viewer else fact


class ShowsOneCardOfEachDeal(Whist):
    def redact(self, fact, viewer):
        if isinstance(fact, pb.Dealt) and fact.seat != viewer:
            return pb.Dealt(seat=fact.seat, cards=fact.cards[:1])
        return fact


class QuotesAHandInAnIdleEvent(Whist):
    """After each trick, an event that changes nothing lists the hand of the seat that leads."""

    def decide(self, table, seat, command):
        super().decide(table, seat, command)
        if not whist.trick(table.state):
            leader = whist.player_of(table.state, 0)
            table.emit("WHIST-3", pb.Dealt(seat=-leader, cards=whist.hand(table.state, leader)))

    def evolve(self, state, fact):
        if fact.seat > 0:
            super().evolve(state, fact)

    def redact(self, fact, viewer):
        return super().redact(fact, viewer) if fact.seat > 0 else fact


class PlayAndDraw(Whist):
    """Correct. A seat plays a card and draws one, and then the stock's next card is turned up."""

    CARDS = tuple(rank + suit for suit in "CDHS" for rank in "23456789TJQKA")
    STOCK = 5

    def setup(self, table):
        table.emit("WHIST-1", pb.Dealt(seat=self.STOCK, cards=table.dice.shuffled(self.CARDS)))
        for seat in table.all_seats:
            table.emit("WHIST-1", pb.Dealt(seat=seat, cards=table.state.hands[4].cards[:5]))

    def decide(self, table, seat, command):
        if command not in self.legal(table, seat):
            raise Refusal("WHIST-2", "Play a card of your own.")
        drawn, turned_up, *_ = table.state.hands[4].cards
        table.emit("WHIST-2", pb.Played(seat=seat, card=command.card))
        table.emit("WHIST-1", pb.Dealt(seat=seat, cards=[drawn]))
        table.emit("WHIST-2", pb.Played(seat=self.STOCK, card=turned_up))

    def evolve(self, state, fact):
        if not state.hands:
            state.hands.extend([pb.Hand()] * self.STOCK)
        if isinstance(fact, pb.Played):
            super().evolve(state, fact)
            return
        state.hands[fact.seat - 1].cards.extend(fact.cards)
        if fact.seat != self.STOCK:
            del state.hands[4].cards[: len(fact.cards)]

    def awaited(self, position):
        turn = len(position.state.played) // 2
        return [Awaited(turn % 4 + 1, "play", turn)]

    def legal(self, position, seat):
        cards = whist.hand(position.state, seat) if seat == self.awaited(position)[0].seat else []
        return [pb.Play(card=card) for card in cards]

    def check(self, position):
        pass

    def outcome(self, position):
        return None if position.state.hands[4].cards else Outcome("WHIST-4", [1, 1, 1, 1])

    def sample_hidden(self, position, viewer, rng):
        state = copy_of(position.state)
        seen = [*state.played, *(whist.hand(state, viewer) if viewer else [])]
        unseen = [card for card in rng.sample(self.CARDS, 52) if card not in seen]
        for own in state.hands:
            own.cards[:] = [unseen.pop() if card == "?" else card for card in own.cards]
        return state


class ShowsTheCardDrawn(PlayAndDraw):
    def redact(self, fact, viewer):
        is_draw = isinstance(fact, pb.Dealt) and len(fact.cards) == 1
        return fact if is_draw else super().redact(fact, viewer)


class ShowsTheStock(PlayAndDraw):
    def redact(self, fact, viewer):
        return fact if fact.seat == self.STOCK else super().redact(fact, viewer)


class ShowsTheThrow(Hands):
    def redact(self, fact, viewer):
        return fact


def letting_through(game, kind):
    def redact(self, fact, viewer):
        return fact if isinstance(fact, kind) else game.redact(self, fact, viewer)

    return type(f"{game.__name__}Shows{kind.__name__}", (game,), {"redact": redact})


ONE_KIND_OF_EVENT = [
    (letting_through(MonopolyGo, go.TileDrawn), "TileDrawn"),
    (letting_through(MonopolyGo, go.DialSet), "DialSet"),
    (letting_through(MonopolyGo, go.PileShuffled), "PileShuffled"),
    (letting_through(Monopoly, deeds_pb2.DeckShuffled), "DeckShuffled"),
]


class NotesTheHands(Whist):
    def evolve(self, state, fact):
        super().evolve(state, fact)
        self.noted = str(state.hands)


class TellsTheHandsInASentence(NotesTheHands):
    def describe(self, setup, fact):
        return " ".join(self.noted.split())


class ShowsTheHandsOnTheTable(NotesTheHands):
    def show(self, position):
        return self.noted


class RefusesByWhoHoldsTheCard(Whist):
    def decide(self, table, seat, command):
        for other in table.seats_after(seat):
            if command.card in whist.hand(table.state, other):
                raise Refusal("WHIST-2", f"Seat {other} holds that card.")
        super().decide(table, seat, command)


class ViewHidesNothing(Whist):
    def view(self, position, viewer):
        return position.state


class SamplesCardsTwice(Whist):
    def resample(self, position, viewer, rng):
        return Whist().resample(position, viewer, rng)

    def sample_hidden(self, position, viewer, rng):
        state = copy_of(position.state)
        for own in state.hands:
            own.cards[:] = [rng.choice(whist.DECK) if c == "?" else c for c in own.cards]
        return state


# Determinism


def deal(table, cards):
    for seat in table.all_seats:
        table.emit("WHIST-1", pb.Dealt(seat=seat, cards=cards[5 * seat - 5 : 5 * seat]))


class DealsFromASet(Whist):
    def setup(self, table):
        deal(table, table.dice.shuffled(set(whist.DECK)))


class DealsByGlobalRandom(Whist):
    def setup(self, table):
        deal(table, random.sample(whist.DECK, 20))


class BreaksTiesByItsOwnRandom(Hands):
    def decide(self, table, seat, command):
        super().decide(table, seat, hands_pb2.Throw(shape=random.Random().randint(1, 3)))


class ScoresByTheHour(Whist):
    def seat_scores(self, position):
        return [tricks + datetime.datetime.now().hour for tricks in self.standing(position)]


class ScoresByTheYear(Whist):
    def standing(self, position):
        return [tricks + int(time() // 365 // 86_400) for tricks in super().standing(position)]


# Versions


class ScoresDouble(Whist):
    def seat_scores(self, position):
        return [2 * tricks for tricks in self.standing(position)]


class ScoresDoubleFromVersion2(ScoresDouble):
    rules_version = 2

    def for_version(self, version):
        return Whist() if version == 1 else self


# Correct games that look suspicious


class LogsItsMoves(Whist):
    def decide(self, table, seat, command):
        logging.getLogger("planted").warning("a move")
        super().decide(table, seat, command)


class ReadsOutItsCardsUndeclared(Monopoly):
    """As a game with such a deck was written before `shown_then_hidden` existed."""

    shown_then_hidden = frozenset()
