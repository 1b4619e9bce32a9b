"""A verdict owns up to whatever the operator could have chosen."""

import re

import pytest

from tests.polyglot.toolchains import ROOT
from tests.support.dishonest import under_way
from tests.support.keyed import KeyedTable
from tests.support.liberties import LIBERTIES, with_names
from tests.support.playing import clock, join_and_start
from tests.support.plugin import GAMES
from tests.support.records import SIGNER, TRUSTED, record_of, verdict_of
from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import whole_record
from turnlog.audit.verify import verify
from turnlog.audit.verify.dating import check_dates
from turnlog.audit.wording.sentences import SENTENCES
from turnlog.match.model.times import DAY, timestamp
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import verdict_pb2 as pb

PAGE = (ROOT / "docs/reference/verdicts.md").read_text()


def rows_under(heading):
    """The names in each row's first cell, and those in its last."""
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = [line.strip("|").split("|") for line in section.splitlines() if line.startswith("| `")]
    return [[re.findall(r"`(\w+)`", cell) for cell in (row[0], row[-1])] for row in rows]


@pytest.mark.parametrize(
    ("heading", "fields"),
    [
        ("Entries", log.Header.DESCRIPTOR.oneofs_by_name["change"].fields),
        ("Terms", log.Created.DESCRIPTOR.fields),
    ],
)
def test_each_kind_of_entry_and_each_term_has_a_row_that_names_real_findings(heading, fields):
    rows = rows_under(heading)

    assert sorted(name for names, _ in rows for name in names) == sorted(f.name for f in fields)
    assert all(kinds and set(kinds) <= set(SENTENCES) for _, kinds in rows)


def test_each_finding_is_documented_and_none_speaks_of_links():
    assert [kind for kind in SENTENCES if f"`{kind}`" not in PAGE] == []
    assert [text for _, text in SENTENCES.values() if "link" in text] == []


@pytest.mark.parametrize("name", LIBERTIES)
def test_what_passes_is_owned_up_to(name):
    liberty = LIBERTIES[name]()

    verdict = verify(read_record(liberty.record), GAMES, TRUSTED, liberty.receipts)

    assert verdict.valid, verdict.fault
    assert verdict.findings[0].kind == liberty.answer
    told = " ".join(finding.text for finding in verdict.findings)
    assert [words for words in liberty.words if words not in told] == [], told


def kinds_in(verdict):
    return [finding.kind for finding in verdict.findings]


def test_with_an_unknown_signer_nothing_is_claimed_for_the_dice():
    verdict = verdict_of(record_of(under_way().call_off().entries), keys=None)

    assert kinds_in(verdict)[0] == "answer_untrusted"
    assert not {"locked", "dice_own", "signer"} & set(kinds_in(verdict))


def test_version_2_makes_no_claim_against_choosing():
    old, new = (under_way(engine_version=version).call_off().entries for version in (2, 3))

    assert "dice_own" in kinds_in(verdict_of(record_of(new)))
    assert "dice_own" not in kinds_in(verdict_of(record_of(old)))
    assert kinds_in(verdict_of(record_of(old)))[0] == "answer_old_signed"


def test_the_answer_comes_first_then_what_is_not_proved_and_the_readers_seat_leads():
    entries, data = with_names("guest:Ana#0123abcd", "you")
    record, receipt = read_record(data), SIGNER.signed(entries[2].receipt, 0)

    verdict, unclaimed = (verify(record, GAMES, TRUSTED, kept) for kept in ([receipt], []))

    assert [finding.text for finding in verdict.findings[:3]] == [
        "The operator could foresee some of the dice for you, and could have picked those.",
        "Your receipt is for entry 3, so here “you” means seat 2.",
        "The operator could foresee 3 dice for you, and could have picked or steered the faces.",
    ]
    assert (verdict.reader_seat, kinds_in(verdict).count("your_key")) == (2, 1)
    assert "for Ana (seat 1) and you (seat 2)," in unclaimed.findings[0].text


def test_every_entry_of_a_long_list_is_named():
    table = KeyedTable(clock=clock(30, max_timeouts=99)).start()
    seqs = [table.time_out().seq for _ in range(16)]

    [first, _] = [f for f in verdict_of(record_of(table.entries)).findings if f.kind == "timeout"]

    assert len(first.seqs) == 8
    assert re.findall(r"\d+", first.text)[1:] == [str(seq) for seq in seqs if seq in first.seqs]


def test_only_a_gap_of_more_than_a_day_fails_and_a_witnesss_never_does():
    table = under_way()
    table.time = 2 * DAY
    entries = table.call_off().entries
    early = pb.Witnessed(name="w.example", time=timestamp(0))

    [gap] = [
        f for f in verdict_of(whole_record(entries, SIGNER, DAY)).findings if "ahead" in f.kind
    ]
    fault = verdict_of(whole_record(entries, SIGNER, DAY - 1)).fault
    [seen] = check_dates(read_record(record_of(entries)).lines, [], [early])

    assert f"entry {len(entries)} 24 hours before" in gap.text
    assert (fault.seq, fault.kind) == (len(entries), pb.FAULT_KIND_RECEIPT)
    assert (seen.kind, seen.number) == ("ahead_of_witness", 2 * 86_400)


def test_the_api_and_the_command_line_tell_a_verdict_in_the_language_asked_for(
    server, turnlog, tmp_path
):
    client = server.client()
    match_id = join_and_start(client)
    client.abort_match(match_id=match_id)
    (tmp_path / "match.jsonl").write_bytes(client.export_record(match_id=match_id))
    english = client.verify_match(match_id=match_id).verdict

    chinese = server.client(locale="zh-CN").verify_match(match_id=match_id).verdict

    assert english.findings[0].text.startswith("Nobody changed the dice during play")
    assert kinds_in(chinese) == kinds_in(english)
    assert [f.text for f in chinese.findings if re.search("[a-z]{2} [a-z]{2}", f.text)] == []
    printed = turnlog(
        "verify", "match.jsonl", "--locale=zh-Hans", f"--key={server.data}/public.key"
    )
    assert chinese.findings[0].text in printed.out
