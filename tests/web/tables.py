"""A person at the table page."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.playing import eventually, headers
from turnlog.common.folder import http_url
from turnlog.v1.match_service_pb2 import SocketRequest, SocketResponse

expect.set_options(timeout=20_000)

SIGHT = Path(__file__).with_name("sight.js").read_text("utf-8").partition("\n")[2]
SHORT_MATCHES = {
    "aeroplane_chess": {"launch_rolls": "LAUNCH_ROLLS_EVEN"},
    "machi_koro": {},
    "monopoly": {"round_limit": 8},
    "monopoly_go": {},
    "monopoly_space": {"round_limit": 8},
    "monza": {},
}


def against_a_bot(client, game):
    """The page starts it, once it has enrolled its key."""
    lobby = {
        "player_ids": ["Ana"],
        "bots": {2: "BOT_STANDARD"},
        "host_seat": 1,
        "signed_play": True,
    }
    options = {game: SHORT_MATCHES[game]}
    return client.create_match(game=game, options=options, **lobby).match.match_id


class Wire:
    """Stands between a browser's sockets and the server. A hook may change what it is given, and
    holds it back by returning True."""

    def __init__(self, browser):
        self.on_move = self.on_answer = lambda _: False
        browser.route_web_socket("**/socket*", self._connect)

    def answer(self, **result):
        self._page.send(SocketResponse(play={"results": [result]}).SerializeToString())

    def _connect(self, page):
        self._page, server = page, page.connect_to_server()

        def up(data):
            if not any(map(self.on_move, SocketRequest.FromString(data).play.requests)):
                server.send(data)

        def down(data):
            message = SocketResponse.FromString(data)
            if any(map(self.on_answer, message.play.results)):
                message.ClearField("play")
            page.send(message.SerializeToString())

        page.on_message(up)
        server.on_message(down)


def open_table(browser, server, token):
    tab = browser.new_page()
    tab.goto(f"{http_url(server.data)}/table#token={token}")
    return tab


def sit_down(browser, server, match_id, seat=1):
    token = server.client().create_token(role="ROLE_SEAT", match_id=match_id, seat=seat).token
    tab = open_table(browser, server, token)
    expect(tab.locator("#table")).to_be_visible()
    return tab


def press(tab, name):
    tab.get_by_role("button", name=name).first.click()


def confirm(tab):
    tab.locator("dialog .danger").click()


def shown_seq(tab):
    return int(tab.locator("#table").get_attribute("data-seq"))


def open_moves_at(seq):
    return f"#table[data-seq='{seq}']:not([aria-busy=true]):has(#journal li) #turn.mine"


def await_entry(tab, seq):
    expect(tab.locator("#table:not([aria-busy=true])")).to_have_attribute("data-seq", str(seq))


def turns(client, match_id):
    """The latest entry's seq, each time that play waits for seat 1 alone, until the match is over.

    Where seats move at once, a click that did not wait for the bot could come after its win.
    """

    def at_rest():
        match = client.get_match(match_id=match_id).match
        is_alone = [decision.seat for decision in match.awaited] == [1]
        return match if is_alone or match.HasField("result") else None

    while not (match := eventually(at_rest)).HasField("result"):
        yield match.seq


def play_to_the_end(tab, client, match_id):
    """Answers from a place's card where the board offers that, or else by the first button.

    Returns how many moves were made on the board, and how many in all.
    """
    on_board = moves = 0
    for seq in turns(client, match_id):
        tab.wait_for_selector(open_moves_at(seq), state="attached")
        assert tab.evaluate(SIGHT) == []
        if (place := tab.locator(".target:not(.quiet)").first).count() and moves % 3:
            place.evaluate("(node) => node.scrollIntoView()")
            place.click(force=True)
            on_board += 1
            tab.locator("#place .move, #moves .form .primary").last.click()
        else:
            tab.locator("#moves button:visible").first.click()
        if (asked := tab.locator("dialog .danger")).count():
            asked.click()
        moves += 1
        tab.wait_for_selector(f"#table:not([data-seq='{seq}'])")
    tab.wait_for_selector(".ranking", state="attached")
    return on_board, moves


def assert_signed_throughout(client, match_id, moves):
    verdict = client.verify_match(match_id=match_id).verdict
    assert (verdict.valid, verdict.seats[0].signed_entries) == (True, moves + 2)
    assert verdict.seats[0].dice_by_own_link > 0
    assert moves == sum(
        h.actor.seat == 1 and h.HasField("played") for h in headers(client, match_id)
    )
