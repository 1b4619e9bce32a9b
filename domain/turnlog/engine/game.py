"""The interface that every game implements. docs/guides/add-a-game.md walks through it."""

from abc import abstractmethod
from collections.abc import Collection, Hashable, Iterable, Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple, cast

from google.protobuf.message import Message

from turnlog.engine.errors import Refusal
from turnlog.engine.optional_parts import WithOptionalParts
from turnlog.engine.rulebook import Rulebook
from turnlog.engine.table import SPECTATOR, BoardT, OptionsT, Position, Setup, StateT, Table


class Awaited(NamedTuple):
    """An open decision. A seat has at most one."""

    seat: int
    kind: str
    number: int
    """Tells this decision from the seat's one before, such as a counter kept in the state. While
    kind and number stay the same it is the same decision, whatever side commands arrive."""
    clock: int | None = None
    """Successive decisions of a seat with the same `clock` share one deadline. None gives the
    decision a clock of its own."""

    def shares_clock_with(self, other: "Awaited") -> bool:
        is_named = self.clock is not None and self.seat == other.seat
        return self == other or (is_named and self.clock == other.clock)


class Interruption(NamedTuple):
    """Says that the open decisions exist only because of a side command (GEN-21)."""

    seat: int
    """Who sent that command, or 0 if the state does not tell."""
    suspends: bool = False
    """True if the decisions that it closed are asked again when it is over."""


class Bound(NamedTuple):
    """The range, ends included, of one integer field of a command, such as "amount"."""

    field: str
    minimum: int
    maximum: int


class Wide(NamedTuple):
    """One legal example of a choice too wide to list. Any one bounded field may be varied."""

    example: Message
    bounds: Sequence[Bound]


class Outcome(NamedTuple):
    """How the rules ended a match. The engine moves resigned seats to the bottom."""

    rule: str
    ranks: Sequence[int]
    """Each seat's rank from 1, in seat order. See `ranks_by`."""
    has_winner: bool = True
    """False if even the seats ranked first did not win."""


def ranks_by(scores: Sequence[Any]) -> list[int]:
    """Ranks from scores (numbers or tuples, higher is better): 5, 9, 5, 1 gives 2, 1, 2, 4."""
    return [1 + sum(other > score for other in scores) for score in scores]


