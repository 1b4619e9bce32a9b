"""P9: no player loses time to a disk, a clock or a background task of the server's."""

import time
from pathlib import Path

import pytest

from tests.support import stepped_clock
from tests.support.playing import clock, eventually, headers, start_hands, until_over, verdict_on
from tests.support.plugin import ROCK, throw
from tests.support.postgres import run_sql
from turnlog.client import Unavailable
from turnlog.v1 import log_pb2 as log

METRICS = "--metrics-listen=127.0.0.1:0"
HOUR = 3600

# As on a full disk, rows can be changed in place, but the log cannot grow.
FILL_DISK = """
    CREATE FUNCTION public.fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device';
    END $$;
    CREATE TRIGGER disk AFTER INSERT ON entries EXECUTE FUNCTION public.fail();
"""


def credits(client, match_id):
    entries = headers(client, match_id)
    return [h.credited.downtime.ToMilliseconds() for h in entries if h.HasField("credited")]


@pytest.mark.postgres_only
def test_a_full_disk_is_an_outage_on_every_node_and_costs_no_player_a_move(new_node):
    tried, bystander = new_node(METRICS), new_node(METRICS)
    began = time.monotonic()
    match_id = start_hands(bystander.client(), clock=clock(seconds=4, max_timeouts=1))
    run_sql(tried.database, FILL_DISK)

    with pytest.raises(Unavailable):
        tried.client(retry_for=0).submit(match_id=match_id, seat=1, command=throw(ROCK))
    full_since = time.monotonic()
    eventually(lambda: not tried.is_serving() and not bystander.is_serving(), seconds=20)
    assert bystander.metrics()["turnlog_database_up"] == 0
    time.sleep(max(0, full_since + 4.5 - time.monotonic()))
    full_for = time.monotonic() - full_since
    run_sql(tried.database, "DROP TRIGGER disk ON entries")

    client = bystander.client()
    client.submit(match_id=match_id, seat=1, command=throw(ROCK))
    [move] = [h for h in headers(client, match_id)[4:] if not h.HasField("credited")]
    assert move.actor.kind == log.ACTOR_KIND_SEAT
    assert full_for <= sum(credits(client, match_id)) / 1000 <= time.monotonic() - began
    eventually(lambda: tried.is_serving() and bystander.is_serving())
    assert tried.metrics()["turnlog_outage_seconds_total"] >= full_for
    assert run_sql(tried.database, "SELECT 1 FROM entries WHERE topic = 'trial'") == []


@pytest.fixture
def on_a_wrong_clock(new_server, tmp_path):
    """A server, and a function that sets how many seconds its wall clock is off."""
    error = tmp_path / "clock-error"

    def set_error(seconds):
        scratch = error.with_suffix(".next")
        scratch.write_text(str(seconds))
        scratch.replace(error)

    set_error(0)
    server = new_server(METRICS, started=False, CLOCK_ERROR=str(error))
    python, _, _, *arguments = server.command()
    server.command = lambda: [python, Path(stepped_clock.__file__), *arguments, listen(server)]
    return server.start(), set_error


def listen(server):
    return f"--listen={server.address}"


def steps(server):
    return [round(line["seconds"]) for line in server.logs() if line["event"] == "clock_stepped"]


@pytest.mark.sqlite_only
def test_a_clock_that_is_an_hour_fast_for_a_while_changes_no_deadline(on_a_wrong_clock):
    server, set_error = on_a_wrong_clock
    client = server.client()
    match_id = start_hands(client, clock=clock(seconds=600))
    before = client.get_view(match_id=match_id).view

    set_error(HOUR)
    eventually(lambda: steps(server) == [HOUR], seconds=20)
    assert server.metrics()["turnlog_clock_skew_seconds"] == pytest.approx(-HOUR, abs=1)
    set_error(0)
    eventually(lambda: steps(server) == [HOUR, -HOUR])

    assert [client.get_view(match_id=match_id).view for _ in range(3)] == [before] * 3
    server.crash_and_restart()
    assert until_over(client, start_hands(client, clock=clock(seconds=0.1, max_timeouts=1))).rule
    assert len(credits(client, match_id)) == 1, "only the restart is credited"
    assert credits(client, match_id)[0] < 600_000


@pytest.mark.sqlite_only
def test_an_outage_is_credited_after_the_clock_was_put_back(on_a_wrong_clock):
    server, set_error = on_a_wrong_clock
    client = server.client()
    match_id = start_hands(client, clock=clock(seconds=600))
    set_error(-HOUR)
    eventually(lambda: steps(server) == [-HOUR], seconds=20)

    server.kill()
    time.sleep(1)
    server.start()

    [credit] = credits(client, match_id)
    assert 1000 <= credit < 600_000
    assert verdict_on(server, match_id).valid


@pytest.mark.postgres_only
def test_a_failing_background_task_is_logged_counted_and_shown_until_it_works(new_server):
    server = new_server(METRICS)
    failures = 'turnlog_background_failures_total{task="deadlines"}'
    assert server.metrics()[failures] == server.metrics()["turnlog_errors_logged_total"] == 0

    run_sql(server.database, "ALTER TABLE listing RENAME due_time TO damaged")

    eventually(lambda: not server.is_serving(), seconds=20)
    assert server.status_page("/ready")[0] == 503
    assert server.metrics()[failures] >= 1
    assert server.metrics()["turnlog_errors_logged_total"] >= 1
    [line, *_] = [line for line in server.logs() if line["event"] == "background_work_failed"]
    assert (line["work"], "due_time" in line["error"]) == ("deadlines", True)

    run_sql(server.database, "ALTER TABLE listing RENAME damaged TO due_time")
    eventually(server.is_serving)
