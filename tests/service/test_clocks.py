"""Clocks and bots on a real server. The arithmetic of clocks is in tests/unit/test_clocks.py."""

import time
from datetime import timedelta
from itertools import islice, pairwise
from statistics import median

import pytest

from tests.support.playing import (
    clock,
    eventually,
    headers,
    play_round,
    someone,
    start,
    start_hands,
    until_over,
    verdict_on,
)
from tests.support.plugin import PAPER, ROCK, throw
from turnlog.client import RuleRefused
from turnlog.match.model.times import millis
from turnlog.referee.uptime.monitor import TOLERANCE
from turnlog.v1 import log_pb2 as log


def actors(client, match_id):
    return [(h.actor.kind, h.WhichOneof("change")) for h in headers(client, match_id)[4:]]


def test_the_default_is_played_by_the_clock_at_the_deadline_in_the_view(server, client):
    match_id = start_hands(client, target=1, clock=clock(seconds=0.3))
    deadline = client.get_view(match_id=match_id, seq=4).view.awaited[0].deadline

    until_over(client, match_id)

    started, *timeouts = headers(client, match_id)[3:]
    assert millis(deadline) == millis(started.time) + 300
    assert actors(client, match_id) == [(log.ACTOR_KIND_CLOCK, "played")] * 2
    assert all(millis(header.time) >= millis(deadline) for header in timeouts)
    assert verdict_on(server, match_id).valid


def test_a_match_that_nobody_plays_is_abandoned(server, client):
    with_clock = start_hands(client, clock=clock(seconds=0.02))
    without = start_hands(client, idle_timeout=timedelta(milliseconds=100))

    for match_id in (with_clock, without):
        assert until_over(client, match_id).reason == log.END_REASON_ABANDONED
        assert verdict_on(server, match_id).valid


def test_a_lobby_that_nobody_starts_expires(server, client):
    match = client.create_match(game="hands", lobby_timeout=timedelta(milliseconds=100)).match

    assert until_over(client, match.match_id).reason == log.END_REASON_LOBBY_EXPIRED
    assert verdict_on(server, match.match_id).valid


@pytest.mark.parametrize(
    ("substitute", "change"), [(0, "resigned"), (log.BOT_RANDOM, "bot_seated")]
)
def test_an_absent_seat_forfeits_or_passes_to_a_bot(server, client, substitute, change):
    match_id = start_hands(
        client,
        target=5,
        player_ids=[someone()],
        bots={2: log.BOT_STANDARD},
        clock=clock(seconds=0.02, max_timeouts=2),
        substitute=substitute,
        idle_timeout=timedelta(seconds=0.1),
    )

    until_over(client, match_id)

    by_clock = [what for who, what in actors(client, match_id) if who == log.ACTOR_KIND_CLOCK]
    assert by_clock == ["played", change]
    assert verdict_on(server, match_id).valid


class Race:
    """A match in which seat 1 has a move ready for its first decision."""

    def __init__(self, client, seconds):
        self.client = client
        self.match_id = start_hands(client, clock=clock(seconds=seconds, max_timeouts=99))
        self.decision = headers(client, self.match_id)[3].awaited[0]

    def move(self):
        """The rule that refused the move, or None."""
        move = {"seat": 1, "command": throw(PAPER), "decision_id": self.decision.decision_id}
        try:
            self.client.submit(match_id=self.match_id, **move)
        except RuleRefused as refusal:
            return refusal.rule
        return None

    def answers(self):
        """Who answered each seat's first decision, once the deadline has settled that."""
        watch = self.client.watch(match_id=self.match_id, after_seq=4)
        played = (m.update.header.actor for m in watch if m.update.header.HasField("played"))
        return sorted((actor.seat, actor.kind) for actor in islice(played, 2))

    def ends_soundly(self, server):
        self.client.abort_match(match_id=self.match_id)
        return verdict_on(server, self.match_id, self.client).valid


MOVE_WON = [(1, log.ACTOR_KIND_SEAT), (2, log.ACTOR_KIND_CLOCK)]
CLOCK_WON = [(1, log.ACTOR_KIND_CLOCK), (2, log.ACTOR_KIND_CLOCK)]


def test_a_move_that_comes_first_counts_and_its_timeout_does_not(server, client):
    for seconds in (0.3, 1, 3, 10, 30):  # Only a slow machine needs more than the first.
        race = Race(client, seconds)
        refusal = race.move()
        if time.time() * 1000 < millis(race.decision.deadline):
            break
        client.abort_match(match_id=race.match_id)

    assert (refusal, race.answers()) == (None, MOVE_WON)
    assert race.ends_soundly(server)


def test_a_timeout_that_comes_first_counts_and_the_move_does_not(server, client):
    race = Race(client, 0.3)

    assert race.answers() == CLOCK_WON
    assert race.move() == "GEN-3"

    assert log.ACTOR_KIND_SEAT not in dict(actors(client, race.match_id))
    assert race.ends_soundly(server)


