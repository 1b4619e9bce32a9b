"""The Go verifier and `turnlog verify` reach the same verdict on the same files."""

import json
import re
import textwrap
from functools import cache

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from google.protobuf.json_format import MessageToDict, MessageToJson

from tests.polyglot.toolchains import BUILD_SECONDS, ROOT
from tests.polyglot.verifiers import NO_VERDICT, VALID
from tests.support.plugin import GAMES
from tests.support.records import SIGNER, flipped, forged, record_of, with_line
from tests.support.whist import WHIST
from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import RecordWriter, receipt_to_json, whole_record
from turnlog.audit.transparency.signing import Signer
from turnlog.engine import copy_of
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import set_millis
from turnlog.simulation import simulate
from turnlog.v1 import log_pb2 as log

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

SIX_GAMES = ["aeroplane_chess", "machi_koro", "monopoly", "monopoly_go", "monopoly_space", "monza"]
STRANGER = Signer(Ed25519PrivateKey.generate())
ENTRIES = simulate(GAMES["machi_koro"], [log.BOT_STANDARD] * 2, "verify")
RECORD = record_of(ENTRIES)
TEXT, LINES = RECORD.decode(), RECORD.splitlines(keepends=True)
ROLL, LAST = 5, len(ENTRIES)
FORMAT_1 = ROOT / "tests" / "fixtures" / "format1"
OLD_RECORD = FORMAT_1 / "records" / "machi_koro.jsonl"
OLD_KEY, ENDLESS = FORMAT_1 / "data" / "public.key", "/dev/zero"


@cache
def played(game):
    return simulate(GAMES[game], [log.BOT_STANDARD] * 3, "polyglot")


def sealed(entries):
    writer, match_state, lines = RecordWriter(entries[0], 2), None, []
    for entry in entries:
        match_state = match_state.after(entry) if match_state else MatchState.opening(GAMES, entry)
        lines.append(writer.sealed_line(match_state))
    return b"".join(
        [writer.first_line(), *lines, writer.last_line(entries[-1], SIGNER, entries[-1].time)]
    )


def edited(record, index, *path, to=flipped):
    def change(item):
        for step in path[:-1]:
            item = item[step]
        item[path[-1]] = to(item[path[-1]]) if callable(to) else to

    return with_line(record, index, change)


def reforged(seq, change, entries=ENTRIES):
    return record_of(forged(entries, seq, change))


def another_value(header, body):
    body.draws[-1].value = body.draws[-1].value % body.draws[-1].sides + 1


def as_scripted(header, body):
    body.draws[0].scripted = True
    body.dice.append(body.draws[0].value)


def with_a_move_after_the_end():
    header, body = copy_of(ENTRIES[-1].header), log.Body(draw_count=ENTRIES[-1].body.draw_count)
    header.seq, header.previous_hash, header.seed = LAST + 1, ENTRIES[-1].hash, b""
    return record_of([*ENTRIES, Entry.seal(header, body)])


@pytest.mark.parametrize("game", SIX_GAMES)
def test_each_game_verifies_until_a_draw_is_changed(both, game):
    entries = played(game)
    drawing = [entry.seq for entry in entries if entry.body.draws]

    assert both(record_of(entries)) == VALID
    assert both(record_of(entries[:12])) == VALID
    assert both(sealed(entries[:12])) == VALID
    assert both(reforged(drawing[0], another_value, entries)) == drawing[0]
    assert both(reforged(drawing[-1], another_value, entries)) == drawing[-1]


def test_the_released_records_verify(both):
    records = sorted(ROOT.glob("tests/fixtures/*/records/*.jsonl"))

    assert records
    for record in records:
        assert both(record.read_bytes(), key=None) == VALID


