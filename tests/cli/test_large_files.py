"""A file that is too large, or has no end, is refused in a sentence and with exit code 2."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from random import Random

import json5
import pytest

from turnlog.cli.input import parsing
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
        (("simulate", "monza", "--options"), "1 MB"),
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

    assert codes == [0, 2, 0, 2]


def test_the_common_slips_never_reach_the_slow_parser(monkeypatch):
    monkeypatch.delattr("json5.loads")
    row = "{name: 'a, ] // b', \"it's\": [1, 2,], /* two\nlines */}, // one\n"

    assert (
        parsing.parse_json(f"[{row * 15_000}]") == [{"name": "a, ] // b", "it's": [1, 2]}] * 15_000
    )


@pytest.mark.parametrize(
    ("parse", "text", "said"),
    [
        (parsing.parse_json, "[\n" + "1," * 490_000 + "\n?]", "not valid JSON: line 3"),
        (parsing.parse_json, "[" * 25 + "?", "not valid JSON: line 1"),
        (parsing.parse_toml, "a." * 100_000 + "a = 1", "too deeply nested"),
    ],
    ids=["long", "nested", "dotted"],
)
def test_a_slow_parser_is_interrupted(parse, text, said, monkeypatch):
    monkeypatch.setattr(parsing, "PARSE_SECONDS", 0.05)

    with pytest.raises(Invalid, match=said):
        parse(text)


def test_whatever_the_quick_way_accepts_means_what_it_does_in_json5():
    pieces = [*"{}[],,::'\"\\ \n1a", "/*", "*/", "//", "'a'", '"b"', "true", "a:", "1e1"]
    rng, accepted = Random(1), 0
    for _ in range(60_000):
        text = rng.choice(["[%s]", "{%s}"]) % "".join(rng.choices(pieces, k=rng.randrange(1, 6)))
        try:
            quick = json.loads(parsing._as_strict_json(text))
        except ValueError:
            continue
        assert quick == json5.loads(text), text
        accepted += 1

    assert accepted > 1000
