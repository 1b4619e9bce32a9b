"""The promises of docs/contributing/architecture.md, each against a real server process."""

import threading
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from itertools import count

import pytest

from tests.support.dishonest import Operator
from tests.support.playing import (
    headers,
    join_and_start,
    play,
    play_round,
    start,
    start_hands,
    verdict_on,
)
from tests.support.plugin import GAMES, PAPER, ROCK, SCISSORS, Hands, state_in, throw
from tests.support.wire import everything_seen, scrubbed
from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import whole_record
from turnlog.audit.verify import verify
from turnlog.client import RequestIdReused, RuleRefused, TurnlogError, Unavailable, response_of
from turnlog.machi_koro.v1 import machi_koro_pb2 as machi_koro
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.actions import SEAT, Action
from turnlog.server.data_folder import SIGNING_KEY, read_signer
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.log_pb2 import Body, Resigned
from turnlog.v1.match_service_pb2 import SubmitRequest
from turnlog.v1.verdict_pb2 import SCOPE_FULL

ROLL = Command(machi_koro=machi_koro.Command(roll={}))
PASS = Command(machi_koro=machi_koro.Command(buy_nothing={}))


def test_p1_all_that_was_acknowledged_or_shown_survives_kill_9(new_server):
    server = new_server()
    shown, enough = [], threading.Event()

    def keep_playing(match_id):
        client = server.client(retry_for=0)
        with pytest.raises(Unavailable):  # noqa: PT012
            for seq in count():
                reply = client.submit(match_id=match_id, seat=seq % 2 + 1, command=throw(ROCK))
                shown.append(reply.receipt)
                if len(shown) > 400:
                    enough.set()

    def keep_watching(match_id):
        with pytest.raises(Unavailable):
            shown.extend(m.receipt for m in server.client(retry_for=0).watch(match_id=match_id))

    matches = [start_hands(server.client(), target=10**6) for _ in range(6)]
    with ThreadPoolExecutor(12) as pool:
        work = [
            pool.submit(f, match_id) for f in (keep_watching, keep_playing) for match_id in matches
        ]
        assert enough.wait(120)
        server.kill()
        for task in work:
            task.result()
    client = server.start().client()

    stored = {
        m: [line.hash for line in read_record(client.export_record(match_id=m)).lines]
        for m in matches
    }
    assert [stored[r.match_id][r.seq - 1 : r.seq] for r in shown] == [[r.hash] for r in shown]


def test_p2_a_retry_gets_its_first_answer_even_after_a_crash(new_server):
    server = new_server()
    client = server.client()
    match_id = start(client)
    roll = {
        "match_id": match_id,
        "seat": 1,
        "command": ROLL,
        "request_id": "a",
        "return_view": True,
    }
    first = client.submit(**roll)

    while_it_would_be_refused = client.submit(**roll)
    for seat, command in ((1, PASS), (2, ROLL), (2, PASS)):
        client.submit(match_id=match_id, seat=seat, command=command)
    while_it_would_be_legal = client.submit(**roll)
    server.crash_and_restart()
    after_the_crash = client.submit(**roll)

    assert first == while_it_would_be_refused == while_it_would_be_legal == after_the_crash
    assert len(headers(client, match_id)) == first.receipt.seq + 3


def test_p2_the_same_id_with_other_content_is_an_error_and_a_refused_one_is_judged_afresh(client):
    match_id = start(client)
    early = {"match_id": match_id, "seat": 1, "command": PASS, "request_id": "pass"}
    with pytest.raises(RuleRefused):
        client.submit(**early)
    client.submit(match_id=match_id, seat=1, command=ROLL, request_id="roll")

    with pytest.raises(RequestIdReused):
        client.submit(match_id=match_id, seat=1, command=PASS, request_id="roll")
    assert client.submit(**early).receipt.seq == 6
    assert (
        client.submit(match_id=match_id, seat=2, command=ROLL, request_id="roll").receipt.seq == 7
    )


def test_p2_copies_of_a_request_in_one_commit_are_applied_once(client):
    match_id = start_hands(client)
    one, other = (
        SubmitRequest(match_id=match_id, seat=seat, command=throw(ROCK), request_id="x")
        for seat in (1, 2)
    )

    results = client.submit_batch([one, other, one, other, one])

    assert [response_of(result).receipt.seq for result in results] == [5, 6, 5, 6, 5]
    assert len(headers(client, match_id)) == 6


