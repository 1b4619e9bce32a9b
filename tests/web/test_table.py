"""The table page in a real browser, against a real server."""

import re
from itertools import cycle

import pytest
from playwright.sync_api import expect

from tests.games.test_display import landlords
from tests.support.playing import clock, eventually, headers, play, start, start_hands
from tests.support.plugin import ROCK, throw
from tests.support.postgres import free_port
from tests.web.conftest import DESKTOP, PHONE
from tests.web.tables import (
    SHORT_MATCHES,
    Wire,
    against_a_bot,
    assert_signed_throughout,
    await_entry,
    confirm,
    open_table,
    play_to_the_end,
    press,
    shown_seq,
    sit_down,
)
from turnlog.audit.records.reading import read_record

__all__ = ["landlords"]

AGREEMENTS = ["PROPOSAL_KIND_TIE", "PROPOSAL_KIND_CALL_OFF", "PROPOSAL_KIND_TAKE_BACK"]


@pytest.mark.timeout(900)
@pytest.mark.parametrize(("game", "size"), [*zip(SHORT_MATCHES, cycle([PHONE, DESKTOP]))])
def test_each_game_is_played_to_its_end_in_sight(new_browser, site, client, axe, game, size):
    """Firefox plays each game at the other size."""
    match_id = against_a_bot(client, game)
    tab = sit_down(new_browser(size), site, match_id)
    tab.wait_for_selector("#turn.mine")
    assert tab.evaluate(axe) == []

    on_board, moves = play_to_the_end(tab, client, match_id)

    result = client.get_match(match_id=match_id).match.result
    assert on_board > 0
    assert_signed_throughout(client, match_id, moves)
    assert tab.inner_text("#headline") == {(1,): "You win!", (2,): "Bot 2 wins"}.get(
        tuple(result.winners), "You and Bot 2 share the win"
    )


def test_a_plug_in_with_no_drawing_is_played_and_keeps_its_secrets(new_browser, site, client):
    match_id = start_hands(client, target=1, player_ids=["Ana", "Bo"])
    ana, bo = (sit_down(new_browser(), site, match_id, seat) for seat in (1, 2))

    ana.locator("#moves button").nth(1).click()
    await_entry(bo, 5)
    assert "shape 2" not in bo.inner_text("#past").lower()
    expect(ana.locator("#headline")).to_have_text("Waiting for Bo")
    bo.locator("#moves button").first.click()

    expect(bo.locator("#headline")).to_have_text("Ana wins")


def test_at_the_end_there_is_a_record_and_a_replay(new_browser, site, client):
    match_id = start(client, "monza")
    browser = new_browser()
    tab = sit_down(browser, site, match_id)
    press(tab, "Resign")
    tab.get_by_role("dialog").get_by_role("button", name="Resign").click()

    with tab.expect_download() as saved:
        press(tab, "Save the record")
    with browser.expect_page() as opened:
        press(tab, "Watch the replay")

    assert read_record(saved.value.path().read_bytes()).lines[-1].entry.header.resigned.seat == 1
    expect(opened.value).to_have_url(re.compile(rf"/viewer#match={match_id}&seq=\d+$"))
    expect(opened.value.locator("svg").first).to_be_visible()
    expect(opened.value.locator("body")).to_contain_text("Seat 1 resigns")


def test_a_trade_is_put_together_on_the_board_and_a_refusal_names_its_rule(
    new_browser, site, client, landlords
):
    config = landlords.match.head.config
    terms = {"options": config.created.options, "position": config.opening.position}
    match_id = start(client, "monopoly", player_ids=["Ana", "Bo"], **terms)
    ana, bo = (sit_down(new_browser(), site, match_id, seat) for seat in (1, 2))

    press(ana, "Offer Bo a trade")
    press(ana, "Send")
    expect(ana.locator("#refusal")).to_contain_text("A trade needs more than cash")
    expect(ana.locator("#refusal")).to_contain_text("Rule MON-47")
    (cash := ana.get_by_label("Cash that you give")).fill("1.000")
    assert "plain digits" in cash.evaluate("(input) => input.validationMessage")
    cash.fill("70")
    press(ana, "Deeds that you get: Reading Railroad")
    client.submit(match_id=match_id, seat=2, command={"monopoly": {"mortgage": {"space": 6}}})
    await_entry(ana, 5)
    press(ana, "Send")

    expect(bo.locator("#journal")).to_contain_text("Ana offers you $70 for Reading Railroad")
    press(bo, "Accept")
    confirm(bo)
    await_entry(ana, 7)
    assert client.get_view(match_id=match_id).view.state.monopoly.common.owners[5] == 1


