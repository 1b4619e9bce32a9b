"""Both verifiers pass what the general rules allow, and fail whatever headers alone disprove."""

import json
from collections import Counter
from random import Random

import pytest
from google.protobuf.descriptor import FieldDescriptor

from tests.polyglot.toolchains import BUILD_SECONDS
from tests.polyglot.verifiers import shared_findings
from tests.support.dishonest import headers_only
from tests.support.eventful import eventful
from tests.support.records import SIGNER, forged, record_of, verdict_of
from turnlog.audit.transparency.signing import to_pem
from turnlog.cli.output.terminal import as_dict
from turnlog.engine.errors import Unsupported
from turnlog.match.model.entry import OVER
from turnlog.v1 import log_pb2 as log

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

MATCHES, CHANGES = 60, 1500

ONLY_THE_GAME_KNOWS = {
    **dict.fromkeys(
        ("started", "played", "resigned", "left"),
        ("awaited", "offered_seats", "clocks", "result", "actor.seat"),
    ),
    "created": ("created",),
}
"""By kind of entry, the fields in which a change may pass Go and fail `turnlog verify`."""


@pytest.fixture
def go_verdicts(go_verifier, tmp_path):
    def run(records):
        (tmp_path / "public.key").write_text(to_pem(SIGNER.public_key))
        names = [f"{number}.jsonl" for number in range(len(records))]
        for name, record in zip(names, records, strict=True):
            (tmp_path / name).write_bytes(record)
        ran = go_verifier("record", "--json", "--key=public.key", *names)
        assert not ran.stderr
        return json.loads(ran.stdout)

    return run


def test_honest_matches_of_every_kind_pass_both_with_the_same_findings(go_verdicts):
    matches = [eventful(seed) for seed in range(MATCHES)]
    unfinished = [[e for e in entries if e.header.status not in OVER] for entries in matches]
    records = [*map(record_of, matches), *map(headers_only, unfinished)]

    for number, (record, go) in enumerate(zip(records, go_verdicts(records), strict=True)):
        python = verdict_of(record)
        assert (python.fault.message, go.get("fault")) == ("", None), number
        assert shared_findings(as_dict(python)) == shared_findings(go), number

    kinds = {entry.header.WhichOneof("change") for entries in matches for entry in entries}
    assert kinds == {field.name for field in log.Header.DESCRIPTOR.oneofs_by_name["change"].fields}


def change_a_field(message, rng):
    """Gives its path. Fields that are set are the likelier, but any may be chosen."""
    present = [field for field, _ in message.ListFields()]
    field = rng.choice(present if present and rng.random() < 0.7 else message.DESCRIPTOR.fields)
    name, value = field.name, getattr(message, field.name)
    if field in present and rng.random() < 0.15:
        message.ClearField(name)
    elif field.is_repeated and field.message_type:
        return f"{name}.{change_a_field(rng.choice(value) if value else value.add(), rng)}"
    elif field.is_repeated:
        value.append(bytes(32) if field.type == FieldDescriptor.TYPE_BYTES else rng.randint(1, 3))
    elif field.message_type and field.message_type.name in ("Timestamp", "Duration"):
        value.seconds += rng.choice([-20, -1, 1, 20])
    elif field.message_type:
        value.SetInParent()
        if field.message_type.fields and name != "options":
            return f"{name}.{change_a_field(value, rng)}"
    elif isinstance(value, bool):
        setattr(message, name, not value)
    elif isinstance(value, int):
        setattr(message, name, max(0, value + rng.choice([-1, 1, 2])))
    else:
        setattr(message, name, value + "x" if isinstance(value, str) else rng.randbytes(32))
    return name


def changed_headers():
    """Each record stops at the changed entry, and the operator has signed it again."""
    rng, by_kind = Random(25), {}
    for entries in map(eventful, range(MATCHES)):
        for entry in entries:
            kind = entry.header.WhichOneof("change"), entry.header.status in OVER
            by_kind.setdefault(kind, []).append(entries[: entry.seq])
    for _ in range(CHANGES):
        honest, paths = rng.choice(rng.choice(list(by_kind.values()))), []

        def change(header, _, paths=paths):
            while paths[-1:] in ([], ["seq"], ["match_id"], ["previous_hash"], ["body_digest"]):
                paths.append(
                    change_a_field(trial := log.Header.FromString(header.SerializeToString()), rng)
                )
            header.CopyFrom(trial)

        entries = forged(honest, len(honest), change)
        yield paths[-1], entries


def fails_at(record):
    try:
        return verdict_of(record).fault.seq
    except Unsupported:  # It names a game or a version that there is not.
        return 1


def test_a_changed_header_fails_both_unless_it_takes_the_games_rules_to_see(go_verdicts):
    paths, matches = zip(*changed_headers(), strict=True)
    whole, sealed = list(map(record_of, matches)), list(map(headers_only, matches))
    go_whole, go_sealed = (
        [verdict.get("fault", {"seq": 0})["seq"] for verdict in go_verdicts(records)]
        for records in (whole, sealed)
    )
    missed, failed, differing = Counter(), 0, []

    for number, path in enumerate(paths):
        python, kind = fails_at(whole[number]), matches[number][-1].header.WhichOneof("change")
        seqs = python, go_whole[number], fails_at(sealed[number]), go_sealed[number]
        if go_whole[number] not in (0, python) or seqs[2] != seqs[3]:
            differing.append((number, kind, path, seqs))
        failed += bool(python)
        if python and not go_whole[number]:
            missed[path, kind] += 1

    print(f"Python fails {failed}, of which Go passes {missed.total()}: {missed}")
    assert differing == []
    assert failed > CHANGES / 2
    assert [
        (p, kind) for p, kind in missed if not p.startswith(ONLY_THE_GAME_KNOWS.get(kind, ()))
    ] == []
    assert missed.total() < failed / 50
