"""Short ways to set up and play matches through a client."""

import time
from datetime import timedelta
from random import Random
from uuid import uuid4

from tests.support.plugin import GAMES, PAPER, ROCK, first_to, throw
from turnlog.audit.records.reading import read_record
from turnlog.audit.verify import verify
from turnlog.engine import Position
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.config import MatchConfig
from turnlog.v1.log_pb2 import Clock, Opening


def someone():
    return f"player-{uuid4().hex[:12]}"


def start(client, game="machi_koro", seats=2, **request):
    """The id of a new, running match."""
    request.setdefault("player_ids", [someone() for _ in range(seats)])
    return client.create_match(game=game, start=True, **request).match.match_id


def start_hands(client, target=1000, **request):
    return start(client, "hands", options=first_to(target), **request)


def play_round(client, match_id, first=PAPER, second=ROCK):
    client.submit(match_id=match_id, seat=1, command=throw(first))
    return client.submit(match_id=match_id, seat=2, command=throw(second))


def ended_hands(client, **request):
    """A match that seat 1 has won, in entries 5 and 6."""
    match_id = start_hands(client, target=1, **request)
    play_round(client, match_id)
    return match_id


def clock(seconds=0, bank=0, increment=0, max_timeouts=0):
    return Clock(
        per_decision=timedelta(seconds=seconds),
        bank=timedelta(seconds=bank),
        increment=timedelta(seconds=increment),
        max_timeouts=max_timeouts,
    )


def play(client, match_id, moves=10**6, seed=0):
    """Play the game's own bot for every seat, from views alone. Returns each SubmitResponse."""
    match = client.get_match(match_id=match_id).match
    game, rng, responses = GAMES[match.game], Random(seed), []
    setup, wrapper, awaited = (
        MatchConfig.of(game, match.terms, Opening()).setup,
        envelopes(game),
        match.awaited,
    )
    view = None
    while awaited and len(responses) < moves:
        seat = awaited[0].seat
        if view is None or view.seat != seat:
            view = client.get_view(match_id=match_id, seat=seat).view
        position = Position(setup, wrapper.unwrap(view.state), tuple(view.resigned_seats))
        command = wrapper.command(game.bot(position, seat, rng))
        responses.append(
            client.submit(match_id=match_id, seat=seat, command=command, return_view=True)
        )
        view, awaited = responses[-1].view, responses[-1].awaited
    return responses


def verdict_on(server, match_id, client=None, **export):
    record = (client or server.client()).export_record(match_id=match_id, **export)
    return verify(read_record(record), GAMES, server.keys())


def headers(client, match_id):
    found = []
    while page := client.list_entries(
        match_id=match_id, after_seq=len(found), page_size=1000
    ).entries:
        found += [entry.header for entry in page]
    return found


def until_over(client, match_id):
    """Watch a match to its end, and return the result."""
    *_, last = client.watch(match_id=match_id)
    return last.over


def eventually(probe, seconds=60):
    """Wait for something that must come. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def joined_lobby(client, game="machi_koro", seats=2, **request):
    """The id of a full lobby. A client with `seat_keys` has the key of every seat."""
    match_id = client.create_match(game=game, seats=seats, **request).match.match_id
    for _ in range(seats):
        client.join_match(match_id=match_id, player_id=someone())
    return match_id


def join_and_start(client, *terms, **request):
    match_id = joined_lobby(client, *terms, **request)
    client.start_match(match_id=match_id)
    return match_id
