"""One match's share of one commit: its jobs, decided in order on the working copy."""

from collections.abc import Iterator
from os import urandom

from turnlog.match.aggregate import Match
from turnlog.match.model.actions import CLOCK, Action
from turnlog.match.model.entry import SALT_BYTES
from turnlog.match.model.erasable import Text, TextKind
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import duration
from turnlog.referee.failure import no_match
from turnlog.referee.live_match import Job, LiveMatch
from turnlog.store.rows import Accepted, Append
from turnlog.v1.log_pb2 import Credited


def _salts() -> Iterator[bytes]:
    """Drawn many at a time, since each call to the system gives up the GIL."""
    while True:
        block = urandom(256 * SALT_BYTES)
        yield from (block[at : at + SALT_BYTES] for at in range(0, len(block), SALT_BYTES))


SALTS = _salts()


class Repeated(Exception):
    """The request has been accepted before. The request index knows with what answer."""


class Barred(Exception):
    """A job's guard raised its `__cause__`."""


class UnitOfWork:
    __slots__ = ("_owed", "live", "outcomes", "request_id", "requests", "states", "texts", "time")

    def __init__(self, live: LiveMatch, time: int, owed: int) -> None:
        """`owed` is the downtime, in milliseconds, to give back before any job is judged."""
        self._owed = owed
        self.live = live
        self.time = time
        self.request_id = ""
        self.states: list[MatchState] = []
        self.texts: list[Text] = []
        self.requests: dict[bytes, Accepted] = {}
        self.outcomes: list[tuple[Job, MatchState | Exception]] = []
        self._rebase()

    @property
    def exists(self) -> bool:
        return self.live.match is not None

    @property
    def now(self) -> MatchState:
        """The match with all that this sitting has added, which is not durable yet."""
        if self.live.match is None:
            raise no_match(self.live.match_id)
        return self.live.match.head

    def begin(self, match: Match) -> None:
        self.live.match, self.live.seed = match, match.seed
        self.states.append(match.head)

    def append(self, action: Action) -> None:
        match = self.live.match
        if match is None:
            raise no_match(self.live.match_id)
        action.request_id = self.request_id
        self.states.append(match.append(action, self.time, next(SALTS)))

    def digest_of(self, kind: TextKind, value: str) -> bytes:
        """Keep words for the next entry outside the chain, and return what stands for them."""
        text = Text(self.now.seq + 1 if self.exists else 1, kind, value, next(SALTS))
        self.texts.append(text)
        return text.digest

    def seat_of(self, player_id: str) -> int:
        """The seat that a player holds or is invited to in the lobby, or 0."""
        texts = (*self.live.texts, *self.texts)
        named = {t.seq for t in texts if t.kind is TextKind.PLAYER_ID and t.value == player_id}
        return next((seat.seat for seat in self.now.seats if seat.player_seq in named), 0)

    def run(self, job: Job) -> None:
        """Decide a job whole or not at all."""
        request, states, texts = job.request, len(self.states), len(self.texts)
        try:
            if self._owed > 0:
                self.append(Action(CLOCK, Credited(downtime=duration(self._owed))))
                self._owed, states = 0, len(self.states)
            self.request_id = request.id if request else ""
            self._admit(job)
            job.run(self)
            now = self.now
        except Exception as error:
            del self.states[states:], self.texts[texts:]
            self._rebase()
            self.outcomes.append((job, error))
            return
        if request is not None and len(self.states) > states:
            accepted = Accepted(request.key, now.seq, request.fingerprint, request.personal)
            self.requests[request.key] = accepted
        self.outcomes.append((job, now))

    def _admit(self, job: Job) -> None:
        if job.guard is not None:
            now = self.now
            try:
                job.guard(now)
            except Exception as error:
                raise Barred from error
        if job.request is not None and job.request.key in self.requests:
            raise Repeated

    def _rebase(self) -> None:
        """Drop whatever the working copy holds beyond this sitting's last good moment."""
        live = self.live
        last = self.states[-1] if self.states else live.now
        if last is None:
            live.match = None
        elif live.match is None or live.match.head is not last:
            live.match = Match.at(last, live.seed)

    def to_append(self) -> Append:
        match = Match.at(self.states[-1], self.live.seed)
        match.pending_events.extend(state.entry for state in self.states)
        self.live.match = None
        return Append(match, list(self.requests.values()), self.texts)
