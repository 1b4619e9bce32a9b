"""Spreads an audit's checks over processes, each of which opens the database for itself."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from typing import Any

from turnlog.audit.verify.whole_log import Checked
from turnlog.cli.arguments import Args
from turnlog.cli.sources.audit import DatabaseSource
from turnlog.cli.sources.local_store import opened_store
from turnlog.store.store import Store

MOST_WORKERS = 8
FEWEST_ENTRIES = 10_000
"""A shorter log is checked sooner than workers can start."""

Check = Callable[[Any, Any], Checked]

_open = ExitStack()
_opening: list[tuple[Args, AbstractContextManager[Any]]] = []


class Workers:
    """Each method is a `Spread`: for checks that take the source, and for those of the store."""

    def __init__(self, args: Args, source: DatabaseSource) -> None:
        self._source, self._pool = source, None
        self._number = number = args.workers or min(os.cpu_count() or 1, MOST_WORKERS)
        if number > 1 and source.store.log.last_position() >= FEWEST_ENTRIES:
            os.environ["PYTHONSAFEPATH"] = "1"  # They must import nothing from the current folder.
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(number, context, _settle_in, (args, context.Lock()))

    def of_source(self, check: Check, batches: Iterable[Any]) -> Iterator[Checked]:
        return self._spread(check, batches, on_store=False)

    def of_store(self, check: Check, batches: Iterable[Any]) -> Iterator[Checked]:
        return self._spread(check, batches, on_store=True)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _spread(self, check: Check, batches: Iterable[Any], on_store: bool) -> Iterator[Checked]:
        """Only a few batches are under way at once, so memory stays flat."""
        under_way: deque[Future[Checked]] = deque()
        for batch in batches:
            if self._pool is None:
                yield check(_part(self._source, on_store), batch)
                continue
            under_way.append(self._pool.submit(_work, check, batch, on_store))
            if len(under_way) > 4 * self._number:
                yield under_way.popleft().result()
        yield from (each.result() for each in under_way)


def _part(source: DatabaseSource, on_store: bool) -> DatabaseSource | Store:
    return source.store if on_store else source


def _settle_in(args: Args, lock: AbstractContextManager[Any]) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.set_threshold(50_000)
    _opening.append((args, lock))


@cache
def _own_source() -> DatabaseSource:
    """One at a time, or each would take another's look at the folder's lock for a server."""
    [(args, lock)] = _opening
    with lock:
        return DatabaseSource(_open.enter_context(opened_store(args, read_only=True)))


def _work(check: Check, batch: Any, on_store: bool) -> Checked:
    return check(_part(_own_source(), on_store), batch)