def test_p2_a_repeat_does_not_disturb_the_new_commands_around_it(client):
    repeated, bystander = start_hands(client), start_hands(client)
    old = SubmitRequest(match_id=repeated, seat=1, command=throw(PAPER), request_id="old")
    client.submit_batch([old, SubmitRequest(match_id=repeated, seat=2, command=throw(ROCK))])

    results = client.submit_batch(
        [
            old,
            SubmitRequest(match_id=repeated, seat=1, command=throw(SCISSORS)),
            SubmitRequest(match_id=bystander, seat=1, command=throw(ROCK)),
        ]
    )

    assert [response_of(result).receipt.seq for result in results] == [5, 7, 5]
    assert state_in(client.get_view(match_id=repeated, seat=1).view).shapes == [SCISSORS, 0]


def test_p3_racing_callers_get_one_order_with_no_gap(server, client):
    match_id = start_hands(client, target=10**6)

    def race(number):
        own, accepted = server.client(), []
        for _ in range(40):
            try:
                reply = own.submit(match_id=match_id, seat=number % 2 + 1, command=throw(ROCK))
                accepted.append(reply.receipt.seq)
            except RuleRefused as refusal:
                accepted += [] if refusal.rule == "GEN-1" else [refusal]
        return accepted

    with ThreadPoolExecutor(8) as pool:
        seqs = sorted(seq for accepted in pool.map(race, range(8)) for seq in accepted)

    assert len(seqs) > 2
    assert seqs == list(range(5, len(headers(client, match_id)) + 1))
    assert verdict_on(server, match_id, referee=True).valid


def test_p4_a_refusal_names_its_rule_changes_nothing_and_draws_no_dice(server, client):
    match_id = start(client)
    before = client.get_view(match_id=match_id, seat=1)
    two_dice = Command(machi_koro=machi_koro.Command(roll={"two_dice": True}))

    with pytest.raises(RuleRefused, match="until you have built the Train Station") as refusal:
        client.submit(match_id=match_id, seat=1, command=two_dice)

    assert (refusal.value.rule, refusal.value.reason) == ("MK-10", "RULE_REFUSED")
    assert client.get_view(match_id=match_id, seat=1) == before
    client.submit(match_id=match_id, seat=1, command=ROLL)
    client.abort_match(match_id=match_id)
    rolled = client.list_entries(match_id=match_id).entries[4]
    assert Body.FromString(rolled.entry.body).draw_count == 1
    assert verdict_on(server, match_id).scope == SCOPE_FULL


def test_p5_nothing_on_the_wire_or_in_the_logs_tells_a_secret_choice(new_server):
    server = new_server("--log-level=debug")
    client, seen = server.client(), []
    for shape in (ROCK, PAPER, SCISSORS):
        match_id = start_hands(client, player_ids=["ana", "bo"])
        client.submit(match_id=match_id, seat=1, command=throw(shape), request_id="secret")
        log = [line for line in server.logs() if line.get("request_id") == "secret"][-1]
        messages = everything_seen(server, match_id, seat=2, attempts=[throw(9)])
        seen.append((scrubbed(messages), log | {"timestamp": "", "match_id": ""}))

    assert seen[0] == seen[1] == seen[2]
    assert state_in(client.get_view(match_id=match_id, seat=1).view).shapes == [SCISSORS, 0]


def test_p5_a_secret_choice_cannot_be_found_by_trying_each_against_the_hash(client):
    match_id = start_hands(client)
    client.submit(match_id=match_id, seat=1, command=throw(PAPER))
    header = headers(client, match_id)[-1]
    body = Body.FromString(
        client.list_entries(match_id=match_id, referee=True).entries[-1].entry.body
    )
    salt = body.salt

    body.ClearField("salt")
    assert sha256(body.SerializeToString()).digest() != header.body_digest
    body.salt = salt
    assert sha256(body.SerializeToString()).digest() == header.body_digest
    assert len(salt) == 16


