import json
import textwrap
from functools import partial

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.support.plugin import GAMES, PAPER, ROCK, first_to, throw
from tests.support.records import (
    SIGNER,
    Offline,
    flipped,
    forged,
    record_of,
    verdict_of,
    with_line,
)
from turnlog.audit import wording
from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import RecordWriter, whole_record
from turnlog.audit.transparency.signing import Signer
from turnlog.common.files import decode
from turnlog.engine import Invalid
from turnlog.engine.errors import Unsupported
from turnlog.match.model.actions import SEAT, Action
from turnlog.match.model.erasable import Text, TextKind
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import set_millis
from turnlog.simulation import simulate
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import verdict_pb2 as pb

ENTRIES = simulate(GAMES["machi_koro"], [log.BOT_STANDARD] * 2, "verify")
RECORD = record_of(ENTRIES)
LINES = RECORD.splitlines(keepends=True)
LAST = len(ENTRIES)
ROLL, PURCHASE = 5, 6


def fault(data):
    verdict = verdict_of(data)
    assert not verdict.valid
    return verdict.fault.seq, verdict.fault.kind


def test_an_honest_record_verifies_in_full():
    verdict = verdict_of(RECORD)

    assert (verdict.valid, verdict.seq, verdict.scope) == (True, LAST, pb.SCOPE_FULL)
    rolled = sum(len(entry.body.draws) for entry in ENTRIES)
    assert sum(sum(tally.counts) for tally in verdict.dice) == rolled


@pytest.mark.parametrize("part", ["header", "body"])
@pytest.mark.parametrize("seq", [1, 30, LAST])
def test_a_changed_entry_is_named(part, seq):
    changed = with_line(RECORD, seq, lambda line: line.update({part: flipped(line[part])}))

    assert fault(changed)[0] == seq


@pytest.mark.parametrize(
    ("lines", "seq"),
    [
        pytest.param(LINES[:30] + LINES[31:], 30, id="dropped"),
        pytest.param(LINES[:1] + LINES[2:], 1, id="first dropped"),
        pytest.param(LINES[:31] + LINES[30:], 31, id="added"),
        pytest.param([*LINES[:30], LINES[31], LINES[30], *LINES[32:]], 30, id="reordered"),
        pytest.param([LINES[0], LINES[-1]], 1, id="all dropped"),
    ],
)
def test_a_dropped_added_or_reordered_entry_is_named(lines, seq):
    assert fault(b"".join(lines)) == (seq, pb.FAULT_KIND_CHAIN)


@pytest.mark.parametrize(
    ("data", "seq"),
    [
        pytest.param(b"".join(LINES[:-1]), LAST + 1, id="no last line"),
        pytest.param(b"".join(LINES[:41]), 41, id="between lines"),
        pytest.param(b"".join(LINES[:41])[:-50], 40, id="within a line"),
        pytest.param(b"".join(LINES[:41] + LINES[-1:]), 41, id="last line kept"),
        pytest.param(LINES[0], 1, id="only the first line"),
    ],
)
def test_a_cut_off_file_is_rejected(data, seq):
    assert fault(data) == (seq, pb.FAULT_KIND_CUT_OFF)


def test_an_entry_added_after_the_signing_is_rejected():
    early = record_of(ENTRIES[:40]).splitlines(keepends=True)

    assert fault(b"".join([*LINES[:42], early[-1]])) == (41, pb.FAULT_KIND_CHAIN)
    assert fault(RECORD + LINES[5]) == (LAST + 1, pb.FAULT_KIND_DAMAGED)


def another_face(header, body, *, in_draws=True):
    rolled = body.events[0].machi_koro.dice_rolled
    rolled.faces[0] = rolled.faces[0] % 6 + 1
    if in_draws:
        body.draws[0].value = rolled.faces[0]


def as_scripted(header, body):
    another_face(header, body)
    body.draws[0].scripted = True
    body.dice.append(body.draws[0].value)


def buy_what_it_cannot_afford(header, body):
    body.command.machi_koro.build.landmark = "radio_tower"


def pay_less(header, body):
    body.events[0].machi_koro.establishment_bought.paid = 0


def swap_the_winner(header, body):
    header.result.winners[0] = 3 - header.result.winners[0]


