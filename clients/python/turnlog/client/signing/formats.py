"""The bytes that a seat hashes and signs. docs/reference/formats.md defines them."""

from functools import lru_cache
from hashlib import sha256

LINK_BYTES = 32


def statement(
    match_id: str, seat: int, seq: int, entry_hash: bytes, action: str, command: bytes = b""
) -> bytes:
    lines = ("turnlog move v1", match_id, seat, seq, entry_hash.hex(), action)
    return "".join(f"{line}\n" for line in lines).encode() + command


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
