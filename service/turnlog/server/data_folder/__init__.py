"""The server's side of the data folder: its lock, its private keys and what it publishes there."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from eventsourcing.persistence import PersistenceError
from filelock import FileLock, Timeout

from turnlog.audit.transparency.signing import Signer, to_pem
from turnlog.audit.transparency.succession import Succession
from turnlog.common.files import read_file, read_text, write_file
from turnlog.common.folder import PUBLIC_KEY, running_server
from turnlog.store.database import StoreRefused
from turnlog.store.identity import Identity

DATABASE = "turnlog.db"
SIGNING_KEY = "signing.key"
NEXT_SIGNING_KEY = "signing.key.next"
TOKEN_KEY = "token.key"
LOCK = "server.lock"


@dataclass(frozen=True)
class NodeKeys:
    signer: Signer
    token_key: bytes


class FolderBusy(StoreRefused):
    pass


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder for this process. The lock dies with the process, even on kill -9."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK, blocking=False, thread_local=False)
        lock.acquire()
    except Timeout:
        at = f" at {address}" if (address := running_server(folder)) else ""
        raise FolderBusy(
            f"A turnlog server is already running on {folder}{at}. "
            "Stop it, or give this one another folder with --data."
        ) from None
    except OSError as error:
        raise StoreRefused(f"{folder} cannot be the data folder: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def is_locked(folder: Path) -> bool:
    if not (folder / LOCK).exists():
        return False
    try:
        with locked(folder):
            return False
    except FolderBusy:
        return True


@contextmanager
def as_store_errors() -> Iterator[None]:
    """While a node serves, a fault of its folder is a fault of its store: callers may try again."""
    try:
        yield
    except OSError as error:
        raise PersistenceError(f"the data folder cannot be written: {error}") from None


def write_new_keys(folder: Path) -> None:
    """Make whichever of the two private keys the folder lacks."""
    if not (folder / SIGNING_KEY).exists():
        _write_signing_key(folder / SIGNING_KEY)
    if not (folder / TOKEN_KEY).exists():
        write_file(folder / TOKEN_KEY, secrets.token_hex(32) + "\n", private=True)


def open_keys(folder: Path, identity: Identity, *, read_only: bool = False) -> NodeKeys:
    """The node's keys, made on the first start. Refuses keys that are not this database's."""
    if not read_only:
        if not identity.signing_keys():
            write_new_keys(folder)
        _finish_rotation(folder, identity)
    signer, token_key = read_signer(folder / SIGNING_KEY), read_token_key(folder)
    digest = sha256(token_key).hexdigest()
    identity.found(signer.public_key, digest)
    for name, matches in (
        (SIGNING_KEY, identity.signing_keys()[-1].public_key == signer.public_key),
        (TOKEN_KEY, identity.token_key_digest() == digest),
    ):
        if not matches:
            raise StoreRefused(
                f"{folder / name} is not the key that this database uses now. "
                "Copy it from another node, or from the backup of the data folder."
            )
    return NodeKeys(signer, token_key)


def public_keys_text(identity: Identity) -> str:
    lines = [succession.line for succession in identity.successions()]
    blocks = [to_pem(key.public_key) for key in identity.signing_keys()]
    return "".join([*blocks, *lines])


def publish_public_keys(folder: Path, identity: Identity) -> None:
    write_file(folder / PUBLIC_KEY, public_keys_text(identity))


def rotate_signing_key(folder: Path, identity: Identity) -> Signer:
    """Sign with a new key from now on. The old public keys stay, so old records still verify."""
    old = open_keys(folder, identity).signer
    _write_signing_key(folder / NEXT_SIGNING_KEY)
    identity.add_key(Succession.sign(old, read_signer(folder / NEXT_SIGNING_KEY).public_key))
    return open_keys(folder, identity).signer


def _finish_rotation(folder: Path, identity: Identity) -> None:
    """The new key is written, registered and only then put in place, so a crash loses neither."""
    waiting, keys = folder / NEXT_SIGNING_KEY, identity.signing_keys()
    if waiting.exists() and keys and keys[-1].public_key == read_signer(waiting).public_key:
        waiting.replace(folder / SIGNING_KEY)


def _write_signing_key(path: Path) -> None:
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    write_file(path, pem.decode(), private=True)


def read_token_key(folder: Path) -> bytes:
    token_key = _read(folder / TOKEN_KEY).strip()
    if len(token_key) < 32:
        raise StoreRefused(f"{folder / TOKEN_KEY} is too short to be a token key.")
    return token_key


def read_signer(path: Path) -> Signer:
    try:
        key = serialization.load_pem_private_key(_read(path, as_text=True), password=None)
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise StoreRefused(f"{path} is not an Ed25519 private key in PEM form.")
    return Signer(key)


def _read(path: Path, *, as_text: bool = False) -> bytes:
    """The token key is never read as text: any bytes will do for one, and each counts."""
    try:
        return read_text(path).encode() if as_text else read_file(path)
    except OSError as error:
        raise StoreRefused(
            f"{path} cannot be read ({error.strerror}), and this database needs it. "
            "Copy it from another node, or from the backup of the data folder."
        ) from None
