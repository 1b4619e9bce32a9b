"""Which token a client sends."""

import os
from pathlib import Path

import grpc

from turnlog.client.errors import Unauthenticated
from turnlog.common.connections import is_this_machine
from turnlog.common.files import read_text
from turnlog.common.folder import ADMIN_TOKEN, running_server


def find_token(given: str | None, server: str, folder: Path, *, is_named: bool) -> str:
    """The first source that is there decides. An empty one is refused, since going on to the next
    would make an administrator of a caller whose own token went missing."""
    if given is not None:
        return _checked(given, "The token")
    if "TURNLOG_TOKEN" in os.environ:
        return _checked(os.environ["TURNLOG_TOKEN"], "TURNLOG_TOKEN")
    file = folder / ADMIN_TOKEN
    if not (is_named or is_this_machine(server) or server == running_server(folder)):
        raise _refusal(
            f"No token was given, and {file} is not sent to another machine such as {server} "
            "unless you name its folder. Give a token."
        )
    try:
        return _checked(read_text(file), str(file))
    except OSError as error:
        raise _refusal(
            f"No token was given, and {file} cannot be read: {error.strerror}. "
            "Start a server there, or give a token."
        ) from None


def _checked(token: str, source: str) -> str:
    if not (token := token.lstrip("\ufeff").strip()):
        raise _refusal(f"{source} is empty. Give a token, or none at all to use {ADMIN_TOKEN}.")
    if not (token.isascii() and token.isprintable()):
        raise _refusal(f"{source} is not usable: a token is one line of printable ASCII.")
    return token


def _refusal(message: str) -> Unauthenticated:
    return Unauthenticated(message, grpc.StatusCode.UNAUTHENTICATED)
