"""Makes the referee act unasked: on a deadline, on an expiry, and for a bot's move.

The listing holds every match's due time, so deadlines survive a restart and need no live
match. Only those of the next few seconds have a timer.
"""

import asyncio
from functools import partial
from random import Random

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.engine import Refusal
from turnlog.engine.errors import GameFault, game_code
from turnlog.failures import Failure, as_failure
from turnlog.match.bots import bot_action
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import BOT, Action
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import SECOND, millis
from turnlog.match.rules.clocks import awaited_bot, call_off_action, clock_action, due_bot
from turnlog.referee.referee import Referee
from turnlog.referee.unit_of_work import Job, UnitOfWork
from turnlog.store.projections.listing import Due, has_bots_only

POLL_SECONDS = 1
HORIZON = 3 * SECOND
POLL_LIMIT = 5000
AT_ONCE = {False: 256, True: 4}
"""Jobs in flight, by whether the match has bots only. Those must not starve people's matches."""
STEPS_PER_JOB = 100
HEAD_START = range(400, 700)
"""Milliseconds that a node leaves to the one that wrote a match's last entry. Each node draws its
own, so that they do not all step in together."""
FAULT_PAUSE = 60 * SECOND

logger = structlog.get_logger()


class Timekeeper:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._now = referee.uptime.now
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._waiting: dict[bool, dict[str, None]] = {False: {}, True: {}}
        self._running: dict[bool, set[str]] = {False: set(), True: set()}
        self._faulty: dict[str, int] = {}
        self._rng = Random()
        self._head_start = self._rng.choice(HEAD_START) if referee.store.database.shared else 0
        referee.cache.on_head.append(self.note)

    def note(self, match_state: MatchState) -> None:
        """Follow a match's latest entry."""
        if match_state.match_id in self._timers:
            self._timers.pop(match_state.match_id).cancel()
        if self._referee.uptime.private and not self._is_commands_own(match_state):
            return
        due = millis(match_state.header.due_time)
        if due and due <= self._now() + 2 * HORIZON:
            self._arm(Due(match_state.match_id, due, has_bots_only(match_state.seats)))

    async def poll(self) -> None:
        referee, now = self._referee, self._now()
        self._faulty = {id_: until for id_, until in self._faulty.items() if until > now}
        if referee.uptime.private:
            for head in filter(None, (live.head for live in referee.cache)):
                self.note(head)
            return
        limit = POLL_LIMIT + len(self._faulty)
        for due in await referee.threads.urgent(referee.store.listing.due, now + HORIZON, limit):
            if due.match_id not in self._timers:
                self._arm(due)

    def _is_commands_own(self, match_state: MatchState) -> bool:
        """A command's private server runs no clock, and only the bots of a match that the command
        has changed or is watching."""
        live = self._referee.cache.peek(match_state.match_id)
        return bool(live and (live.written_here or live.is_watched) and awaited_bot(match_state))

    def _arm(self, due: Due) -> None:
        if due.match_id in self._faulty:
            return
        if (wait := due.time + self._delay(due.match_id) - self._now()) <= 0:
            self._fall_due(due)
        else:
            # The loop's timers are in whole milliseconds, and may fire a fraction early.
            timer = asyncio.get_running_loop().call_later((wait + 1) / SECOND, self._fall_due, due)
            self._timers[due.match_id] = timer

    def _delay(self, match_id: str) -> int:
        live = self._referee.cache.peek(match_id)
        return 0 if live is not None and live.written_here else self._head_start

    def _fall_due(self, due: Due) -> None:
        self._timers.pop(due.match_id, None)
        self._waiting[due.bots_only][due.match_id] = None
        self._pump(due.bots_only)

    def _pump(self, bots_only: bool) -> None:
        waiting, running = self._waiting[bots_only], self._running[bots_only]
        while waiting and len(running) < AT_ONCE[bots_only]:
            match_id = next(iter(waiting))
            del waiting[match_id]
            if match_id in running:
                continue
            try:
                answer = self._referee.submit(match_id, Job(self._act))
            except Failure:
                return  # Overloaded or stopping. The next poll finds the match again.
            running.add(match_id)
            answer.add_done_callback(partial(self._acted, match_id, bots_only))

    def _acted(self, match_id: str, bots_only: bool, answer: asyncio.Future[MatchState]) -> None:
        self._running[bots_only].discard(match_id)
        error = answer.exception()
        if error is None:
            live = self._referee.cache.peek(match_id)
            self.note(live.head if live and live.head else answer.result())
        elif not isinstance(error, PersistenceError | Failure):
            self._faulty[match_id] = self._now() + FAULT_PAUSE
            logger.error("clock_failed", match_id=match_id, error=as_failure(error).message)
        self._pump(bots_only)

    def _act(self, work: UnitOfWork) -> None:
        delay = self._delay(work.match_id)
        if delay and work.time < millis(work.head.header.due_time) + delay:
            return  # The owner has acted, and what is due now is the owner's too.
        try:
            self._take_due_steps(work)
        except (Refusal, GameFault) as error:
            if (action := call_off_action(work.head, error)) is None:
                raise
            work.append(action)
            # A refusal's words are for its seat, and may hold a secret.
            cause = error if isinstance(error, GameFault) else f"{error.rule} refused the default."
            game = work.head.config.game.id
            logger.error("match_called_off", match_id=work.match_id, game=game, error=str(cause))

    def _take_due_steps(self, work: UnitOfWork) -> None:
        for _ in range(STEPS_PER_JOB):
            if (action := clock_action(work.head, work.time)) is None:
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
