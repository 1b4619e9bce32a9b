"""Ordinary names are taken as typed, and a guest cannot pass for somebody else or for nobody."""

import csv
import re
from pathlib import Path

import pytest

from turnlog.client import InvalidRequest, RuleRefused
from turnlog.engine import quoted

pytestmark = pytest.mark.sqlite_only

SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
ORDINARY = ["Bo\U0001fa77", "\U0001f469\u200d\U0001f33e", "گندم\u200cفروش", SCOTLAND, "José"]


@pytest.fixture
def join(server, client):
    """Joins, as a guest, a lobby in which the service has seated Ana."""
    match_id = client.create_match(game="monopoly", seats=8, player_ids=["Ana"]).match.match_id

    def as_guest(name):
        guest = server.client(client.create_invitation(match_id=match_id).token)
        joined = guest.join_match(match_id=match_id, player_id=name)
        return joined.match.seats[joined.seat - 1].player_id

    return as_guest


def test_a_guest_keeps_an_ordinary_name(join):
    for name in [*ORDINARY, "Jose", "Anna"]:
        assert re.fullmatch(f"guest:{name}#[0-9a-f]{{8}}", join(name))


def test_two_guests_of_one_name_are_two_players(server, client, join):
    other = client.create_match(game="monza").match.match_id
    guest = server.client(client.create_invitation(match_id=other).token)

    assert guest.join_match(match_id=other, player_id="Sam").match.seats[0].player_id != join("Sam")


@pytest.mark.parametrize("name", ["\u3164", " ", "\u200d\ufe0f", "\u2800", "\u0301", "a\u202eb"])
def test_a_blank_or_reordering_name_is_refused(join, name):
    with pytest.raises(InvalidRequest, match="player_id"):
        join(name)


def test_a_name_that_reads_as_anothers_is_refused(join):
    join("Zoë Ian")
    like_ana = ["Ana", "Ana\ufe0f", " ana ", "A\u200bna", "\u0410na", "\uff21na", "ANA\u3164"]
    like_zoe = ["Zoe\u0308 Ian", "Zoë\u00a0 lan"]

    for name in [*like_ana, *like_zoe, "Bot 3", "seat 1"]:
        with pytest.raises(RuleRefused, match="another name"):
            join(name)


@pytest.mark.parametrize("name", ORDINARY)
def test_views_the_terminal_and_csv_show_a_name_as_typed(server, client, turnlog, name):
    match_id = client.create_match(game="monza", player_ids=[name, "b"], start=True).match.match_id
    told = client.watch(
        match_id=match_id, after_seq=0, with_sentences=True, display={"seat_names": [name]}
    )
    client.abort_match(match_id=match_id)
    Path("match.jsonl").write_bytes(client.export_record(match_id=match_id))

    turnlog("events", "match.jsonl", "-o", "tables", "--format=csv")
    piped = turnlog("events", "match.jsonl", "--format=csv", "--table=seats").out

    assert any(name in sentence for message in told for sentence in message.update.sentences)
    assert f"Player: {name}" in turnlog("replay", "match.jsonl").out
    assert quoted(name) == f"'{name}'"
    [saved] = Path("tables").glob("seats-*.csv")
    assert saved.read_text("utf-8") == piped
    assert piped.startswith("\ufeffmatch_id")
    assert next(csv.DictReader(piped.splitlines()))["player_id"] == name
