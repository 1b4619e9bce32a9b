import json
import signal
from datetime import timedelta

import pytest

from tests.support.playing import eventually, start_hands
from turnlog.client import Unauthenticated
from turnlog.server.auth.tokens import Caller, Tokens
from turnlog.v1.admin_service_pb2 import ROLE_ADMIN


def works(server, token):
    try:
        return bool(server.client(token, retry_for=5).get_caller().role)
    except Unauthenticated:
        return False


def service_token(server):
    return server.client().create_token(role="ROLE_SERVICE", subject="web").token


def made_with_the_file(server):
    """What someone who has only token.key can make."""
    key = (server.data / "token.key").read_bytes().strip()
    return Tokens(key, lambda: 0).issue(Caller(ROLE_ADMIN, "copy", "0" * 24, 2**45))


def test_earlier_tokens_last_for_the_overlap_and_a_later_rotation_can_cut_it(new_server, turnlog):
    server = new_server()
    first, copied = service_token(server), made_with_the_file(server)
    watch = server.client(first).watch(match_id=(match_id := start_hands(server.client())))
    next(watch)

    ran = turnlog("rotate-token-key", "--data", server.data, "--overlap=1h", "--json")

    second, end = service_token(server), json.loads(ran.out)["overlap_end_time"]
    assert [works(server, token) for token in (first, copied, second)] == [True] * 3
    assert server.client(first).get_caller().expire_time.ToJsonString() == end

    own = server.client().rotate_token_key(overlap=timedelta(0)).token

    tokens = (first, copied, second, own, service_token(server))
    assert [works(server, token) for token in tokens] == [False, False, False, True, True]
    server.client().abort_match(match_id=match_id)
    with pytest.raises(Unauthenticated, match="has been replaced"):
        list(watch)
    server.crash_and_restart()
    assert [works(server, token) for token in tokens] == [False, False, False, True, True]


@pytest.mark.sqlite_only
def test_an_overlap_runs_out_and_is_never_lengthened(new_server):
    server, stranger = new_server(), new_server()
    first = service_token(server)

    server.client().rotate_token_key(overlap=timedelta(seconds=2))
    server.client().rotate_token_key(overlap=timedelta(days=30))

    eventually(lambda: not works(server, first), 10)
    assert not works(stranger, service_token(server))


def test_one_call_reaches_every_node_even_one_that_was_paused(new_node):
    one, two, paused = new_node(), new_node(), new_node()
    old = service_token(two)

    paused.process.send_signal(signal.SIGSTOP)
    try:
        new = one.client().rotate_token_key(overlap=timedelta(0)).token
    finally:
        paused.process.send_signal(signal.SIGCONT)

    assert works(paused, new)
    assert two.client(new, retry_for=0).list_games().games
    assert [works(node, old) for node in (one, two, paused)] == [False] * 3
    for node in (two, paused):
        eventually(lambda node=node: works(one, (node.data / "admin.token").read_text()))
