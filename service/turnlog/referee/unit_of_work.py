"""One match's share of one commit: its jobs, decided in order on a working copy.

Request ids are not looked up first. A retry that would be accepted again breaks the unique key of
the request index, and one that is refused is looked up before the refusal goes out. So the usual
command costs no read, and a live match's memory does not grow with its length.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from os import urandom
from typing import NamedTuple

from turnlog.admission.shares import Share, current_share
from turnlog.failures import Overrun, no_match
from turnlog.match.aggregate import Match
from turnlog.match.model.actions import CLOCK, OPERATOR, Action
from turnlog.match.model.callers import NOBODY, Sender
from turnlog.match.model.entry import SALT_BYTES
from turnlog.match.model.erasable import Text, TextKind, seat_of_player
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import duration
from turnlog.match.rules.restoring import is_from_before_restore, restore_pause
from turnlog.referee.move import Move
from turnlog.store.rows import Accepted, Append
from turnlog.v1.log_pb2 import ACTOR_KIND_SEAT, Credited

SUBJECT_ENTRIES = 256
"""For how many entries one stored subject stands for the moves that an admin sends."""
RESTORE_NOTE = (
    "The server was restored from a backup, so the latest moves may be missing. "
    "Support will decide how play goes on."
)

Change = Callable[["UnitOfWork"], None]
"""Anything but a seat's command. It may append several entries."""


class RetryKey(NamedTuple):
    """What tells a retry from a new request."""

    request_id: str
    key: bytes
    fingerprint: bytes
    personal: bool

    @classmethod
    def of(cls, scope: str, request_id: str, content: bytes, *, personal: bool) -> "RetryKey":
        key = sha256(f"{len(scope)}:{scope}{request_id}".encode()).digest()[:16]
        return cls(request_id, key, sha256(content).digest()[:16], personal)


@dataclass(slots=True, eq=False)
class Job:
    """A request to change one match. After a conflict it is decided again."""

    change: Move | Change
    retry: RetryKey | None = None
    resolve: Callable[["UnitOfWork"], tuple[Move, RetryKey | None]] | None = None
    """Gives `change` and `retry` for the seat that the caller has by now. It raises if the caller
    may no longer act, in which case not even a retry is answered."""
    share: Share | None = field(default_factory=current_share.get)
    """Whose turn it waits for, and who pays for it."""
    is_referees: bool = False
    """True for a timeout or a bot's move, which nobody sent."""
    sender: Sender = NOBODY
    answer: asyncio.Future[MatchState] = field(default_factory=asyncio.Future)
    judged_at: MatchState | None = None
    """The state against which it was last judged."""
    conflicts: int = 0


class Outcome(NamedTuple):
    job: Job
    result: MatchState | Exception
    may_be_retry: bool = False
    """True for an error that must give way to the first answer, if the request has one."""


class Repeated(Exception):
    """The request has been accepted before. The request index knows with what answer."""


def _salts() -> Iterator[bytes]:
    """Drawn many at a time, since each call to the system gives up the GIL."""
    while True:
        block = urandom(256 * SALT_BYTES)
        yield from (block[at : at + SALT_BYTES] for at in range(0, len(block), SALT_BYTES))


SALTS = _salts()


