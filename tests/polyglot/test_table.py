import time
from contextlib import ExitStack

import pytest

from tests.games.monopoly.town import town
from tests.polyglot.projects import LANGUAGES
from tests.polyglot.toolchains import BUILD_SECONDS, output_of, started
from tests.support.tricks import start_from
from turnlog.v1 import log_pb2 as log

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

TO_TAX_THEN_JAIL_THEN_PARKING = [1, 3] * 4 + [2, 4] * 4 + [4, 6] * 4
PATIENCE_SECONDS = 90


def short_of_cash():
    """Each seat must mortgage three deeds to pay its tax, so one decision takes three moves."""
    deeds = {"a": (1, 31, 37), "b": (3, 32, 39), "c": (6, 26, 34), "d": (8, 27, 29)}
    return town(seats=4, cash=[0] * 4, round_limit=20, **deeds)


def accepted_moves(client, match_id, others):
    """Plays a seat as the programs in the other languages do: once for each view that awaits it."""
    moved_at, view = time.monotonic(), None
    for message in client.watch(match_id=match_id, after_seq=0, with_views=True):
        for process in others:
            assert process.poll() in (None, 0), output_of(process)
        if not message.HasField("update"):
            assert time.monotonic() - moved_at < PATIENCE_SECONDS, f"nobody answers {view.awaited}"
            continue
        moved_at, view = time.monotonic(), message.update.view
        if any(decision.seat == view.seat for decision in view.awaited):
            yield client.submit(match_id=match_id, command=view.legal_commands[0]).receipt.seq


def test_four_languages_play_one_match_of_monopoly_through_a_crash(
    driver, new_server, turnlog, go_verifier
):
    projects, server = (
        [driver(name) for name in LANGUAGES],
        new_server("--max-connection-seconds=0.5"),
    )
    admin = server.client()
    match_id = start_from(
        admin,
        short_of_cash(),
        player_ids=["python", *LANGUAGES],
        script=TO_TAX_THEN_JAIL_THEN_PARKING,
    )
    python_token, *tokens = (
        admin.create_token(role="ROLE_SEAT", match_id=match_id, seat=seat).token
        for seat in (1, 2, 3, 4)
    )

    with ExitStack() as stack:
        table = {"MATCH": match_id, "TURNLOG_SERVER": server.address}
        others = [
            stack.enter_context(started(project.run, project.folder, TURNLOG_TOKEN=token, **table))
            for project, token in zip(projects, tokens, strict=True)
        ]
        moves = [[]]
        for seq in accepted_moves(server.client(python_token), match_id, others):
            moves[0].append(seq)
            if len(moves[0]) == 10:
                server.crash_and_restart()
        moves += [[int(line) for line in output_of(process).split()] for process in others]

    headers = [item.header for page in admin.read_log() for item in page.items]
    assert headers[-1].result.reason == log.END_REASON_RULES
    for seat, acknowledged in enumerate(moves, 1):
        assert len(acknowledged) > 10
        assert acknowledged == [
            h.seq for h in headers if h.HasField("played") and h.actor.seat == seat
        ]
    key = server.data / "public.key"
    assert turnlog("export", match_id, "-o", "table.jsonl", "--data", server.data).code == 0
    assert turnlog("verify", "table.jsonl", "--key", key).code == 0
    assert go_verifier("record", "table.jsonl", "--key", key).returncode == 0
