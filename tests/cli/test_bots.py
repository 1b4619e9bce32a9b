"""`turnlog simulate --bots`, and checking what it wrote."""

import json
import re
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from turnlog.audit.records.reading import read_record
from turnlog.simulation.standings import percentages, wilson_interval

MY_BOTS = """
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

def idle(position, seat, rng, game):
    position.state.towns[seat - 1].coins = 1000
    is_buying = position.state.phase == pb.PHASE_BUY
    return pb.BuyNothing() if is_buying else game.default(position, seat)

def illegal(position, seat, rng):
    return pb.Keep()

def silent(position, seat, rng):
    pass

def broken(position, seat, rng):
    return 1 / 0

def misshapen(position):
    pass
"""


@pytest.fixture(autouse=True)
def my_bots(tmp_path, monkeypatch):
    (tmp_path / "my_bots.py").write_text(MY_BOTS)
    monkeypatch.setattr(sys, "path", sys.path[:])
    yield
    sys.modules.pop("my_bots", None)


def test_a_bot_of_ones_own_takes_each_seat_in_turn_and_its_records_verify(turnlog):
    bots = "--bots=my_bots:idle,standard"
    ran = turnlog("simulate", "machi_koro", bots, "--matches=4", "--out=out", "--json")

    report = json.loads(ran.out)
    records = [read_record(file.read_bytes()) for file in sorted(Path("out").glob("*.jsonl"))]
    assert [record.lines[-1].entry.header.result.winners for record in records] == [[2], [1]] * 2
    assert [[text.value for text in record.texts] for record in records] == [["my_bots:idle"]] * 4
    assert (report["wins"], report["seats_turned"]) == ([0, 4], True)
    assert report["sides"][1]["interval"] == pytest.approx([0.510, 1], abs=0.001)
    assert turnlog("verify", "out", "--key=out/simulation.key").out.count(": OK as of") == 4


def test_the_servers_bots_keep_their_seats_unless_asked(turnlog):
    simulate = ("simulate", "monza", "--bots=standard,random", "--matches=2")

    assert "kept their seats" in turnlog(*simulate).out
    assert "moved round the table" in turnlog(*simulate, "--turn-seats").out


@pytest.mark.parametrize(
    ("bot", "complaint"),
    [
        ("my_bots:illegal", "seat 1 at entry 5 of match 1/1: its command was refused: .*MK-9"),
        ("my_bots:silent", "it returned 'NoneType', which is not a command of Machi Koro"),
        ("my_bots.py:broken", r"it raised ZeroDivisionError at .*my_bots.py, line 16"),
        ("my_bots:misshapen", r"must be a function of \(position, seat, rng\)"),
        ("my_bots:missing", "cannot load 'my_bots:missing': AttributeError"),
        ("no_such_bots:choose", "No module named 'no_such_bots'"),
    ],
)
def test_a_faulty_bot_is_named_with_its_fault(turnlog, bot, complaint):
    ran = turnlog("simulate", "machi_koro", "--bots", bot)

    assert ran.code == 2
    assert re.search(complaint, ran.err)


def test_shares_add_up_to_100_even_when_a_win_is_shared(turnlog):
    out = turnlog("simulate", "monza", "--players=3", "--matches=7").out

    assert "MZ-28" in out
    assert sum(map(int, re.findall(r"standard +[\d.]+ +(\d+)%", out))) == 100
    assert percentages([Fraction(n) for n in (1, 1, 1, 5)]) == [13, 13, 12, 62]


def test_the_interval_is_wilsons():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=0.0001)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=0.0001)


def test_verify_passes_over_the_key_beside_the_records_but_over_nothing_else(turnlog):
    turnlog("simulate", "monza", "--matches=2", "--out=out")
    Path("empty").mkdir()

    ran = turnlog("verify", *Path("out").iterdir(), "--key=out/simulation.key")
    assert (ran.code, ran.out.count(": OK as of")) == (0, 2)
    assert turnlog("verify", "out/simulation.key").code == 2
    assert "no .jsonl file" in turnlog("verify", "empty").err
    Path("out/damaged.key").write_text("not a key")
    assert turnlog("verify", *Path("out").iterdir()).code == 2


def test_the_manuals_bot_plays_a_match(turnlog, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2] / "examples" / "bots")

    ran = turnlog("simulate", "monopoly_go", "--bots=my_bots:most_wins,random")

    assert (ran.code, "my_bots:most_wins" in ran.out) == (0, True), ran.err
