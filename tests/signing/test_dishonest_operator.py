"""Each attempt is caught and named: by the verifier, or by the client where only it can know."""

import json
import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.dishonest import (
    FORGERIES,
    PASS,
    ROLL,
    Operator,
    headers_only,
    two_versions,
    under_way,
)
from tests.support.keyed import KeyedTable
from tests.support.lying_front import LyingFront, refusal
from tests.support.playing import join_and_start, joined_lobby
from tests.support.plugin import GAMES
from tests.support.records import MATCH_ID, TRUSTED, record_of, verdict_of
from turnlog.audit.records.reading import read_record, receipt_from_json
from turnlog.audit.transparency.merkle import Frontier
from turnlog.audit.verify import verify
from turnlog.audit.verify.whole_log import Claim, audit
from turnlog.client import BrokenHistory, Client, LinkExposed, RuleRefused
from turnlog.client.signing.keystore import Keystore
from turnlog.client.signing.seat import Seat
from turnlog.match.model.actions import SEAT, Action
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb


@pytest.mark.parametrize("name", FORGERIES)
def test_the_verifier_names_each_forgery(name):
    forgery = FORGERIES[name]()

    fault = verify(read_record(forgery.record), GAMES, TRUSTED, forgery.receipts).fault

    assert (fault.seq, fault.kind) == (forgery.seq, forgery.kind), fault.message
    assert forgery.words in fault.message
    assert verdict_of(forgery.record).valid == bool(forgery.kept)


@pytest.mark.parametrize("name", [name for name in FORGERIES if FORGERIES[name]().in_headers])
def test_a_sealed_record_shows_what_the_headers_give_away(name):
    forgery = FORGERIES[name]()
    sealed = headers_only(forgery.entries[: forgery.seq])

    fault = verdict_of(sealed).fault

    assert (fault.seq, fault.kind) == (forgery.seq, forgery.kind)


# The tree


class OwnLog:
    """A log of the operator's making, whose tree agrees with it."""

    def __init__(self, entries):
        self.entries, self.frontier = entries, Frontier()
        for entry in entries:
            self.frontier.append(entry.hash)

    def tree(self):
        return Claim("its checkpoint", self.frontier.size, self.frontier.root)

    def leaves(self, size):
        return [entry.hash for entry in self.entries]

    def headers(self):
        return self.entries

    def match_ids(self):
        return []

    def verify(self, match_id, head):
        return verdict_of(record_of([*self.entries[: head.seq - 1], self.entries[-1]]))


class Heads(dict):
    put = dict.__setitem__

    def __iter__(self):
        return iter(self.items())


def findings(entries, *earlier):
    return audit(OwnLog(entries), earlier, Heads(), lambda *_: None).findings


def test_the_audit_names_two_versions_of_an_entry_in_one_tree():
    shown, other = two_versions()

    [finding] = findings([*shown, other[-1]])

    assert finding.endswith(f"the log holds a second entry {len(shown)}, or one out of order.")


def test_a_kept_checkpoint_shows_a_forked_log():
    shown, other = two_versions()

    assert findings(other) == []
    assert findings(other, OwnLog(shown).tree())[0].startswith("History was rewritten")


# Foresight


@pytest.mark.parametrize("is_chained", [False, True])
def test_from_its_database_the_operator_foresees_only_dice_without_links(
    server, tmp_path, is_chained
):
    player = server.client(seat_keys=tmp_path / "seats" if is_chained else None)
    match_id, hits = join_and_start(player), 0
    for turn in range(20):
        seat = turn % 2 + 1
        [foreseen] = Operator.inside(server, match_id).predict(Action.sending(SEAT, seat, ROLL))
        rolled = player.submit(match_id=match_id, seat=seat, command=ROLL).events[0]
        hits += rolled.machi_koro.dice_rolled.faces == [foreseen]
        player.submit(match_id=match_id, seat=seat, command=PASS)

    # By chance, 15 or more come up once in 70 million runs.
    assert hits < 15 if is_chained else hits == 20


def test_with_the_seed_and_every_rivals_chain_it_foresees_a_roll_no_better_than_chance():
    rolls, table = 600, KeyedTable(links=700).start()
    hits = dict.fromkeys(["no link", "the last link", "the rival's next", "the link itself"], 0)
    for _ in range(rolls):
        operator, roll, rival = Operator.of(table), table.move(1, ROLL), table.device(2)
        known = [b"", table.head.signing.seats[0].tip, rival.link(rival.used + 1)]
        links = [*known, table.with_link(roll).link]
        guesses = [operator.predict(replace(roll, link=link)) for link in links]
        face = table.append(roll).body.draws[0].value
        for way, guess in zip(hits, guesses, strict=True):
            hits[way] += guess == [face]
        for seat, command in ((1, PASS), (2, ROLL), (2, PASS)):
            table.send(table.move(seat, command))

    assert hits.pop("the link itself") == rolls
    # Chance gives 100, with a standard deviation of 9.1.
    assert all(70 < count < 130 for count in hits.values()), hits


# What only the client can know


@pytest.fixture
def front(client):
    with closing(LyingFront(client)) as lying:
        yield lying


@pytest.fixture
def victim(front, tmp_path):
    with Client(front.address, token="any", seat_keys=tmp_path / "seats") as own:
        yield own


def test_the_client_sees_its_key_swapped_and_reveals_nothing(front, victim):
    def swap(request):
        if isinstance(request, pb.JoinMatchRequest):
            request.enrolment.CopyFrom(Seat(request.match_id, 5, protocol=3).enrolment)

    front.lie = swap
    match_id = joined_lobby(victim)

    with pytest.raises(BrokenHistory, match="should enrol this device's key, and does not"):
        victim.start_match(match_id=match_id)
    assert front.links == set()


