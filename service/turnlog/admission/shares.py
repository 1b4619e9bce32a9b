"""What each namespace, and each caller in it, has lately cost this node."""

import asyncio
import math
import time
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

MEMORY_SECONDS = 1
"""In this time, past work comes to count for a third as much."""
LIGHT_SECONDS = 0.003
"""The debt up to which work is done at once. It covers any one ordinary call."""
BURST_SECONDS = 0.25
"""The debt from which a player waits. It covers one move sent to a few thousand watchers."""
MOST_DEBT = 2 * BURST_SECONDS
FORGIVEN = 0.25
"""The seconds of debt that are forgiven each second. A player's rate is a setting."""
BILLED_SECONDS = 0.0005
"""A service's smaller charges are added up first, since booking one costs as much as some steps."""
RIVAL_SECONDS = 60
"""For how long after its last work a namespace is taken to be there."""


class Payer(Protocol):
    """A caller, as load control sees it."""

    @property
    def name(self) -> str: ...
    @property
    def namespace(self) -> str: ...
    @property
    def tag(self) -> str | None:
        """Stands for its namespace. None if it is of every namespace."""

    @property
    def match_id(self) -> str:
        """Set only for a player: a seat, a spectator or an invitation."""

    @property
    def account(self) -> Hashable:
        """The same for all the tokens that share one share."""


class Usage:
    """Two readings of the same work: `debt` notices a burst, and `rank` decides who goes first."""

    __slots__ = ("_as_of", "_debt", "_forgiven", "pending", "rank")

    def __init__(self, forgiven: float) -> None:
        self._forgiven = forgiven
        self._debt = self._as_of = 0.0
        self.rank = -math.inf
        """The logarithm of its recent work, on a scale that rises with time. So old work fades,
        and yet the order of two ranks changes only when one of them is charged."""
        self.pending = 0
        """Its commands that have no answer yet."""

    def debt(self, now: float) -> float:
        debt = self._debt - (now - self._as_of) * self._forgiven
        return debt if debt > 0 else 0

    def seconds_until_debt_is(self, debt: float, now: float) -> float:
        return (self.debt(now) - debt) / self._forgiven

    def add(self, seconds: float, held: float, now: float) -> None:
        debt = self.debt(now) + seconds
        self._debt, self._as_of = debt if debt < MOST_DEBT else MOST_DEBT, now
        scale = now / MEMORY_SECONDS
        self.rank = scale + math.log(math.exp(self.rank - scale) + held + 1e-9)


class Tenant(Usage):
    """A namespace."""

    __slots__ = ("_arrivals", "_shares", "tag")

    def __init__(self, shares: "Shares", tag: str | None) -> None:
        super().__init__(FORGIVEN)
        self._shares, self.tag = shares, tag
        self._arrivals = OrderedDict[object, float]()

    def has_rivals(self, now: float) -> bool:
        """Where nobody uses namespaces, an administrator is just another of the one's callers."""
        shares = self._shares
        is_latest = self.tag == shares.latest_tag or (self.tag is None and not shares.latest_tag)
        return now - (shares.earlier_work if is_latest else shares.latest_work) < RIVAL_SECONDS

    def add(self, seconds: float, held: float, now: float) -> None:
        Usage.add(self, seconds, held, now)
        if self.rank > self._shares.highest_rank:
            self._shares.highest_rank = self.rank

    def is_modest(self) -> bool:
        """Whether another namespace has lately cost more."""
        return self.rank < self._shares.highest_rank

    def hold(self, move: object) -> None:
        """Note that this node has something of the namespace's that a clock must not overtake."""
        self._arrivals.setdefault(move, time.monotonic())

    def release(self, move: object) -> None:
        self._arrivals.pop(move, None)

    @contextmanager
    def holding_moves(self) -> Iterator[None]:
        self.hold(moves := object())
        try:
            yield
        finally:
            self.release(moves)

    def longest_hold(self, now: float) -> float:
        return now - next(iter(self._arrivals.values()), now)


