"""A plug-in with teams and scores on a real server: in its pages, its commands and its API."""

import json
import subprocess
import sys
from random import Random

import pytest
from playwright.sync_api import expect

from tests.support.server import Server, environment
from tests.support.whist import WHIST, WITH_WHIST, play_card
from tests.web.tables import sit_down
from tests.web.test_console import open_match, sign_in
from tests.web.wire import HTTP
from turnlog.client import InvalidRequest
from turnlog.simulation import MonteCarlo, position_of
from turnlog.v1.envelope_pb2 import Command

PLAYERS = ["Ana", "Bo", "Cy", "Di"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("teams"), HTTP, **WITH_WHIST).start()
    yield server
    server.close()


def new_match(client):
    return client.create_match(game="whist", player_ids=PLAYERS, start=True).match


def played_by_bots(client):
    match, bot = new_match(client), MonteCarlo(WHIST, effort=20)
    while awaited := client.get_match(match_id=match.match_id).match.awaited:
        seat = awaited[0].seat
        view = client.get_view(match_id=match.match_id, seat=seat).view
        card = bot(position_of(WHIST, match, view), seat, Random(1)).card
        client.submit(match_id=match.match_id, seat=seat, command=play_card(card))
    return client.get_match(match_id=match.match_id).match


def command_line(site, *arguments):
    env = environment(TURNLOG_DATA=str(site.data), **WITH_WHIST)
    command = [sys.executable, "-m", "turnlog.cli", *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout


def test_the_table_and_the_console_show_the_teams_and_the_scores(new_browser, site):
    match = played_by_bots(site.client())
    one, other = match.result.winners
    score = match.result.scores[one - 1]

    tab = sit_down(new_browser(), site, match.match_id, seat=one)
    dialog = open_match(sign_in(new_browser(), site), match.match_id)

    expect(tab.locator("#turn")).to_contain_text(f"You and {PLAYERS[other - 1]} win as a team")
    expect(tab.locator(".ranking .score")).to_have_text([str(score)] * 2 + [str(5 - score)] * 2)
    expect(tab.locator("#seats li")).to_contain_text(["team 1", "team 2"] * 2)
    expect(dialog).to_contain_text("Seats 2 and 4")
    expect(dialog).to_contain_text(f"Seat {other}: {score}")


def test_a_replay_tells_the_teams_and_the_scores_and_a_ruling_awards_a_whole_team(site):
    match = played_by_bots(site.client())
    loser = 3 - match.result.winners[0]

    told = command_line(site, "replay", match.match_id, "--seat=1")
    ruled = command_line(site, "ruling", match.match_id, f"--winner={loser}", "--reason=Signals")

    assert "Seats 2 and 4 are a team." in told
    assert "win as a team. Scores: " in told
    assert f"Seats {loser} and {loser + 2} win as a team.\n" in ruled
    assert site.client().verify_match(match_id=match.match_id).verdict.valid


def test_the_error_for_a_wrong_any_names_the_right_type(site):
    client, command = site.client(), Command()
    command.plugin.Pack(WHIST.messages.Options())

    with pytest.raises(InvalidRequest, match=r"takes a plugins\.whist\.v1\.Command in the field"):
        client.submit(match_id=new_match(client).match_id, seat=1, command=command)


def test_a_rematch_keeps_partners_together_who_sit_side_by_side(site):
    client = site.client()
    old = client.create_match(game="neighbours", player_ids=PLAYERS, host_seat=2, start=True).match
    client.abort_match(match_id=old.match_id)

    new = client.rematch(match_id=old.match_id).match

    assert [seat.player_id for seat in new.seats] == ["Cy", "Di", "Ana", "Bo"]
    assert (new.terms.host_seat, [team.seats for team in new.teams]) == (4, [[1, 2], [3, 4]])


def test_simulate_takes_a_bot_for_each_team(site):
    flags = ("--bots=standard,random", "--matches=6", "--turn-seats", "--json")

    sides = json.loads(command_line(site, "simulate", "whist", *flags))["sides"]

    assert [(side["seats"], side["bots"]) for side in sides] == [
        ([1, 3], ["standard"] * 2),
        ([2, 4], ["random"] * 2),
    ]
    assert sum(side["wins"] for side in sides) == 6
