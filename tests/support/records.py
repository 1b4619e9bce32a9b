"""Matches played on the aggregate alone, and the forger's tools."""

import json
from base64 import b64decode, b64encode
from random import Random

from tests.support.plugin import GAMES
from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import whole_record
from turnlog.audit.transparency.signing import keys_by_id
from turnlog.audit.verify import verify
from turnlog.engine import copy_of
from turnlog.match.aggregate import Match
from turnlog.match.model.actions import OPERATOR, SEAT, Action
from turnlog.match.model.entry import Entry
from turnlog.match.rules.clocks import clock_action
from turnlog.simulation import simulation_signer
from turnlog.v1 import log_pb2 as log

SIGNER = simulation_signer()
TRUSTED = keys_by_id([SIGNER.public_key])
MATCH_ID = "00000000-0000-4000-8000-000000000001"


class Offline:
    """A started match, with time in seconds from its start and under the test's control."""

    def __init__(self, game="hands", seats=2, opening=None, match_id=MATCH_ID, **terms):
        self._rng = Random(1)
        self.match = Match.create(
            GAMES[game] if isinstance(game, str) else game,
            match_id,
            log.Created(seats=seats, **terms),
            seed=bytes(range(32)),
            time=0,
            salt=bytes(16),
            opening=opening,
        )
        for seat in range(1, seats + 1):
            self.act(0, SEAT, log.Joined(seat=seat), seat)
        self.act(0, OPERATOR, log.Started())

    @property
    def header(self):
        return self.match.head.header

    @property
    def entries(self):
        return list(self.match.pending_events)

    def append(self, seconds, action):
        return self.match.append(action, round(seconds * 1000), self._rng.randbytes(16)).header

    def act(self, seconds, actor, change, seat=0):
        return self.append(seconds, Action(actor, change, seat))

    def send(self, seconds, seat, command):
        return self.append(seconds, Action.sending(SEAT, seat, command))

    def tick(self, seconds):
        """Let the clock do one thing, if it has anything to do."""
        action = clock_action(self.match.head, round(seconds * 1000))
        return action and self.append(seconds, action)


def record_of(entries):
    return whole_record(entries, SIGNER, entries[-1].time)


def verdict_of(data, keys=TRUSTED):
    return verify(read_record(data), GAMES, keys)


def forged(entries, seq, change):
    """Apply `change(header, body)` to one entry, then mend every hash as a forger would."""
    mended = entries[: seq - 1]
    for entry in entries[seq - 1 :]:
        header, body = copy_of(entry.header), copy_of(entry.body)
        if entry.seq == seq:
            change(header, body)
        header.previous_hash = mended[-1].hash if mended else b""
        mended.append(Entry.seal(header, body))
    return mended


def with_line(data, index, change):
    """Apply `change` to the JSON object on one line."""
    lines = data.splitlines()
    item = json.loads(lines[index])
    change(item)
    lines[index] = json.dumps(item).encode()
    return b"\n".join(lines)


def flipped(encoded):
    raw = b64decode(encoded)
    return b64encode(raw[:-1] + bytes([raw[-1] ^ 1])).decode()