class Game(WithOptionalParts[StateT, OptionsT, BoardT]):
    """The rules and the secrets of one game, as pure functions. One instance serves every match.

    Commands and facts are the messages inside the `oneof` of the game's Command and Event.
    Wherever a `viewer` is asked for, it is a seat or SPECTATOR. The bot, the narration and the
    drawing are in `optional_parts`.
    """

    id: ClassVar[str]
    name: ClassVar[str]
    seats: ClassVar[range]
    rulebook: ClassVar[Rulebook]

    messages: Any
    """The generated protobuf module, with Command, Event, Options and State."""

    rules_version: ClassVar[int] = 1
    """The latest version. Raise it when a fix changes a decision, and see `for_version`."""

    die_sides: ClassVar[int] = 6

    open_ended: ClassVar[frozenset[type[Message]]] = frozenset()
    """The kinds of command that have legal forms which `legal` does not list."""

    never_forced: ClassVar[frozenset[type[Message]]] = frozenset()
    """The kinds of command that a player must send even when nothing else is legal, such as
    bankruptcy. List each one whose `Action` has a confirmation (GEN-48)."""

    seat_options: ClassVar[tuple[str, ...]] = ()
    """The fields of Options that hold a seat's number, or an item for each seat. They follow the
    players when a start drops the open seats."""

    shown_then_hidden: ClassVar[frozenset[type[Message]]] = frozenset()
    """The kinds of fact that rightly show something which `view` then hides, such as a card that
    is read out and put under the deck. The conformance suite takes any other for a leak."""

    # Before play

    def for_version(self, version: int) -> "Game[StateT, OptionsT, BoardT]":
        """The rules that judge a match of this version, which is from 1 to `rules_version`.

        The engine asks once, and then calls every other method on the answer. For a small fix it
        is enough to return `self`, and to test `table.rules_version` where the versions differ.
        """
        return self

    def default_board(self, options: OptionsT) -> Message | None:
        """The value for `options.board` when the caller gave none. It is stored in the match."""
        return None

    def prepare(self, options: OptionsT, seats: int) -> BoardT:
        """Check the options, raising Invalid, and build the lookups that become `table.board`."""
        return cast(BoardT, None)

    def seat_teams(self, setup: Setup[OptionsT, BoardT]) -> Sequence[Sequence[int]]:
        """The seats that win or lose together, such as `[[1, 3], [2, 4]]` (GEN-38).

        Each seat is in exactly one team. Empty means that each plays for itself.
        """
        return ()

    # Deciding

    @abstractmethod
    def setup(self, table: Table[StateT, OptionsT, BoardT]) -> None:
        """Emit the events that turn an empty state into the starting position."""

    @abstractmethod
    def decide(self, table: Table[StateT, OptionsT, BoardT], seat: int, command: Message) -> None:
        """Emit what the command causes, or raise Refusal before any draw."""

    def out_of_turn(
        self, position: Position[StateT, OptionsT, BoardT], seat: int, command: Message
    ) -> None:
        """Called before `decide` when the seat is not awaited. Return to let a side command by."""
        raise Refusal("GEN-1", "It is not your turn.")

    def resign(self, table: Table[StateT, OptionsT, BoardT], seat: int) -> None:
        """Emit what resigning changes. The seat is already in `table.resigned`.

        The engine then plays the seat's defaults whenever it is awaited, and ends the match if
        one seat, or one team, is left.
        """

    def out_of_play(self, position: Position[StateT, OptionsT, BoardT]) -> Collection[int]:
        """The seats whose place is settled while others play on, such as bankrupt ones.

        They have nothing to resign, so their players may leave without losing that place.
        """
        return ()

    @abstractmethod
    def evolve(self, state: StateT, fact: Message) -> None:
        """Apply a fact in place: no checks, no chance, no decisions."""

    # Asking

    @abstractmethod
    def awaited(self, position: Position[StateT, OptionsT, BoardT]) -> Sequence[Awaited]:
        """The open decisions, in the order in which their defaults apply. Public facts only."""

    def may_draw(self, position: Position[StateT, OptionsT, BoardT], decision: Awaited) -> bool:
        """Whether an answer to a decision that has just opened may use `table.dice` (GEN-35).

        The position is a spectator's view. In signed play nobody can foresee such an answer's
        dice, and it cannot be taken back.
        """
        return True

    def offered(self, position: Position[StateT, OptionsT, BoardT]) -> Collection[int]:
        """The seats with an offer to answer, for which play does not wait. Public facts only."""
        return ()

    def interruption(self, position: Position[StateT, OptionsT, BoardT]) -> Interruption | None:
        """Needed if a side command can open a decision, so that nobody plays the clock with it."""
        return None

    @abstractmethod
    def legal(
        self, position: Position[StateT, OptionsT, BoardT], seat: int
    ) -> Iterable[Message | Wide]:
        """What the seat may send, awaited or not. It must work on the seat's own view.

        Answers to the open decision come before side commands, and a match in which every
        seat always sends the first must end.
        """

    def is_side_command(
        self, position: Position[StateT, OptionsT, BoardT], seat: int, command: Message
    ) -> bool:
        """Whether a legal command of an awaited seat is no answer to its decision.

        Such a command stays good if another seat's move closes that decision (GEN-3).
        """
        return False

    def has_public_answers(
        self, position: Position[StateT, OptionsT, BoardT], decision: Awaited
    ) -> bool:
        """Whether a spectator could list the decision's answers, so that it may be forced (GEN-48).

        The result must not depend on a secret. As it is, it is true if the seat sees no secret.
        """
        return bool(self.view(position, decision.seat) == self.view(position, SPECTATOR))

    def turn(self, position: Position[StateT, OptionsT, BoardT]) -> Hashable | None:
        """Anything public that changes when a turn ends, for a clock with `per_turn` (GEN-45).

        With None, a seat's turn lasts for as long as it is asked without a break.
        """
        return None

    @abstractmethod
    def default(self, position: Position[StateT, OptionsT, BoardT], seat: int) -> Message:
        """What a timeout sends for an awaited seat. It must work on the seat's own view."""

    def random_command(
        self, position: Position[StateT, OptionsT, BoardT], seat: int, rng: Random
    ) -> Message:
        """One of an awaited seat's `legal` commands, each as likely as any other, for rollouts.

        Write it only to make those faster, if one can be drawn without listing them all.
        """
        choice = rng.choice([*self.legal(position, seat)])
        return choice.example if isinstance(choice, Wide) else choice

    # Secrets

    def view(self, position: Position[StateT, OptionsT, BoardT], viewer: int) -> StateT:
        """The state as the viewer may see it. Blank the secrets in a `copy_of` it."""
        return position.state

    def redact(self, fact: Message, viewer: int) -> Message | None:
        """The fact as the viewer may see it, or None to leave it out."""
        return fact

    def reveals(self, fact: Message) -> bool:
        """Whether the fact shows anyone something that was hidden. No take-back reaches past it.

        A game that has `view` or `redact` allows take-backs only if it has this too.
        """
        return False

    def shuffle_unseen(self, table: Table[StateT, OptionsT, BoardT]) -> None:
        """Emit a shuffle of what nobody has seen, at the start of a fork that asks for one.

        A game that has `view` or `redact` can be asked only if it has this too.
        """

    def sample_hidden(
        self, position: Position[StateT, OptionsT, BoardT], viewer: int, rng: Random
    ) -> StateT:
        """A valid state that the viewer could be looking at. The position is that viewer's view.

        Fill in at random, in a `copy_of` the state, whatever `view` has blanked. Bots can look
        ahead in a game that has `view` only if it has this too.
        """
        return position.state

    def resample(
        self, position: Position[StateT, OptionsT, BoardT], viewer: int, rng: Random
    ) -> StateT:
        """A valid state that differs only in what the viewer may not know, for conformance.

        It is handed the true state. A game that has `sample_hidden` need not write it.
        """
        if type(self).sample_hidden is Game.sample_hidden:
            return position.state
        seen = Position(position, self.view(position, viewer), position.resigned)
        return self.sample_hidden(seen, viewer, rng)

    # Judging

    @abstractmethod
    def check(self, position: Position[StateT, OptionsT, BoardT]) -> None:
        """Raise Invalid unless the invariants hold. A caller's position that passes is played."""

    @abstractmethod
    def standing(self, position: Position[StateT, OptionsT, BoardT]) -> Sequence[int]:
        """How well each seat is doing, in seat order, from public facts. Higher is better."""

    @abstractmethod
    def outcome(self, position: Position[StateT, OptionsT, BoardT]) -> Outcome | None:
        """The result, or None while play goes on."""

    def seat_scores(self, position: Position[StateT, OptionsT, BoardT]) -> Sequence[int]:
        """The points for the result to carry, in seat order, however play has ended (GEN-39).

        Give each seat of a team the team's points, unless the game keeps them for each seat.
        """
        return ()

    def settled_ranks(self, position: Position[StateT, OptionsT, BoardT]) -> Sequence[int] | None:
        """The ranks if nobody plays on, or None unless a seat has already won (GEN-22).

        A seat has won if it is out of play, and stands above every seat that is still in it.
        """
        standing, out = self.standing(position), self.out_of_play(position)
        stayed = [seat for seat in position.all_seats if seat not in position.resigned]
        best = max(standing[seat - 1] for seat in stayed)
        has_won = all(seat in out for seat in stayed if standing[seat - 1] == best)
        return ranks_by(standing) if has_won else None

    def variants(self, seats: int) -> Iterable[OptionsT]:
        """Options for the conformance suite. Together they must use every option and value."""
        return ()


AnyGame = Game[Any, Any, Any]
AnySetup = Setup[Any, Any]
AnyPosition = Position[Any, Any, Any]
AnyTable = Table[Any, Any, Any]