class UnitOfWork:
    """Nothing in it is durable, or may be shown to anyone, until it has been committed."""

    __slots__ = (
        "_known_texts",
        "_requests",
        "base",
        "match",
        "match_id",
        "outcomes",
        "sender",
        "states",
        "texts",
        "time",
    )  # fmt: skip

    def __init__(
        self, match_id: str, match: Match | None, texts: Sequence[Text], time: int
    ) -> None:
        self.match_id = match_id
        self.match = match
        """The working copy."""
        self.base = match.head if match else None
        """The committed state that it starts from, or None if the match does not exist."""
        self.time = time
        self.states: list[MatchState] = []
        self.texts: list[Text] = []
        self.outcomes: list[Outcome] = []
        self.sender = NOBODY
        """Of the job that is being decided."""
        self._known_texts = texts
        self._requests: dict[bytes, Accepted] = {}

    def decide(self, job: Job, downtime: int = 0, restored: int = 0) -> None:
        """Decide a job whole or not at all, after giving the clocks `downtime` ms back. A match
        from before a restore at the time `restored` is paused first, or else as it starts."""
        retry, admitted = None, False
        states, texts = len(self.states), len(self.texts)
        try:
            before = self.match.head if restored and self.match else None
            if downtime > 0:
                self.sender = NOBODY
                self.append(Action(CLOCK, Credited(downtime=duration(downtime))))
            if before is not None and is_from_before_restore(before, restored):
                self._pause_after_restore()
            states, texts = len(self.states), len(self.texts)
            if job.resolve is not None:
                job.change, job.retry = job.resolve(self)
            retry, change, admitted = job.retry, job.change, True
            if retry is not None and retry.key in self._requests:
                raise Repeated
            self.sender = job.sender
            if isinstance(change, Move):
                job.judged_at = head = self.head
                self.append(change.action_at(head))
            else:
                change(self)
            head = self.head
            was_old_lobby = before and before.state is None and before.first_entry.time < restored
            if was_old_lobby and head.state is not None and not head.is_over:
                self._pause_after_restore()
        except (Exception, Overrun) as error:
            self._roll_back(states, texts)
            failure = error.failure() if isinstance(error, Overrun) else error
            self.outcomes.append(Outcome(job, failure, admitted and retry is not None))
            return
        if retry is not None and len(self.states) > states:
            accepted = Accepted(retry.key, head.seq, retry.fingerprint, retry.personal)
            self._requests[retry.key] = accepted
        self.outcomes.append(Outcome(job, head))

    def to_append(self) -> Append:
        return Append(self._working_copy(), list(self._requests.values()), self.texts)

    # What a change may use

    @property
    def exists(self) -> bool:
        return self.match is not None

    @property
    def head(self) -> MatchState:
        return self._working_copy().head

    def begin(self, match: Match) -> None:
        self.match = match
        self.states.append(match.head)

    def append(self, action: Action) -> None:
        match, sender, texts = self._working_copy(), self.sender, len(self.texts)
        action.caller_role = sender.role
        is_named = sender.is_named_in(action.actor, action.change, match.head.state is None)
        if is_named and match.head.config.general.records_callers:
            action.caller_digest = self._subject_digest(shared=action.actor == ACTOR_KIND_SEAT)
        try:
            self.states.append(match.append(action, self.time, next(SALTS)))
        except Exception:
            del self.texts[texts:]  # The change may go on to try another action.
            raise

    def digest_of(self, kind: TextKind, value: str) -> bytes:
        """Keep words for the next entry outside the chain, and return what stands for them."""
        text = Text(self.head.seq + 1 if self.exists else 1, kind, value, next(SALTS))
        self.texts.append(text)
        return text.digest

    def seat_of(self, player_id: str) -> int:
        return seat_of_player(self.head.seats, (*self._known_texts, *self.texts), player_id)

    def player_ids(self) -> list[str]:
        """Those who hold a seat or are invited to one in the lobby."""
        texts, seqs = (*self._known_texts, *self.texts), {s.player_seq for s in self.head.seats}
        return [t.value for t in texts if t.kind is TextKind.PLAYER_ID and t.seq in seqs]

    def _pause_after_restore(self) -> None:
        self.sender, note = NOBODY, self.digest_of(TextKind.NOTE, RESTORE_NOTE)
        self.append(Action(OPERATOR, restore_pause(self.head), note_digest=note))

    def _subject_digest(self, *, shared: bool) -> bytes:
        """Moves share a text, since every reader of the match would pay for a row for each."""
        subject, oldest = self.sender.subject, self.head.seq - SUBJECT_ENTRIES
        for text in (*self.texts, *self._known_texts) if shared else ():
            if text.kind is TextKind.CALLER and text.value == subject and text.seq > oldest:
                return text.digest
        return self.digest_of(TextKind.CALLER, subject)

    def _working_copy(self) -> Match:
        if self.match is None:
            raise no_match(self.match_id)
        return self.match

    def _roll_back(self, states: int, texts: int) -> None:
        del self.texts[texts:]
        if len(self.states) > states:
            del self.states[states:]
            last = self.states[-1] if self.states else self.base
            self.match = Match.at(last, self._working_copy().seed) if last else None
            if self.match is not None:
                self.match.pending_events.extend(state.entry for state in self.states)
