"""A client's side of TLS and mutual TLS."""

import os
from pathlib import Path
from typing import Any

import grpc
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from turnlog.client.errors import invalid
from turnlog.client.files import read_text

File = str | os.PathLike[str] | None


def tls_credentials(
    server_ca: File = None, client_cert: File = None, client_key: File = None
) -> grpc.ChannelCredentials:
    """From PEM files. Without `server_ca`, the server's certificate must be publicly trusted."""
    if fault := fault_in(client_cert, client_key, server_ca):
        raise invalid(fault)
    return grpc.ssl_channel_credentials(*map(read_pem, (server_ca, client_key, client_cert)))


def configured_credentials(
    tls: bool = False, server_ca: File = None, client_cert: File = None, client_key: File = None
) -> grpc.ChannelCredentials | None:
    """What is not given comes from the TURNLOG_ variable of the same name. Any one turns TLS on."""
    files = (
        server_ca or os.environ.get("TURNLOG_SERVER_CA"),
        client_cert or os.environ.get("TURNLOG_CLIENT_CERT"),
        client_key or os.environ.get("TURNLOG_CLIENT_KEY"),
    )
    tls = tls or os.environ.get("TURNLOG_TLS", "").lower() not in ("", "0", "false", "no", "off")
    return tls_credentials(*files) if tls or any(files) else None


def fault_in(cert: File, key: File, authority: File) -> str:
    """Why these files cannot be used, or "". gRPC itself would only fail to connect."""
    if bool(cert) != bool(key):
        return "A TLS certificate and its key must be given together."
    try:
        chain, private, trusted = map(read_pem, (cert, key, authority))
    except OSError as error:
        return f"{error.filename} cannot be read: {error.strerror}."
    if chain is not None and not _are_a_pair(chain, private or b""):
        return f"{cert} and {key} are not a certificate and its unencrypted key, in PEM form."
    if trusted is not None and not _certificates(trusted):
        return f"{authority} holds no certificate in PEM form."
    return ""


def _certificates(pem: bytes) -> list[Any]:
    from cryptography import x509  # Only a client with TLS files waits for it to load.

    try:
        return x509.load_pem_x509_certificates(pem)
    except ValueError:
        return []


def _are_a_pair(chain: bytes, key: bytes) -> bool:
    try:
        public = load_pem_private_key(key, password=None).public_key()
        return any(first.public_key() == public for first in _certificates(chain)[:1])
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return False


def read_pem(file: File) -> bytes | None:
    return read_text(_path(file)).encode() if file else None


def _path(file: str | os.PathLike[str]) -> Path:
    return Path(file).expanduser()
