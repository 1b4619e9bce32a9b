"""Makes the referee act unasked: on a deadline, on an expiry, and for a bot's move.

The listing holds every match's due time, so deadlines survive a restart and need no live
match. Only those of the next few seconds are kept here, in queues of their namespace's own.
"""

import asyncio
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from heapq import heappop, heappush
from random import Random

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.admission.shares import Shares
from turnlog.engine import Refusal
from turnlog.engine.errors import GameFault, game_code
from turnlog.failures import Failure, as_failure
from turnlog.match.bots import bot_action
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import BOT, Action
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import SECOND, millis
from turnlog.match.rules.clocks import awaited_bot, call_off_action, clock_action, due_bot
from turnlog.match.rules.forced import forced_action
from turnlog.referee.referee import Referee
from turnlog.referee.unit_of_work import Job, UnitOfWork
from turnlog.store.namespaces import tag_in
from turnlog.store.projections.listing import Due, has_bots_only

POLL_SECONDS = 1
HORIZON = 3 * SECOND
PAGE = 1000
HELD_BACK = 10
"""Milliseconds between looks at a deadline that has passed while a node may hold a timely move."""
SPACING = 20
"""Milliseconds after one namespace's timeouts before its next, so that many share a commit."""
STEPS_PER_JOB = 100
HEAD_START = range(400, 700)
"""Milliseconds that a node leaves to the one that wrote a match's last entry. Each node draws its
own, so that they do not all step in together."""
FAULT_PAUSE = 60 * SECOND

logger = structlog.get_logger()


class Work(Enum):
    """The value is how many jobs of that kind one namespace may have in flight."""

    CLOCKS = 256
    BOTS = 128
    """Those that play against people."""
    BOTS_ALONE = 4


@dataclass(slots=True)
class Queue:
    tag: str
    work: Work
    waiting: list[tuple[int, Due]] = field(default_factory=list)
    """A heap, by when this node is to act. It also holds those that have since been replaced."""
    running: int = 0
    rests_until: int = 0
    timer: asyncio.TimerHandle | None = None


