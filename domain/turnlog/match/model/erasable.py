"""Erasable data, which may name a person. The chain holds only its digests."""

from enum import StrEnum
from hashlib import sha256
from typing import NamedTuple

from turnlog.v1.log_pb2 import Header


class TextKind(StrEnum):
    PLAYER_ID = "player_id"
    LABEL = "label"
    NOTE = "note"
    CALLER = "caller"
    """A token's subject."""


class Text(NamedTuple):
    seq: int
    """The entry whose header holds its digest."""
    kind: TextKind
    value: str
    salt: bytes

    @property
    def digest(self) -> bytes:
        return sha256(self.salt + self.value.encode()).digest()


def digests_in(header: Header, kind: TextKind) -> list[bytes]:
    if kind is TextKind.PLAYER_ID:
        return [header.joined.player_digest, header.reserved.player_digest]
    if kind is TextKind.CALLER:
        return [header.caller_digest]
    return list(header.created.label_digests) if kind is TextKind.LABEL else [header.note_digest]
