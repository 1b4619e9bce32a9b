"""Reads and checks the PEM files of TLS."""

import os
from pathlib import Path
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from turnlog.common.files import read_text

File = str | os.PathLike[str] | None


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
