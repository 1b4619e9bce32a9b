"""The keys with which a server's receipts are checked: those given, or else those first seen."""

import json
import re
from hashlib import sha256
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from filelock import FileLock

from turnlog.client.errors import BrokenHistory, TurnlogError, invalid
from turnlog.client.signing import formats
from turnlog.client.signing.keystore import write_json
from turnlog.client.signing.steps import Steps
from turnlog.v1.audit_service_pb2 import GetPublicKeysRequest
from turnlog.v1.log_pb2 import Receipt

_PEM = re.compile(r"-----BEGIN PUBLIC KEY-----.*?-----END PUBLIC KEY-----", re.DOTALL)


class ServerKeys:
    def __init__(self, seat_keys: Path, server: str, given: str | None = None) -> None:
        """`given` is the text of a public.key."""
        name = sha256(server.encode()).hexdigest()[:16]
        self._file = seat_keys / "servers" / f"{name}.json"
        self._is_given = given is not None
        self._keys = [] if given is None else _keys_in(given)

    def check(self, receipt: Receipt, match_id: str) -> Steps[None]:
        signature = receipt.signature
        if signature.key_id and self._find(signature.key_id) is None:
            yield from self._learn(signature.key_id)
        time = signature.time.ToMilliseconds()
        text = formats.receipt(match_id, receipt.seq, receipt.hash, time, signature.key_id)
        key = self._find(signature.key_id)
        if key is None and signature.key_id:
            source = "server_key" if self._is_given else f"the key that is pinned in {self._file}"
            raise BrokenHistory(f"The server signs with a key that does not follow from {source}.")
        if (
            key is None
            or receipt.match_id != match_id
            or not _is_signed(key, signature.value, text)
        ):
            raise BrokenHistory(
                f"The server's receipt for entry {receipt.seq} of match {match_id} has no valid "
                "signature, so it would prove nothing. Keep your earlier receipts."
            )

    def _find(self, key_id: str) -> bytes | None:
        return next((key for key in self._keys if formats.key_id(key) == key_id), None)

    def _learn(self, key_id: str) -> Steps[None]:
        """Trust passes from each key to the one that it has named as its successor."""
        self._keys = self._keys if self._is_given else self._pinned()
        if self._find(key_id) is not None:
            return
        offered = (yield GetPublicKeysRequest()).keys
        keys = list(self._keys or (key.value for key in offered))
        for each in offered:
            earlier, later, word = (
                each.succession[:32],
                each.succession[32:64],
                each.succession[64:],
            )
            is_new = earlier in keys and later not in keys
            if is_new and _is_signed(earlier, word, formats.succession(earlier, later)):
                keys.append(later)
        self._keys = keys
        if not self._is_given:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._file.parent / "lock"):
                write_json(self._file, [key.hex() for key in keys])

    def _pinned(self) -> list[bytes]:
        try:
            return [bytes.fromhex(key) for key in json.loads(self._file.read_bytes())]
        except FileNotFoundError:
            return []
        except (ValueError, TypeError):
            raise TurnlogError(f"{self._file} is damaged. Remove it.") from None


def _keys_in(pem: str) -> list[bytes]:
    try:
        keys = [load_pem_public_key(block.encode()) for block in _PEM.findall(pem)]
    except ValueError:
        keys = []
    found = [key.public_bytes_raw() for key in keys if isinstance(key, Ed25519PublicKey)]
    if not found:
        raise invalid("server_key holds no Ed25519 public key. Give the server's public.key.")
    return found


def _is_signed(key: bytes, signature: bytes, text: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(key).verify(signature, text)
    except (InvalidSignature, ValueError):
        return False
    return True
