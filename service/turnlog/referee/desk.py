"""A live match: its committed state, the work that waits for it, and those who watch it."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from turnlog.engine.match import Match
from turnlog.engine.moment import Moment
from turnlog.engine.texts import Text

if TYPE_CHECKING:
    from turnlog.referee.sitting import Sitting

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

    run: Callable[["Sitting"], None]
    request: Request | None = None
    guard: Callable[[Moment], None] | None = None
    """Raises if the caller may no longer act, in which case not even a retry is answered."""
    answer: asyncio.Future[Moment] = field(default_factory=asyncio.Future)
    conflicts: int = 0


class Published(NamedTuple):
    moment: Moment
    encodings: dict[Hashable, bytes]
    """What watchers have already made of it, so that each distinct view is encoded once."""


class Desk:
    __slots__ = (
        "_changed", "busy", "jobs", "loading", "match", "match_id", "now", "owned", "recent",
        "seed", "stale", "texts", "watchers",
    )  # fmt: skip

    def __init__(self, match_id: str) -> None:
        self.match_id = match_id
        self.now: Moment | None = None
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

    def advance(self, moments: Iterable[Moment]) -> None:
        """Take in committed moments. One that is already here is skipped."""
        for moment in moments:
            if self.now is None or moment.seq > self.now.seq:
                self.now = moment
                if self.recent is not None:
                    self.recent.append(Published(moment, {}))
        self.wake()

    def replace(self, moment: Moment | None) -> None:
        self.now = moment
        if self.recent is not None:
            self.recent.clear()
        self.wake()

    def published(self, seq: int) -> Published | None:
        recent = self.recent
        if recent and 0 <= (index := seq - recent[0].moment.seq) < len(recent):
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