class Timekeeper:
    def __init__(self, referee: Referee, shares: Shares) -> None:
        self._referee = referee
        self._shares = shares
        self._now = referee.uptime.now
        self._queues: dict[tuple[str, Work], Queue] = {}
        self._due: dict[str, Due] = {}
        self._running: set[str] = set()
        self._faulty: dict[str, int] = {}
        self._rng = Random()
        self._head_start = self._rng.choice(HEAD_START) if referee.store.database.shared else 0
        referee.cache.on_head.append(self.note)

    def note(self, match_state: MatchState) -> None:
        """Follow a match's latest entry."""
        self._due.pop(match_state.match_id, None)
        if self._referee.uptime.private and not self._is_commands_own(match_state):
            return
        time, now = millis(match_state.header.due_time), self._now()
        if time and time <= now + 2 * HORIZON:
            due = Due(match_state.match_id, time, has_bots_only(match_state.seats))
            is_bots_turn = awaited_bot(match_state) and not match_state.bots_wait_until
            self._add(due, Work.BOTS if is_bots_turn else Work.CLOCKS)

    async def poll(self) -> None:
        referee, now = self._referee, self._now()
        self._faulty = {id_: until for id_, until in self._faulty.items() if until > now}
        if referee.uptime.private:
            for head in filter(None, (live.head for live in referee.cache)):
                self.note(head)
            return
        for bots_only in (False, True):
            page = [Due("", 0, bots_only)] * PAGE
            while len(page) == PAGE:
                read = referee.store.listing.due
                page = await referee.threads.urgent(read, page[-1], now + HORIZON, PAGE)
                for due in page:
                    if due.match_id not in self._due:
                        self._add(due, Work.CLOCKS)

    def _is_commands_own(self, match_state: MatchState) -> bool:
        """A command's private server runs no clock, and only the bots of a match that the command
        has changed or is watching."""
        live = self._referee.cache.peek(match_state.match_id)
        return bool(live and (live.written_here or live.watchers) and awaited_bot(match_state))

    def _add(self, due: Due, work: Work) -> None:
        if due.match_id in self._faulty or due.match_id in self._running:
            return
        key = tag_in(due.match_id), Work.BOTS_ALONE if due.bots_only else work
        queue = self._queues.get(key) or self._queues.setdefault(key, Queue(*key))
        self._due[due.match_id] = due
        heappush(queue.waiting, (due.time + self._delay(due.match_id), due))
        if queue.waiting[0][1] is due:
            self._pump(queue)

    def _delay(self, match_id: str) -> int:
        live = self._referee.cache.peek(match_id)
        return 0 if live is not None and live.written_here else self._head_start

    def _pump(self, queue: Queue) -> None:
        """Start the jobs that are due, and set the timer for the next."""
        if queue.timer is not None:
            queue.timer.cancel()
            queue.timer = None
        now, caught_up_to = self._now(), self._referee.uptime.caught_up_to(queue.tag)
        rests_until = queue.rests_until
        while queue.waiting and queue.running < queue.work.value:
            acts_at, due = queue.waiting[0]
            acts_at = max(acts_at, rests_until)
            if self._due.get(due.match_id) is not due:
                heappop(queue.waiting)
            elif acts_at > now or (queue.work is Work.CLOCKS and due.time > caught_up_to):
                # The loop's timers are in whole milliseconds, and may fire a fraction early.
                wait = acts_at - now + 1 if acts_at > now else HELD_BACK
                loop = asyncio.get_running_loop()
                queue.timer = loop.call_later(wait / SECOND, self._pump, queue)
                return
            else:
                del self._due[due.match_id]
                self._start(queue, due.match_id, caught_up_to)
                queue.rests_until = now + SPACING * (queue.work is Work.CLOCKS)

    def _start(self, queue: Queue, match_id: str, caught_up_to: int) -> None:
        share = self._shares.of_referee(queue.tag, queue.work.name)
        job = Job(partial(self._act, caught_up_to), share=share, is_referees=True)
        try:
            answer = self._referee.submit(match_id, job)
        except Failure:
            return  # Overloaded, stopping or set aside. The next poll finds the match again.
        queue.running += 1
        self._running.add(match_id)
        answer.add_done_callback(partial(self._acted, queue, match_id))

    def _acted(self, queue: Queue, match_id: str, answer: asyncio.Future[MatchState]) -> None:
        queue.running -= 1
        self._running.discard(match_id)
        error = answer.exception()
        if error is None:
            live = self._referee.cache.peek(match_id)
            self.note(live.head if live and live.head else answer.result())
        elif not isinstance(error, PersistenceError | Failure):
            self._faulty[match_id] = self._now() + FAULT_PAUSE
            logger.error("clock_failed", match_id=match_id, error=as_failure(error).message)
        if queue.timer is None:
            self._pump(queue)

    def _act(self, caught_up_to: int, work: UnitOfWork) -> None:
        delay = self._delay(work.match_id)
        if delay and work.time < millis(work.head.header.due_time) + delay:
            return  # The owner has acted, and what is due now is the owner's too.
        try:
            self._take_due_steps(work, min(caught_up_to, work.time))
        except (Refusal, GameFault) as error:
            if (action := call_off_action(work.head, error)) is None:
                raise
            work.append(action)
            # A refusal's words are for its seat, and may hold a secret.
            cause = error if isinstance(error, GameFault) else f"{error.rule} refused the default."
            game = work.head.config.game.id
            logger.error("match_called_off", match_id=work.match_id, game=game, error=str(cause))

    def _take_due_steps(self, work: UnitOfWork, caught_up_to: int) -> None:
        for _ in range(STEPS_PER_JOB):
            if (
                action := forced_action(work.head) or clock_action(work.head, caught_up_to)
            ) is None:
                break
            work.append(action)
        if seat := due_bot(work.head, work.time):
            self._move_bot(work, seat)

    def _move_bot(self, work: UnitOfWork, seat: int) -> None:
        head, game = work.head, work.head.config.game
        try:
            work.append(bot_action(head, seat, self._rng))
        except (Refusal, GameFault) as error:
            logger.error(
                "bot_failed", match_id=head.match_id, seat=seat, error=type(error).__name__
            )
            with game_code(game.id):
                default = envelopes(game).command(game.default(head.position, seat))
            work.append(Action.sending(BOT, seat, default))
