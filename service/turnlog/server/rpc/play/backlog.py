"""Commands that the referee has, and whose answers a caller is still owed."""

import asyncio
from collections import deque
from typing import NamedTuple, cast

from turnlog.referee.move import Move
from turnlog.referee.unit_of_work import Job


class Sent(NamedTuple):
    job: Job

    @property
    def move(self) -> Move:
        return cast(Move, self.job.change)

    def abandon(self) -> None:
        """Nobody will read this answer. The command is still judged."""
        answer = self.job.answer
        if not answer.cancel() and not answer.cancelled():
            answer.exception()


class Backlog:
    """One Play stream's commands, in order. One task adds them, and another takes them."""

    def __init__(self, window: int) -> None:
        self._window = window
        self._sent: deque[Sent] = deque()
        self._ended = False
        self._error: Exception | None = None
        self._grown, self._shrunk = asyncio.Event(), asyncio.Event()

    async def room(self) -> None:
        while len(self._sent) >= self._window:
            self._shrunk.clear()
            await self._shrunk.wait()

    def add(self, sent: Sent) -> None:
        self._sent.append(sent)
        self._grown.set()

    def end(self, error: Exception | None = None) -> None:
        """No more will be added. The error is raised once all before it have been taken."""
        if not self._ended:
            self._ended, self._error = True, error
            self._grown.set()

    async def answered(self) -> bool:
        """Wait until the earliest command has its answer. False when none is left to come."""
        while not self._sent:
            if self._error:
                raise self._error
            if self._ended:
                return False
            self._grown.clear()
            await self._grown.wait()
        if not (answer := self._sent[0].job.answer).done():
            await asyncio.wait([answer])
        return True

    def take_answered(self) -> Sent | None:
        if not self._sent or not self._sent[0].job.answer.done():
            return None
        self._shrunk.set()
        return self._sent.popleft()

    def abandon(self) -> None:
        while self._sent:
            self._sent.popleft().abandon()