EARLY_END = record_of(ENTRIES[:40]).splitlines(keepends=True)[-1]
SEALED = sealed(ENTRIES[:40])
TAMPERED = {
    **{
        f"{part} {seq} changed": (edited(RECORD, seq, part), seq)
        for part in ("header", "body")
        for seq in (1, 30, LAST)
    },
    "hash beside an entry": (edited(RECORD, 30, "hash", to="0" * 64), 30),
    "seq beside an entry": (edited(RECORD, 30, "seq", to=31), 30),
    "game in the first line": (edited(RECORD, 0, "game", to="monza"), 1),
    "match in the first line": (edited(RECORD, 0, "match_id", to="another"), 1),
    "dropped": (LINES[:30] + LINES[31:], 30),
    "first dropped": (LINES[:1] + LINES[2:], 1),
    "all dropped": ([LINES[0], LINES[-1]], 1),
    "added": (LINES[:31] + LINES[30:], 31),
    "reordered": ([*LINES[:30], LINES[31], LINES[30], *LINES[32:]], 30),
    "no last line": (LINES[:-1], LAST + 1),
    "cut within a line": (b"".join(LINES[:41])[:-50], 40),
    "cut, last line kept": (LINES[:41] + LINES[-1:], 41),
    "only the first line": (LINES[0], 1),
    "added after the signing": ([*LINES[:42], EARLY_END], 41),
    "added after the last line": (RECORD + LINES[5], LAST + 1),
    "text for a line": ([*LINES[:30], b"hello\n", *LINES[31:]], 30),
    "list for a line": ([*LINES[:30], b"[1]\n", *LINES[31:]], 30),
    "bare line": ([*LINES[:30], b'{"seq": 30}\n', *LINES[31:]], 30),
    "deep line": ([*LINES[:30], b'{"seq":' + b"[" * 100_000, *LINES[31:]], 30),
    "key twice": (RECORD.replace(b'{"seq":30', b'{"seq":3,"seq":30'), 30),
    "key in capitals": (RECORD.replace(b'{"seq":30', b'{"SEQ":30'), 30),
    "receipt's time": (edited(RECORD, -1, "receipt", "time", to=7), LAST),
    "signed after the year 9999": (edited(RECORD, -1, "receipt", "time", to=10**15), LAST + 1),
    "receipt's seq": (edited(RECORD, -1, "receipt", "seq", to=7), LAST),
    "receipt's signature": (edited(RECORD, -1, "receipt", "signature"), LAST),
    "receipt unreadable": (edited(RECORD, -1, "receipt", to="none"), LAST + 1),
    "short public key": (edited(RECORD, -1, "public_key", to="AAAA"), LAST),
    "another signer": (whole_record(ENTRIES, STRANGER, ENTRIES[-1].time), LAST),
    "mended, old signature": (
        reforged(9, lambda h, b: setattr(b, "salt", bytes(16))).splitlines(True)[:-1] + LINES[-1:],
        LAST,
    ),
    "one entry mended": (
        reforged(9, lambda h, b: setattr(b, "salt", bytes(16))).splitlines(True)[:10] + LINES[10:],
        10,
    ),
    "draw count": (reforged(ROLL, lambda h, b: setattr(b, "draw_count", 9)), ROLL),
    "draw of no sides": (reforged(ROLL, lambda h, b: setattr(b.draws[0], "sides", 0)), ROLL),
    "draw called scripted": (reforged(ROLL, as_scripted), ROLL),
    "draw before a later fault": (edited(reforged(ROLL, another_value), 30, "body"), ROLL),
    "dated back": (reforged(ROLL, lambda h, b: set_millis(h.time, 5)), ROLL),
    "another match's entry": (reforged(ROLL, lambda h, b: setattr(h, "match_id", "x")), ROLL),
    "created again": (reforged(ROLL, lambda h, b: h.created.SetInParent()), ROLL),
    "another seed": (reforged(LAST, lambda h, b: setattr(h, "seed", bytes(32))), LAST),
    "no seed": (reforged(LAST, lambda h, b: h.ClearField("seed")), LAST),
    "early seed": (reforged(9, lambda h, b: setattr(h, "seed", ENTRIES[-1].header.seed)), 9),
    "move after the end": (with_a_move_after_the_end(), LAST + 1),
    "sight": (edited(SEALED, 30, "sight"), 0),
    "viewer": (edited(SEALED, 0, "viewer", to=1), 0),
    "sealed header": (edited(SEALED, 30, "header"), 30),
    "sealed though over": (sealed(ENTRIES), LAST),
    "empty": (b"", NO_VERDICT),
    "foreign": (b'{"format": "other"}\n', NO_VERDICT),
    "binary": (bytes(range(256)), NO_VERDICT),
    "later format": (edited(RECORD, 0, "version", to=4), NO_VERDICT),
}


@pytest.mark.parametrize("kind", TAMPERED)
def test_tampering_is_found_at_the_same_entry(both, kind):
    record, expected = TAMPERED[kind]

    assert both(b"".join(record) if isinstance(record, list) else record) == expected


