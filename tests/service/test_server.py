"""Starting, stopping and logging."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest

from tests.support.playing import headers, someone, start_hands, verdict_on
from tests.support.plugin import ROCK, throw
from tests.support.server import failed_start
from turnlog.client import RuleRefused, Unauthenticated, Unavailable
from turnlog.store.backends.opening import open_database
from turnlog.v1.log_pb2 import END_REASON_ENTRY_LIMIT
from turnlog.v1.match_service_pb2 import SubmitRequest


def test_the_first_start_writes_the_keys_and_keeps_the_private_ones_private(server):
    modes = {path.name: path.stat().st_mode & 0o077 for path in server.data.iterdir()}

    assert [modes[name] for name in ("admin.token", "signing.key", "token.key")] == [0, 0, 0]
    assert len(server.keys()) == 1


def test_a_second_server_on_the_same_folder_is_refused(server):
    assert f"already running on {server.data} at {server.address}" in failed_start(server)
    assert server.client().list_games().games


def test_a_second_server_cannot_share_the_port(server, new_server):
    assert "Is the port in use?" in failed_start(
        new_server(started=False), f"--listen={server.address}"
    )


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--listen=7460", "must be HOST:PORT"),
        ("--live-matches=-1", "--live-matches: must be a positive whole number"),
        ("--log-level=loud", "log_level: must be one of"),
    ],
)
def test_a_bad_setting_is_named(new_server, flag, cause):
    assert cause in failed_start(new_server(started=False), flag)


@pytest.mark.sqlite_only
def test_a_database_from_a_newer_release_is_refused_untouched(new_server):
    server = new_server()
    server.stop()
    database = server.data / "turnlog.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = {path.name: path.read_bytes() for path in server.data.iterdir()}

    assert "schema version 999, from a newer turnlog" in failed_start(server)
    assert {path.name: path.read_bytes() for path in server.data.iterdir()} == before


@pytest.mark.parametrize("name", ["signing.key", "token.key"])
def test_a_node_with_the_wrong_key_or_none_refuses_to_start(server, new_server, name):
    own = new_server()
    own.stop()

    (own.data / name).write_bytes((server.data / name).read_bytes())
    assert f"{name} is not the key that this database uses" in failed_start(own)
    (own.data / name).unlink()
    assert f"{name} cannot be read" in failed_start(own)


def test_replacing_the_token_key_as_the_manual_says_ends_every_token(new_server):
    server = new_server()
    old = server.client()
    server.stop()

    with closing(open_database(server.database, server.data / "turnlog.db")) as database:
        database.change("DELETE FROM settings WHERE name = 'token_key'")
    (server.data / "token.key").write_text("5e" * 32)

    assert server.start().client().list_games().games
    with pytest.raises(Unauthenticated):
        old.list_games()


def test_sigterm_stops_cleanly_under_load_and_answers_all_that_it_took(new_server):
    server = new_server()
    client, busy = server.client(retry_for=0), threading.Event()
    match_id = start_hands(client, target=10**6)
    watch, stream = client.watch(match_id=match_id), client.play()
    next(watch)

    def keep_playing():
        last = 0
        with pytest.raises(Unavailable):  # noqa: PT012
            for n in count():
                last = client.submit(
                    match_id=match_id, seat=n % 2 + 1, command=throw(ROCK)
                ).receipt.seq
                busy.set()
        return last

    with ThreadPoolExecutor(1) as pool:
        acknowledged = pool.submit(keep_playing)
        assert busy.wait(60)
        assert server.stop() == 0

    for ended in (lambda: list(watch), stream.receive):
        with pytest.raises(Unavailable, match="stopping"):
            ended()
    assert [line["event"] for line in server.logs() if line["level"] != "info"] == []
    assert server.logs()[-1]["event"] == "stopped"
    assert len(headers(server.start().client(), match_id)) == acknowledged.result()


def test_each_command_gets_one_log_line_with_its_ids(server, client):
    match_id, request_id = start_hands(client), f'{someone()} "quoted" \u2028'
    with pytest.raises(RuleRefused):
        client.submit(match_id=match_id, seat=2, command=throw(9), request_id=request_id)
    client.submit(match_id=match_id, seat=2, command=throw(ROCK), request_id=request_id)

    lines = [line for line in server.logs() if line.get("request_id") == request_id]

    assert [(x["event"], x["match_id"], x["seat"], x.get("rule"), x.get("seq")) for x in lines] == [
        ("command_refused", match_id, 2, "H-1", None),
        ("command_accepted", match_id, 2, None, 5),
    ]


def test_pretty_logs_escape_what_callers_send(new_server):
    server = new_server("--log-format=pretty")

    server.client().submit_batch([SubmitRequest(match_id="\x1b[2J\nforged", request_id="\x07")])

    log = server.log_text()
    assert "command_refused" in log
    assert not {"\x1b", "\x07"} & set(log)
    assert "\nforged" not in log


def test_a_match_that_reaches_the_entry_limit_ends_with_that_reason(new_server):
    server = new_server("--entry-limit=7")
    client = server.client()
    match_id = start_hands(client)

    replies = [client.submit(match_id=match_id, seat=s, command=throw(s)) for s in (1, 2, 1)]

    result = replies[-1].result
    assert (result.reason, result.ranks, result.winners) == (END_REASON_ENTRY_LIMIT, [2, 1], [])
    assert verdict_on(server, match_id).valid
