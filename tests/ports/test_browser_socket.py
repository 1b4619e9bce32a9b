"""The TypeScript client's browser entry on the socket, in a real browser."""

import pytest

from tests.support.playing import headers, start
from tests.support.postgres import free_port
from tests.viewer.conftest import browser
from tests.web.test_typescript_client import other_site
from turnlog.common.folder import http_url

__all__ = ["browser", "other_site"]

pytestmark = pytest.mark.slow

CONNECT = """async ([options, matchId]) => {
  const { createClient, responseOf } = await import("/client.js");
  Object.assign(window, { client: createClient(options), responseOf, matchId });
  window.move = (kind) => {
    const game = { case: "machiKoro", value: { kind: { case: kind, value: {} } } };
    return { matchId, command: { game } };
  };
  window.once = async function* (message) { yield message; };
}"""
WATCH_TWICE = """() => {
  const seqsIn = async (responses) => {
    const seqs = [];
    for await (const { kind, receipt } of responses) {
      if (kind.case === "update") seqs.push(Number(receipt.seq));
    }
    return seqs;
  };
  async function* many(request) {
    for await (const { results } of client.watchMany(once({ start: [{ watchId: 1n, request }] }))) {
      yield* results.map(responseOf);
    }
  }
  const [one, other] = [client.watch({ matchId, afterSeq: 3n }), many({ matchId, afterSeq: 2n })];
  window.watched = Promise.all([seqsIn(one), seqsIn(other)]);
}"""
PLAY = """async (kind) => {
  const seqs = [];
  for await (const { results } of client.play(once({ requests: [move(kind)] }))) {
    seqs.push(...results.map((result) => Number(responseOf(result).receipt.seq)));
  }
  return seqs;
}"""


@pytest.fixture
def server(new_server, other_site):
    return new_server(f"--http-listen=127.0.0.1:{free_port()}", f"--allow-origin={other_site}")


@pytest.fixture
def new_tab(browser, server, other_site):
    """A tab with a client, and the lists of its calls by HTTP and of its sockets."""

    def new(token, match_id, **options):
        tab, calls, sockets = browser.new_page(), [], []
        tab.goto(other_site)
        tab.on("request", lambda request: calls.append(request.url.rpartition("/")[2]))
        tab.on("websocket", lambda socket: sockets.append(socket.url))
        options |= {"url": http_url(server.data), "token": token, "socket": True}
        tab.evaluate(CONNECT, [options, match_id])
        return tab, calls, sockets

    return new


def test_all_of_a_pages_streams_share_one_socket_and_outlast_a_crash(server, new_tab):
    admin = server.client()
    match_id = start(admin, "machi_koro")
    token = admin.create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token
    tab, calls, sockets = new_tab(token, match_id, language="zh-Hans", retryForMs=60_000)
    tab.evaluate(WATCH_TWICE)

    refusal = tab.evaluate("client.submit(move('buyNothing')).catch((e) => [e.rule, e.localized])")
    too_large = tab.evaluate(
        "client.submit({ ...move('roll'), requestId: 'x'.repeat(300000) }).catch((e) => e.code)"
    )
    rolled = tab.evaluate(PLAY, "roll")
    before_crash = list(sockets)
    server.kill()
    tab.evaluate("() => { window.sent = client.submit(move('buyNothing')); }")
    server.start()
    resent = tab.evaluate("sent.then(({ receipt }) => Number(receipt.seq))")
    admin.abort_match(match_id=match_id)

    assert (refusal[0], refusal[1].isascii(), too_large) == ("MK-9", False, 3)
    assert (rolled, resent, len(headers(admin, match_id))) == ([5], 6, 7)
    assert tab.evaluate("watched") == [[4, 5, 6, 7], [3, 4, 5, 6, 7]]
    assert calls == ["client.js"]
    assert [url.rpartition("/")[2] for url in before_crash] == [f"socket?match={match_id}"] * 2


def test_a_seat_with_a_key_signs_over_the_socket(server, new_tab):
    admin = server.client()
    match_id = admin.create_match(game="machi_koro", player_ids=["ana"], seats=2).match.match_id
    admin.join_match(match_id=match_id, player_id="bo")
    token = admin.create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token
    tab, calls, _ = new_tab(token, match_id, seatKeys="keys")
    tab.evaluate("client.enrolKey({ matchId }).then(() => {})")
    admin.start_match(match_id=match_id)

    seq = tab.evaluate("""async () => {
      for await (const { kind } of client.watch({ matchId, withViews: true })) {
        const view = kind.case === "update" ? kind.value.view : kind.value;
        const [command] = view.legalCommands ?? [];
        if (command) return Number((await client.submit({ matchId, command })).receipt.seq);
      }
    }""")

    assert headers(admin, match_id)[-1].seq == seq
    assert {"Submit", "Watch"}.isdisjoint(calls)


def test_a_closed_client_and_a_revoked_token_end_a_watch_with_their_errors(server, new_tab):
    admin = server.client()
    match_id = start(admin, "machi_koro")
    issued = admin.create_token(role="ROLE_SPECTATOR", match_id=match_id)
    closing, revoked = (new_tab(issued.token, match_id)[0] for _ in range(2))
    watch = """async () => {
      try { for await (const _ of client.watch({ matchId })) client.close(); }
      catch (error) { return error.reason ?? error.code; }
    }"""

    closed = closing.evaluate(watch)
    admin.revoke_token(token_id=issued.token_id)

    assert (closed, revoked.evaluate(watch)) == (1, "TOKEN_INVALID")
