"""The few things that the blocking and the asyncio client do differently.

All else is written once, as coroutines that wait only through a `Transport`. The blocking one
never suspends, so its client runs those coroutines to their end with no event loop.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from turnlog.client.channel import Target
from turnlog.client.methods import Method

T = TypeVar("T")
Metadata = tuple[tuple[str, str], ...]
Pack = Callable[[deque[Any]], Message]
"""Takes what is waiting to be sent, or as much as fits, and makes one message of it."""


class Stream(ABC):
    """One attempt at a streaming call."""

    @abstractmethod
    async def read(self, seconds: float | None) -> Any:
        """The next message, or None at the end. Raises TimeoutError after `seconds`."""

    @abstractmethod
    async def headers(self) -> Any: ...

    @abstractmethod
    def cancel(self) -> None: ...


class TwoWay(Stream):
    @abstractmethod
    def write(self, item: object) -> None:
        """Does not wait for the item to be sent."""


class Worker(ABC, Generic[T]):
    """Does jobs one at a time, and gives their results in order."""

    @abstractmethod
    def add(self, job: Callable[[], Coroutine[Any, Any, T]]) -> None: ...

    @abstractmethod
    async def result(self) -> T: ...

    @abstractmethod
    def close(self) -> None: ...


class Transport(ABC):
    api: Any
    """`grpc` or `grpc.aio`."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.channel: Any = None
        self._stubs: dict[str, Any] = {}

    def stub(self, method: Method, kind: str) -> Any:
        """The channel is opened at the first call, in the event loop that will use it."""
        if method.path not in self._stubs:
            self.channel = self.channel or self.target.open(self.api)
            self._stubs[method.path] = method.bind(getattr(self.channel, kind))
        return self._stubs[method.path]

    @abstractmethod
    async def wait(self, answer: Any) -> Any:
        """The value of what a unary stub or the channel's `close` has returned."""

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def offload(self, work: Callable[..., T], *args: Any) -> T:
        """Do work that may wait for the disk."""

    @abstractmethod
    def stream(self, call: Any) -> Stream: ...

    @abstractmethod
    def two_way(self, stub: Any, metadata: Metadata, unsent: deque[Any], pack: Pack) -> TwoWay: ...

    @abstractmethod
    def worker(self) -> Worker[Any]: ...