SAVED_FORMS = {
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE with a mark": f"\ufeff{TEXT}".encode("utf-16-be"),
    "blank lines": ("\n \n" + TEXT.replace("\n", "  \n\t\n") + "\n\n").encode(),
    "in a code fence": f"```json\n{TEXT}```\n".encode(),
    "wrapped by mail": "\n".join(textwrap.wrap(TEXT, 76)).encode(),
    "pretty-printed": "\n".join(json.dumps(json.loads(line), indent=2) for line in LINES).encode(),
    "spaces in base64": edited(RECORD, 30, "body", to=lambda text: f"{text[:9]} {text[9:]}"),
    "hex in capitals": edited(RECORD, 30, "hash", to=str.upper),
    "number with a point": edited(RECORD, 30, "seq", to=30.0),
    "unknown member": with_line(RECORD, 30, lambda line: line.update(later={"a": [None]})),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_record_that_was_mailed_or_saved_on_windows_verifies(both, form):
    assert both(SAVED_FORMS[form]) == VALID


def test_without_a_key_any_signer_passes_as_untrusted(both, go_verifier):
    assert both(whole_record(ENTRIES, STRANGER, ENTRIES[-1].time), key=None) == VALID
    assert "anyone could have written this" in go_verifier("record", "record.jsonl").stdout


def test_a_kept_receipt_shows_a_cut_or_a_second_history(both):
    kept = receipt_to_json(SIGNER.signed(ENTRIES[49].receipt, ENTRIES[49].time))
    second_history = reforged(9, lambda h, b: setattr(b, "salt", bytes(16)))
    forgery = receipt_to_json(STRANGER.signed(ENTRIES[49].receipt, ENTRIES[49].time))
    of_another_match = receipt_to_json(SIGNER.signed(played("monza")[0].receipt, 0))

    assert both(RECORD, receipt=kept) == both(second_history) == VALID
    assert both(record_of(ENTRIES[:40]), receipt=kept) == 41
    assert both(second_history, receipt=kept) == 50
    for useless in (forgery, of_another_match, kept | {"time": 1}, {"seq": 1}):
        assert both(RECORD, receipt=useless) == NO_VERDICT


KEPT = SIGNER.signed(ENTRIES[49].receipt, 1_741_984_200_120)
AS_PROTOBUF, AS_TEXT = MessageToDict(KEPT), MessageToJson(KEPT)
URL_SAFE = str.maketrans("+/", "-_", "=")
RECEIPT_FILES = {
    "protobuf JSON": AS_PROTOBUF,
    "with the protos' names": MessageToDict(KEPT, preserving_proto_field_name=True),
    "a number for seq": AS_PROTOBUF | {"seq": 50},
    "URL-safe base64": AS_TEXT.translate(URL_SAFE).encode(),
    "another time zone": AS_TEXT.replace("20:30:00.120Z", "22:30:00.12+02:00").encode(),
    "a whole reply": {"receipt": AS_PROTOBUF, "status": "MATCH_STATUS_RUNNING"},
    "a batch's result": {"requestId": "a", "response": {"receipt": AS_PROTOBUF}},
    "a record's last line": {"receipt": receipt_to_json(KEPT), "public_key": ""},
    "UTF-16": AS_TEXT.encode("utf-16"),
    "UTF-32": AS_TEXT.encode("utf-32"),
    "in a code fence": f"```json\n{AS_TEXT}\n```\n".encode(),
    "from a console": re.sub(r'"(\w+)":', r"\1:", AS_TEXT).replace('"', "'").encode(),
    "comments and commas": f"// mine\n{AS_TEXT[:-1]}, /* kept */ }}".encode(),
    "curly quotes": re.sub('"(.*?)"', "\u201c\\1\u201d", AS_TEXT).encode(),
}


@pytest.mark.parametrize("form", RECEIPT_FILES)
def test_both_read_the_same_receipt_files(both, form):
    assert both(RECORD, receipt=RECEIPT_FILES[form]) == VALID
    assert both(record_of(ENTRIES[:40]), receipt=RECEIPT_FILES[form]) == 41


def test_both_refuse_the_same_receipt_files(both):
    unsigned, twice = MessageToDict(ENTRIES[49].receipt), (AS_TEXT * 2).encode()

    for useless in (unsigned, twice, AS_PROTOBUF | {"seq": "49"}, {"receipt": None}, b"[1]"):
        assert both(RECORD, receipt=useless) == NO_VERDICT


def test_every_receipt_that_is_given_is_checked(go_verifier, tmp_path):
    (tmp_path / "record.jsonl").write_bytes(record_of(ENTRIES[:40]))
    (tmp_path / "late").write_text(AS_TEXT)
    (tmp_path / "early").write_text(
        MessageToJson(SIGNER.signed(ENTRIES[0].receipt, ENTRIES[0].time))
    )

    assert go_verifier("record", "record.jsonl", "--receipt=early").returncode == 3
    assert (
        go_verifier("record", "record.jsonl", "--receipt=late", "--receipt=early").returncode == 1
    )


def test_a_servers_record_verifies_with_its_names_contributions_and_proof(both, server, client):
    match = {"match_id": client.create_match(game="monza", labels={"cup": "é"}).match.match_id}
    client.join_match(**match, player_id="gone", entropy=b"withdrawn")
    client.leave_match(**match, seat=1, during_play=True)
    client.update_seat(**match, seat=1, reserve_for="p1")
    client.join_match(**match, player_id="p1")
    joined = client.join_match(**match, player_id="p2", entropy=b"mine").receipt
    seat = client.start_match(**match).match.awaited[0].seat
    command = client.get_view(**match, seat=seat).view.legal_commands[0]
    client.submit(**match, seat=seat, command=command)
    key = server.data / "public.key"
    assert both(client.export_record(**match, seat=1), key=key) == VALID
    client.abort_match(**match, note="rain")
    last = client.record_ruling(**match, reason="appeal", ranks=[1, 2]).receipt.seq
    record = client.export_record(**match, with_labels=True)

    assert both(record, key=key, receipt=receipt_to_json(joined)) == VALID
    assert both(record.decode().replace("\n", "\r\n").encode("utf-16"), key=key) == VALID
    for seq in (1, 2, 4, last):
        assert both(edited(record, seq, "texts", 0, "text", to="other"), key=key) == seq
    assert both(edited(record, last, "caller", "text", to="other"), key=key) == last
    for *path, value in (
        ("leaf_index", lambda index: index - 1),
        ("hashes", 0, "0" * 64),
        ("hashes", lambda hashes: hashes[1:]),
        ("checkpoint", lambda note: note.replace("\n", "\n1", 1)),
        ("checkpoint", "none"),
    ):
        assert both(edited(record, -1, "inclusion", *path, to=value), key=key) == last


def test_given_dice_must_be_the_ones_that_the_caller_gave(both, client):
    match = client.create_match(game="machi_koro", player_ids=["p1", "p2"], script=[4], start=True)
    match_id, roll = match.match.match_id, {"machi_koro": {"roll": {}}}
    for seat, dice in ((1, []), (2, [5]), (1, [])):
        client.submit(match_id=match_id, seat=seat, command=roll, dice=dice)
        client.submit(match_id=match_id, seat=seat, command={"machi_koro": {"buy_nothing": {}}})
    client.abort_match(match_id=match_id)
    record = client.export_record(match_id=match_id)
    entries = [line.entry for line in read_record(record).lines]

    assert both(record, key=None) == VALID
    for seq in (5, 7, 9):
        assert both(reforged(seq, another_value, entries)) == seq
    assert both(reforged(5, lambda h, b: setattr(b, "script_count", 0), entries)) == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name a command"),
        (["record"], "name a record"),
        (["record", "absent.jsonl"], "absent.jsonl"),
        (["record", "--key=", "record.jsonl"], "--key is empty"),
        (["record", "--key=record.jsonl", "record.jsonl"], "holds no public key"),
        (["consistency", "a", "b", "c"], "give --key"),
    ],
)
def test_bad_usage_is_explained(go_verifier, tmp_path, arguments, cause):
    (tmp_path / "record.jsonl").write_bytes(RECORD)

    done = go_verifier(*arguments)

    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        (("record", ENDLESS), 256),
        (("record", "--key", ENDLESS, OLD_RECORD), 1),
        (("record", "--receipt", ENDLESS, OLD_RECORD), 1),
        (("consistency", "--key", OLD_KEY, ENDLESS, ENDLESS, "/dev/null"), 1),
        (("consistency", "--key", OLD_KEY, "older", "newer", ENDLESS), 1),
    ],
)
def test_a_file_with_no_end_is_refused(go_verifier, arguments, limit):
    done = go_verifier(*arguments)

    assert done.returncode == 2
    assert f"{ENDLESS}: it is larger than the limit of {limit} MiB" in done.stderr


