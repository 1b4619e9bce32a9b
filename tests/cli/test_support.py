"""What docs/guides/disputes.md tells support staff to do, with their own token."""

import json
import re
import time

import pytest

from tests.support.playing import play, someone, start


@pytest.fixture
def support(server, turnlog):
    where = ["--server", server.address]
    issued = turnlog("token", *where, "--data", server.data, "--role=support", "--subject=desk-7")

    def run(*arguments, code=0):
        ran = turnlog(*arguments, *where, "--token", issued.out.strip())
        assert ran.code == code, ran.err
        return ran.out + ran.err

    return run


def test_support_can_take_a_dispute_from_the_search_to_the_ruling(client, support):
    ana = someone()
    match_id = start(client, player_ids=[ana, "bo"])
    play(client, match_id, moves=4)

    assert match_id in support("matches", "--player", ana, "--around", "now")
    assert support("pause", match_id.upper(), "--note=Looking.") == "Entry 9: Play is paused.\n"
    assert client.get_match(match_id=match_id).match.note == "Looking."
    assert support("resume", match_id) == "Entry 10: Play goes on.\n"
    assert "turnlog: " in support("resume", match_id, code=2)
    assert "calls the match off" in support("abort", match_id, "--note=Our fault.")
    support("ruling", match_id, "--winner=2", "--reason=Seat 1 had help.")
    support("export", match_id, "-o", "match.jsonl")
    support("fork", match_id, "--at=6")
    support("checkpoint", "-o", "kept.checkpoint")

    told = support("replay", match_id)
    assert "a support token" in told
    assert "desk-7" in told
    assert client.verify_match(match_id=match_id).verdict.valid


def test_idle_finds_the_stuck_match_and_says_whom_it_waits_for(client, support):
    labels = {"cup": someone()}
    stuck, moving, over = (start(client, player_ids=["ana", "bo"], labels=labels) for _ in range(3))
    client.abort_match(match_id=over)
    time.sleep(0.5)
    divide = time.time()
    time.sleep(0.5)
    play(client, moving, moves=1)

    search = ["matches", "--label", f"cup={labels['cup']}"]
    titles, row = support(*search, f"--idle={time.time() - divide:.3f}s").splitlines()

    cells = dict(zip(re.split("  +", titles), re.split("  +", row), strict=False))
    match = client.get_match(match_id=stuck).match
    seat = match.seats[match.awaited[0].seat - 1]
    assert (cells["MATCH"], cells["AWAITED"]) == (stuck, f"{seat.seat}:{seat.player_id} (roll)")
    assert cells["LAST ENTRY (UTC)"] == f"{match.update_time.ToDatetime():%Y-%m-%d %H:%M:%S}"
    assert json.loads(support(*search, "--idle=1h", "--json")) == []
