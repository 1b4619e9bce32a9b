"""Ed25519 keys, and the receipts that they sign."""

import re
from base64 import b64decode
from collections.abc import Iterable, Mapping
from hashlib import sha256

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from turnlog.engine import Invalid, require
from turnlog.match.model.times import millis, timestamp
from turnlog.v1.log_pb2 import Receipt, Signature

Keys = Mapping[str, bytes]
"""Raw public keys, by id."""

_PEM_BLOCK = re.compile(r"-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----")


def key_id(public_key: bytes) -> str:
    return sha256(public_key).hexdigest()[:16]


def keys_by_id(public_keys: Iterable[bytes]) -> dict[str, bytes]:
    return {key_id(key): key for key in public_keys}


def to_pem(public_key: bytes) -> str:
    key = Ed25519PublicKey.from_public_bytes(public_key)
    spki = serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_bytes(serialization.Encoding.PEM, spki).decode()


def from_pem(text: str) -> dict[str, bytes]:
    """Every public key in a file. It holds several once the signing key has been rotated."""
    keys = []
    for block in _PEM_BLOCK.findall(text):
        try:
            key = serialization.load_der_public_key(b64decode(block))
        except (ValueError, UnsupportedAlgorithm):
            raise Invalid("", "holds a damaged public key") from None
        if not isinstance(key, Ed25519PublicKey):
            raise Invalid("", "holds a key that is not an Ed25519 key")
        keys.append(key.public_bytes_raw())
    require(keys, "", "holds no public key. Use the server's public.key.")
    return keys_by_id(keys)


def is_signed(public_key: bytes, signature: bytes, message: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)
    except (InvalidSignature, ValueError):
        return False
    return True


def receipt_text(receipt: Receipt) -> bytes:
    signature = receipt.signature
    lines = (receipt.match_id, receipt.seq, receipt.hash.hex(), millis(signature.time))
    return "\n".join(["turnlog receipt v1", *map(str, lines), signature.key_id, ""]).encode()


def is_genuine(receipt: Receipt, public_key: bytes) -> bool:
    return receipt.signature.key_id == key_id(public_key) and is_signed(
        public_key, receipt.signature.value, receipt_text(receipt)
    )


class Signer:
    def __init__(self, private_key: Ed25519PrivateKey) -> None:
        self.sign = private_key.sign
        self.private_bytes = private_key.private_bytes_raw
        self.public_key = private_key.public_key().public_bytes_raw()
        self.key_id = key_id(self.public_key)

    @classmethod
    def from_private_bytes(cls, private_key: bytes) -> "Signer":
        return cls(Ed25519PrivateKey.from_private_bytes(private_key))

    def signed(self, receipt: Receipt, time: int) -> Receipt:
        signature = Signature(time=timestamp(time), key_id=self.key_id)
        signed = Receipt(
            match_id=receipt.match_id, seq=receipt.seq, hash=receipt.hash, signature=signature
        )
        signed.signature.value = self.sign(receipt_text(signed))
        return signed
