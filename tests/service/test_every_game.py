"""Each shipped game, through the server."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from itertools import islice, pairwise

import pytest

from tests.support.playing import clock, headers, play, someone, start, until_over, verdict_on
from tests.support.wire import everything_seen, scrubbed
from turnlog.client import RuleRefused
from turnlog.match.describing import describe_game
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as go
from turnlog.registry import installed_games
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.verdict_pb2 import SCOPE_CHAIN_ONLY, SCOPE_FULL

GAMES = [game.id for game in installed_games()]
every_game = pytest.mark.parametrize("game", GAMES)


def test_six_games_ship_and_the_catalogue_pages(client):
    first = client.list_games(page_size=3)
    rest = client.list_games(page_token=first.next_page_token)

    assert GAMES == [
        "aeroplane_chess",
        "machi_koro",
        "monopoly",
        "monopoly_go",
        "monopoly_space",
        "monza",
    ]
    assert [game.id for game in (*first.games, *rest.games)] == sorted([*GAMES, "hands"])


@every_game
def test_a_match_is_played_watched_exported_and_forked(server, client, game):
    assert client.get_game(game=game).game == describe_game(installed_games()[game])
    match_id = start(client, game, seats=3)
    moves = play(client, match_id, moves=7)
    assert verdict_on(server, match_id, seat=2).scope == SCOPE_CHAIN_ONLY
    with suppress(RuleRefused):  # The bots may finish first.
        for seat in (1, 2, 3):
            client.update_seat(match_id=match_id, seat=seat, bot=log.BOT_STANDARD)
        watch = client.watch(match_id=match_id, with_sentences=True, with_views=True)
        assert list(islice(watch, 600))
        client.abort_match(match_id=match_id)

    verdict = verdict_on(server, match_id)
    assert (verdict.valid, verdict.scope) == (True, SCOPE_FULL)
    then = moves[-1].view
    assert client.get_view(match_id=match_id, seat=then.seat, seq=then.seq).view == then
    fork = client.fork_match(
        match_id=match_id, seq=then.seq, player_ids=["a", "b", "c"], start=True
    )
    assert client.get_view(match_id=fork.match.match_id, seat=then.seat).view.state == then.state


@every_game
def test_the_clock_plays_defaults_and_then_ends_a_match_that_nobody_plays(server, client, game):
    match_id = start(client, game, seats=3, clock=clock(seconds=0.002, max_timeouts=12))

    until_over(client, match_id)

    assert {h.actor.kind for h in headers(client, match_id)[5:]} == {log.ACTOR_KIND_CLOCK}
    assert verdict_on(server, match_id).valid


@every_game
def test_a_seat_that_leaves_mid_match_ranks_last(server, client, game):
    match_id = start(client, game, seats=3)
    play(client, match_id, moves=6)
    client.leave_match(match_id=match_id, seat=2, during_play=True)
    play(client, match_id, moves=3)

    result = client.submit(match_id=match_id, seat=3, command=Command(resign={})).result

    assert result.ranks == [1, 3, 2]
    assert verdict_on(server, match_id).valid


@pytest.mark.parametrize("game", ["monopoly", "monopoly_space", "monopoly_go"])
def test_the_order_of_a_deck_never_reaches_a_seat_or_a_spectator(server, client, game):
    options = client.get_game(game=game).game.default_options
    getattr(options, game).first_seat = 1
    matches = [start(client, game, player_ids=["a", "b"], options=options) for _ in range(2)]

    decks = [client.get_view(match_id=m, referee=True).view.state for m in matches]
    one, other = (scrubbed(everything_seen(server, m, seat=2)) for m in matches)

    assert decks[0] != decks[1]
    assert one == other


def send(client, match_id, seat, dice=(), **command):
    command = Command(monopoly_go=go.Command(**command))
    return client.submit(match_id=match_id, seat=seat, command=command, dice=dice)


def test_when_callers_race_for_the_last_block_exactly_one_gets_it(server, client):
    position = client.get_view(
        match_id=start(client, "monopoly_go", seats=4), referee=True
    ).view.state
    position.monopoly_go.tray["pink"] = 1
    for player, blocks in zip(position.monopoly_go.players, (2, 1, 1, 1), strict=True):
        player.stacks["pink"] = blocks

    def grab(match_id, seat, caller):
        try:
            return send(caller, match_id, seat, take_block={"colour": "pink"}).events[0].rule
        except RuleRefused as refusal:
            return refusal.rule

    for _ in range(10):
        match_id = start(client, "monopoly_go", seats=4, position=position, scripted=True)
        assert len(send(client, match_id, 1, dice=[1] * 4, roll={}).awaited) == 4
        callers = [server.client_as("seat", match_id=match_id, seat=seat) for seat in (1, 2, 3, 4)]
        with ThreadPoolExecutor(4) as pool:
            rules = list(pool.map(grab, [match_id] * 4, (1, 2, 3, 4), callers))

        assert sorted(rules) == ["GO-18", "GO-22", "GO-22", "GO-22"]
        assert client.get_view(match_id=match_id).view.state.monopoly_go.tray["pink"] == 0


def mid_heist(client, image):
    """Seat 1 robs seat 2, and has set its dial."""
    match_id = start(client, "monopoly_go", player_ids=["a", "b"], script=[6, 1])
    send(client, match_id, 1, roll={})
    send(client, match_id, 2, take_block={"colour": "pink"})
    send(client, match_id, 1, start_heist={"target": 2})
    send(client, match_id, 1, set_dial={"image": image})
    return match_id


def test_nothing_that_the_opponent_or_a_spectator_gets_tells_the_dial(server, client):
    probes = [Command(monopoly_go=kind) for kind in ({"set_dial": {"image": 7}}, {"roll": {}})]
    matches = [mid_heist(client, image) for image in range(3)]

    seen = [scrubbed(everything_seen(server, match_id, 2, probes)) for match_id in matches]

    assert seen[0] == seen[1] == seen[2]
    own_views = [client.get_view(match_id=match_id, seat=1).view.state for match_id in matches]
    assert all(one != other for one, other in pairwise(own_views))


def test_the_dial_cannot_be_found_by_trying_all_three_images_against_the_hash(client):
    secret = mid_heist(client, 1)
    digest = headers(client, secret)[-1].body_digest
    real = log.Body.FromString(
        client.list_entries(match_id=secret, referee=True).entries[-1].entry.body
    )
    # The best that a guesser could do: all of the true body, request id included, but its salt.
    guesses = []
    for image in range(3):
        entries = client.list_entries(match_id=mid_heist(client, image), referee=True).entries
        guesses.append(log.Body.FromString(entries[-1].entry.body))
        guesses[-1].request_id = real.request_id

    def fits(salt):
        for guess in guesses:
            guess.salt = guess.salt if salt is None else salt
        return [sha256(guess.SerializeToString()).digest() == digest for guess in guesses]

    assert fits(None) == fits(b"") == [False, False, False]
    assert fits(real.salt) == [False, True, False]


def test_a_refusal_that_would_tell_a_secret_is_logged_and_counted_without_its_rule(new_server):
    server = new_server("--metrics-listen=127.0.0.1:0")
    client = server.client()
    request_id, match_id = someone(), mid_heist(client, 1)
    command = Command(monopoly_go={"set_dial": {"image": 7}})
    for seat in (1, 2):
        with pytest.raises(RuleRefused):
            client.submit(match_id=match_id, seat=seat, command=command, request_id=request_id)

    logged = [line for line in server.logs() if line.get("request_id") == request_id]

    assert [(line["seat"], "rule" in line) for line in logged] == [(1, False), (2, True)]
    counted = {k: n for k, n in server.metrics().items() if n and "commands_refused_total" in k}
    series = 'turnlog_commands_refused_total{{reason="RULE_REFUSED",rule="{}"}}'
    assert counted == {series.format(""): 1, series.format(logged[1]["rule"]): 1}
