"""A match in memory: its committed state, the jobs that wait for it, and those who watch it.

Only the methods here change it. It is in one of four phases:

               enqueue, if the copy is stale
      ┌───────────────────────────────────────────► LOADING ◄──────────────┐
      │                                                │                   │
      │                                                │ finish_loading    │ commit_conflicted,
      │        enqueue                                 ▼                   │ or commit_failed
    IDLE ───────────────────────────────────────────► READY                │ with jobs waiting
      ▲                                              │   ▲                 │
      │                                 begin_commit │   │ commit_succeeded,
      │                                              ▼   │ with jobs waiting
      └────────────────────────────────────────── COMMITTING ──────────────┘
               the commit ends with no job waiting

The copy is stale when it is new to the cache, after a conflict or a failed commit, and when the
`ChangeListener` hears that another node has written to a match which is not in use here. If the
database cannot be reached, `abandon_jobs` takes a loading or ready match back to idle, and its
jobs fail with UNAVAILABLE. Reads take no part in these phases: they see the committed head, and
on PostgreSQL they first ask the database for newer entries.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from turnlog.match.aggregate import Match
from turnlog.match.model.erasable import Text, TextKind
from turnlog.match.model.state import MatchState
from turnlog.referee.unit_of_work import Job, UnitOfWork

RECENT = 64


class Phase(Enum):
    IDLE = auto()
    """No job waits."""
    LOADING = auto()
    """Jobs wait while the match is read from the database."""
    READY = auto()
    """Jobs wait for the next commit."""
    COMMITTING = auto()
    """Some jobs have been decided, and their commit is under way."""


class Loaded(NamedTuple):
    """What a read of the database found."""

    base: MatchState | None
    """The live match's head when the read began."""
    states: Sequence[MatchState]
    """Those after `base` if `follows`; otherwise only the latest, or none."""
    follows: bool
    seed: bytes = b""
    players: Sequence[Text] = ()
    """Their ids, if any may have joined since `base`."""


class Watching(Protocol):
    def is_behind(self) -> bool: ...

    def wake(self) -> None: ...


