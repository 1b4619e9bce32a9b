import csv
import json
import re
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pyarrow.parquet
import pytest

from tests.support.playing import play, someone, start
from tests.support.server import environment
from turnlog.cli.commands import events
from turnlog.cli.tables import outputs
from turnlog.registry import installed_games

GUIDE = (Path(__file__).parents[2] / "docs/guides/analysis.md").read_text()
RESIGN = {"resign": {}}


def rows(folder, table):
    files = sorted(Path(folder).glob(f"{table}-*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def resigned(client, **request):
    """A match that seat 2 wins in entry 5."""
    match_id = start(client, **request)
    client.submit(match_id=match_id, seat=1, command=RESIGN)
    return match_id


@pytest.fixture
def cup():
    return {"cup": someone()}


@pytest.fixture
def export(server, turnlog, cup):
    """Runs the command on the matches of `cup` in the shared server."""

    def run(*flags, code=0):
        ran = turnlog("events", "--data", server.data, f"--label=cup={cup['cup']}", *flags)
        assert ran.code == code, ran.err
        return ran

    return run


def test_the_guide_finds_how_often_each_seat_wins(turnlog):
    commands, query = re.findall(r"```(?:sh|sql)\n(.*?)```", GUIDE, re.DOTALL)[:2]
    for line in commands.splitlines():
        assert turnlog(*line.split()[1:]).code == 0

    found = duckdb.connect().sql(query).fetchall()

    told = (turnlog("replay", record).out for record in Path("records").glob("*.jsonl"))
    wins = Counter(int(re.findall(r"Seat (\d) wins", story)[-1]) for story in told)
    assert found == [
        ("machi_koro", 3, seat, 30, pytest.approx(wins[seat] / 30)) for seat in (1, 2, 3)
    ]


@pytest.mark.parametrize("game", [game.id for game in installed_games()])
def test_the_three_formats_hold_the_same_rows_and_the_guide_names_their_columns(turnlog, game):
    turnlog("simulate", game, "--matches=1", "--seed=2", "--out=records")
    for form in ("jsonl", "csv", "parquet"):
        assert turnlog("events", "records", "-o", form, "--format", form).code == 0

    def as_json(value):
        is_time = isinstance(value, datetime)
        return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z" if is_time else value

    def as_csv(value):
        return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))

    for table in ("matches", "seats", "entries", f"events-{game}"):
        lines = [{k: v for k, v in row.items() if v is not None} for row in rows("jsonl", table)]
        typed = pyarrow.parquet.read_table(f"parquet/{table}-00001.parquet").to_pylist()
        with Path(f"csv/{table}-00001.csv").open(encoding="utf-8-sig") as file:
            cells = list(csv.DictReader(file))
        assert lines == [{k: as_json(v) for k, v in row.items() if v is not None} for row in typed]
        assert [{k: v for k, v in row.items() if v} for row in cells] == [
            {k: as_csv(v) for k, v in row.items() if v != ""} for row in lines
        ]
        assert "events" in table or all(f"`{column}`" in GUIDE for column in typed[0])


def test_a_server_and_its_record_give_the_rows_of_what_was_played(client, export, turnlog, cup):
    match_id = start(client, player_ids=["ana", "bo"], labels=cup, script=[3])
    client.submit(match_id=match_id, seat=1, command={"machi_koro": {"roll": {}}})
    client.submit(match_id=match_id, seat=2, command=RESIGN)
    Path("match.jsonl").write_bytes(client.export_record(match_id=match_id, with_labels=True))

    export("-o", "served")
    turnlog("events", "match.jsonl", "-o", "filed")

    def cells(table, *columns):
        return [tuple(row.get(name) for name in columns) for row in rows("served", table)]

    assert cells("matches", "seq", "reason", "winners", "labels") == [
        (6, "resignation", [1], json.dumps(cup, separators=(",", ":")))
    ]
    assert cells("seats", "player_id", "rank", "won", "resigned") == [
        ("ana", 1, True, False),
        ("bo", 2, False, True),
    ]
    assert cells("entries", "change", "seat", "command", "dice")[4] == ("played", 1, "roll", [3])
    assert (5, 1, [3]) in cells("events", "seq", "seat", "faces")
    assert (5, 1, 1, "bakery") in cells("events", "seq", "payee", "amount", "establishment")
    for table in ("seats", "entries", "events"):
        assert rows("filed", table) == rows("served", table)
    assert rows("filed", "matches") == [rows("served", "matches")[0] | {"namespace": None}]


def test_each_run_adds_what_is_new_and_a_ruling_replaces_the_result(client, export, cup):
    early, late, running = resigned(client, labels=cup), *(start(client, labels=cup) for _ in "ab")
    assert "cursor: is damaged" in export("-o", "tables", "--cursor=mistyped", code=2).err
    export("-o", "tables")
    export("-o", "tables")
    client.record_ruling(match_id=early, ranks=[1, 2], reason="Seat 2 had help.")
    client.submit(match_id=late, seat=1, command=RESIGN)
    client.record_ruling(match_id=late, void_match=True, reason="Our fault.")

    export("-o", "tables")

    results = [(row["match_id"], row["seq"], row["winners"]) for row in rows("tables", "matches")]
    assert results == [(early, 5, [2]), (early, 6, [1]), (late, 6, [])]
    assert [(row["match_id"], row["seq"]) for row in rows("tables", "entries")] == [
        (match_id, seq) for match_id in (early, late) for seq in range(1, 7)
    ]
    assert len(list(Path("tables").glob("seats-*"))) == 2
    assert running not in str(rows("tables", "events"))
    assert "another --game" in export("-o", "tables", "--game=monza", code=2).err
    assert "already holds" in export("-o", "tables", "--unfinished", code=2).err


