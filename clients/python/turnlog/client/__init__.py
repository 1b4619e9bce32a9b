"""The Python client. docs/python-client.md is its manual."""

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
    "response_of",
    "tls_credentials",
]
