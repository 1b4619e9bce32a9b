"""Erasable data, which may name a person. The chain holds only its digests."""

from collections.abc import Iterable
from enum import StrEnum
from hashlib import sha256
from typing import NamedTuple

from turnlog.v1.log_pb2 import Header
from turnlog.v1.match_pb2 import Match, Seat


class TextKind(StrEnum):
    PLAYER_ID = "player_id"
    LABEL = "label"
    NOTE = "note"
    CALLER = "caller"
    """A token's subject."""
    LASTING = "lasting"
    """Marks the match's label of the same value as never to be erased. No record holds it."""


class Text(NamedTuple):
    seq: int
    """The entry whose header holds its digest."""
    kind: TextKind
    value: str
    salt: bytes

    @property
    def digest(self) -> bytes:
        return sha256(self.salt + self.value.encode()).digest()


def add_texts(match: Match, texts: Iterable[Text]) -> None:
    """Give a match its labels, and its seats their players' ids."""
    seats = {seat.player_seq: seat for seat in match.seats}
    for text in texts:
        if text.kind is TextKind.LABEL:
            key, _, value = text.value.partition("=")
            match.labels[key] = value
        elif text.kind is TextKind.PLAYER_ID and text.seq in seats:
            seats[text.seq].player_id = text.value


def digests_in(header: Header, kind: TextKind) -> list[bytes]:
    if kind is TextKind.PLAYER_ID:
        return [header.joined.player_digest, header.reserved.player_digest]
    if kind is TextKind.CALLER:
        return [header.caller_digest]
    return list(header.created.label_digests) if kind is TextKind.LABEL else [header.note_digest]


def seat_of_player(seats: Iterable[Seat], texts: Iterable[Text], player_id: str) -> int:
    """The seat that a player holds or is invited to, or 0."""
    named = {t.seq for t in texts if t.kind is TextKind.PLAYER_ID and t.value == player_id}
    return next((seat.seat for seat in seats if seat.player_seq in named), 0)
