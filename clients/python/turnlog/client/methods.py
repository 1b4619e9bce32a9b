"""The kinds of RPC, and how each becomes a method of a client."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any, Generic, ParamSpec, TypeVar, overload

from google.protobuf.message import Message

from turnlog.v1 import match_service_pb2 as matches

P = ParamSpec("P")
R = TypeVar("R", bound=Message)

METHODS: dict[object, "Method[..., Any]"] = {}
"""Each RPC, by the class of its request."""


class Blocking:
    """Tells type checkers that a client's methods return their answers."""


class Awaited:
    """Tells type checkers that a client's methods are awaited."""


class Method(Generic[P, R]):
    """An RPC. As a client's method it takes the fields of its request as keywords."""

    def __init__(self, request: Callable[P, Message], response: type[R]) -> None:
        self.request, self.response = request, response
        METHODS[request] = self
        [service] = response.DESCRIPTOR.file.services_by_name.values()
        self.path = f"/{service.full_name}/{response.DESCRIPTOR.name.removesuffix('Response')}"

    def bind(self, kind: Callable[..., Any]) -> Any:
        return kind(
            self.path, lambda request: request.SerializeToString(), self.response.FromString
        )

    def _method_of(self, client: Any, step: str, deliver: str) -> Any:
        """The session's `step` takes the request, and the client's `deliver` its outcome."""
        if client is None:
            return self
        run, delivered = getattr(client._session, step), getattr(client, deliver)
        return lambda *args, **fields: delivered(run(self, self.request(*args, **fields)))


class Unary(Method[P, R]):
    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: Awaited, owner: type) -> Callable[P, Awaitable[R]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        return self._method_of(client, "unary", "_answer")


class Download(Method[P, R]):
    """A stream of one file's parts. The method gives the whole file."""

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, bytes]: ...
    @overload
    def __get__(self, client: Awaited, owner: type) -> Callable[P, Awaitable[bytes]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        return self._method_of(client, "download", "_answer")


class Resumable(Method[P, R]):
    """A stream that goes on from its last message when it breaks or falls silent."""

    def __init__(
        self, request: Callable[P, Message], response: type[R], resume: Callable[[Any, R], None]
    ) -> None:
        super().__init__(request, response)
        self.resume = resume

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, Iterator[R]]: ...
    @overload
    def __get__(self, client: Awaited, owner: type) -> Callable[P, AsyncIterator[R]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        return self._method_of(client, "follow", "_messages")


SUBMIT_BATCH = Method(matches.SubmitBatchRequest, matches.SubmitBatchResponse)
PLAY = Method(matches.PlayRequest, matches.PlayResponse)
WATCH_MANY = Method(matches.WatchManyRequest, matches.WatchManyResponse)