def test_a_player_who_is_out_or_has_lost_the_seat_is_told_what_to_do(new_browser, site, client):
    match_id = start(client, "monopoly", seats=3)
    lobby = client.create_match(game="monza", player_ids=["Ana", ""]).match.match_id
    out, removed = (sit_down(new_browser(), site, each) for each in (match_id, lobby))

    client.submit(match_id=match_id, seat=1, command={"resign": {}})
    client.leave_match(match_id=lobby, seat=1)

    expect(out.locator("#prompts")).to_contain_text("You can stay and watch the rest.")
    expect(removed.locator("#stopped")).to_contain_text("ask whoever sent you the link")


def test_a_bankrupt_player_is_told_so(new_browser, site, client):
    options = {"monopoly": {"starting_cash": 100, "first_seat": 1}}
    match_id = start(client, "monopoly", seats=4, options=options, script=[1, 3])  # To the tax.
    play(client, match_id, 2)

    tab = sit_down(new_browser(), site, match_id)

    expect(tab.locator("#prompts")).to_contain_text("You are bankrupt.")
    expect(tab.locator("#leaving button")).to_have_count(0)


def test_a_turn_comes_with_a_sound_until_that_is_switched_off(new_browser, site, client):
    browser, match_id = new_browser(), start_hands(client)
    browser.add_init_script("rings = 0; OscillatorNode.prototype.stop = () => rings++")
    tab = sit_down(browser, site, match_id)
    tab.evaluate("rings = 0")

    for seq, is_on in ((4, True), (6, False)):
        tab.get_by_label("Sound at my turn").set_checked(is_on)
        tab.locator("#moves button").first.click()
        await_entry(tab, seq + 1)
        client.submit(match_id=match_id, seat=2, command=throw(ROCK))
        await_entry(tab, seq + 2)
        assert (tab.evaluate("rings"), tab.title()) == (1, "Your turn – Hands")

    tab.reload()
    await_entry(tab, 8)
    expect(tab.get_by_label("Sound at my turn")).not_to_be_checked()


def test_a_tie_is_proposed_declined_and_then_agreed(new_browser, site, client):
    match_id = start(client, "monza", player_ids=["Ana", "Bo"], allowed_proposals=AGREEMENTS)
    ana, bo = (sit_down(new_browser(), site, match_id, seat) for seat in (1, 2))

    press(ana, "Offer a tie")
    expect(bo.locator("#prompts")).to_contain_text("Ana proposes a tie")
    press(bo, "Decline")
    await_entry(bo, 6)
    press(bo, "Offer a tie")
    press(ana, "Agree")
    confirm(ana)

    expect(ana.locator("#headline")).to_have_text("It is a tie")


def test_a_clock_runs_and_a_player_takes_the_seat_back_from_the_bot(new_browser, site, client):
    timed = {"clock": clock(seconds=4, max_timeouts=1), "substitute": "BOT_STANDARD"}
    match_id = start_hands(client, **timed)
    client.submit(match_id=match_id, seat=2, command=throw(ROCK))
    tab = sit_down(new_browser(), site, match_id)
    eventually(lambda: client.get_match(match_id=match_id).match.seats[0].bot)
    client.pause_match(match_id=match_id, note="Back at <i>noon</i>")
    expect(tab.locator("#question")).to_have_text("Back at <i>noon</i>")
    client.resume_match(match_id=match_id)

    expect(tab.get_by_role("timer").first).to_contain_text("0:0")
    press(tab, "Take my seat back")

    eventually(lambda: client.get_match(match_id=match_id).match.seats[0].reclaims)


