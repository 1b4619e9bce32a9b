"""Looks at what a store holds, and at all that a caller can read of a match."""

import json
import signal
import subprocess
from pathlib import Path

from tests.support.damage import query
from tests.support.playing import eventually, verdict_on
from tests.support.plugin import GAMES
from tests.support.server import audit, environment
from turnlog.audit.records.reading import read_record
from turnlog.audit.verify import verify

AT_ONCE = "--archive-after=0s"


def rows_of(server, match_id):
    sql = "SELECT count(*) FROM entries WHERE originator_id = ?"
    return query(server, sql, match_id)[0][0]


def await_removal(server, *match_ids):
    """Until only the last entry of each is left."""
    eventually(lambda: all(rows_of(server, match_id) == 1 for match_id in match_ids))
    eventually(lambda: not query(server, "SELECT 1 FROM purges"))


def restarted(server, *flags, **env):
    server.stop()
    server.flags = flags
    return server.start(**env)


def feed(client, **request):
    return [item for page in client.read_log(**request) for item in page.items]


def every_read(server, match_id):
    client = server.client()
    seq = client.get_match(match_id=match_id).match.seq
    record = read_record(client.export_record(match_id=match_id, with_labels=True))
    assert verify(record, GAMES, server.keys()).valid
    return {
        "match": client.get_match(match_id=match_id),
        "views": [client.get_view(match_id=match_id, seq=n, seat=1) for n in (4, seq // 2, seq)],
        "entries": client.list_entries(match_id=match_id, page_size=1000),
        "a page": client.list_entries(match_id=match_id, after_seq=2, page_size=2).entries[:],
        "record": [(line.entry.header_bytes, line.entry.body_bytes) for line in record.lines],
        "texts": record.texts,
        "watch": list(client.watch(match_id=match_id, after_seq=0)),
        "proof": client.get_inclusion_proof(match_id=match_id, seq=3, size=seq).hashes[:],
        "verdict": client.verify_match(match_id=match_id).verdict.valid,
        "listing": client.list_matches(with_terms=True).matches[:],
        "feed": feed(client, with_bytes=True, with_events=True, with_labels=True),
        "notices": feed(client, notices_only=True),
        "results": feed(client, results_only=True, with_seats=True),
    }


def audits(server, *flags):
    """The reports on the database, and on the server."""
    token = (server.data / "admin.token").read_text().strip()
    ways = server.store_flags(), [f"--server={server.address}", f"--token={token}"]
    ran = [audit(*way, "--json", *flags) for way in ways]
    assert all(each.stdout for each in ran), [each.stderr for each in ran]
    return [json.loads(each.stdout) for each in ran]


def is_sound(server, match_id):
    return verdict_on(server, match_id).valid


def run_until_killed(server, step):
    """The server is killed as it enters the function with that name."""
    python, _, _, *arguments = server.command()
    command = [python, "-P", Path(__file__).with_name("doomed.py"), step, *arguments]
    ran = subprocess.run(command, env=environment(**server.env), capture_output=True, timeout=60)
    assert ran.returncode == -signal.SIGKILL, ran.stderr
