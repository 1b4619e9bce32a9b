"""The points at which one game's rules differ from another's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Rulebook, Wide
from turnlog.monopoly_common.model.citations import Citations
from turnlog.monopoly_common.model.spaces import Card, Space

Handler = Callable[[Any, int, Any], None]
"""Plays one kind of command: `handler(table, seat, command)`."""

Choices = Callable[[Any, int], Iterable[Message | Wide]]
"""Lists commands that are legal now: `choices(position, seat)`."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Question:
    """One kind of decision. Each of its answers closes it."""

    reminder: str
    """What the awaited seat is told if it sends anything else."""
    answers: Mapping[type[Message], Handler]
    choices: Choices
    default: Callable[[Any, int], Message]
    fits: Callable[[Any, int], object]
    """Whether a position gives cause to ask this of the seat."""
    holds_trades: bool = False
    """True if no offer may be accepted meanwhile."""
    rule: str = ""

    def under(self, rule: str) -> "Question":
        return replace(self, rule=rule)


class Variant(ABC):
    """A game's own rules, as the shared chapters call on them.

    `table` and `position` are the game's own, so its methods may read its whole state.
    """

    rulebook: Rulebook
    cite: Citations
    questions: Mapping[str, Question]
    side_commands: Mapping[type[Message], Handler]
    side_choices: Sequence[Choices]

    agenda: Sequence[Callable[[Any], bool]]
    """What may be left to do after an answer, most pressing first. Each step does one thing and
    returns True, or has nothing to do."""

    before_debts: frozenset[str] = frozenset()
    """The decisions that may be open while a debt waits."""

    has_resources = False
    """Whether seats can hold resources, and so name them in a trade."""

    working: Mapping[str, str]
    """For each basis of a Term, its template, which may quote {figure} and {total}."""

    version = 1
    """The version of the rules that the chapters follow."""

    def __init__(self, version: int = 1) -> None:
        self.version = version

    def set_up(self, table: Any) -> None:
        """Lay out what only this game has, once the seats have their money."""
        return

    # Moving

    def after_roll(self, table: Any, seat: int, faces: Sequence[int]) -> None:
        """Called when a seat has rolled to move or to leave jail, before the token moves."""
        return

    @abstractmethod
    def land(self, table: Any, seat: int, card: Card | None) -> None:
        """Resolve the space that the seat has reached, sent by `card` or not."""

    def pass_over(self, table: Any, seat: int, space: int) -> None:
        """Resolve a space, other than GO, that a forward move crosses."""
        return

    def wins_on_go(self, position: Any, seat: int) -> bool:
        return False

    @abstractmethod
    def play_card(self, table: Any, seat: int, card: Card) -> None:
        """Carry out an effect that only this game has."""

    @abstractmethod
    def tell_card(self, card: Card) -> str:
        """Such an effect, in words."""

    def tell_rents(self, deed: Space) -> Sequence[tuple[str, str]]:
        """What is printed on a deed below its price: labels, and their amounts."""
        return ()

    def tell_space(self, track: Any, space: Space) -> str:
        """What a space of a kind that only this game has does, in words."""
        return ""

    def tell_small_print(self, card: Card) -> str:
        """What this game adds to a shared effect, in words."""
        return ""

    # Auctions

    def reserves(self, position: Any, seat: int) -> Mapping[int, int]:
        """The least bid for each `street` that the seat may name. A deed's auction names 0."""
        return {0: 0}

    def award(self, table: Any, won: pb.Auction) -> None:
        sale = pb.DeedBought(seat=won.high_bidder, space=won.space, paid=won.high_bid)
        table.emit(self.cite.auction_won, sale)

    # Trades

    def is_mortgaged(self, position: Any, deed: int) -> bool:
        return False

    def check_tradable(self, position: Any, deed: int) -> None:
        """Refuse a deed that may not change hands now."""
        return

    def landing_charge(self, position: Any, seat: int, space: int, redeemed: Sequence[int]) -> int:
        """The rent or tax that the turn's dice would cost there, once `redeemed` are paid off."""
        return 0

    def transfer_fees(self, position: Any, deeds: Sequence[int], redeem: Sequence[int]) -> int:
        """What the bank charges the seat that gets these deeds in a trade."""
        return 0

    def pay_transfer_fees(
        self, table: Any, seat: int, deeds: Sequence[int], redeem: Sequence[int]
    ) -> None:
        return

    # Debts and the end

    @abstractmethod
    def raisable(self, position: Any, deed: int) -> int:
        """The most that the bank would now pay out on a deed and what stands on it."""

    @abstractmethod
    def raise_money(self, position: Any, seat: int) -> Message:
        """The next step that a timeout takes toward a debt which the seat can meet."""

    def before_bankruptcy(self, table: Any, seat: int, creditor: int) -> None:
        return

    def after_bankruptcy(self, table: Any, fall: pb.WentBankrupt) -> None:
        """Called only if the match goes on."""
        return

    @abstractmethod
    def score(self, position: Any, seat: int) -> tuple[int, ...]:
        """What ranks the seats that are not bankrupt. Higher is better."""
