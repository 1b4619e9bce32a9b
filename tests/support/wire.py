"""Collects all that a seat and a spectator can get from a server, for the tests of secrecy."""

from itertools import takewhile

import pytest

from turnlog.audit.records.reading import read_record
from turnlog.client import TurnlogError
from turnlog.engine import copy_of
from turnlog.v1.log_pb2 import Header, Sight

# These differ between any two matches. Hashes are tested on their own, by trying each choice.
VARYING = {
    "match_id", "time", "create_time", "update_time", "due_time", "sign_time", "hash",
    "previous_hash", "body_digest", "seed_commitment", "player_digest", "signature",
    "checkpoint_size", "caller_digest", "idle_deadline", "credit_from",
}  # fmt: skip


def everything_seen(server, match_id, seat, attempts=()):
    """Each reply as a message, and each error as text. `attempts` must all be refused."""
    seen = []
    for client in (
        server.client_as("seat", match_id=match_id, seat=seat),
        server.client_as("spectator", match_id=match_id),
    ):
        match = client.get_match(match_id=match_id)
        seen += [
            match,
            client.get_receipt(match_id=match_id),
            client.verify_match(match_id=match_id),
        ]
        for seq in range(1, match.match.seq + 1):
            seen.append(client.get_view(match_id=match_id, seq=seq, with_text=True))
        for entry in client.list_entries(match_id=match_id).entries:
            seen += [Header.FromString(entry.entry.header), entry.entry.body, *entry.events]
        watch = client.watch(match_id=match_id, after_seq=0, with_sentences=True, with_views=True)
        seen += takewhile(lambda message: not message.HasField("caught_up"), watch)
        for line in read_record(client.export_record(match_id=match_id)).lines:
            seen += [line.entry.header, line.entry.body_bytes, Sight.FromString(line.sight)]
        forbidden = [
            (client.get_view, {"referee": True}),
            (client.get_view, {"seat": seat % len(match.match.seats) + 1}),
            (client.export_record, {"referee": True}),
            (client.list_refusals, {}),
            *((client.submit, {"command": command}) for command in attempts),
        ]
        for call, request in forbidden:
            with pytest.raises(TurnlogError) as error:
                call(match_id=match_id, **request)
            seen.append((error.value.message, error.value.reason, error.value.metadata))
    return seen


def scrubbed(seen):
    return [_without_varying(copy_of(x)) if hasattr(x, "ListFields") else x for x in seen]


def _without_varying(message):
    if message.DESCRIPTOR.name == "Finding" and message.kind in ("signer", "in_log"):
        message.number, message.text = 0, ""  # They give the time, and the size of the whole log.
    for field, value in message.ListFields():
        if field.name in VARYING:
            message.ClearField(field.name)
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for inner in value if field.is_repeated else [value]:
                _without_varying(inner)
    return message
