"""The Go verifier of the last release accepts what today's rules record."""

import subprocess

import pytest

from tests.polyglot.toolchains import BUILD_SECONDS, require, shell
from tests.support.keyed import KeyedTable
from tests.support.playing import clock, ended_hands
from tests.support.plugin import GAMES
from tests.support.records import MATCH_ID, SIGNER, Offline
from tests.support.release import released_folder
from tests.support.tricks import (
    match_from,
    one_fleet_home,
    play_default,
    race_to_build,
    shortage,
    walk_away,
)
from tests.support.whist import WHIST
from turnlog.audit.reading import read_record
from turnlog.audit.record import whole_record
from turnlog.audit.signing import to_pem
from turnlog.match.aggregate import Match
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import CLOCK, OPERATOR, SEAT, Action
from turnlog.match.model.times import duration
from turnlog.registry import installed_games
from turnlog.simulation import simulate
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Command

pytestmark = pytest.mark.timeout(BUILD_SECONDS)


@pytest.fixture(scope="module")
def verify(tmp_path_factory):
    require("go")
    folder = released_folder("verifier", tmp_path_factory.mktemp("released"))
    shell("go build -o turnlog-verify", folder)
    (folder / "public.key").write_text(to_pem(SIGNER.public_key))

    def run(entries, texts=(), code=0):
        assert entries[0].header.created.engine_version == 2
        (folder / "match.jsonl").write_bytes(whole_record(entries, SIGNER, 0, texts))
        command = ["./turnlog-verify", "record", "--key", "public.key", "match.jsonl"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize("game", [game.id for game in installed_games()])
def test_a_match_that_uses_nothing_new(verify, game):
    verify(simulate(GAMES[game], [log.BOT_STANDARD] * 2, "released"))


def test_a_match_that_names_its_callers(verify, client):
    record = read_record(client.export_record(match_id=ended_hands(client)))

    assert record.subjects()
    verify([line.entry for line in record.lines], [t for x in record.lines for t in x.texts])


def test_each_new_kind_of_header(verify):
    suspended = match_from(shortage(), clock=clock(30))
    suspended.send(5, 1, Command(monopoly={"build": {"streets": [1]}}))
    assert suspended.header.clocks[0].HasField("suspended")

    joint = race_to_build(3)
    play_default(joint, 2)
    assert joint.tick(30).resigned.with_seats

    won = match_from(one_fleet_home())
    won.act(100, CLOCK, log.Credited(downtime=duration(5000)))

    failed = Offline(clock=clock(30))
    failed.act(30, CLOCK, log.Aborted(game_fault=True))

    for table in (suspended, joint, won, failed):
        walk_away(table)
        verify(table.entries)


def test_dropped_seats_proposals_and_a_take_back(verify):
    game, salt = GAMES["aeroplane_chess"], bytes(16)
    terms = log.Created(seats=4, allowed_proposals=[1, 3])
    match = Match.create(game, MATCH_ID, terms, seed=bytes(32), time=0, salt=salt)
    for seat in (2, 4):
        match.append(Action(SEAT, log.Joined(seat=seat, entropy=bytes([seat])), seat), 0, salt)
    match.append(Action(OPERATOR, log.Started(dropped_seats=[1, 3])), 0, salt)
    while not match.head.undoable:
        seat = match.head.header.awaited[0].seat
        command = envelopes(game).command(game.default(match.head.position, seat))
        match.append(Action.sending(SEAT, seat, command), 0, salt)

    for kind in (log.PROPOSAL_KIND_TAKE_BACK, log.PROPOSAL_KIND_TIE):
        number = match.append(Action(SEAT, log.Proposed(seat=seat, kind=kind), seat), 0, salt).seq
        answer = log.Answered(seat=3 - seat, proposal_id=number, accept=True)
        match.append(Action(SEAT, answer, answer.seat), 0, salt)

    assert match.head.is_over
    verify(match.collect_entries())


def test_a_match_with_keys_is_of_an_unknown_version_and_not_tampered_with(verify):
    said = verify(KeyedTable().start().play().entries, code=2)

    assert "a record of format 2, and this verifier knows format 1" in said


def test_a_match_with_teams_and_scores(verify):
    verify(simulate(WHIST, [log.BOT_RANDOM] * 4, "released"))
