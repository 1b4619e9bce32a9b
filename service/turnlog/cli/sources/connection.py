"""Finds the server that a command should talk to, or starts a private one on the data folder."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from turnlog.cli.arguments import Args, Parser, add_data
from turnlog.client import Client
from turnlog.client.tls import configured_credentials
from turnlog.common.folder import default_folder, running_server
from turnlog.engine import Invalid
from turnlog.server import data_folder
from turnlog.server.addresses import split_address

START_SECONDS = 30
RETRY_SECONDS = 3


def add_connection(parser: Parser) -> None:
    about = "the server to call (default: TURNLOG_SERVER, or the data folder's)"
    parser.add_argument("--server", metavar="HOST:PORT", help=about)
    about = "the token to send (default: TURNLOG_TOKEN, or the data folder's admin.token)"
    parser.add_argument("--token", help=about)
    add_data(parser)
    about = "send the token to another machine without TLS (or TURNLOG_ALLOW_PLAINTEXT=true)"
    parser.add_argument("--allow-plaintext", action="store_true", help=about)
    tls = parser.add_argument_group("TLS", "Any of these, or its TURNLOG_ variable, turns TLS on.")
    tls.add_argument("--tls", action="store_true", help="trust the public authorities")
    tls.add_argument("--server-ca", metavar="FILE", help="trust this authority instead (PEM)")
    tls.add_argument("--client-cert", metavar="FILE", help="for mutual TLS: a certificate (PEM)")
    tls.add_argument("--client-key", metavar="FILE", help="and its private key (PEM)")


def folder_of(args: Args) -> Path:
    folder: Path = args.data or default_folder()
    return folder


def named_server(args: Args) -> str | None:
    server: str | None = args.server or os.environ.get("TURNLOG_SERVER")
    return server


@contextmanager
def connected(
    args: Args, *, writes: bool = False, may_create: bool = False, locale: str = ""
) -> Iterator[Client]:
    """Without `writes`, a folder that no server is running on stays as it is. With `may_create`
    too, one that does not exist yet is set up."""
    data = args.data
    credentials = configured_credentials(
        args.tls, args.server_ca, args.client_cert, args.client_key
    )
    with ExitStack() as stack:
        if server := named_server(args):
            split_address(server, "--server")
        else:
            finding = _server_of(folder_of(args), writes, may_create, tls=credentials is not None)
            server, data = stack.enter_context(finding)
        yield stack.enter_context(
            Client(
                server,
                token=args.token,
                data=data,
                credentials=credentials,
                allow_plaintext=args.allow_plaintext,
                retry_for=RETRY_SECONDS,
                timeout=120,
                locale=locale,
            )
        )


@contextmanager
def _server_of(
    folder: Path, writes: bool, may_create: bool, *, tls: bool
) -> Iterator[tuple[str, Path]]:
    deadline = time.monotonic() + START_SECONDS
    while data_folder.is_locked(folder):
        if address := running_server(folder):
            yield address, folder
            return
        if time.monotonic() > deadline:
            raise Invalid("", f"{folder} is held by a process that is not serving.")
        time.sleep(0.05)
    if tls or os.environ.get("TURNLOG_DATABASE"):
        why = "TLS is asked for" if tls else "TURNLOG_DATABASE names a shared database"
        raise Invalid(
            "",
            f"No server is running on {folder}, and {why}. "
            "Start a server with `turnlog serve`, or name one with --server.",
        )
    is_new = not (folder / data_folder.SIGNING_KEY).exists()
    if not (folder / data_folder.DATABASE).exists() and not (may_create and is_new):
        raise Invalid(
            "",
            f"No server is running on {folder}, and it holds no database. "
            "Start one with `turnlog serve`, or name one with --server or --data.",
        )
    from turnlog.cli.sources.private_server import private_server  # Slow to import.

    with private_server(folder, writes=writes) as started:
        yield started
