"""What a site for slow games asks of the server: its users' games, time off, and notices."""

from datetime import timedelta

import pytest

from tests.support.playing import (
    eventually,
    headers,
    join_and_start,
    play,
    play_round,
    someone,
    start,
    start_hands,
    verdict_on,
)
from tests.support.plugin import ROCK, throw
from turnlog.client import Client, Forbidden, InvalidRequest, RuleRefused, Unavailable
from turnlog.deeds.v1 import deeds_pb2 as deeds
from turnlog.machi_koro.v1 import machi_koro_pb2 as machi_koro
from turnlog.monopoly.v1 import monopoly_pb2 as monopoly
from turnlog.monopoly_space.v1 import monopoly_space_pb2 as space
from turnlog.v1 import log_pb2 as log
from turnlog.v1.audit_service_pb2 import NoticeKind
from turnlog.v1.envelope_pb2 import Resign
from turnlog.v1.match_service_pb2 import MATCH_ORDER_DEADLINE, MATCH_ORDER_LAST_MOVE

DAY = timedelta(days=1)
SLOW = {"per_turn": 3 * DAY, "vacation": 14 * DAY}


def cursor_now(client):
    [last] = client.read_log(from_now=True)
    assert not last.items
    return last.cursor


def notices(client, cursor, match_id):
    pages = client.read_log(cursor=cursor, notices_only=True)
    found = [n for page in pages for item in page.items for n in item.notices]
    return [notice for notice in found if notice.match_id == match_id]


def told(client, cursor, match_id):
    return [
        (NoticeKind.Name(notice.kind).removeprefix("NOTICE_KIND_"), notice.seat)
        for notice in notices(client, cursor, match_id)
    ]


def test_a_service_names_its_user_in_place_of_a_seat(new_server):
    server = new_server()
    client = server.client()
    ana, bo = someone(), someone()
    match_id = client.create_match(
        game="machi_koro", seats=3, player_ids=["", ana, bo]
    ).match.match_id
    client.start_match(match_id=match_id, drop_open_seats=True)
    play(client, match_id, moves=2)
    server.crash_and_restart()
    client, who = server.client(), {"match_id": match_id, "player_id": bo}

    view = client.get_view(**who).view
    move = {"command": view.legal_commands[0], "request_id": "once", **who}
    first, again = client.submit(**move), client.submit(**move)
    token = client.create_token(role="ROLE_SEAT", **who).token

    assert view.seat == next(client.watch(**who)).view.seat == 2
    assert first == again
    assert headers(client, match_id)[first.receipt.seq - 1].actor.seat == 2
    assert server.client(token).get_view(match_id=match_id).view.seat == 2
    with pytest.raises(Forbidden):
        server.client(token).get_view(match_id=match_id, player_id=ana)
    for call, rest in ((client.get_view, {}), (client.submit, {"command": move["command"]})):
        with pytest.raises(InvalidRequest, match="'nobody' has no seat"):
            call(match_id=match_id, player_id="nobody", **rest)
        with pytest.raises(InvalidRequest, match="together with a seat"):
            call(seat=2, **who, **rest)


def test_one_call_lists_a_users_games_by_deadline_with_the_paused_ones_and_the_terms(client):
    ana = someone()
    late, soon, paused, moved, over = (
        start_hands(client, player_ids=[ana, someone()], clock={"per_turn": days * DAY})
        for days in (3, 1, 2, 4, 5)
    )
    client.pause_match(match_id=paused, note="Maintenance")
    client.abort_match(match_id=over)
    client.submit(match_id=moved, player_id=ana, command=throw(ROCK))
    mine = {"player_id": ana, "statuses": [log.MATCH_STATUS_RUNNING, log.MATCH_STATUS_PAUSED]}

    def listed(**request):
        found, token = [], ""
        while True:
            page = client.list_matches(page_size=2, page_token=token, **mine, **request)
            found, token = [*found, *page.matches], page.next_page_token
            if not token:
                return found

    waiting = listed(order=MATCH_ORDER_DEADLINE, waiting_for_player=True, with_terms=True)

    assert [match.match_id for match in waiting] == [soon, late, paused]
    assert (waiting[0].terms.clock.per_turn.ToTimedelta(), waiting[2].note) == (DAY, "Maintenance")
    assert [match.match_id for match in listed(order=MATCH_ORDER_LAST_MOVE)][:2] == [moved, paused]
    assert [match.match_id for match in listed()] == [moved, paused, soon, late]
    with pytest.raises(InvalidRequest, match="order: needs a player_id"):
        client.list_matches(order=MATCH_ORDER_DEADLINE)