def test_a_record_at_the_limit_verifies_and_the_limit_can_be_raised(
    go_verifier, tmp_path, monkeypatch
):
    (tmp_path / "fits").write_bytes(OLD_RECORD.read_bytes().ljust(2**20))
    (tmp_path / "over").write_bytes(OLD_RECORD.read_bytes().ljust(2**20 + 1))

    codes = []
    for limit, name in (("1", "fits"), ("1", "over"), ("2", "over"), ("much", "fits")):
        monkeypatch.setenv("TURNLOG_MAX_RECORD_MIB", limit)
        codes.append(go_verifier("record", name).returncode)

    assert codes == [3, 2, 3, 2]


def test_a_folder_of_records_with_teams_and_scores_passes_beside_its_key(go_verifier, tmp_path):
    record = record_of(simulate(WHIST, [log.BOT_RANDOM] * 4, "polyglot"))
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "whist.jsonl").write_bytes(record)
    (tmp_path / "out" / "public.key").write_bytes(OLD_KEY.read_bytes())

    for files in (["out"], ["out/public.key", "out/whist.jsonl"]):
        done = go_verifier("record", *files)
        assert (done.returncode, done.stdout.count("whist.jsonl: ")) == (3, 1)
    assert go_verifier("record", "out/public.key").returncode == 2