@pytest.mark.parametrize(
    ("seq", "change", "kind", "reason"),
    [
        (ROLL, another_face, pb.FAULT_KIND_DICE, "but the seed gives"),
        (ROLL, partial(another_face, in_draws=False), pb.FAULT_KIND_RULES, "where the rules give"),
        (ROLL, as_scripted, pb.FAULT_KIND_RULES, "GEN-11"),
        (ROLL, lambda h, b: setattr(b, "draw_count", 9), pb.FAULT_KIND_DICE, "draws"),
        (ROLL, lambda h, b: setattr(h.actor, "seat", 2), pb.FAULT_KIND_RULES, "GEN-1"),
        (ROLL, lambda h, b: setattr(h.actor, "kind", SEAT), pb.FAULT_KIND_RULES, "GEN-16"),
        (ROLL, lambda h, b: set_millis(h.time, 5), pb.FAULT_KIND_CHAIN, "dated before"),
        (PURCHASE, buy_what_it_cannot_afford, pb.FAULT_KIND_RULES, "MK-41"),
        (PURCHASE, pay_less, pb.FAULT_KIND_RULES, "for 0 coins"),
        (LAST, swap_the_winner, pb.FAULT_KIND_RULES, "result"),
        (LAST, lambda h, b: setattr(h, "seed", bytes(32)), pb.FAULT_KIND_DICE, "locked in"),
        (LAST, lambda h, b: h.ClearField("seed"), pb.FAULT_KIND_DICE, "does not reveal"),
        (1, lambda h, b: setattr(h.created, "seats", 9), pb.FAULT_KIND_RULES, "seats"),
    ],
)
def test_a_forger_who_mends_the_hashes_and_signs_again_is_still_caught(seq, change, kind, reason):
    verdict = verdict_of(record_of(forged(ENTRIES, seq, change)))

    assert (verdict.valid, verdict.fault.seq, verdict.fault.kind) == (False, seq, kind)
    assert reason in verdict.fault.message


def test_the_forgers_tools_alone_change_no_verdict():
    assert verdict_of(record_of(forged(ENTRIES, 1, lambda header, body: None))).valid


def timed_out_match():
    table = Offline(clock=log.Clock(per_decision={"seconds": 10}, max_timeouts=3))
    table.send(1, 2, throw(PAPER))
    table.tick(10)
    return table.entries


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda h, b: set_millis(h.time, 9999), "before the deadline"),
        (lambda h, b: b.command.CopyFrom(throw(PAPER)), "the default"),
    ],
)
def test_a_timeout_must_come_on_time_and_play_the_default(change, reason):
    entries = timed_out_match()

    verdict = verdict_of(record_of(forged(entries, 6, change)))

    assert verdict_of(record_of(entries)).valid
    assert (verdict.fault.seq, verdict.fault.kind) == (6, pb.FAULT_KIND_RULES)
    assert reason in verdict.fault.message


def test_another_signer_fails_against_a_trusted_key_and_is_called_untrusted_without_one():
    theirs = whole_record(ENTRIES, Signer(Ed25519PrivateKey.generate()), ENTRIES[-1].time)

    unchecked = verdict_of(theirs, keys=None)

    assert fault(theirs) == (LAST, pb.FAULT_KIND_SIGNATURE)
    assert (unchecked.valid, unchecked.trusted_signer) == (True, False)
    assert "anyone could have written" in wording.headline(unchecked)


@pytest.mark.parametrize("field", ["time", "seq"])
def test_the_last_line_cannot_be_edited(field):
    edited = with_line(RECORD, -1, lambda line: line["receipt"].update({field: 7}))

    assert fault(edited)[1] == pb.FAULT_KIND_SIGNATURE


def test_an_unfinished_match_is_called_unfinished():
    verdict = verdict_of(record_of(ENTRIES[:40]))

    assert (verdict.valid, verdict.scope) == (True, pb.SCOPE_CHAIN_AND_MOVES)
    assert any("unfinished" in finding.text for finding in verdict.findings)


def sealed_record(entries, viewer):
    writer, match_state, lines = RecordWriter(entries[0], viewer), None, []
    for entry in entries:
        match_state = match_state.after(entry) if match_state else MatchState.opening(GAMES, entry)
        lines.append(writer.sealed_line(match_state))
    return b"".join(
        [writer.first_line(), *lines, writer.last_line(entries[-1], SIGNER, entries[-1].time)]
    )