def test_a_player_who_is_seated_again_without_its_key_does_not_play_on_unsigned(client, victim):
    match_id = joined_lobby(victim)
    player_id = client.get_match(match_id=match_id).match.seats[0].player_id
    client.update_seat(match_id=match_id, seat=1, remove=True)
    client.join_match(match_id=match_id, player_id=player_id)
    victim.start_match(match_id=match_id)

    with pytest.raises(RuleRefused, match="Entry 4 took the seat from this device's key"):
        victim.submit(match_id=match_id, seat=1, command=ROLL)

    seats = client.verify_match(match_id=match_id).verdict.seats
    assert [seat.enrolled_seq for seat in seats] == [0, 3]


def ask_for_links(request):
    if isinstance(request, pb.SubmitRequest) and not request.link:
        raise refusal("GEN-35")


def test_asking_early_for_a_link_gets_none(front, victim):
    match_id = join_and_start(victim)
    victim.submit(match_id=match_id, seat=1, command=ROLL)
    before, front.lie = front.links, ask_for_links

    for seat, command in ((1, PASS), (1, ROLL), (2, ROLL)):
        with pytest.raises(RuleRefused, match="GEN-35"):
            victim.submit(match_id=match_id, seat=seat, command=command)

    assert front.links == before


def test_a_receipt_that_would_prove_nothing_is_not_kept(front, victim, tmp_path):
    match_id = join_and_start(victim)
    kept = {path: path.read_text() for path in tmp_path.rglob("*receipt.json")}

    def blank(response):
        if isinstance(response, pb.SubmitResponse):
            response.receipt.signature.value = bytes(64)

    front.tamper = blank
    with pytest.raises(BrokenHistory, match="no valid signature"):
        victim.submit(match_id=match_id, seat=1, command=ROLL)
    assert {path: path.read_text() for path in kept} == kept != {}


def test_a_server_that_turns_to_a_key_of_no_succession_is_refused(new_server, front, victim):
    join_and_start(victim)
    front.behind = new_server().client()

    with pytest.raises(BrokenHistory, match="does not follow from the key that is pinned"):
        joined_lobby(victim)


def test_a_key_that_is_put_back_signs_nothing_even_in_version_2():
    table = under_way(engine_version=2)
    device = table.device(1)
    lost = table.by_operator(log.Rekeyed(seat=1, public_key=table.new_device(0).public_key))

    table.by_operator(log.Rekeyed(seat=1, public_key=device.public_key))

    assert (device.number, device.lost_at) == (0, lost.seq)


def test_a_new_device_does_not_let_its_key_be_taken_for_version_2():
    device = Seat(MATCH_ID, 5, protocol=3)

    with pytest.raises(BrokenHistory, match="version 2 of signed play"):
        device.follow(KeyedTable(engine_version=2).entries[0].header_bytes)


def test_no_request_gets_the_first_link_before_the_seats_are_final(front, victim):
    match_id, front.lie = joined_lobby(victim), ask_for_links

    with pytest.raises(RuleRefused):
        victim.submit(match_id=match_id, seat=1, command=ROLL)

    assert front.links == set()


def test_a_roll_that_is_dropped_once_its_link_is_seen_is_told_to_the_player_and_kept(
    front, victim, tmp_path
):
    def drop(request):
        if isinstance(request, pb.SubmitRequest) and request.link:
            raise refusal("GEN-33")

    match_id, front.lie = join_and_start(victim), drop

    with pytest.warns(LinkExposed, match="is not in the record"), pytest.raises(RuleRefused):
        victim.submit(match_id=match_id, seat=1, command=ROLL)

    front.lie = lambda request: None
    victim.submit(match_id=match_id, seat=1, command=ROLL)
    [kept] = [a for f in Keystore(tmp_path / "seats").of(match_id) for a in f.read().unrecorded]
    assert (kept.link, kept.is_told) == (2, True)


def test_the_client_does_not_sign_for_a_decision_that_has_closed(front, victim):
    match_id = join_and_start(victim)
    [asked] = victim.get_match(match_id=match_id).match.awaited
    victim.submit(match_id=match_id, seat=1, command=ROLL)
    front.requests.clear()

    with pytest.raises(RuleRefused, match="GEN-3"):
        victim.submit(match_id=match_id, seat=1, command=PASS, decision_id=asked.decision_id)

    assert not any(isinstance(request, pb.SubmitRequest) for request in front.requests)


def test_links_collected_on_a_false_branch_are_of_no_use_on_the_real_one(
    new_server, front, victim, tmp_path
):
    real, false = new_server(), new_server(started=False)
    front.behind = real.client()
    match_id = join_and_start(victim)
    real.stop()
    shutil.copytree(real.data, false.data)

    front.behind = false.start().client()
    victim.submit(match_id=match_id, seat=1, command=ROLL)
    front.behind = operator = real.start().client()
    front.requests.clear()

    with pytest.raises(BrokenHistory, match="no longer has entry 8"):
        victim.submit(match_id=match_id, seat=1, command=ROLL)
    operator.pause_match(match_id=match_id)
    operator.resume_match(match_id=match_id)
    with pytest.raises(BrokenHistory, match="two versions of entry 8"):
        victim.submit(match_id=match_id, seat=1, command=ROLL)

    assert not any(isinstance(request, pb.SubmitRequest) for request in front.requests)
    kept = [receipt_from_json(json.loads(f.read_text())) for f in tmp_path.rglob("receipt.json")]
    record = read_record(operator.export_record(match_id=match_id))
    assert "signed a different entry 8" in verify(record, GAMES, real.keys(), kept).fault.message
