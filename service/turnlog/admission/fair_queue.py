"""The one order in which work that has to wait is served."""

from collections import deque
from collections.abc import Callable
from heapq import heappop, heappush, heapreplace
from itertools import count
from typing import Generic, TypeVar

from turnlog.admission.shares import Share, Tenant

T = TypeVar("T")


class FairQueue(Generic[T]):
    """First the node's own work. Then that of the namespace which has lately cost least, and in it
    that of the caller who has. One caller's items keep their order."""

    def __init__(self) -> None:
        self._own: deque[T] = deque()
        self._items: dict[Share, deque[T]] = {}
        self._callers: dict[Tenant, list[tuple[float, int, Share]]] = {}
        """A heap for each namespace, by the ranks that the callers had when they joined it."""
        self._tickets = count()

    def __bool__(self) -> bool:
        return bool(self._own or self._items)

    def push(self, share: Share | None, item: T) -> None:
        if share is None:
            self._own.append(item)
        elif share in self._items:
            self._items[share].append(item)
        else:
            self._items[share] = deque([item])
            heappush(self._callers.setdefault(share.tenant, []), self._place_of(share))

    def pop(self, may_go: Callable[[Tenant], bool] | None = None) -> tuple[Share | None, T] | None:
        """The next item of a namespace that `may_go`."""
        if self._own:
            return None, self._own.popleft()
        tenant = min(filter(may_go, self._callers), key=_rank, default=None)
        if tenant is None:
            return None
        callers = self._callers[tenant]
        while len(callers) > 1 and callers[0][0] != callers[0][2].rank:
            heapreplace(callers, self._place_of(callers[0][2]))
        share = callers[0][2]
        item = self._items[share].popleft()
        if not self._items[share]:
            del self._items[share]
            heappop(callers)
            if not callers:
                del self._callers[tenant]
        return share, item

    def _place_of(self, share: Share) -> tuple[float, int, Share]:
        return share.rank, next(self._tickets), share


def _rank(tenant: Tenant) -> float:
    return tenant.rank