def test_what_a_seat_saw_is_signed_too():
    sealed = sealed_record(ENTRIES[:40], 2)

    assert verdict_of(sealed).scope == pb.SCOPE_CHAIN_ONLY
    for index, change in (
        (30, lambda line: line.update(sight=flipped(line["sight"]))),
        (0, lambda line: line.update(viewer=1)),
    ):
        assert fault(with_line(sealed, index, change))[1] == pb.FAULT_KIND_SIGNATURE


def test_an_ended_match_cannot_hide_behind_chain_only():
    assert fault(sealed_record(ENTRIES, 2)) == (LAST, pb.FAULT_KIND_DAMAGED)


def test_no_entry_of_an_unfinished_match_may_hold_a_seed():
    entries = forged(ENTRIES[:40], 30, lambda header, body: setattr(header, "seed", bytes(32)))

    assert fault(sealed_record(entries, 2)) == fault(record_of(entries)) == (30, pb.FAULT_KIND_DICE)


def test_a_player_id_beside_an_entry_must_be_the_one_in_the_chain():
    table = Offline(options=first_to(1))
    table.send(0, 1, throw(ROCK))
    name = Text(2, TextKind.PLAYER_ID, "joanna", bytes(16))
    entries = forged(table.entries, 2, lambda h, b: setattr(h.joined, "player_digest", name.digest))

    def with_name(text):
        return whole_record(entries, SIGNER, 0, [text])

    assert verdict_of(with_name(name)).valid
    for other in (name._replace(value="bo"), name._replace(value="anna", salt=bytes(16) + b"jo")):
        assert fault(with_name(other)) == (2, pb.FAULT_KIND_CHAIN)


def test_a_command_sent_as_an_act_of_no_known_kind_is_a_fault():
    table = Offline()
    table.append(0, Action.sending(SEAT, 1, throw(ROCK)))
    entries = forged(table.entries, 5, lambda h, b: h.ClearField("played"))

    assert fault(record_of(entries)) == (5, pb.FAULT_KIND_RULES)


TEXT = RECORD.decode()
SAVED_FORMS = {
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": ("\n \n" + TEXT.replace("\n", "  \n\t\n") + "\n\n").encode(),
    "in a code fence": f"```\n{TEXT}```".encode(),
    "no last newline": TEXT.rstrip().encode(),
    "wrapped by mail": "\n".join(textwrap.wrap(TEXT, 76)).encode(),
    "pretty-printed": "\n".join(json.dumps(json.loads(line), indent=2) for line in LINES).encode(),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_record_that_was_mailed_or_saved_on_windows_verifies_as_a_clean_one_does(form):
    assert verdict_of(decode(SAVED_FORMS[form], form)) == verdict_of(RECORD)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"name,score\nana,3\n", "not a turnlog record"),
        (b'{"format": "other"}\n', "not a turnlog record"),
        (b"[" * 100_000, "not a turnlog record"),
        (bytes(range(256)), "not a turnlog record"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_foreign_file_is_not_a_record(data, cause):
    with pytest.raises(Invalid, match=cause):
        read_record(data)


@pytest.mark.parametrize(
    "garbage",
    [b"hello\n", b"[1]\n", b'{"seq": 30}\n', LINES[30].replace(b'{"seq":30', b'{"seq":3,"seq":30')],
    ids=["text", "list", "no fields", "key twice"],
)
def test_a_broken_line_is_named(garbage):
    assert fault(b"".join([*LINES[:30], garbage, *LINES[31:]])) == (30, pb.FAULT_KIND_DAMAGED)


@pytest.mark.parametrize(
    "data",
    [
        with_line(RECORD, 0, lambda line: line.update(version=4)),
        record_of(forged(ENTRIES, 1, lambda h, b: setattr(h.created, "rules_version", 2))),
        record_of(forged(ENTRIES, 1, lambda h, b: setattr(h.created, "engine_version", 99))),
    ],
    ids=["format", "rules", "engine"],
)
def test_a_record_from_a_newer_release_is_neither_passed_nor_failed(data):
    with pytest.raises(Unsupported, match="Upgrade turnlog"):
        verdict_of(data)
