"""examples/tournament, run as its README says."""

import runpy
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, contextmanager
from itertools import combinations
from pathlib import Path

import pytest
from openskill.models import PlackettLuce

from tests.support.playing import eventually, play_round
from tests.support.plugin import PAPER, ROCK
from tests.support.server import environment
from turnlog.v1.log_pb2 import END_REASON_AWARDED, END_REASON_RULES, Result

PROGRAM = Path(__file__).parents[2] / "examples" / "tournament" / "tournament.py"
EXAMPLE = runpy.run_path(str(PROGRAM))
RESIGN = {"resign": {}}


class Cup:
    def __init__(self, server, folder, *players):
        self.server, self.file = server, folder / "cup.db"
        self.command = [sys.executable, PROGRAM, self.file]
        self.get_token()
        self("new", "spring", "hands", *players)

    def get_token(self):
        self.client = self.server.client_as("service", namespace="cups", subject="tournaments")
        self.env = environment(TURNLOG_SERVER=self.server.address, TURNLOG_TOKEN=self.client.token)

    def __call__(self, *arguments):
        done = subprocess.run(
            [*self.command, *arguments], env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def killed_after(self):
        with subprocess.Popen([*self.command, "run"], env=self.env) as process:
            try:
                yield
                assert process.poll() is None
            finally:
                process.kill()

    def round(self, number, size):
        """Its matches, once they have been seated, by their players."""

        def seated():
            matches = self.client.list_matches(labels={"round": str(number)}).matches
            return len(matches) == size and matches

        return {tuple(s.player_id for s in m.seats): m.match_id for m in eventually(seated)}

    def standings(self):
        rows = (line.split() for line in self("standings").splitlines()[1:])
        return {name.strip("'"): (int(points), float(rating)) for points, _, rating, name in rows}


@pytest.mark.parametrize("size", range(2, 10))
def test_everyone_meets_everyone_once_and_shares_the_first_seat(size):
    fixtures = list(EXAMPLE["round_robin"](range(size)))

    assert sorted(tuple(sorted(pair)) for _, *pair in fixtures) == list(
        combinations(range(size), 2)
    )
    assert max(Counter((round_, p) for round_, *pair in fixtures for p in pair).values()) == 1
    firsts = Counter(first for _, first, _ in fixtures)
    assert all(abs(2 * firsts[player] - (size - 1)) <= 1 for player in range(size))


@pytest.mark.parametrize(
    ("ranks", "bots", "reason", "outcome"),
    [
        ([1, 2], [0, 0], END_REASON_RULES, "first"),
        ([1, 1], [0, 0], END_REASON_RULES, "tie"),
        ([1, 2], [1, 0], END_REASON_RULES, "second"),
        ([1, 2], [0, 1], END_REASON_RULES, "first"),
        ([1, 2], [1, 1], END_REASON_RULES, "void"),
        ([1, 2], [1, 0], END_REASON_AWARDED, "first"),
    ],
)
def test_a_substitute_means_a_forfeit_unless_a_ruling_says_otherwise(ranks, bots, reason, outcome):
    result = Result(ranks=ranks, reason=reason, seats=[{"bot_played": bool(bot)} for bot in bots])

    assert EXAMPLE["outcome_of"](result) == outcome


def test_it_stays_exact_through_crashes_rulings_substitutes_and_erasure(new_server, tmp_path):
    server = new_server()
    cup, admin, results = Cup(server, tmp_path, "ana", "bo", "cy", "di"), server.client(), {}

    with cup.killed_after():
        (voided, one), (awarded, other) = cup.round(1, 2).items()
        player = server.client(eventually(lambda: seated(cup) and cup("token", voided[0])).strip())
        player.submit(match_id=one, command=RESIGN)
    with closing(sqlite3.connect(cup.file)) as database, database:
        database.execute("UPDATE fixtures SET match_id = NULL WHERE match_id = ?", [other])
    cup.client.submit(match_id=other, seat=1, command=RESIGN)
    with cup.killed_after():
        (left, match_id), (plain, next_id) = cup.round(2, 2).items()
        server.crash_and_restart()
        cup.client.leave_match(match_id=match_id, seat=1, during_play=True)
        cup.client.submit(match_id=match_id, seat=2, command=RESIGN)
        cup.client.submit(match_id=next_id, seat=2, command=RESIGN)
        last_round = cup.round(3, 2)
    friendly = cup.client.rematch(match_id=next_id).match.match_id
    cup.client.submit(match_id=friendly, seat=1, command=RESIGN)
    admin.record_ruling(match_id=one, void_match=True, reason="Our fault.")
    admin.record_ruling(match_id=other, ranks=[1, 1], reason="Both had help.")
    admin.forget_player(player_id="ana", namespace="cups")
    for pair, match_id in last_round.items():
        while not play_round(cup.client, match_id, PAPER, ROCK).HasField("result"):
            results[pair] = [1, 2]
    cup("run", "--once")

    model, points = PlackettLuce(), Counter()
    ratings = {name: model.rating() for name in ("ana", "bo", "cy", "di")}
    for pair, ranks in ({awarded: [1, 1], left: [2, 1], plain: [1, 2]} | results).items():
        rated = model.rate([[ratings[name]] for name in pair], ranks=ranks)
        for name, [rating], rank in zip(pair, rated, ranks, strict=True):
            ratings[name] = rating
            points[name] += 1 if ranks == [1, 1] else 2 * (rank == 1)
    assert cup.standings() == {name: (points[name], round(r.mu, 2)) for name, r in ratings.items()}
    assert len(cup.client.list_matches().matches) == 7


def seated(cup):
    with closing(sqlite3.connect(cup.file)) as database:
        return database.execute("SELECT count(match_id) = 2 FROM fixtures").fetchone()[0]


def test_after_a_restore_the_lost_match_is_played_again(new_server, tmp_path, turnlog):
    server = new_server()
    cup = Cup(server, tmp_path, "ana", "bo")
    assert turnlog("backup", "--data", server.data, "-o", "backup").code == 0
    cup("run", "--once")
    [((first, second), match_id)] = cup.round(1, 1).items()
    cup.client.submit(match_id=match_id, seat=1, command=RESIGN)
    cup("run", "--once")
    assert cup.standings()[second][0] == 2

    server.stop()
    shutil.rmtree(server.data)
    shutil.copytree("backup", server.data)
    server.start()
    cup.get_token()
    cup("run", "--once")
    cup.client.submit(match_id=match_id, seat=2, command=RESIGN)
    cup("run", "--once")

    assert [cup.standings()[name][0] for name in (first, second)] == [2, 0]
