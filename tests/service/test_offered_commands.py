"""A command from a view counts once, and only for what it was offered for (P11, GEN-3)."""

import pytest

from tests.games.monopoly.town import town
from tests.support.playing import clock, eventually, join_and_start, play_round, start, start_hands
from tests.support.plugin import PAPER, ROCK, throw
from tests.support.tricks import start_from
from turnlog.client import RuleRefused
from turnlog.v1.envelope_pb2 import Command

pytestmark = pytest.mark.sqlite_only


def view_of(client, match_id, seat, **request):
    return client.get_view(match_id=match_id, seat=seat, **request).view


def assert_lapsed(client, match_id, seat, command):
    with pytest.raises(RuleRefused) as refusal:
        client.submit(match_id=match_id, seat=seat, command=command)
    assert refusal.value.rule == "GEN-3"


def offered(view, kind):
    return next(command for command in view.legal_commands if command.monopoly.HasField(kind))


def test_a_roll_that_is_sent_twice_is_played_once(client):
    match_id = start(client, "aeroplane_chess", script=[6, 6])
    roll = view_of(client, match_id, 1).legal_commands[0]
    client.submit(match_id=match_id, seat=1, command=roll)
    while not (view := view_of(client, match_id, 1)).default_command.aeroplane_chess.HasField(
        "roll"
    ):
        client.submit(match_id=match_id, seat=1, command=view.default_command)

    assert_lapsed(client, match_id, 1, roll)
    client.submit(match_id=match_id, seat=1, command=view.default_command)


def test_an_answer_is_not_taken_for_the_decision_after_a_timeout(client):
    match_id = start_hands(client, clock=clock(0.2, max_timeouts=1000))
    view = view_of(client, match_id, 1)
    eventually(lambda: view_of(client, match_id, 1).seq >= view.seq + 2)

    for command in (view.legal_commands[1], view.default_command):
        assert_lapsed(client, match_id, 1, command)
    client.abort_match(match_id=match_id)


def test_a_bid_from_a_form_is_not_taken_in_the_next_auction(client):
    def send(seat, kind):
        client.submit(match_id=match_id, seat=seat, command={"monopoly": {kind: {}}})

    def to_an_auction(seat):
        send(seat, "roll")
        send(seat, "decline")
        while (bidder := view_of(client, match_id, 0).awaited[0].seat) != 3:
            default(bidder)

    def default(seat):
        client.submit(
            match_id=match_id, seat=seat, command=view_of(client, match_id, seat).default_command
        )

    match_id = start_from(client, town(), script=[1, 2, 2, 4])
    to_an_auction(1)
    bid = view_of(client, match_id, 3, display={"forms": True}).forms[0].command
    bid.monopoly.bid.amount = 900
    while (asked := view_of(client, match_id, 0).awaited[0]).kind != "start":
        default(asked.seat)
    to_an_auction(2)

    assert_lapsed(client, match_id, 3, bid)
    bid.ClearField("offered_for")
    client.submit(match_id=match_id, seat=3, command=bid)


def test_an_answer_outlasts_a_pause_and_another_seats_move(client):
    match_id = start_hands(client)
    command = view_of(client, match_id, 1).legal_commands[0]
    client.pause_match(match_id=match_id)
    client.resume_match(match_id=match_id)
    client.submit(match_id=match_id, seat=2, command=throw(PAPER))

    assert client.submit(match_id=match_id, seat=1, command=command).receipt.seq == 8


def test_a_side_command_outlasts_the_other_seats_moves_but_not_its_own(client):
    match_id = start_from(client, town(a=[1], b=[3, 6]), script=[4, 6])
    view = view_of(client, match_id, 2)
    first, second = (c for c in view.legal_commands if c.monopoly.HasField("mortgage"))
    for _ in range(2):
        client.submit(
            match_id=match_id, seat=1, command=view_of(client, match_id, 1).default_command
        )
    own = view_of(client, match_id, 2)

    assert offered(own, "roll").offered_for.decision_id == own.awaited[0].decision_id
    assert offered(own, "mortgage").offered_for.decision_id == 0
    client.submit(match_id=match_id, seat=2, command=first)
    assert_lapsed(client, match_id, 2, second)
    assert_lapsed(client, match_id, 2, offered(own, "roll"))


def test_a_take_back_ends_what_every_seat_was_offered(client):
    match_id = start_from(client, town(a=[1], b=[3]), allowed_proposals=["PROPOSAL_KIND_TAKE_BACK"])
    client.submit(
        match_id=match_id, seat=1, command=offered(view_of(client, match_id, 1), "mortgage")
    )
    theirs = offered(view_of(client, match_id, 2), "mortgage")
    made = client.propose(match_id=match_id, seat=1, kind="PROPOSAL_KIND_TAKE_BACK").proposal
    for seat in made.awaited_seats:
        client.answer_proposal(
            match_id=match_id, seat=seat, proposal_id=made.proposal_id, accept=True
        )

    assert_lapsed(client, match_id, 2, theirs)


def test_a_retry_may_take_its_command_from_a_later_view_or_build_it(client):
    match_id = start_hands(client)
    move = {"match_id": match_id, "seat": 1, "request_id": "once"}
    first = client.submit(**move, command=view_of(client, match_id, 1).legal_commands[0])
    client.submit(match_id=match_id, seat=2, command=throw(PAPER))

    for command in (view_of(client, match_id, 1).legal_commands[0], throw(ROCK)):
        assert client.submit(**move, command=command).receipt == first.receipt


def test_a_signed_command_lapses_too(server, tmp_path):
    client = server.client(seat_keys=tmp_path)
    match_id = join_and_start(client, "hands")
    command = view_of(client, match_id, 1).legal_commands[1]
    client.submit(match_id=match_id, seat=1, command=command)
    client.submit(match_id=match_id, seat=2, command=throw(ROCK))

    assert_lapsed(client, match_id, 1, command)


def test_a_restart_neither_ends_nor_revives_a_command(new_server):
    server = new_server()
    client = server.client()
    match_id = start_from(client, town(a=[1, 6], b=[3]))
    mine, theirs = (offered(view_of(client, match_id, seat), "mortgage") for seat in (1, 2))
    client.submit(match_id=match_id, seat=1, command={"monopoly": {"mortgage": {"space": 6}}})
    for _ in range(32):  # Past a snapshot.
        client.pause_match(match_id=match_id)
        client.resume_match(match_id=match_id)
    server.stop()
    server.start()

    assert_lapsed(client, match_id, 1, mine)
    client.submit(match_id=match_id, seat=2, command=theirs)


def test_a_command_from_an_entry_that_the_match_has_not_reached_is_refused(client):
    match_id = start_hands(client)
    play_round(client, match_id)

    assert_lapsed(client, match_id, 1, Command(plugin=throw(ROCK).plugin, offered_for={"seq": 99}))