def test_a_double_tap_makes_one_move(new_browser, site, client):
    match_id = start_hands(client)
    client.submit(match_id=match_id, seat=2, command=throw(ROCK))
    tab = sit_down(new_browser(), site, match_id)
    button = tab.locator("#moves button").first

    button.hover()
    tab.mouse.down(), tab.mouse.up()
    await_entry(tab, 6)
    button.hover()
    tab.mouse.down(click_count=2), tab.mouse.up(click_count=2)
    client.submit(match_id=match_id, seat=2, command=throw(ROCK))

    await_entry(tab, 7)
    assert headers(client, match_id)[-1].actor.seat == 2
    expect(tab.locator("#headline")).to_have_text("Your turn")


def test_a_move_whose_answer_was_lost_counts_once_after_a_reload(new_browser, site, client):
    match_id = start_hands(client)
    client.submit(match_id=match_id, seat=2, command=throw(ROCK))
    wire = Wire(browser := new_browser())
    tab = sit_down(browser, site, match_id)
    wire.on_answer = lambda _: True

    tab.locator("#moves button").first.click()
    expect(tab.locator("#journal li")).to_have_count(6)
    wire.on_answer = lambda _: False
    tab.reload()

    await_entry(tab, 6)
    expect(tab.locator("#moves button").first).to_be_enabled()
    assert (len(headers(client, match_id)), tab.locator("#refusal").is_visible()) == (6, False)
    assert "token" not in tab.url


def test_a_move_made_while_the_network_is_cut_or_the_server_is_down_arrives(
    new_browser, new_server
):
    server, browser = new_server(f"--http-listen=127.0.0.1:{free_port()}"), new_browser()
    client = server.client()
    match_id = start_hands(client)
    tab = sit_down(browser, server, match_id)

    browser.set_offline(True)
    server.crash_and_restart()  # An open socket outlasts the emulated cut.
    tab.locator("#moves button").first.click()
    expect(tab.locator("#connection")).to_be_visible()
    client.submit(match_id=match_id, seat=2, command=throw(ROCK))
    browser.set_offline(False)
    await_entry(tab, 6)
    server.kill()
    tab.locator("#moves button").first.click()
    server.start()

    await_entry(tab, 7)
    expect(tab.locator("#connection")).to_be_hidden()
    assert [header.actor.seat for header in headers(client, match_id)[4:]] == [2, 1, 1]


def test_eight_tabs_on_one_origin_all_follow_and_move_on_their_sockets(new_browser, site, client):
    browser, matches = new_browser(), [start_hands(client) for _ in range(8)]
    tabs = [sit_down(browser, site, match_id) for match_id in matches]
    calls = []
    browser.on("request", lambda request: calls.append(request.url))

    for match_id, tab in zip(matches, tabs, strict=True):
        tab.locator("#moves button").first.click()
        await_entry(tab, 5)
        client.submit(match_id=match_id, seat=2, command=throw(ROCK))

    for tab in tabs:
        await_entry(tab, 6)
    assert calls == []


def test_it_is_played_by_keyboard_alone(new_browser, site, client):
    match_id = start(client, "machi_koro", player_ids=["Ana"], bots={2: "BOT_STANDARD"})
    tab = sit_down(new_browser(), site, match_id)
    for _ in ("More", "the first move"):
        tab.keyboard.press("Tab")

    for _ in range(8):
        expect(tab.locator("#table:not([aria-busy=true]) #turn.mine button:focus")).to_be_visible()
        seq = shown_seq(tab)
        tab.keyboard.press("Enter")
        tab.wait_for_selector(f"#table:not([data-seq='{seq}'])")

    assert sum(h.actor.seat == 1 and h.HasField("played") for h in headers(client, match_id)) == 8


def test_a_spectator_has_no_moves_and_a_bad_link_says_so(new_browser, site, client):
    token = client.create_token(role="ROLE_SPECTATOR", match_id=start(client, "monza")).token
    browser = new_browser()

    tab = open_table(browser, site, token)

    expect(tab.locator("#who")).to_have_text("You are watching")
    assert tab.locator("#actions button, #leaving button, .target").count() == 0
    expect(open_table(browser, site, token[:-3]).locator("#stopped")).to_contain_text("damaged")
