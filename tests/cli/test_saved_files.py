"""Files as people save and type them give the same result as clean ones, or name the cause."""

import gzip
import json
import tracemalloc
from pathlib import Path

import pytest

from turnlog.audit.records.reading import read_record
from turnlog.cli.files.options_file import load_options
from turnlog.cli.files.parsing import parse_json, parse_toml
from turnlog.common.files import read_text
from turnlog.engine import Invalid
from turnlog.registry import installed_games

RECORD = Path(__file__).parents[1] / "fixtures" / "format1" / "records" / "machi_koro.jsonl"
NAMES = ["José", "Bo\U0001fa77", "Ã©", "Œuf\u2019s €", "گندم\u200cفروش", "ÀÉÎÕÜ★★★★★★"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("form", ["%s", '{"name": "%s"}', "x" * 9000 + "%s\n"])
def test_unicode_is_never_taken_for_another_encoding(tmp_path, encoding, form):
    for name in NAMES:
        (tmp_path / "file").write_bytes((form % name).encode(encoding))

        assert read_text(tmp_path / "file") == form % name


def test_other_text_is_read_as_windows_1252(tmp_path):
    (tmp_path / "file").write_bytes("{Œuf\u2019s €}".encode("cp1252"))

    assert read_text(tmp_path / "file") == "{Œuf\u2019s €}"


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: data.decode().encode("utf-16-le")])
def test_what_is_not_text_is_refused_with_advice(turnlog, pack):
    Path("match.jsonl").write_bytes(pack(RECORD.read_bytes()))

    ran = turnlog("verify", "match.jsonl")

    assert (ran.code, "Unpack it" in ran.err, "UTF-8" in ran.err) == (2, True, True)


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        ("toml", "", "is empty"),
        ("toml", "# starting_cash = 900\n", "is empty"),
        ("json", '{"starting_cash": null}', "starting_cash: is null"),
        ("json", '{"board": {"spaces": null}}', "board.spaces: is null"),
        ("json", '{"monopoly": null}', "must be an object"),
    ],
)
def test_options_that_say_nothing_do_not_play_the_defaults(tmp_path, suffix, text, cause):
    (path := tmp_path / f"options.{suffix}").write_text(text)

    with pytest.raises(Invalid, match=cause):
        load_options(installed_games()["monopoly"], path, 2)


@pytest.mark.parametrize(
    "name", ["Ana\u2019s Farm", "The \u201cBig\u201d One", "a, ] // b", "Blé\u00a0!", "ក\u200bខ"]
)
@pytest.mark.parametrize(
    "quotes", ['""', "\u201c\u201d", '"\u201d', "\u201e\u201c", "\u2018\u2019"]
)
def test_a_name_stays_as_typed_whatever_quotes_the_file_has(name, quotes):
    value = quotes[0] + name + quotes[1]
    expected = {"a": "x", "name": name}

    assert parse_json(f"{{\u200b\u201ca\u201d: 'x', // it's\n name:\u00a0{value}}}") == expected
    assert parse_toml(f"a\u00a0= \u201cx\u201d # it's\nname = {value}\n") == expected


@pytest.mark.parametrize("text", ['{"a": 1, "a": 2}', "{a: 1, \u201ca\u201d: 2,}"])
def test_a_repeated_key_is_refused(text):
    with pytest.raises(Invalid, match="given twice"):
        parse_json(text)


@pytest.mark.parametrize("seq", ["9" * 9000, f'"{"9" * 9000}"', "1e999", "NaN"])
@pytest.mark.parametrize("signature", ['""', "{}"])
def test_a_receipt_with_an_endless_number_is_refused(turnlog, seq, signature):
    Path("receipt.json").write_text(f'{{"hash": "", "signature": {signature}, "seq": {seq}}}')

    ran = turnlog("verify", RECORD, "--receipt=receipt.json")

    assert (ran.code, ran.err.startswith("turnlog: receipt.json")) == (2, True)
    assert len(ran.err) < 400


def test_a_line_that_no_server_writes_costs_little_memory():
    first, second, rest = RECORD.read_text().split("\n", 2)
    stuffed = second[:-1] + ', "more": [' + "[]," * 7_000_000 + "[]]}"
    data = "\n".join([first, stuffed, rest]).encode()

    tracemalloc.start()
    record = read_record(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert "longer than" in record.damage.message
    assert peak < 200 * 2**20


def test_a_long_record_is_read_whole():
    first, *lines = RECORD.read_text().splitlines()
    padded = [json.dumps(json.loads(line) | {"more": "x" * 200_000}) for line in lines]

    record = read_record("\n".join([first, *padded]).encode())

    assert (record.damage, len(record.lines)) == (None, len(lines) - 1)
