"""What a device knows of one seat: its secrets, and the chain of headers that it has followed."""

from dataclasses import dataclass, field
from hashlib import sha256
from os import urandom

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from google.protobuf.message import DecodeError

from turnlog.client.errors import BrokenHistory
from turnlog.client.signing import formats
from turnlog.v1 import log_pb2 as log

LINKS = 10_000
KEPT_HASHES, KEPT_REQUESTS = 32, 16


@dataclass
class Sent:
    """A signed request, so that a retry sends the same signature and the same link."""

    what: list[str]
    signed: str
    link: int
    """The number of the link that was due when it was signed, or 0."""
    has_link: bool = False


@dataclass
class Answer:
    """A move that was sent with a link, and that no header has shown in the record."""

    link: int
    decision_id: int
    signed: str
    after_seq: int
    """Only a later entry can hold it."""
    is_told: bool = False


@dataclass
class Seat:
    """Bytes are in hex, so that it is stored as it stands."""

    match_id: str
    links: int
    request_id: str = ""
    """Of the call that enrols it."""
    private_key: str = field(default_factory=lambda: urandom(32).hex(), repr=False)
    last_link: str = field(default_factory=lambda: urandom(32).hex(), repr=False)
    protocol: int = 2
    number: int = 0
    """0 until a header shows this key in a seat, and after one shows that it has gone."""
    enrolled_at: int = 0
    """The entry that must enrol it, by the server's receipt."""
    lost_at: int = 0
    """The entry that took the seat from this key."""
    has_left: bool = False
    """Whether that was its own wish."""
    was_reopened: bool = False
    """Whether the key went because the lobby reopened."""
    is_handed_over: bool = False
    host_seat: int = 0
    seq: int = 0
    hashes: list[str] = field(default_factory=list)
    """Of the latest entries, up to the head at `seq`."""
    promised: dict[str, str] = field(default_factory=dict)
    """The hashes in receipts for entries beyond the head, by `seq`."""
    receipt_seq: int = 0
    in_lobby: bool = True
    is_over: bool = False
    decision_id: int = 0
    may_draw: bool = False
    roster: tuple[int, str] | None = None
    """The one `seats_closed` entry over which the first link is ever signed."""
    used: int = 0
    released: int = 0
    """How many links are spent, and the number of the last that was sent."""
    sent: dict[str, Sent] = field(default_factory=dict)
    unrecorded: list[Answer] = field(default_factory=list)

    @property
    def public_key(self) -> bytes:
        return self._key().public_key().public_bytes_raw()

    @property
    def enrolment(self) -> log.Enrolment:
        return log.Enrolment(
            public_key=self.public_key,
            commitment=self.link(0),
            links=self.links,
            protocol=self.protocol if self.protocol == formats.PROTOCOL else 0,
        )

    @property
    def due_link(self) -> int:
        """The number of the link that an answer may bring now, or 0. It is never the first."""
        is_open = self.may_draw or self.protocol != formats.PROTOCOL
        return self.used + 1 if is_open and 0 < self.used < self.links else 0

    def link(self, number: int) -> bytes:
        last = bytes.fromhex(self.last_link)
        return formats.link(self.match_id, self.public_key, last, self.links, number)

    def release(self, number: int) -> bytes:
        self.released = max(self.released, number)
        return self.link(number)

    def sign(
        self,
        action: str,
        command: bytes = b"",
        named: tuple[int, str] | None = None,
        link: bytes = b"",
    ) -> log.Signed:
        seq, digest = named or (self.seq, self.hashes[-1])
        signed = log.Signed(seq=seq, hash=bytes.fromhex(digest))
        if command:
            signed.command = command
        place = self.match_id, self.number, seq, signed.hash
        text = formats.statement(self.protocol, *place, action, command, link)
        signed.signature = self._key().sign(text)
        return signed

    def remember(self, request_id: str, sent: Sent) -> None:
        self.sent[request_id] = sent
        self.sent = dict(list(self.sent.items())[-KEPT_REQUESTS:])

    def expect(self, seq: int, digest: bytes) -> None:
        """Hold the server to a hash that it has given for an entry."""
        if seq > self.seq:
            known = self.promised.setdefault(str(seq), digest.hex())
        elif self.seq - seq < len(self.hashes):
            known = self.hashes[seq - self.seq - 1]
        else:
            return
        if known != digest.hex():
            raise self.broken(f"The server has shown two versions of entry {seq}")

    def follow(self, header_bytes: bytes) -> None:
        """Move the head on to this header, unless it is already past it."""
        try:
            header, digest = log.Header.FromString(header_bytes), sha256(header_bytes).digest()
        except DecodeError:
            raise self.broken("The server sent a header that cannot be read") from None
        self.expect(header.seq, digest)
        if header.seq <= self.seq:
            return
        head = self.hashes[-1] if self.hashes else ""
        place = (header.match_id, header.seq, header.previous_hash.hex())
        if place != (self.match_id, self.seq + 1, head):
            raise self.broken(f"Entry {header.seq} does not follow the entry {self.seq} seen here")
        self._note_seat(header)
        if header.seq == self.enrolled_at and not self.number:
            raise self.broken(f"Entry {header.seq} should enrol this device's key, and does not")
        if self.number and header.HasField("seats_closed") and self.roster is None:
            self.roster = header.seq, digest.hex()
        own = next((d for d in header.awaited if d.seat == self.number), log.Decision())
        if self.number and header.actor.seat == self.number:
            closes = self.may_draw and own.decision_id != self.decision_id
            self._note_link(header, is_spent=closes and header.HasField("played"))
        self.in_lobby = header.status == log.MATCH_STATUS_LOBBY
        self.is_over = header.status in (log.MATCH_STATUS_ENDED, log.MATCH_STATUS_ABORTED)
        self.decision_id, self.may_draw = own.decision_id, own.may_draw
        self.seq, self.hashes = header.seq, [*self.hashes, digest.hex()][-KEPT_HASHES:]
        del self.promised[str(header.seq)]

    def broken(self, what: str) -> BrokenHistory:
        return BrokenHistory(f"{what}, in match {self.match_id}. Keep your receipts.")

    def _note_link(self, header: log.Header, is_spent: bool) -> None:
        if header.link:
            if self.used >= self.released or header.link != self.link(self.used + 1):
                raise self.broken(f"Entry {header.seq} holds a link that this seat did not send")
            sent = [a for a in self.unrecorded if a.link > self.used and a.after_seq < header.seq]
            self.unrecorded = [answer for answer in self.unrecorded if answer not in sent[-1:]]
        self.used += bool(header.link) or (is_spent and self.used < self.links)

    def _note_seat(self, header: log.Header) -> None:
        change, seat = header.WhichOneof("change"), header.actor.seat
        if change == "created":
            self._note_terms(header.created)
        elif change == "started" and self.number:
            self.number -= sum(other < self.number for other in header.started.dropped_seats)
        elif self.number:
            reseats = self.in_lobby and change in ("joined", "left", "reserved", "bot_seated")
            is_taken = seat == self.number and (reseats or change in ("rekeyed", "enrolled"))
            if is_taken or change == "reopened":
                self.number, self.lost_at = 0, header.seq
                asked = any(sent.what[0] == "leave" for sent in self.sent.values())
                self.has_left, self.was_reopened = asked and change == "left", not is_taken
        elif self.lost_at:
            return  # Whoever held the seat meanwhile may have moved, so a key never returns.
        elif change in ("joined", "enrolled"):
            enrolment = getattr(header, change).enrolment
            if enrolment.public_key == self.public_key:
                if enrolment != self.enrolment:
                    raise self.broken(f"Entry {header.seq} enrols this key with another chain")
                self.number = seat
        elif change == "rekeyed" and header.rekeyed.public_key == self.public_key:
            self.number = seat

    def _note_terms(self, created: log.Created) -> None:
        protocol = formats.PROTOCOL if created.engine_version >= formats.PROTOCOL else 2
        if self.links and protocol != self.protocol:
            raise self.broken(f"The server took this key for version {protocol} of signed play")
        self.host_seat, self.protocol = created.host_seat, protocol

    def _key(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(self.private_key))
