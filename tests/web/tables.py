"""A person at the table page."""

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support.playing import headers
from turnlog.client.folder import http_url

expect.set_options(timeout=20_000)

OPEN_MOVES = "#table:not([aria-busy=true]) #turn.mine"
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
    lobby = {"player_ids": ["Ana"], "bots": {2: "BOT_STANDARD"}, "host_seat": 1}
    options = {game: SHORT_MATCHES[game]}
    return client.create_match(game=game, options=options, **lobby).match.match_id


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


def shown_seq(tab):
    return int(tab.locator("#table").get_attribute("data-seq"))


def await_entry(tab, seq):
    expect(tab.locator("#table:not([aria-busy=true])")).to_have_attribute("data-seq", str(seq))


def click(tab, seq, target, **how):
    """False if play has moved on. Where seats move at once, the bot can close the decision."""
    try:
        target.click(timeout=5000, **how)
    except PlaywrightTimeout:
        if shown_seq(tab) == seq:
            raise
        return False
    return True


def play_to_the_end(tab):
    """Clicks the board where it offers an answer, and otherwise the first button or form.

    Returns how many moves were clicked on the board, and how many in all.
    """
    on_board = moves = 0
    while tab.wait_for_selector(f"{OPEN_MOVES}, .ranking", state="attached").evaluate(
        "node => node.id === 'turn'"
    ):
        seq = shown_seq(tab)
        if (place := tab.locator(".target:not(.quiet)").first).count() and moves % 3:
            if not click(tab, seq, place, force=True):
                continue
            on_board += 1
            if (asked := tab.locator(".prompt button").first).count():
                click(tab, seq, asked)
        elif not click(tab, seq, tab.locator("#moves button:visible").first):
            continue
        moves += 1
        tab.wait_for_selector(f"#table:not([data-seq='{seq}'])")
    return on_board, moves


def assert_signed_throughout(client, match_id, clicked):
    """A click that comes after the bot has closed the decision makes no move."""
    played = sum(h.actor.seat == 1 and h.HasField("played") for h in headers(client, match_id))
    verdict = client.verify_match(match_id=match_id).verdict
    assert 0 < played <= clicked
    assert (verdict.valid, verdict.seats[0].signed_entries) == (True, played + 2)
    assert verdict.seats[0].dice_by_own_link > 0
