"""The Python client. docs/start/clients.md is its manual."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from turnlog.client.aio import AsyncClient
    from turnlog.client.errors import (
        BrokenHistory,
        CursorLost,
        Forbidden,
        InvalidRequest,
        LinkExposed,
        NotFound,
        Overloaded,
        RequestIdReused,
        RuleRefused,
        StaleSeq,
        TurnlogError,
        Unauthenticated,
        Unavailable,
        response_of,
    )
    from turnlog.client.methods import command_for
    from turnlog.client.sync import Client
    from turnlog.client.tls import tls_credentials

__all__ = [
    "AsyncClient",
    "BrokenHistory",
    "Client",
    "CursorLost",
    "Forbidden",
    "InvalidRequest",
    "LinkExposed",
    "NotFound",
    "Overloaded",
    "RequestIdReused",
    "RuleRefused",
    "StaleSeq",
    "TurnlogError",
    "Unauthenticated",
    "Unavailable",
    "command_for",
    "response_of",
    "tls_credentials",
]

_MODULE_OF = {
    "AsyncClient": "aio",
    "Client": "sync",
    "command_for": "methods",
    "tls_credentials": "tls",
}


def _import_when_used(name: str) -> object:
    """So a program that only reads a data folder or a record does not wait for gRPC to load."""
    if name in __all__:
        return getattr(import_module(f"{__name__}.{_MODULE_OF.get(name, 'errors')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


if not TYPE_CHECKING:
    __getattr__, __dir__ = _import_when_used, lambda: sorted({*globals(), *__all__})