def test_p5_no_seed_salt_or_token_is_logged_and_the_seed_waits_for_the_end(new_server):
    server = new_server("--log-level=debug")
    client = server.client()
    match_id = start_hands(client, target=2)
    play_round(client, match_id, ROCK, ROCK)
    early = client.export_record(match_id=match_id, referee=True)
    client.abort_match(match_id=match_id)
    entries = [line.entry for line in read_record(client.export_record(match_id=match_id)).lines]
    seed, log = entries[-1].header.seed, server.log_text()

    assert len(seed) == 32
    assert all(
        seed not in x.entry.header_bytes + x.entry.body_bytes for x in read_record(early).lines
    )
    for secret in (seed, *(entry.body.salt for entry in entries)):
        assert secret.hex() not in log
        assert repr(secret)[2:-1] not in log
    assert (server.data / "admin.token").read_text().strip() not in log


@pytest.mark.parametrize("game", ["machi_koro", "hands"])
def test_p6_every_awaited_seat_has_a_move_and_defaults_end_the_match(client, game):
    match_id = start(client, game)
    while awaited := client.get_view(match_id=match_id).view.awaited:
        views = [client.get_view(match_id=match_id, seat=d.seat).view for d in awaited]
        assert all(view.default_command in view.legal_commands for view in views)
        client.submit(match_id=match_id, seat=views[-1].seat, command=views[-1].default_command)

    assert client.get_match(match_id=match_id).match.result.winners


def test_p7_a_record_proves_itself_with_the_server_gone(new_server):
    server = new_server()
    match_id = start(server.client(), seats=3)
    moves = play(server.client(), match_id)
    record, keys = server.client().export_record(match_id=match_id), server.keys()
    server.kill()

    verdict = verify(read_record(record), GAMES, keys)

    assert (verdict.valid, verdict.trusted_signer, verdict.scope) == (True, True, SCOPE_FULL)
    assert (verdict.hash, verdict.result) == (moves[-1].receipt.hash, moves[-1].result)


def test_p8_an_old_match_keeps_its_rules_and_an_old_node_refuses_a_new_one(new_server):
    server = new_server(HANDS_RULES_VERSION="1")
    client = server.client()
    old = start_hands(client, target=2)
    play_round(client, old)

    server.crash_and_restart(HANDS_RULES_VERSION="2")
    new = start_hands(client, target=2)
    play_round(client, old)
    play_round(client, new)

    upgraded = Catalog([type("Hands2", (Hands,), {"rules_version": 2})()])
    for match_id, last_seq in ((old, 8), (new, 6)):
        verdict = verify(read_record(client.export_record(match_id=match_id)), upgraded)
        assert (verdict.valid, verdict.seq, verdict.result.winners) == (True, last_seq, [1])

    server.crash_and_restart(HANDS_RULES_VERSION="1")
    with pytest.raises(TurnlogError, match="version 2 of Hands") as error:
        client.get_view(match_id=new)
    assert error.value.reason == "UNSUPPORTED_VERSION"
    assert client.get_view(match_id=old).view.seq == 8


def test_p10_a_seat_with_a_key_moves_only_by_its_own_signature(server, client, tmp_path):
    player = server.client(seat_keys=tmp_path / "seats")
    match_id = join_and_start(player, allowed_proposals=[1])
    player.submit(match_id=match_id, seat=1, command=ROLL)
    number = player.propose(match_id=match_id, seat=2, kind=1).proposal.proposal_id

    for call, request in (
        (client.submit, {"command": PASS}),
        (client.submit, {"command": Command(resign={})}),
        (client.leave_match, {"during_play": True}),
        (client.answer_proposal, {"proposal_id": number, "accept": True}),
    ):
        with pytest.raises(RuleRefused, match="GEN-32"):
            call(match_id=match_id, seat=1, **request)

    operator = Operator.inside(server, match_id)
    seq = operator.append(Action(SEAT, Resigned(seat=1), 1))
    forged = whole_record(operator.entries, read_signer(server.data / SIGNING_KEY), operator.time)
    fault = verify(read_record(forged), GAMES, server.keys()).fault
    assert fault.seq == seq
    assert "Seat 1 has a key, and this does not bear its signature." in fault.message
