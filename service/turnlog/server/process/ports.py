"""What a node needs of the ports that it opens beside gRPC's. They are built a layer above."""

from collections.abc import Callable
from typing import Protocol

from turnlog.server.dispatcher import Dispatcher
from turnlog.server.node import Node


class Port(Protocol):
    async def start(self) -> None: ...

    async def stop(self, grace: float) -> None:
        """Take no more calls, and give those under way `grace` seconds."""


class Ports(Protocol):
    """Either may be None, if its setting is not given. Each already holds its socket."""

    @property
    def calls(self) -> Port | None: ...

    @property
    def status(self) -> Port | None: ...


OpenPorts = Callable[[Node, Dispatcher, Callable[[], bool]], Ports]
"""Its last argument tells whether the node is ready to serve."""