def test_when_a_move_and_a_timeout_race_exactly_one_counts(server, client):
    """Each move is sent a little later than one that won, and earlier than one that lost."""
    wins, offset = {None: 0, "GEN-3": 0}, 0
    while min(wins.values()) < 4:
        assert sum(wins.values()) < 200, f"one side always wins: {wins}"
        race = Race(client, 0.2)
        time.sleep(max(0, millis(race.decision.deadline) / 1000 + offset - time.time()))

        refusal = race.move()

        assert race.answers() == (CLOCK_WON if refusal else MOVE_WON)
        assert race.ends_soundly(server)
        wins[refusal] += 1
        offset += -0.002 if refusal else 0.002


def test_a_deadline_fires_once_for_a_match_that_is_not_in_memory(new_server):
    server = new_server("--live-matches=1")
    client = server.client()
    matches = [start_hands(client, target=1, clock=clock(seconds=7)) for _ in range(5)]

    eventually(lambda: len(client.list_matches(status=log.MATCH_STATUS_ENDED).matches) == 5)

    for match_id in matches:
        assert actors(client, match_id) == [(log.ACTOR_KIND_CLOCK, "played")] * 2


def test_deadlines_survive_a_crash_and_the_downtime_is_given_back(new_server):
    server = new_server()
    client = server.client()
    unclocked = start_hands(client)
    match_id = start_hands(client, target=1, clock=clock(seconds=3))
    server.kill()
    down_since = time.time()
    time.sleep(3)
    down_for = time.time() - down_since
    server.start()

    eventually(lambda: client.list_matches(status=log.MATCH_STATUS_ENDED).matches)

    started, credit, first, _ = headers(client, match_id)[3:]
    downtime = millis(credit.credited.downtime)
    assert credit.actor.kind == log.ACTOR_KIND_CLOCK
    assert downtime >= down_for * 1000
    assert millis(credit.awaited[0].deadline) == millis(started.awaited[0].deadline) + downtime
    assert millis(first.time) >= millis(credit.awaited[0].deadline)
    assert verdict_on(server, match_id).valid
    assert len(headers(client, unclocked)) == 4


def test_a_view_after_a_restart_already_shows_the_later_deadline(new_server):
    server = new_server()
    client = server.client()
    match_id = start_hands(client, clock=clock(seconds=3 * 86_400))
    before = client.get_view(match_id=match_id).view.awaited[0]
    server.stop()
    if server.database:
        time.sleep(TOLERANCE / 1000)  # On a shared database, a shorter silence is no outage.
    server.start()

    after = client.get_view(match_id=match_id).view.awaited[0]

    assert after.decision_id == before.decision_id
    assert millis(after.deadline) > millis(before.deadline)


def test_a_pause_stops_play_and_the_clock(server, client):
    match_id = start_hands(client, clock=clock(seconds=3600))
    paused = client.pause_match(match_id=match_id, note="tea").match

    with pytest.raises(RuleRefused, match="GEN-5"):
        client.submit(match_id=match_id, seat=1, command=throw(ROCK))
    client.resume_match(match_id=match_id)

    started, pause, resume = headers(client, match_id)[3:]
    assert not paused.awaited[0].HasField("deadline")
    moved = millis(resume.awaited[0].deadline) - millis(started.awaited[0].deadline)
    assert moved == millis(resume.time) - millis(pause.time)
    play_round(client, match_id)
    assert verdict_on(server, match_id, referee=True).valid


def test_a_bot_takes_over_from_a_player_who_leaves_and_takes_no_orders(server, client):
    match_id = start_hands(client, target=1, substitute=log.BOT_STANDARD)
    match = client.leave_match(match_id=match_id, seat=2, during_play=True).match

    with pytest.raises(RuleRefused, match="GEN-16"):
        client.submit(match_id=match_id, seat=2, command=throw(ROCK))
    client.submit(match_id=match_id, seat=1, command=throw(PAPER))

    assert match.seats[1].bot == log.BOT_STANDARD
    assert until_over(client, match_id).winners == [1]
    assert (log.ACTOR_KIND_BOT, "played") in actors(client, match_id)
    assert verdict_on(server, match_id).valid


def test_a_service_can_put_a_bot_in_a_players_place(client):
    match_id = start(client)
    for seat in (1, 2):
        client.update_seat(match_id=match_id, seat=seat, bot=log.BOT_STANDARD)

    assert until_over(client, match_id).rule == "MK-53"


def test_bots_carry_on_after_a_crash_and_leave_room_for_people(new_server):
    server = new_server()
    client = server.client()
    bots = {1: log.BOT_RANDOM, 2: log.BOT_RANDOM}
    endless = [start_hands(client, target=10**6, player_ids=[], bots=bots) for _ in range(200)]
    server.crash_and_restart()
    cursor = list(client.read_log())[-1].cursor

    human = start_hands(client, target=20, player_ids=["ana"], bots={2: log.BOT_STANDARD})
    for message in client.watch(match_id=human, after_seq=3):
        if [decision.seat for decision in message.update.header.awaited] == [1]:
            client.submit(match_id=human, seat=1, command=throw(PAPER))

    # Were it one queue, the person's bot would wait behind all 200 matches for each move.
    log_order = [item.header for page in client.read_log(cursor=cursor) for item in page.items]
    own = [(n, h) for n, h in enumerate(log_order) if h.match_id == human]
    waits = [n - m for (m, _), (n, h) in pairwise(own) if h.actor.kind == log.ACTOR_KIND_BOT]
    assert len(waits) == 20
    assert median(waits) < 50
    assert {header.match_id for header in log_order} & set(endless)
