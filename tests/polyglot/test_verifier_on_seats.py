"""The Go verifier catches the dishonest operator, and says of each seat what Python's says."""

import json

import pytest

from tests.polyglot.test_verifier import SIX_GAMES, sealed
from tests.polyglot.toolchains import BUILD_SECONDS
from tests.polyglot.verifiers import VALID, shared_findings
from tests.support.dishonest import (
    FORGERIES,
    ROLL,
    Operator,
    headers_only,
    under_way,
    with_one_link_out,
)
from tests.support.keyed import KeyedTable
from tests.support.liberties import LIBERTIES, with_names
from tests.support.playing import clock
from tests.support.records import SIGNER, forged, record_of
from turnlog.audit.records.record import receipt_to_json
from turnlog.match.bots import bot_action
from turnlog.match.model.actions import SEAT, Action
from turnlog.match.model.times import DAY
from turnlog.v1 import log_pb2 as log

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

NAMED = {
    "forges_a_move": "seat 1 has a key, and did not sign it",
    "resigns_for_a_player": "seat 2 has a key, and did not sign it",
    "signs_a_move_with_its_own_key": "the seat did not send this",
    "changes_a_signed_command": "the seat did not send this",
    "passes_a_move_off_as_a_resignation": "must hold a command if it is a move, and only then",
    "turns_a_no_into_a_yes": "the seat did not send this",
    "names_another_seat_as_the_actor": "it changes seat 1, and its actor is seat 3",
    "moves_as_the_operator": "has an actor that may not",
    "replays_a_signed_move": "replayed",
    "holds_a_move_back_and_plays_it_later": "play had moved on",
    "holds_a_resignation_back": "play had moved on",
    "rewrites_history_before_a_signed_move": "history was rewritten",
    "swaps_a_key_under_a_rivals_signature": "history was rewritten",
    "swaps_the_only_key": "signed two histories",
    "enrols_a_key_that_anyone_can_sign_for": "not a sound Ed25519 key",
    "takes_a_new_chain_after_the_start": "has started to play",
    "picks_a_seed_once_the_links_are_out": "history was rewritten",
    "reveals_another_seed": "without the seed that entry 1 committed to",
    "picks_the_last_seats_contribution": "history was rewritten",
    "swaps_a_seat_after_the_links_are_out": "the seats were final",
    "starts_without_a_first_link": "only their first links may follow",
    "starts_without_asking_for_links": "without the seats' first links",
    "calls_off_once_every_link_is_out": "the match must start",
    "blames_the_seat_that_revealed": "those that owed one are [2]",
    "rolls_without_the_link": "lacks seat 1's next link",
    "rolls_with_an_old_link": "not the next one of seat 1's chain",
    "wins_by_a_pause": "the status that the rules give",
    "times_a_seat_out_early": "the clock acted before the deadline",
    "uses_up_a_link_that_it_did_not_need_in_version_2": "it uses up a link",
    "shows_a_link_with_an_unmarked_decision": "the seat did not send this",
    "shows_a_link_with_a_side_command": "it uses up a link",
    "takes_the_link_out_of_a_signed_answer": "the seat did not send this",
    "rolls_with_a_link_that_a_timeout_spent": "not the next one of seat 1's chain",
    "puts_a_replaced_key_back": "cannot return",
    "enrols_a_key_of_an_older_protocol": "another version of signed play",
    "starts_signed_play_with_a_player_who_has_no_key": "until seats [1 2] have enrolled",
    "starts_again_without_those_who_stayed_agreeing": "until seats [1] have enrolled",
    "reopens_the_lobby_twice": "only once",
    "picks_a_die": "the seed gives",
    "replaces_the_end": "signed two histories",
}


@pytest.mark.parametrize("name", FORGERIES)
def test_each_forgery_that_needs_no_rules_is_named(both, go_verifier, tmp_path, name):
    forgery = FORGERIES[name]()
    kept = next(map(receipt_to_json, forgery.receipts), None)
    (tmp_path / "record.jsonl").write_bytes(forgery.record)
    if forgery.needs_rules:
        assert "not checked against the rules" in go_verifier("record", "record.jsonl").stdout
        return

    if forgery.entries[0].header.created.game in SIX_GAMES:  # The command knows no test's plug-in.
        assert both(forgery.record, receipt=kept) == forgery.seq
    flags = ["--receipt=receipt.json"] if kept else []
    assert NAMED[name] in go_verifier("record", "record.jsonl", *flags).stdout
    if forgery.in_headers:
        assert both(headers_only(forgery.entries[: forgery.seq])) == forgery.seq


@pytest.mark.parametrize("name", LIBERTIES)
def test_both_own_up_to_the_same_liberties(both, name):
    liberty = LIBERTIES[name]()

    assert both(liberty.record, receipt=next(map(receipt_to_json, liberty.receipts), None)) == VALID