class LiveMatch:
    __slots__ = (
        "_head", "_jobs", "_phase", "_readers", "_recent", "_seed", "_stale", "_texts",
        "_watchers", "_working_copy", "_written_here", "match_id",
    )  # fmt: skip

    def __init__(self, match_id: str) -> None:
        self.match_id = match_id
        self._phase = Phase.IDLE
        self._head: MatchState | None = None
        self._stale = True
        self._written_here = False
        self._seed = b""
        self._working_copy: Match | None = None
        """Kept between commits, since it holds the key of the dice. It may be ahead of `head`."""
        self._texts: Sequence[Text] = ()
        """The players' ids, and the latest text of each subject."""
        self._jobs: list[Job] = []
        self._readers = 0
        self._watchers: dict[Watching, None] | None = None
        self._recent: deque[MatchState] | None = None

    @property
    def head(self) -> MatchState | None:
        """The latest committed state. Nothing later is ever shown to anyone."""
        return self._head

    @property
    def phase(self) -> Phase:
        return self._phase

    @property
    def is_stale(self) -> bool:
        """Whether the database must be read before `head` is used."""
        return self._stale

    @property
    def written_here(self) -> bool:
        """Whether this node wrote the latest entry."""
        return self._written_here

    @property
    def watchers(self) -> int:
        return len(self._watchers or ())

    @property
    def in_use(self) -> bool:
        return self._phase is not Phase.IDLE or bool(self._readers or self._watchers)

    # Jobs

    def enqueue(self, job: Job) -> bool:
        """Returns whether the match left IDLE, and so needs scheduling."""
        self._jobs.append(job)
        if self._phase is not Phase.IDLE:
            return False
        self._choose_phase()
        return True

    @property
    def next_job(self) -> Job | None:
        return self._jobs[0] if self._jobs else None

    def begin_commit(self, time: int) -> UnitOfWork:
        """READY to COMMITTING. Hands out a working copy to decide jobs on."""
        assert self._phase is Phase.READY
        self._phase = Phase.COMMITTING
        match, head = self._working_copy, self._head
        if match is None or match.head is not head:
            match = self._working_copy = Match.at(head, self._seed) if head else None
        return UnitOfWork(self.match_id, match, self._texts, time)

    def take_job(self) -> Job:
        assert self._phase is Phase.COMMITTING
        return self._jobs.pop(0)

    def commit_succeeded(self, work: UnitOfWork) -> None:
        assert self._phase is Phase.COMMITTING
        if work.match and work.states:
            self._advance(work.states)
            self._written_here = self._head is work.states[-1]
            self._seed = work.match.seed
            if work.texts:
                self._keep_texts([*self._texts, *work.texts])
        self._choose_phase()

    def commit_conflicted(self, jobs: Sequence[Job]) -> None:
        """The database has moved past `head`. The jobs go first once it has been read again."""
        assert self._phase is Phase.COMMITTING
        self._jobs[:0] = jobs
        self._stale = True
        self._choose_phase()

    def commit_failed(self) -> None:
        """Whether the commit happened is unknown, so the database is read before the next use."""
        self.commit_conflicted(())

    def conflicted_jobs(self) -> list[Job]:
        return [job for job in self._jobs if job.conflicts]

    def finish_loading(self, answered: Sequence[Job]) -> None:
        """Leave LOADING, without the jobs that turned out to be retries."""
        assert self._phase is Phase.LOADING
        self._jobs = [job for job in self._jobs if job not in answered]
        self._choose_phase()

    def abandon_jobs(self) -> list[Job]:
        """LOADING or READY to IDLE, when the database cannot be reached."""
        assert self._phase is not Phase.COMMITTING
        jobs, self._jobs, self._phase = self._jobs, [], Phase.IDLE
        return jobs

    def _choose_phase(self) -> None:
        if not self._jobs:
            self._phase = Phase.IDLE
        else:
            self._phase = Phase.LOADING if self._stale else Phase.READY

    # Reading the database, which may overlap any phase

    def mark_stale(self) -> None:
        self._stale = True

    def begin_read(self) -> None:
        self._readers += 1

    def end_read(self, loaded: Loaded | None) -> None:
        """`loaded` is None if the read failed. A commit that finished meanwhile is not undone."""
        self._readers -= 1
        if loaded is None:
            return
        before, latest = self._head, loaded.states[-1] if loaded.states else None
        if loaded.follows:
            self._advance(loaded.states)
        elif before is loaded.base or (before and latest and latest.seq > before.seq):
            self._replace(latest)
        self._written_here &= self._head is before
        self._seed = loaded.seed or self._seed
        if self._head is not before:
            known = self._texts if loaded.follows else ()
            players = (text for text in known if text.kind is TextKind.PLAYER_ID)
            self._texts = list({*players, *loaded.players})
        self._stale = False

    def forget(self, kind: TextKind, value: str) -> None:
        self._texts = [text for text in self._texts if (text.kind, text.value) != (kind, value)]

    def _keep_texts(self, texts: list[Text]) -> None:
        subjects = {text.value: text for text in texts if text.kind is TextKind.CALLER}
        players = (text for text in texts if text.kind is TextKind.PLAYER_ID)
        self._texts = [*players, *subjects.values()]

    def _advance(self, states: Iterable[MatchState]) -> None:
        if self._recent and not any(watcher.is_behind() for watcher in self._watchers or ()):
            self._recent.clear()  # Kept for nobody, they would only slow the garbage collector.
        for state in states:
            if self._head is None or state.seq > self._head.seq:
                self._head = state
                if self._recent is not None:
                    self._recent.append(state)
        self.wake_watchers()

    def _replace(self, head: MatchState | None) -> None:
        self._head = head
        if self._recent is not None:
            self._recent.clear()
        self.wake_watchers()

    # Watchers

    def add_watcher(self, watcher: Watching) -> None:
        if self._watchers is None:
            self._watchers, self._recent = {}, deque(maxlen=RECENT)
        self._watchers[watcher] = None

    def remove_watcher(self, watcher: Watching) -> None:
        assert self._watchers is not None
        del self._watchers[watcher]
        if not self._watchers:
            self._watchers = self._recent = None

    def recent_state(self, seq: int) -> MatchState | None:
        """The state after one of the last entries, if a watcher has yet to pass it."""
        recent = self._recent
        if recent and 0 <= (index := seq - recent[0].seq) < len(recent):
            return recent[index]
        return None

    def wake_watchers(self) -> None:
        for watcher in self._watchers or ():
            watcher.wake()
