"""What each changing call asks of a match, as the `run` of a job."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import urandom

from google.protobuf.message import Message

from turnlog.engine import SPECTATOR, Refusal
from turnlog.engine.chance import SEED_BYTES
from turnlog.engine.game import AnyGame
from turnlog.engine.table import copy_of
from turnlog.match.aggregate import Match
from turnlog.match.model.actions import OPERATOR, SEAT, Action
from turnlog.match.model.entry import SALT_BYTES
from turnlog.match.model.erasable import TextKind
from turnlog.match.model.state import MatchState
from turnlog.match.rules.judge import require_under_way
from turnlog.match.views import visible_position
from turnlog.referee.failure import Failure, as_failure
from turnlog.referee.unit_of_work import Repeated, UnitOfWork
from turnlog.v1 import errors_pb2 as reasons
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import SEAT_STATUS_OPEN, SEAT_STATUS_PLAYER, SEAT_STATUS_RESERVED
from turnlog.v1.match_service_pb2 import SubmitRequest

Change = Callable[[UnitOfWork], None]


@dataclass(frozen=True)
class NewMatch:
    game: AnyGame
    config: log.Created
    opening: log.Opening
    player_ids: Sequence[str]
    bots: Mapping[int, log.Bot.ValueType]
    labels: Sequence[str]
    start: bool

    def __call__(self, work: UnitOfWork) -> None:
        if work.exists:
            raise Repeated
        config = copy_of(self.config)
        config.label_digests.extend(work.digest_of(TextKind.LABEL, text) for text in self.labels)
        match = Match.create(
            self.game,
            work.live.match_id,
            config,
            seed=urandom(SEED_BYTES),
            time=work.time,
            salt=urandom(SALT_BYTES),
            opening=self.opening,
            request_id=work.request_id,
        )
        work.begin(match)
        for seat, player_id in enumerate(self.player_ids, start=1):
            if player_id:
                join(player_id, seat)(work)
        for seat, bot in sorted(self.bots.items()):
            by_operator(log.BotSeated(seat=seat, bot=bot))(work)
        if self.start:
            by_operator(log.Started())(work)


def by_operator(change: Message, note: str = "") -> Change:
    def run(work: UnitOfWork) -> None:
        digest = work.digest_of(TextKind.NOTE, note) if note else b""
        work.append(Action(OPERATOR, change, getattr(change, "seat", 0), note_digest=digest))

    return run


def join(player_id: str, wanted: int = 0, entropy: bytes = b"") -> Change:
    def run(work: UnitOfWork) -> None:
        seat = _seat_for(work, player_id, wanted)
        digest = work.digest_of(TextKind.PLAYER_ID, player_id)
        work.append(
            Action(SEAT, log.Joined(seat=seat, player_digest=digest, entropy=entropy), seat)
        )

    return run


def _seat_for(work: UnitOfWork, player_id: str, wanted: int) -> int:
    """The part of GEN-8 that depends on who the player is, which the log does not know."""
    now = work.now
    if wanted:
        now.require_seat(wanted)
    if now.header.status != log.MATCH_STATUS_LOBBY:
        return wanted or 1  # The engine refuses it, with the right rule.
    own = work.seat_of(player_id)
    if own and now.seats[own - 1].status == SEAT_STATUS_PLAYER:
        raise Refusal("GEN-8", f"That player is already in seat {own}.")
    if own and wanted not in (0, own):
        raise Refusal("GEN-8", f"That player is invited to seat {own}.")
    if wanted and not own and now.seats[wanted - 1].status == SEAT_STATUS_RESERVED:
        raise Refusal("GEN-8", f"Seat {wanted} is reserved for another player.")
    first_open = next((seat.seat for seat in now.seats if seat.status == SEAT_STATUS_OPEN), 0)
    if not (seat := own or wanted or first_open):
        raise Refusal("GEN-8", "Every seat is taken or reserved.")
    return seat


def reserve(seat: int, player_id: str) -> Change:
    def run(work: UnitOfWork) -> None:
        if (own := work.seat_of(player_id)) not in (0, seat):
            raise Refusal("GEN-8", f"That player already has seat {own}.")
        digest = work.digest_of(TextKind.PLAYER_ID, player_id)
        work.append(Action(OPERATOR, log.Reserved(seat=seat, player_digest=digest), seat))

    return run


def leave(seat: int, check_caller: Callable[[MatchState], None]) -> Change:
    """Leaving ends the caller's token, so the check is not a guard: a retry must be answered."""

    def run(work: UnitOfWork) -> None:
        check_caller(work.now)
        work.append(Action(SEAT, log.Left(seat=seat), seat))

    return run


class Move:
    """A seat's command. After a refusal, `judged_at` is the moment that refused it."""

    __slots__ = ("judged_at", "request", "seat")

    def __init__(self, seat: int, request: SubmitRequest) -> None:
        self.seat = seat
        self.request = request
        self.judged_at: MatchState | None = None

    def __call__(self, work: UnitOfWork) -> None:
        now, request, seat = work.now, self.request, self.seat
        now.require_seat(seat)
        self.judged_at = now
        if request.HasField("expected_seq") and request.expected_seq != now.seq:
            message = f"The match is at entry {now.seq}, not {request.expected_seq}. Look again."
            raise Failure(reasons.ERROR_REASON_STALE_SEQ, message, seq=now.seq)
        try:
            if request.decision_id:
                _require_open(now, seat, request.decision_id)
            work.append(Action.sending(SEAT, seat, request.command, request.dice))
        except Refusal as refusal:
            failure = as_failure(refusal)
            failure.secret = not refusal.rule.startswith("GEN-") and _has_secrets(now, seat)
            raise failure from None


def _require_open(now: MatchState, seat: int, decision_id: int) -> None:
    require_under_way(now)
    decision = now.decision_of(seat)
    if decision is None or decision.decision_id != decision_id:
        raise Refusal("GEN-3", "Too late: that decision is no longer open.")


def _has_secrets(now: MatchState, seat: int) -> bool:
    return bool(visible_position(now, seat).state != visible_position(now, SPECTATOR).state)