def test_both_use_the_same_names_and_translations(both, turnlog, go_verifier):
    entries, record = with_names("guest:Ana#0123abcd", "{who} $1")

    assert both(record) == VALID
    assert both(record, receipt=receipt_to_json(SIGNER.signed(entries[1].receipt, 0))) == VALID
    given = (
        "record.jsonl",
        "--key=public.key",
        "--receipt=receipt.json",
        "--locale=zh-Hans",
        "--json",
    )
    said = turnlog("verify", *given).out, go_verifier("record", *given).stdout
    python, go = (shared_findings(json.loads(out)[0]) for out in said)
    assert python == go
    assert go[0]["text"].startswith("运营方可以预知你的")


def test_both_hold_entries_dated_ahead_against_a_kept_receipt(both):
    table = under_way()
    table.time = 3 * DAY
    entries = table.call_off().entries
    late, early = (receipt_to_json(SIGNER.signed(entries[-1].receipt, t)) for t in (2 * DAY, DAY))

    assert both(record_of(entries), receipt=late) == VALID
    assert both(record_of(entries), receipt=early) == len(entries)


def back_to_the_lobby(header, _):
    header.status, header.actor.seat, header.joined.seat = log.MATCH_STATUS_LOBBY, 1, 1


def started_again(header, _):
    header.actor.Clear()
    header.started.dropped_seats.append(1)


@pytest.mark.parametrize(
    "change",
    [back_to_the_lobby, started_again, lambda header, _: header.resigned.with_seats.append(1)],
    ids=["a key removed in a second lobby", "keys renumbered", "a resignation for two"],
)
def test_no_entry_gets_round_a_key(both, change):
    table = KeyedTable(seats=3, keyless=[3]).start()
    seq = table.append(Action(SEAT, log.Resigned(seat=3), 3)).seq
    entries = forged(table.entries, seq, change)

    assert both(record_of(entries)) == both(headers_only(entries)) == seq


@pytest.mark.parametrize(
    ("seq", "change"),
    [
        (2, lambda header, _: setattr(header, "status", log.MATCH_STATUS_RUNNING)),
        (2, lambda header, _: header.seats_closed.SetInParent()),
        (3, lambda header, _: setattr(header.reserved, "seat", 9)),
        (8, lambda header, _: setattr(header.actor, "seat", 9)),
    ],
)
def test_both_refuse_a_sealed_entry_that_has_no_place(both, seq, change):
    assert both(headers_only(forged(under_way().entries[:seq], seq, change))) == seq


def test_both_refuse_a_start_by_a_host_who_never_came(both):
    table = KeyedTable(seats=3, joining=[1, 2], keyless=[1, 2], host_seat=3)
    seq = table.by_operator(log.Started(dropped_seats=[3])).seq

    def by_the_host(header, _):
        header.actor.kind, header.actor.seat, header.started.seat = SEAT, 3, 3

    assert both(headers_only(forged(table.entries, seq, by_the_host))) == seq


def short_chains():
    return KeyedTable(seats=4, joining=[2, 3, 4], keyless=[3], links=3).start().play(30).call_off()


def in_json():
    table = under_way()
    table.send(table.move(1, ROLL, as_json=True))
    return table.call_off()


def timed_out_and_back():
    table = KeyedTable(clock=clock(30, max_timeouts=2), substitute=log.BOT_STANDARD).start()
    while not table.head.seats[0].bot:
        table.time_out() if table.on_turn == 1 else table.play(1)
    table.append(bot_action(table.head, 1, table.rng))
    table.append(table.signed(1, "reclaim", log.Reclaimed(seat=1)))
    table.play(4).by_operator(log.Left(seat=2))
    table.by_operator(log.Reclaimed(seat=2))
    return table.play(4).call_off()


def with_a_new_key():
    table = under_way()
    table.by_operator(log.Rekeyed(seat=1, public_key=table.new_device(0).public_key))
    return table.play(6).call_off()


def left_the_lobby():
    table = KeyedTable(seats=3)
    table.append(table.signed(2, "leave", log.Left(seat=2)))
    table.by_operator(log.BotSeated(seat=2, bot=log.BOT_STANDARD))
    return table.start().play(2).call_off()


def withheld():
    return with_one_link_out().call_off()


HONEST = [short_chains, in_json, timed_out_and_back, with_a_new_key, left_the_lobby, withheld]


@pytest.mark.parametrize("make", HONEST)
def test_both_say_the_same_of_each_seat(both, make):
    entries = make().entries

    assert both(sealed(entries[:-1])) == both(record_of(entries[:-1])) == VALID
    assert both(record_of(entries)) == VALID


@pytest.mark.parametrize("game", SIX_GAMES)
def test_chained_dice_hold_in_each_game(both, game):
    table = KeyedTable(game, 3).start().play(120)

    assert both(record_of(Operator.of(table).ended())) == VALID
