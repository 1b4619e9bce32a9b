"""What the shared chapters see of a game's table, and the lookups that they all use."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol

from google.protobuf.message import Message

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import Dice, Refusal, Who, say
from turnlog.engine.words import Language, Reader, current_reader, reading
from turnlog.monopoly_common.model.spaces import Space
from turnlog.monopoly_common.model.track import Track

BANK = 0
HUGE = 10**15
"""The most cash or resources that a command or a position may name. Sums of it fit in 64 bits."""


class State(Protocol):
    @property
    def common(self) -> pb.Common: ...


class Setup(Protocol):
    @property
    def board(self) -> Track: ...

    @property
    def all_seats(self) -> range: ...

    def seats_after(self, seat: int) -> list[int]: ...


class Position(Setup, Protocol):
    @property
    def state(self) -> State: ...

    @property
    def resigned(self) -> tuple[int, ...]: ...

    @property
    def is_over(self) -> bool: ...


class Table(Position, Protocol):
    @property
    def dice(self) -> Dice: ...

    def emit(self, rule: str, fact: Message) -> None: ...


def money(amount: int) -> str:
    return _money(amount, current_reader().language)


@lru_cache(maxsize=4096)
def _money(amount: int, language: Language) -> str:
    with reading(Reader(language, names=None)):
        return say("${amount}", amount=amount)


def player(position: Position, seat: int) -> pb.Player:
    return position.state.common.players[seat - 1]


def space_of(position: Position, seat: int) -> Space:
    return position.board.spaces[player(position, seat).space]


def live_seats(position: Position) -> list[int]:
    """The seats that are not bankrupt. One that resigned is live until the turn ends."""
    players = position.state.common.players
    return [seat for seat, own in enumerate(players, start=1) if not own.bankruptcy]


def live_after(position: Position, seat: int) -> list[int]:
    """The other live seats, in turn order."""
    players = position.state.common.players
    return [other for other in position.seats_after(seat) if not players[other - 1].bankruptcy]


def contenders(position: Position) -> list[int]:
    """The seats that can still win."""
    return [seat for seat in live_seats(position) if seat not in position.resigned]


def deeds_of(position: Position, seat: int) -> list[int]:
    return [deed for deed, owner in enumerate(position.state.common.owners[:]) if owner == seat]


def count_deeds(position: Position, seat: int) -> int:
    held: int = position.state.common.owners[:].count(seat)
    return held


def held_in_group(position: Position, seat: int, deed: int) -> int:
    owners = position.state.common.owners
    return sum(owners[other] == seat for other in position.board.group_of[deed])


def holds_group(position: Position, seat: int, deed: int) -> bool:
    return held_in_group(position, seat, deed) == len(position.board.group_of[deed])


def owned_deed(position: Position, seat: int, deed: int, rule: str) -> Space:
    """The deed that a command names, or a refusal under `rule` if it is not the seat's."""
    if deed not in position.board.group_of:
        raise Refusal(rule, "There is no deed for space {deed}.", deed=deed)
    space = position.board.spaces[deed]
    if position.state.common.owners[deed] != seat:
        raise Refusal(rule, "{who} {:does|do} not own {space}.", who=Who(seat), space=space.name)
    return space


def require_cash(position: Position, seat: int, price: int, what: str, rule: str = "") -> None:
    cash = player(position, seat).cash
    if cash < price:
        message = "{what} costs {price} and you have {cash}."
        rule = rule or position.board.cite.debt
        raise Refusal(rule, message, what=what, price=money(price), cash=money(cash))


def is_asked(position: Position, seat: int, kind: str) -> bool:
    decision = position.state.common.decision
    return decision.seat == seat and decision.kind == kind


def has_rolled(position: Position, seat: int) -> bool:
    """Whether it is the seat's turn, and that turn is past its first roll."""
    turn = position.state.common.turn
    return turn.seat == seat and bool(turn.dice) and not turn.ended


def ask(table: Table, seat: int, kind: str, rule: str = "") -> None:
    rule = rule or table.board.variant.questions[kind].rule
    table.emit(rule, pb.DecisionOpened(seat=seat, kind=kind))


def passes(check: Callable[..., object], *arguments: Any) -> bool:
    try:
        check(*arguments)
    except Refusal:
        return False
    return True
