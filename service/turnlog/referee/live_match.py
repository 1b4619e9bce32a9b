"""A live match: its committed state, the work that waits for it, and those who watch it."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from turnlog.match.aggregate import Match
from turnlog.match.model.erasable import Text
from turnlog.match.model.state import MatchState

if TYPE_CHECKING:
    from turnlog.referee.unit_of_work import UnitOfWork

RECENT = 64


class Request(NamedTuple):
    """What makes a retry safe."""

    id: str
    key: bytes
    fingerprint: bytes
    personal: bool

    @classmethod
    def of(cls, scope: str, request_id: str, content: bytes, *, personal: bool) -> "Request":
        key = sha256(f"{len(scope)}:{scope}{request_id}".encode()).digest()[:16]
        return cls(request_id, key, sha256(content).digest()[:16], personal)


@dataclass(slots=True)
class Job:
    """A change to one match. It may be run more than once, until one run is committed."""

    run: Callable[["UnitOfWork"], None]
    request: Request | None = None
    guard: Callable[[MatchState], None] | None = None
    """Raises if the caller may no longer act, in which case not even a retry is answered."""
    answer: asyncio.Future[MatchState] = field(default_factory=asyncio.Future)
    conflicts: int = 0


class Published(NamedTuple):
    match_state: MatchState
    encodings: dict[Hashable, bytes]
    """What watchers have already made of it, so that each distinct view is encoded once."""


class LiveMatch:
    __slots__ = (
        "_changed", "busy", "jobs", "loading", "match", "match_id", "now", "owned", "recent",
        "seed", "stale", "texts", "watchers",
    )  # fmt: skip

    def __init__(self, match_id: str) -> None:
        self.match_id = match_id
        self.now: MatchState | None = None
        """The latest committed moment. Nothing later is ever shown to anyone."""
        self.match: Match | None = None
        """The working copy, which may be ahead of `now` while a commit is in flight."""
        self.seed = b""
        self.texts: list[Text] = []
        """Player ids, held only in the lobby, where they decide who may join."""
        self.stale = True
        self.owned = False
        """Whether this node wrote the latest entry."""
        self.loading: asyncio.Task[None] | None = None
        self.jobs: list[Job] = []
        self.busy = False
        self.watchers = 0
        self.recent: deque[Published] | None = None
        self._changed: asyncio.Event | None = None

    @property
    def is_idle(self) -> bool:
        return not (self.jobs or self.busy or self.loading or self.watchers)

    def advance(self, states: Iterable[MatchState]) -> None:
        """Take in committed moments. One that is already here is skipped."""
        for match_state in states:
            if self.now is None or match_state.seq > self.now.seq:
                self.now = match_state
                if self.recent is not None:
                    self.recent.append(Published(match_state, {}))
        self.wake()

    def replace(self, match_state: MatchState | None) -> None:
        self.now = match_state
        if self.recent is not None:
            self.recent.clear()
        self.wake()

    def published(self, seq: int) -> Published | None:
        recent = self.recent
        if recent and 0 <= (index := seq - recent[0].match_state.seq) < len(recent):
            return recent[index]
        return None

    def add_watcher(self) -> None:
        self.watchers += 1
        if self.recent is None:
            self.recent = deque(maxlen=RECENT)

    def remove_watcher(self) -> None:
        self.watchers -= 1
        if not self.watchers:
            self.recent = None

    async def changed(self) -> None:
        if self._changed is None:
            self._changed = asyncio.Event()
        await self._changed.wait()

    def wake(self) -> None:
        if self._changed is not None:
            self._changed.set()
            self._changed = None