def test_a_player_takes_a_vacation_and_support_gives_time(server, client):
    match_id = start(client, clock=SLOW)
    seat = server.client_as("seat", match_id=match_id, seat=1)
    first = client.get_match(match_id=match_id).match.awaited[0].deadline.ToDatetime()

    away = seat.set_vacation(match_id=match_id, away=True).match
    given = server.client_as("support").give_time(match_id=match_id, seat=1, time=DAY, note="Ill")

    assert away.awaited[0].deadline.ToDatetime() == first + 14 * DAY
    assert given.match.awaited[0].deadline.ToDatetime() == first + 15 * DAY
    with pytest.raises(Forbidden):
        seat.give_time(match_id=match_id, seat=1, time=DAY)
    with pytest.raises(Forbidden):
        seat.set_vacation(match_id=match_id, seat=2, away=True)
    assert verdict_on(server, match_id).valid


def test_a_seat_with_a_key_signs_its_vacation_and_has_no_forced_moves(server, client, tmp_path):
    device = server.client(seat_keys=tmp_path)
    match_id = join_and_start(device, clock=SLOW)
    player_id = device.get_match(match_id=match_id).match.seats[1].player_id

    with pytest.raises(RuleRefused, match="GEN-32"):
        client.set_vacation(match_id=match_id, seat=2, away=True)
    with pytest.raises(RuleRefused, match="GEN-48"):
        client.set_forced_moves(match_id=match_id, seat=2, enabled=True)
    device.set_vacation(match_id=match_id, player_id=player_id, away=True)

    assert headers(client, match_id)[-1].clocks[1].HasField("away_until")
    client.abort_match(match_id=match_id)
    assert verdict_on(server, match_id).valid


def test_forced_moves_roll_for_everyone_until_somebody_has_a_choice(new_server):
    server = new_server()
    client = server.client()
    cursor = cursor_now(client)
    match_id = client.create_match(
        game="aeroplane_chess", player_ids=["ana", "bo"], script=[1, 2, 3, 4, 5, 6], clock=SLOW
    ).match.match_id
    for player_id in ("ana", "bo"):
        client.set_forced_moves(match_id=match_id, player_id=player_id, enabled=True)

    client.start_match(match_id=match_id)
    eventually(lambda: client.get_view(match_id=match_id).view.awaited[0].kind == "move")

    moves = [header for header in headers(client, match_id) if header.HasField("played")]
    assert [header.actor.kind for header in moves] == [log.ACTOR_KIND_FORCED] * 6
    assert told(client, cursor, match_id) == [("YOUR_TURN", 2)]
    server.crash_and_restart()
    assert server.client().get_view(match_id=match_id, seat=2).view.forced_moves
    assert verdict_on(server, match_id).valid


def test_notices_tell_each_player_once_and_never_the_one_who_just_moved(client):
    cursor = cursor_now(client)
    match_id = start(client, clock=SLOW, allowed_proposals=[log.PROPOSAL_KIND_TIE])
    play(client, match_id, moves=2)
    client.pause_match(match_id=match_id)
    client.resume_match(match_id=match_id)
    client.give_time(match_id=match_id, seat=2, time=DAY)
    proposal = client.propose(match_id=match_id, seat=2, kind=log.PROPOSAL_KIND_TIE).proposal
    client.answer_proposal(match_id=match_id, seat=1, proposal_id=proposal.proposal_id, accept=True)

    found = notices(client, cursor, match_id)

    assert told(client, cursor, match_id) == [
        ("YOUR_TURN", 1),
        ("YOUR_TURN", 2),
        ("YOUR_TURN", 2),
        ("PROPOSAL", 1),
        ("MATCH_OVER", 1),
        ("MATCH_OVER", 2),
    ]
    assert found == notices(client, cursor, match_id)
    assert len({notice.notice_id for notice in found}) == 6
    assert found[0].deadline.seconds
    assert found[0].player_id.startswith("player-")


