"""Background work that outlives the database's failures."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog
from eventsourcing.persistence import PersistenceError

logger = structlog.get_logger()


async def every(seconds: float, work: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await work()
        except PersistenceError:
            pass  # The heartbeat reports the database's state, once.
        except Exception:
            logger.exception("background_work_failed", work=work.__qualname__)
        await asyncio.sleep(seconds)
