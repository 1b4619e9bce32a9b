"""A file that is too large, or has no end, is refused in a sentence and with exit code 2."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from turnlog.cli.files import parsing
from turnlog.engine import Invalid

RECORD = Path(__file__).parents[1] / "fixtures" / "format1" / "records" / "machi_koro.jsonl"
REMOTE = ("matches", "--server=127.0.0.1:1", "--token=unused")
MIB = 1024 * 1024


@pytest.fixture(params=["3 GB", "endless"])
def huge(request, tmp_path):
    if request.param == "endless":
        return Path("/dev/zero")
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(3 * 10**9)
    return tmp_path / "huge"


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        (("verify",), "256 MiB"),
        (("replay",), "256 MiB"),
        (("verify", RECORD, "--receipt"), "1 MiB"),
        (("verify", RECORD, "--key"), "1 MiB"),
        (("audit", "--since"), "1 MiB"),
        (("simulate", "monza", "--options"), "1 MiB"),
        ((*REMOTE, "--server-ca"), "1 MiB"),
        (("serve", "--tls-key", RECORD, "--tls-cert"), "1 MiB"),
    ],
)
def test_each_kind_of_file_has_a_limit(turnlog, huge, command, limit):
    ran = turnlog(*command, huge)

    assert (ran.code, limit in ran.err, str(huge) in ran.err) == (2, True, True), ran.err


def test_a_pipe_with_no_end_is_refused_in_bounded_memory():
    verify = [sys.executable, "-m", "turnlog.cli", "verify", "-"]
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as source:
        reader = subprocess.Popen(verify, stdin=source.stdout, stderr=subprocess.PIPE, text=True)
        resource.prlimit(reader.pid, resource.RLIMIT_AS, (2048 * MIB,) * 2)
        said = reader.communicate()[1]

    assert (reader.returncode, "256 MiB" in said) == (2, True), said


def test_a_record_at_the_limit_verifies_and_the_limit_can_be_raised(turnlog, monkeypatch):
    Path("fits.jsonl").write_bytes(RECORD.read_bytes().ljust(MIB))
    Path("over.jsonl").write_bytes(RECORD.read_bytes().ljust(MIB + 1))

    codes = []
    for limit, name in (("1", "fits"), ("1", "over"), ("2", "over"), ("much", "fits")):
        monkeypatch.setenv("TURNLOG_MAX_RECORD_MIB", limit)
        codes.append(turnlog("verify", f"{name}.jsonl").code)

    assert codes == [3, 2, 3, 2]


@pytest.mark.parametrize(
    ("parse", "text", "said"),
    [
        (parsing.parse_json, "[\n" + "1," * 490_000 + "\n?]", "must be strict JSON: line 3"),
        (parsing.parse_json, "[" * 25 + "?", "not valid JSON: line 1"),
        (parsing.parse_json, "{a:" * 5000, "nested too deeply"),
        (parsing.parse_json, "\u201cx" * 30_000, "not valid JSON: line 1"),
        (parsing.parse_toml, "a." * 30_000 + "a = 1", "nested too deeply"),
        (parsing.parse_toml, "a = " + "[" * 30_000, "nested too deeply"),
        (parsing.parse_toml, "#" * 70_000, "longer than"),
    ],
    ids=["long", "unclosed", "nested", "quotes", "dotted", "nested TOML", "long TOML"],
)
def test_what_would_keep_a_parser_busy_is_refused(parse, text, said):
    with pytest.raises(Invalid, match=said):
        parse(text)


def test_strict_json_may_be_long():
    assert parsing.parse_json(json.dumps([1] * 300_000)) == [1] * 300_000