class Share(Usage):
    """One caller's. The referee's own work for a namespace, on clocks and bots, has one too."""

    __slots__ = ("_unbilled", "is_player", "lanes", "logged", "open", "step_seconds", "tenant")

    def __init__(self, tenant: Tenant, forgiven: float = FORGIVEN, is_player: bool = False) -> None:
        super().__init__(forgiven)
        self.tenant = tenant
        self.is_player = is_player
        self.open: Counter[str] = Counter()
        """Its calls and streams, by kind."""
        self._unbilled = 0.0
        self.lanes: dict[str, asyncio.Semaphore] = {}
        self.logged = 0, 0
        """A second, and how many of its commands were refused in it."""
        self.step_seconds = 0.0005
        """What its next step on the event loop is likely to cost."""

    def charge(self, seconds: float, held: float = 0) -> None:
        """`seconds` of a processor, during which it may have `held` a thread for longer."""
        seconds += self._unbilled
        if seconds < BILLED_SECONDS and held < BILLED_SECONDS and not self.is_player:
            self._unbilled = seconds
            return
        now, held, self._unbilled = time.monotonic(), max(seconds, held), 0
        self.add(seconds, held, now)
        self.tenant.add(seconds, held, now)

    def is_light(self, now: float) -> bool:
        """Whether it can be served at once without anybody's noticing."""
        tenant = self.tenant
        is_tenant_light = tenant.debt(now) <= LIGHT_SECONDS or not tenant.has_rivals(now)
        return is_tenant_light and self.debt(now) <= LIGHT_SECONDS


class Shares:
    def __init__(self, player_share: float) -> None:
        """`player_share` is the part of one core's time that a player may go on using."""
        self._player_share = player_share
        self._tenants: dict[str | None, Tenant] = {}
        self._shares: dict[Hashable, Share] = {}
        self.highest_rank = -math.inf
        self.latest_tag = ""
        self.latest_work = self.earlier_work = -math.inf
        """When the namespace with that tag last worked, and when any other did."""

    def of(self, payer: Payer) -> Share:
        """Asking for it counts as a sign that its namespace is there."""
        share = self._shares.get(account := payer.account)
        if share is None:
            is_player = bool(payer.match_id)
            forgiven = self._player_share if is_player else FORGIVEN
            share = self._shares[account] = Share(self._tenant(payer.tag), forgiven, is_player)
        if payer.tag is not None:  # An administrator's occasional call is no rival to anyone.
            self._note_work(payer.tag)
        return share

    def of_referee(self, tag: str, work: str) -> Share:
        """For what the referee does unasked in a namespace, such as timeouts and bots' moves."""
        if (share := self._shares.get((tag, work))) is None:
            share = self._shares[tag, work] = Share(self._tenant(tag))
        self._note_work(tag)
        return share

    def longest_hold(self, tag: str) -> float:
        """For how many seconds this node has had its oldest undecided move for that namespace."""
        now = time.monotonic()
        return max(self._tenant(tag).longest_hold(now), self._tenant(None).longest_hold(now))

    def holds_longer_than(self, seconds: float) -> dict[str | None, float]:
        now = time.monotonic()
        holds = {tag: tenant.longest_hold(now) for tag, tenant in self._tenants.items()}
        return {tag: hold for tag, hold in holds.items() if hold > seconds}

    def _tenant(self, tag: str | None) -> Tenant:
        if (tenant := self._tenants.get(tag)) is None:
            tenant = self._tenants[tag] = Tenant(self, tag)
        return tenant

    def _note_work(self, tag: str) -> None:
        if tag != self.latest_tag:
            self.latest_tag, self.earlier_work = tag, self.latest_work
        self.latest_work = time.monotonic()

    async def forget_unused(self) -> None:
        now = time.monotonic()
        self._shares = {
            key: share
            for key, share in self._shares.items()
            if share.open.total() or share.pending or share.debt(now)
        }


current_share: ContextVar[Share | None] = ContextVar("current_share", default=None)
"""Whoever pays for what the current task does. None for the node's own work."""