@pytest.mark.parametrize("failing_save", [2, 3])
def test_a_run_that_is_cut_off_repeats_no_row(client, export, cup, monkeypatch, failing_save):
    matches = [resigned(client, labels=cup) for _ in range(5)]
    monkeypatch.setattr(events, "PART_ENTRIES", 10)
    write_file, saves = outputs.write_file, iter(range(1, 99))

    def fill_the_disk(path, text):
        if next(saves) == failing_save:
            raise OSError(28, "No space left on device", str(path))
        write_file(path, text)

    monkeypatch.setattr(outputs, "write_file", fill_the_disk)

    assert "No space" in export("-o", "tables", code=2).err
    export("-o", "tables")

    assert [row["match_id"] for row in rows("tables", "matches")] == matches
    assert len(rows("tables", "entries")) == 25


def test_filters_and_a_printed_cursor(client, export, cup):
    ana = someone()
    old = resigned(client, labels=cup, player_ids=[ana, "bo"])
    cursor = export().err.split()[-1]
    new = resigned(client, game="monza", labels=cup)
    client.record_ruling(match_id=old, void_match=True, reason="Late.")
    divide = client.get_match(match_id=new).match.create_time.ToJsonString()

    def found(*flags):
        lines = export("--table=matches", *flags).out.splitlines()
        return [json.loads(line)["match_id"] for line in lines]

    assert found() == [new, old]
    assert found("--game=monza") == found("--since", divide) == [new]
    assert found("--player", ana) == found("--until", divide) == [old]
    assert found("--namespace=nobody") == []
    assert len(export("--table=entries", cursor).out.splitlines()) == 6


def test_no_source_gives_away_a_running_matchs_secrets(server, client, export, turnlog, cup):
    match_id = start(client, "monopoly_go", labels=cup)
    play(client, match_id, moves=6)
    for name, viewer in (("all", {"referee": True}), ("own", {"seat": 1}), ("public", {})):
        Path(name).write_bytes(client.export_record(match_id=match_id, **viewer))
        assert turnlog("events", name, "-o", f"from-{name}").code == 0
    export("--unfinished", "-o", "from-auditor", "--token", server.client_as("auditor").token)
    export("--unfinished", "-o", "from-service", "--token", server.client_as("service").token)
    client.abort_match(match_id=match_id)
    export("-o", "over")

    for source in ("all", "own", "auditor", "service"):
        for table in ("events", "entries"):
            assert rows(f"from-{source}", table) == rows("from-public", table)
    assert not any(row["command"] or row["dice"] for row in rows("from-all", "entries"))
    piles = [
        next(row["pile"] for row in rows(folder, "events") if row["event"] == "pile_shuffled")
        for folder in ("from-all", "over")
    ]
    assert ["shield" in pile for pile in piles] == [False, True]


def test_no_cell_of_a_csv_is_a_formula(client, export, cup):
    given = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "a;=1", "\uff1d1", "a\u202eb", "x-1"]
    for player_id in given:
        resigned(client, player_ids=[player_id, "bo"], labels=cup)

    seats = list(csv.DictReader(export("--table=seats", "--format=csv").out.splitlines()))
    lines = export("--table=seats").out.splitlines()

    assert [row["player_id"] for row in seats[::2]] == [
        "'=1+1", "'+1", "'-1", "'@SUM(A1)", "' =1", "a;'=1", "'\uff1d1", "a\\u202eb", "x-1",
    ]  # fmt: skip
    assert [json.loads(line)["player_id"] for line in lines[::2]] == given


def test_a_plug_ins_events_get_columns_where_it_is_installed(server, client, export, cup):
    resigned(client, game="hands", labels=cup)
    command = [sys.executable, "-m", "turnlog.cli", "events", f"--data={server.data}"]
    flags = [f"--label=cup={cup['cup']}", "--table=entries"]

    done = subprocess.run([*command, *flags], env=environment(), capture_output=True, text=True)

    assert len(done.stdout.splitlines()) == 5, done.stderr
    assert "no game called 'hands'" in export("-o", "tables", code=2).err


def test_a_bad_record_is_named_and_leaves_no_table_and_a_copy_counts_once(turnlog):
    turnlog("simulate", "monza", "--matches=2", "--seed=1", "--out=records")
    good = next(Path("records").iterdir())
    lines = good.read_bytes().splitlines(keepends=True)
    for name, kept in (
        ("cut", lines[:-1]),
        ("gap", lines[:5] + lines[6:]),
        ("end", lines[:5] + lines[-1:]),
    ):
        Path(name).write_bytes(b"".join(kept))
        ran = turnlog("events", name, "records", "-o", "tables")
        assert (ran.code, ran.err.startswith(f"turnlog: {name}: ")) == (2, True)
        assert [path.name for path in Path("tables").glob("[!.]*")] == ["cursor.json"]

    ran = turnlog("events", "records", good, "-o", "tables")

    assert "holds the same match" in ran.err
    assert len(rows("tables", "matches")) == 2
