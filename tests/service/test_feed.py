import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from tests.support.playing import ended_hands, headers, play_round, start_hands
from tests.support.plugin import PAPER, ROCK, throw
from tests.support.server import environment
from turnlog.client import CursorLost, InvalidRequest
from turnlog.v1.match_service_pb2 import SubmitRequest

LEADERBOARD = Path(__file__).parents[2] / "examples" / "leaderboard" / "leaderboard.py"


def items(responses):
    return [item for response in responses for item in response.items]


def test_the_feed_has_every_entry_once_in_commit_order_and_resumes_from_any_cursor(new_server):
    client = new_server().client()
    matches = [start_hands(client) for _ in range(3)]
    batch = [
        SubmitRequest(match_id=match_id, seat=seat, command=throw(ROCK))
        for _ in range(100)
        for match_id in matches
        for seat in (1, 2)
    ]
    client.submit_batch(batch)
    last = play_round(client, matches[0]).receipt

    feed = items(client.read_log())

    for match_id in matches:
        assert [i.header for i in feed if i.header.match_id == match_id] == headers(
            client, match_id
        )
    assert feed[-1].hash == last.hash
    for index in (0, 499, 500, len(feed) - 1):
        assert items(client.read_log(cursor=feed[index].cursor)) == feed[index + 1 :]


def test_following_the_feed_is_enough_to_say_whose_turn_it_is(client):
    feed = client.read_log(cursor=list(client.read_log())[-1].cursor, follow=True)
    assert next(feed).caught_up

    match_id = start_hands(client, player_ids=["ana", "bo"])
    client.submit(match_id=match_id, seat=1, command=throw(ROCK))

    own = (i for run in feed for i in run.items if i.header.match_id == match_id)
    item = next(i for i in own if i.header.seq == 5)
    assert [item.player_ids[decision.seat - 1] for decision in item.header.awaited] == ["bo"]
    assert item.game == "hands"


def test_the_feed_can_be_narrowed_to_results_and_shows_rulings(client):
    cursor = list(client.read_log())[-1].cursor
    match_id = ended_hands(client)
    client.record_ruling(match_id=match_id, ranks=[2, 1], reason="Seat 1 had help.")

    feed = items(client.read_log(cursor=cursor, results_only=True))

    own = [(i.header.seq, i.header.result.winners) for i in feed if i.header.match_id == match_id]
    assert own == [(6, [1]), (7, [2])]


def test_a_cursor_from_another_history_is_refused(client, new_server):
    other = new_server().client()
    start_hands(other)
    start_hands(client)

    with pytest.raises(CursorLost):
        list(client.read_log(cursor=list(other.read_log())[-1].cursor))
    with pytest.raises(InvalidRequest, match="cursor"):
        list(client.read_log(cursor="nonsense"))


def test_the_example_leaderboard_stays_exact_through_crashes_of_either_side(new_server, tmp_path):
    server, rng, wins = new_server(), Random(5), Counter()
    client = server.client()
    command = [sys.executable, LEADERBOARD, tmp_path / "wins.db"]
    env = environment(TURNLOG_DATA=str(server.data))
    for stage in range(4):
        with subprocess.Popen(command, env=env) as consumer:
            for number in range(30):
                players, winner = rng.sample(["ana", "bo", "cy"], 2), rng.randrange(2)
                match_id = start_hands(client, target=1, player_ids=players)
                play_round(client, match_id, *([PAPER, ROCK][:: -1 if winner else 1]))
                if number % 10 == 0:
                    client.record_ruling(match_id=match_id, void_match=True, reason="a test")
                else:
                    wins[players[winner]] += 1
                if number == 15 and stage % 2:
                    server.crash_and_restart()
            assert consumer.poll() is None
            consumer.kill()

    table = subprocess.run(
        [*command, "--once"], env=env, capture_output=True, text=True, check=True
    )

    assert sorted(table.stdout.splitlines()) == sorted(f"{n} '{name}'" for name, n in wins.items())
