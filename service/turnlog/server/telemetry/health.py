"""Whether a node is fit to serve: it is, while none of its background tasks is failing."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.failures import first_line

RETRY_SECONDS = 1

logger = structlog.get_logger()


class Health:
    def __init__(self) -> None:
        self.failing: set[str] = set()
        self.failures: Counter[str] = Counter()
        """By task. One that has never failed is here too, with 0."""
        self.listeners: list[Callable[[bool], Awaitable[None]]] = []

    @property
    def is_healthy(self) -> bool:
        return not self.failing

    async def repeat(
        self, task: str, seconds: float, work: Callable[[], Awaitable[object]]
    ) -> None:
        """Do `work` for ever, with a pause between. No error ends it, and none goes unseen."""
        self.failures[task] += 0
        while True:
            try:
                await work()
            except Exception as error:
                self.failures[task] += 1
                if isinstance(error, PersistenceError):
                    logger.error("background_work_failed", work=task, error=first_line(error))
                else:
                    logger.exception("background_work_failed", work=task)
                await self._set_failing(self.failing | {task})
                await asyncio.sleep(RETRY_SECONDS)
            else:
                await self._set_failing(self.failing - {task})
                await asyncio.sleep(seconds)

    async def _set_failing(self, failing: set[str]) -> None:
        was_healthy, self.failing = self.is_healthy, failing
        if self.is_healthy != was_healthy:
            for listener in self.listeners:
                await listener(self.is_healthy)
