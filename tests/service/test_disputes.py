"""Refusals, rulings, receipts and the proofs about the whole log."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.playing import ended_hands, play_round, start_hands, verdict_on
from tests.support.plugin import GAMES, ROCK, throw
from turnlog.audit.records.reading import read_record
from turnlog.audit.transparency import merkle
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.signing import is_genuine, keys_by_id
from turnlog.audit.verify import verify
from turnlog.client import InvalidRequest, RuleRefused, StaleSeq
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import verdict_pb2 as verdicts
from turnlog.v1.match_service_pb2 import SubmitRequest


def test_refused_late_and_stale_commands_are_kept_with_their_time_and_reason(client):
    match_id = start_hands(client)
    first_decision = client.get_view(match_id=match_id).view.awaited[0].decision_id
    with pytest.raises(RuleRefused):
        client.submit(match_id=match_id, seat=2, command=throw(9), request_id="bad")
    play_round(client, match_id)
    with pytest.raises(RuleRefused):
        client.submit(match_id=match_id, seat=1, command=throw(ROCK), decision_id=first_decision)
    with pytest.raises(StaleSeq):
        client.submit(match_id=match_id, seat=1, command=throw(ROCK), expected_seq=5)

    kept = client.list_refusals(match_id=match_id).refusals

    assert [(r.seat, r.after_seq, r.reason, r.rule) for r in kept] == [
        (2, 4, "RULE_REFUSED", "H-1"),
        (1, 6, "RULE_REFUSED", "GEN-3"),
        (1, 6, "STALE_SEQ", ""),
    ]
    assert (kept[0].command, kept[0].request_id) == (throw(9), "bad")
    assert kept[0].time.seconds >= client.get_match(match_id=match_id).match.create_time.seconds


def test_one_seats_flood_of_refusals_does_not_push_out_anothers(client):
    match_id = start_hands(client)
    seats = [1, *[2] * 300]
    client.submit_batch(SubmitRequest(match_id=match_id, seat=s, command=throw(9)) for s in seats)

    first = client.list_refusals(match_id=match_id)
    rest = client.list_refusals(match_id=match_id, page_token=first.next_page_token)

    assert [r.seat for r in (*first.refusals, *rest.refusals)] == [1, *[2] * 100]


def test_a_decision_keeps_its_id_while_other_seats_act(client):
    match_id = start_hands(client)
    decision = client.get_view(match_id=match_id).view.awaited[1]
    client.submit(match_id=match_id, seat=1, command=throw(ROCK))

    reply = client.submit(
        match_id=match_id, seat=2, command=throw(ROCK), decision_id=decision.decision_id
    )

    assert [d.decision_id for d in reply.awaited] == [6, 6]


def test_a_ruling_is_a_new_entry_and_the_latest_stands(server, client):
    match_id = ended_hands(client)
    before = read_record(client.export_record(match_id=match_id)).lines

    client.record_ruling(match_id=match_id, void_match=True, reason="Under review.")
    match = client.record_ruling(match_id=match_id, ranks=[1, 1], reason="A draw.").match

    after = read_record(client.export_record(match_id=match_id))
    assert [line.hash for line in after.lines[:6]] == [line.hash for line in before]
    assert [text.value for text in after.texts[-2:]] == ["Under review.", "A draw."]
    assert (match.result.reason, match.result.winners) == (log.END_REASON_AWARDED, [1, 2])
    assert verdict_on(server, match_id).result == match.result


def test_a_ruling_needs_a_match_that_is_over_and_proper_ranks(client):
    with pytest.raises(RuleRefused, match="GEN-19"):
        client.record_ruling(match_id=start_hands(client), void_match=True, reason="early")
    for ranks in ([1], [2, 2], [0, 1], [1, 3]):
        with pytest.raises(InvalidRequest, match="ranks"):
            client.record_ruling(match_id=ended_hands(client), ranks=ranks, reason="odd")


def test_a_running_match_exports_to_a_seat_as_chain_only_and_to_an_auditor_with_moves(
    server, client
):
    match_id = start_hands(client)
    play_round(client, match_id, ROCK, ROCK)

    for_seat = verdict_on(server, match_id, seat=2)
    for_auditor = server.client_as("auditor").verify_match(match_id=match_id).verdict

    assert (for_seat.valid, for_seat.scope) == (True, verdicts.SCOPE_CHAIN_ONLY)
    assert (for_auditor.valid, for_auditor.scope) == (True, verdicts.SCOPE_CHAIN_AND_MOVES)
    assert not for_seat.HasField("result")


def test_receipts_are_signed_on_request(client):
    match_id = start_hands(client)
    [key] = client.get_public_keys().keys

    plain = client.submit(match_id=match_id, seat=1, command=throw(ROCK)).receipt
    signed = client.submit(
        match_id=match_id, seat=2, command=throw(ROCK), sign_receipt=True
    ).receipt
    later = client.get_receipt(match_id=match_id, seq=5).receipt

    assert not plain.HasField("signature")
    assert is_genuine(signed, key.value)
    assert is_genuine(later, key.value)
    assert later.hash == plain.hash


def test_checkpoints_and_proofs_hold_while_the_log_grows(new_server):
    server = new_server()
    client = server.client()
    empty, match_id = client.get_checkpoint().checkpoint, start_hands(client)
    old = client.get_checkpoint().checkpoint
    client.submit_batch(
        SubmitRequest(match_id=match_id, seat=n % 2 + 1, command=throw(ROCK)) for n in range(700)
    )

    with ThreadPoolExecutor(4) as pool:
        proofs = list(
            pool.map(
                lambda seq: client.get_inclusion_proof(match_id=match_id, seq=seq),
                (1, 256, 257, 704),
            )
        )
    growth = client.get_consistency_proof(old_size=old.size)
    in_old = client.get_inclusion_proof(match_id=match_id, seq=3, size=old.size)

    new, leaves = growth.checkpoint, merkle.Frontier()
    for run in client.read_log():
        for item in run.items:
            leaves.append(item.hash)
    assert (empty.size, empty.root, old.size) == (0, merkle.EMPTY_ROOT, 4)
    assert (new.size, new.root) == (704, leaves.root)
    assert Checkpoint.parse(new.note).is_signed_by(server.keys())
    assert merkle.is_consistent(old.size, old.root, new.size, new.root, growth.hashes)
    assert merkle.is_included(in_old.receipt.hash, 2, old.size, in_old.hashes, old.root)
    for proof in proofs:
        assert proof.leaf_index == proof.receipt.seq - 1
        assert merkle.is_included(proof.receipt.hash, proof.leaf_index, 704, proof.hashes, new.root)
    assert verdict_on(server, match_id).checkpoint_size == 704


def test_old_records_and_receipts_still_verify_after_the_key_is_rotated(new_server, turnlog):
    server = new_server()
    client = server.client()
    match_id = ended_hands(client)
    old_record, old_receipt = (
        client.export_record(match_id=match_id),
        client.get_receipt(match_id=match_id).receipt,
    )
    server.stop()

    assert turnlog("rotate-key", *server.store_flags()).code == 0

    server.start()
    served = keys_by_id(key.value for key in client.get_public_keys().keys)
    old, new = (
        verify(read_record(record), GAMES, server.keys(), [old_receipt])
        for record in (old_record, client.export_record(match_id=match_id))
    )
    assert served == server.keys()
    assert [old.key_id, new.key_id] == list(served)
    assert old.trusted_signer
    assert new.trusted_signer
    assert new.agreed_receipts == [6]