def test_an_offer_is_told_and_a_turn_that_runs_out_is_told_once(client):
    cursor = cursor_now(client)
    options = {"monopoly": {"first_seat": 1}}
    match_id = start(client, "monopoly", options=options, script=[1, 2], clock=SLOW)
    play(client, match_id, moves=2)
    offer = {"recipient": 2, "give": {"deeds": [3]}, "take": {"cash": 100}}
    client.submit(match_id=match_id, seat=1, command={"monopoly": {"make_offer": offer}})
    clock = {"per_turn": timedelta(milliseconds=50), "max_timeouts": 2}
    silent = start(client, clock=clock, player_ids=[someone()], bots={2: log.BOT_STANDARD})
    eventually(lambda: client.get_match(match_id=silent).match.HasField("result"))

    assert told(client, cursor, match_id) == [("YOUR_TURN", 1), ("OFFER", 2)]
    assert told(client, cursor, silent) == [
        *[("YOUR_TURN", 1), ("TIMED_OUT", 1)] * 2,
        ("MATCH_OVER", 1),
    ]


def test_the_feed_starts_from_a_time(client):
    match_id = start_hands(client)
    eventually(
        lambda: (
            play_round(client, match_id)
            and len({h.time.nanos for h in headers(client, match_id)}) > 3
        )
    )
    every = headers(client, match_id)
    since = every[-2].time

    items = [item for page in client.read_log(start_time=since) for item in page.items]

    wanted = [header for header in every if header.time.ToDatetime() >= since.ToDatetime()]
    assert [item.header for item in items if item.header.match_id == match_id] == wanted
    assert len(wanted) < len(every)


def test_support_lets_the_same_players_play_on_with_one_command(server, client, turnlog):
    ana = someone()
    match_id = start(client, player_ids=[ana], bots={2: log.BOT_STANDARD}, clock=SLOW)
    with pytest.raises(RuleRefused):
        client.submit(
            match_id=match_id, seat=1, command={"machi_koro": {"keep": {}}}, request_id="r7"
        )
    client.abort_match(match_id=match_id)
    where = ["--server", server.address, "--token", client.create_token(role="ROLE_SUPPORT").token]

    replayed = turnlog("replay", match_id, *where).out
    out = turnlog("fork", match_id, "--at", "4", *where).out

    fork = client.get_match(match_id=out.split()[1]).match
    assert [(seat.player_id, seat.bot) for seat in fork.seats] == [(ana, 0), ("", log.BOT_STANDARD)]
    assert (fork.status, fork.terms.clock.per_turn.ToTimedelta()) == (
        log.MATCH_STATUS_PAUSED,
        3 * DAY,
    )
    assert "Clock: 3 days for each turn and a vacation of 14 days." in replayed
    assert "Options: the defaults." in replayed
    assert 'Command: {"keep": {}}' in replayed
    assert "Request id: r7" in replayed


def test_a_client_takes_a_games_own_messages(client):
    for game, options in (("monopoly", monopoly.Options), ("monopoly_space", space.Options)):
        match_id = start(client, game, options=options(first_seat=2))
        with pytest.raises(InvalidRequest, match=f"this match is of {game}"):
            client.submit(match_id=match_id, seat=2, command=machi_koro.Roll())

        client.submit(match_id=match_id, seat=2, command=deeds.Roll())

        assert client.submit(match_id=match_id, seat=1, command=Resign()).result.winners == [2]
        assert client.verify_match(match_id=match_id).verdict.valid


def test_a_call_has_a_docstring_and_a_timeout_that_ends_its_retries(new_server):
    server = new_server()
    server.stop()
    with Client(server.address, token="any", retry_for=10**6, timeout=10**6) as client:
        assert "player_id: Names the seat by its player" in client.submit.__doc__
        with pytest.raises(Unavailable):
            client.list_games(timeout=0.3)
