"""The bytes that a seat hashes and signs. docs/reference/formats.md defines them."""

from functools import lru_cache
from hashlib import sha256

PROTOCOL = 3
"""The version of signed play in which a device enrols. It still finishes matches of version 2."""
LINK_BYTES = 32


def statement(
    protocol: int,
    match_id: str,
    seat: int,
    seq: int,
    entry_hash: bytes,
    action: str,
    command: bytes = b"",
    link: bytes = b"",
) -> bytes:
    label, covered = ("v3", [link.hex()]) if protocol == PROTOCOL else ("v1", [])
    lines = (f"turnlog move {label}", match_id, seat, seq, entry_hash.hex(), *covered, action)
    return _text(*lines) + command


def receipt(match_id: str, seq: int, entry_hash: bytes, time: int, key_id: str) -> bytes:
    return _text("turnlog receipt v1", match_id, seq, entry_hash.hex(), time, key_id)


def succession(key: bytes, next_key: bytes) -> bytes:
    return _text("turnlog succession v1", key.hex(), next_key.hex())


def key_id(public_key: bytes) -> str:
    return sha256(public_key).hexdigest()[:16]


def _text(*lines: object) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def link(match_id: str, public_key: bytes, last_link: bytes, links: int, number: int) -> bytes:
    """Link `number` of a chain of `links`. Number 0 is the commitment."""
    start = number * LINK_BYTES
    return _chain(match_id, public_key, last_link, links)[start : start + LINK_BYTES]


@lru_cache(maxsize=64)
def _chain(match_id: str, public_key: bytes, last_link: bytes, links: int) -> bytes:
    parts = (b"turnlog link v1", match_id.encode(), public_key)
    prefix = b"".join(len(part).to_bytes(4) + part for part in parts) + LINK_BYTES.to_bytes(4)
    chain = [last_link]
    for _ in range(links):
        chain.append(sha256(prefix + chain[-1]).digest())
    return b"".join(reversed(chain))
