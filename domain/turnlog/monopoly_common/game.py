"""Binds the shared chapters, and a game's Variant, to the engine."""

from collections.abc import Iterator
from copy import copy
from random import Random
from typing import Any, Self, TypeVar

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Awaited, Game, Outcome, Refusal, Wide, copy_of
from turnlog.engine.game import AnyPosition
from turnlog.engine.table import OptionsT, StateT
from turnlog.monopoly_common.model.position import Position, Table, player
from turnlog.monopoly_common.model.track import Track
from turnlog.monopoly_common.rules import cards, ending, offers, turns
from turnlog.monopoly_common.rules.payments import is_covered

TrackT = TypeVar("TrackT", bound=Track)


class DeedsGame(Game[StateT, OptionsT, TrackT]):
    """A game whose State holds a `common`, and whose board is a Track. One decision is open."""

    open_ended = frozenset({pb.Bid, pb.MakeOffer, pb.AcceptOffer})
    never_forced = frozenset({pb.DeclareBankruptcy})
    seat_options = ("first_seat",)
    shown_then_hidden = frozenset({pb.CardDrawn, pb.JailCardReturned})

    variant_version = 1
    """The version that `prepare` gives to the Variant. A subclass that numbers its rules itself
    stays at 1 unless it sets this too, since its own version 2 may be older than ours."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "rules_version" in vars(cls) and "variant_version" not in vars(cls):
            cls.variant_version = 1

    def for_version(self, version: int) -> Self:
        if version >= self.variant_version:
            return self
        earlier = copy(self)
        earlier.variant_version = version
        return earlier

    def setup(self, table: Any) -> None:
        turns.setup(table)

    def out_of_turn(self, position: AnyPosition, seat: int, command: Message) -> None:
        _require_live(position, seat)
        if type(command) not in position.board.variant.side_commands:
            super().out_of_turn(position, seat, command)

    def decide(self, table: Any, seat: int, command: Message) -> None:
        _decide(table, seat, command)

    def resign(self, table: Any, seat: int) -> None:
        offers.lapse_with(table, seat)
        # If every other seat has resigned, the engine ends the match, and says that is why.
        if len(table.resigned) < table.seats - 1:
            ending.end_if_one_is_left(table)

    def out_of_play(self, position: AnyPosition) -> list[int]:
        return [seat for seat in position.all_seats if player(position, seat).bankruptcy]

    def awaited(self, position: AnyPosition) -> list[Awaited]:
        decision = position.state.common.decision
        return [Awaited(decision.seat, decision.kind, decision.number)] if decision.seat else []

    def may_draw(self, position: AnyPosition, decision: Awaited) -> bool:
        return decision.kind in ("start", "extra_roll")

    def offered(self, position: AnyPosition) -> list[int]:
        return [offer.recipient for offer in position.state.common.offers]

    def legal(self, position: AnyPosition, seat: int) -> Iterator[Message | Wide]:
        variant, decision = position.board.variant, position.state.common.decision
        if not decision.seat or player(position, seat).bankruptcy or seat in position.resigned:
            return
        if decision.seat == seat:
            yield from variant.questions[decision.kind].choices(position, seat)
        for choices in variant.side_choices:
            yield from choices(position, seat)

    def turn(self, position: AnyPosition) -> tuple[int, int]:
        turn = position.state.common.turn
        return turn.round, turn.seat

    def is_side_command(self, position: AnyPosition, seat: int, command: Message) -> bool:
        question = position.board.variant.questions[position.state.common.decision.kind]
        return type(command) not in question.answers

    def default(self, position: AnyPosition, seat: int) -> Message:
        track: Track = position.board
        return track.variant.questions[position.state.common.decision.kind].default(position, seat)

    def view(self, position: AnyPosition, viewer: int) -> Any:
        seen = copy_of(position.state)
        seen.common.ClearField("decks")
        return seen

    def redact(self, fact: Message, viewer: int) -> Message:
        return pb.DeckShuffled(deck=fact.deck) if isinstance(fact, pb.DeckShuffled) else fact

    def reveals(self, fact: Message) -> bool:
        """An offer counts too, or its id could come to name other terms while it is accepted."""
        return isinstance(fact, pb.CardDrawn | pb.OfferMade)

    def shuffle_unseen(self, table: Any) -> None:
        cards.shuffle_unseen(table)

    def sample_hidden(self, position: AnyPosition, viewer: int, rng: Random) -> Any:
        """A view does not say which cards have been drawn, so any card may come next."""
        state, track = copy_of(position.state), position.board
        held = {deck for own in state.common.players for deck in own.jail_cards}
        del state.common.decks[:]
        for deck, printed in track.decks.items():
            out = track.jail_cards[deck] if deck in held else 0
            numbers = [number for number in range(1, len(printed) + 1) if number != out]
            state.common.decks.add(cards=rng.sample(numbers, len(numbers)))
        return state

    def resample(self, position: AnyPosition, viewer: int, rng: Random) -> Any:
        twin = copy_of(position.state)
        for deck in twin.common.decks:
            deck.cards[:] = rng.sample(deck.cards[:], len(deck.cards))
        return twin

    def outcome(self, position: AnyPosition) -> Outcome | None:
        return ending.outcome(position)

    def standing(self, position: AnyPosition) -> list[int]:
        """Bankrupt seats stand below zero, the earliest lowest."""
        return [
            own.bankruptcy - position.seats if own.bankruptcy else self.measure(position, seat)
            for seat, own in enumerate(position.state.common.players, start=1)
        ]

    def measure(self, position: AnyPosition, seat: int) -> int:
        """A live seat's score as one number, not below zero."""
        return int(position.board.variant.score(position, seat)[0])


def _require_live(position: Position, seat: int) -> None:
    if player(position, seat).bankruptcy:
        raise Refusal(position.board.cite.out_of_play, "You are bankrupt, and out of the match.")


def _decide(table: Table, seat: int, command: Message) -> None:
    variant, common = table.board.variant, table.state.common
    kind, number = common.decision.kind, common.decision.number
    question = variant.questions[kind]
    if answer := question.answers.get(type(command)):
        answer(table, seat, command)
    elif side_command := variant.side_commands.get(type(command)):
        side_command(table, seat, command)
        if kind != "debt" or not is_covered(table, common.debts[0]):
            return
    else:
        raise Refusal(question.rule, question.reminder)

    while common.decision.number == number and not common.ending:
        for step in variant.agenda:
            if step(table):
                break
