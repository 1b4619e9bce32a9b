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


@dataclass
class Seat:
    """Bytes are in hex, so that it is stored as it stands."""

    match_id: str
    links: int
    request_id: str = ""
    """Of the call that enrols it."""
    private_key: str = field(default_factory=lambda: urandom(32).hex(), repr=False)
    last_link: str = field(default_factory=lambda: urandom(32).hex(), repr=False)
    number: int = 0
    """0 until a header shows this key in a seat, and after one shows that it has gone."""
    enrolled_at: int = 0
    """The entry that must enrol it, by the server's receipt."""
    lost_at: int = 0
    """The entry that took the seat from this key."""
    has_left: bool = False
    """Whether that was its own wish."""
    host_seat: int = 0
    seq: int = 0
    hashes: list[str] = field(default_factory=list)
    """Of the latest entries, up to the head at `seq`."""
    promised: dict[str, str] = field(default_factory=dict)
    """The hashes in receipts for entries beyond the head, by `seq`."""
    receipt_seq: int = 0
    in_lobby: bool = True
    decision_id: int = 0
    roster: tuple[int, str] | None = None
    """The one `seats_closed` entry over which the first link is ever signed."""
    used: int = 0
    released: int = 0
    """How many links headers have shown, and how many have been sent."""
    sent: dict[str, Sent] = field(default_factory=dict)

    @property
    def public_key(self) -> bytes:
        return self._key().public_key().public_bytes_raw()

    @property
    def enrolment(self) -> log.Enrolment:
        return log.Enrolment(public_key=self.public_key, commitment=self.link(0), links=self.links)

    def link(self, number: int) -> bytes:
        last = bytes.fromhex(self.last_link)
        return formats.link(self.match_id, self.public_key, last, self.links, number)

    def release(self, number: int) -> bytes:
        self.released = max(self.released, number)
        return self.link(number)

    def sign(
        self, action: str, command: bytes = b"", named: tuple[int, str] | None = None
    ) -> log.Signed:
        seq, digest = named or (self.seq, self.hashes[-1])
        signed = log.Signed(seq=seq, hash=bytes.fromhex(digest))
        if command:
            signed.command = command
        text = formats.statement(self.match_id, self.number, seq, signed.hash, action, command)
        signed.signature = self._key().sign(text)
        return signed

    def remember(self, request_id: str, what: list[str], signed: log.Signed) -> None:
        self.sent[request_id] = Sent(what, signed.SerializeToString().hex(), self.used + 1)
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
        self.used += self._brings_next_link(header)
        self.in_lobby = header.status == log.MATCH_STATUS_LOBBY
        self.decision_id = next((d.decision_id for d in header.awaited if d.seat == self.number), 0)
        self.seq, self.hashes = header.seq, [*self.hashes, digest.hex()][-KEPT_HASHES:]
        del self.promised[str(header.seq)]

    def broken(self, what: str) -> BrokenHistory:
        return BrokenHistory(f"{what}, in match {self.match_id}. Keep your receipts.")

    def _brings_next_link(self, header: log.Header) -> bool:
        if not header.link or not self.number or header.actor.seat != self.number:
            return False
        if self.used >= self.released or header.link != self.link(self.used + 1):
            raise self.broken(f"Entry {header.seq} holds a link that this seat did not send")
        return True

    def _note_seat(self, header: log.Header) -> None:
        change, seat = header.WhichOneof("change"), header.actor.seat
        if change == "created":
            self.host_seat = header.created.host_seat
        elif change == "started" and self.number:
            self.number -= sum(other < self.number for other in header.started.dropped_seats)
        elif change in ("joined", "enrolled") and not (self.number or self.lost_at):
            enrolment = getattr(header, change).enrolment
            if enrolment.public_key == self.public_key:
                if enrolment != self.enrolment:
                    raise self.broken(f"Entry {header.seq} enrols this key with another chain")
                self.number = seat
        elif (
            change == "rekeyed" and not self.number and header.rekeyed.public_key == self.public_key
        ):
            self.number, self.lost_at = seat, 0
        elif self.number and seat == self.number:
            reseats = self.in_lobby and change in ("joined", "left", "reserved", "bot_seated")
            if reseats or change in ("rekeyed", "enrolled"):
                self.number, self.lost_at = 0, header.seq
                asked = any(sent.what[0] == "leave" for sent in self.sent.values())
                self.has_left = asked and change == "left"

    def _key(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(self.private_key))
