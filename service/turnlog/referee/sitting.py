"""One match's share of one commit: its jobs, decided in order on the working copy."""

from collections.abc import Iterator
from os import urandom

from turnlog.engine.acts import CLOCK, Act
from turnlog.engine.entry import SALT_BYTES
from turnlog.engine.match import Match
from turnlog.engine.moment import Moment
from turnlog.engine.texts import Text, TextKind
from turnlog.engine.times import duration
from turnlog.referee.desk import Desk, Job
from turnlog.referee.failure import no_match
from turnlog.store.database import Accepted, Append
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


class Sitting:
    __slots__ = ("_owed", "desk", "moments", "outcomes", "request_id", "requests", "texts", "time")

    def __init__(self, desk: Desk, time: int, owed: int) -> None:
        """`owed` is the downtime, in milliseconds, to give back before any job is judged."""
        self._owed = owed
        self.desk = desk
        self.time = time
        self.request_id = ""
        self.moments: list[Moment] = []
        self.texts: list[Text] = []
        self.requests: dict[bytes, Accepted] = {}
        self.outcomes: list[tuple[Job, Moment | Exception]] = []
        self._rebase()

    @property
    def exists(self) -> bool:
        return self.desk.match is not None

    @property
    def now(self) -> Moment:
        """The match with all that this sitting has added, which is not durable yet."""
        if self.desk.match is None:
            raise no_match(self.desk.match_id)
        return self.desk.match.now

    def begin(self, match: Match) -> None:
        self.desk.match, self.desk.seed = match, match.seed
        self.moments.append(match.now)

    def append(self, act: Act) -> None:
        match = self.desk.match
        if match is None:
            raise no_match(self.desk.match_id)
        act.request_id = self.request_id
        self.moments.append(match.append(act, self.time, next(SALTS)))

    def digest_of(self, kind: TextKind, value: str) -> bytes:
        """Keep words for the next entry outside the chain, and return what stands for them."""
        text = Text(self.now.seq + 1 if self.exists else 1, kind, value, next(SALTS))
        self.texts.append(text)
        return text.digest

    def seat_of(self, player_id: str) -> int:
        """The seat that a player holds or is invited to in the lobby, or 0."""
        texts = (*self.desk.texts, *self.texts)
        named = {t.seq for t in texts if t.kind is TextKind.PLAYER_ID and t.value == player_id}
        return next((seat.seat for seat in self.now.seats if seat.player_seq in named), 0)

    def run(self, job: Job) -> None:
        """Decide a job whole or not at all."""
        request, moments, texts = job.request, len(self.moments), len(self.texts)
        try:
            if self._owed > 0:
                self.append(Act(CLOCK, Credited(downtime=duration(self._owed))))
                self._owed, moments = 0, len(self.moments)
            self.request_id = request.id if request else ""
            self._admit(job)
            job.run(self)
            now = self.now
        except Exception as error:
            del self.moments[moments:], self.texts[texts:]
            self._rebase()
            self.outcomes.append((job, error))
            return
        if request is not None and len(self.moments) > moments:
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
        desk = self.desk
        last = self.moments[-1] if self.moments else desk.now
        if last is None:
            desk.match = None
        elif desk.match is None or desk.match.now is not last:
            desk.match = Match.at(last, desk.seed)

    def to_append(self) -> Append:
        if self.desk.match is not None:
            self.desk.match.collect_entries()
        first = self.moments[0]
        return Append(
            first.match_id,
            first.origin.time,
            [moment.entry for moment in self.moments],
            list(self.requests.values()),
            self.texts,
            self.desk.seed if first.seq == 1 else b"",
        )
