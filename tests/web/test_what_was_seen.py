"""A click counts for what the person saw, and a page stays true while things change around it."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.games.test_display import landlords
from tests.support.playing import clock, ended_hands, headers, someone, start, start_hands
from tests.web.tables import await_entry, open_table, press, sit_down
from tests.web.test_console import open_match, sign_in
from tests.web.test_signing import TAKE_BACK, TIE, move, signed_table

__all__ = ["landlords"]


@pytest.fixture
def traders(client, landlords):
    config = landlords.match.head.config
    terms = {"options": config.created.options, "position": config.opening.position}
    return start(client, "monopoly", player_ids=["Ana", "Bo"], **terms)


def after_a_turn(client):
    match_id = start(client, player_ids=["Ana", "Bo"], allowed_proposals=[TAKE_BACK, TIE])
    client.submit(match_id=match_id, seat=1, command={"machi_koro": {"roll": {}}})
    purchase = client.get_view(match_id=match_id, seat=1).view.legal_commands[0]
    client.submit(match_id=match_id, seat=1, command=purchase)
    return match_id


def hold(tab, rpc):
    """Keeps the page's calls from the server, until the test lets each go on."""
    held = []
    tab.route(f"**/{rpc}", lambda route: held.append(route))
    return held


def let_go(tab, route):
    with tab.expect_response(route.request.url) as answer:
        route.continue_()
    answer.value.finished()
    tab.wait_for_timeout(300)


def test_a_proposal_that_was_swapped_is_not_agreed_to_unseen(new_browser, site, client):
    match_id = after_a_turn(client)
    asked = client.propose(match_id=match_id, seat=1, kind=TAKE_BACK).match.proposal
    bo = sit_down(new_browser(), site, match_id, 2)
    bo.get_by_role("button", name="Agree").hover()

    client.answer_proposal(match_id=match_id, seat=1, proposal_id=asked.proposal_id, accept=False)
    await_entry(bo, client.propose(match_id=match_id, seat=1, kind=TIE).match.seq)
    press(bo, "Agree")

    expect(bo.get_by_role("dialog")).to_contain_text("Agree to a tie?")
    assert not client.get_match(match_id=match_id).match.HasField("result")


def test_a_trade_that_was_swapped_is_not_accepted_unseen(new_browser, site, client, traders):
    def send(**command):
        return client.submit(match_id=traders, seat=1, command={"monopoly": command}).receipt.seq

    send(make_offer={"recipient": 2, "give": {"cash": 300}, "take": {"deeds": [6]}})
    bo = sit_down(new_browser(), site, traders, 2)
    bo.get_by_role("button", name="Accept").hover()

    [offer] = client.get_view(match_id=traders).view.state.monopoly.common.offers
    send(withdraw_offer={"id": offer.id})
    seq = send(make_offer={"recipient": 2, "give": {"cash": 3}, "take": {"deeds": [6]}})
    await_entry(bo, seq)
    press(bo, "Accept")

    expect(bo.get_by_role("dialog")).to_contain_text(re.compile(r"\$3(?!0)"))
    assert len(headers(client, traders)) == seq


def test_typing_in_a_trade_goes_on_through_another_seats_move(new_browser, site, client, traders):
    ana = sit_down(new_browser(), site, traders)
    press(ana, "Offer Bo a trade")
    (cash := ana.get_by_label("Cash that you get")).fill("")

    ana.keyboard.type("2")
    client.submit(match_id=traders, seat=2, command={"monopoly": {"mortgage": {"space": 6}}})
    await_entry(ana, 5)
    ana.keyboard.type("50")

    expect(cash).to_have_value("250")


def test_a_typed_amount_takes_the_place_of_the_one_offered(new_browser, site, client):
    options = {"monopoly": {"first_seat": 1}}
    match_id = start(client, "monopoly", options=options, script=[1, 5])
    first, second = (sit_down(new_browser(), site, match_id, seat) for seat in (1, 2))
    press(first, "Roll")
    press(first, "Decline")
    press(second, "Bid")
    expect(second.get_by_label("Your bid")).to_be_focused()

    second.keyboard.type("25")

    expect(second.get_by_label("Your bid")).to_have_value("25")


def test_the_second_click_of_a_double_click_confirms_no_take_back(new_browser, site, client):
    ana = sit_down(new_browser(), site, after_a_turn(client))
    press(ana, "Ask to take back a move")

    ana.get_by_role("button", name="Ask them").hover()
    ana.mouse.down(click_count=2), ana.mouse.up(click_count=2)

    assert ana.get_by_role("dialog").is_visible()


def test_a_second_tab_on_one_invitation_leads_to_the_same_seat(new_browser, site, client):
    match_id = client.create_match(game="monza", seats=2).match.match_id
    invitation, browser = client.create_invitation(match_id=match_id).token, new_browser()
    first, second = (open_table(browser, site, invitation) for _ in range(2))
    for tab in (first, second):
        tab.get_by_label("Your name").fill("Bo")
    held = hold(first, "JoinMatch")

    press(first, "Take a seat")
    press(second, "Take a seat")
    expect(second.locator("#who")).to_have_text("You are Bo")
    held[0].continue_()

    for tab in (first, open_table(browser, site, invitation)):
        expect(tab.locator("#who")).to_have_text("You are Bo")


def test_a_ruling_reaches_an_open_table(new_browser, site, client):
    match_id = ended_hands(client)
    tab = sit_down(new_browser(), site, match_id)
    expect(tab.locator("#headline")).to_have_text("You win!")

    client.record_ruling(match_id=match_id, reason="Both seats were one person.", void_match=True)

    expect(tab.locator("#headline")).to_have_text("The match was declared void")
    expect(tab.locator("#question")).to_have_text("Both seats were one person.")


@pytest.mark.parametrize("error", [-3600, 3600])
def test_the_clock_is_right_on_a_device_whose_time_is_off(new_browser, site, client, error):
    browser = new_browser()
    browser.clock.set_system_time(time.time() + error)

    tab = sit_down(browser, site, start_hands(client, clock=clock(seconds=600)))

    expect(tab.get_by_role("timer").first).to_have_text(re.compile(r"^9:\d\d$"))


def test_signing_goes_on_after_the_browser_has_closed_its_storage(new_browser, site):
    def closing_browser():
        browser = new_browser()
        browser.add_init_script("""{
          const open = indexedDB.open.bind(indexedDB);
          window.opened = [];
          indexedDB.open = (name) => opened[opened.push(open(name)) - 1];
        }""")
        return browser

    _, ana, _ = signed_table(closing_browser, site)

    ana.evaluate("opened.forEach((each) => each.readyState === 'done' && each.result.close())")
    move(ana, "Roll")

    expect(ana.locator("#journal")).to_contain_text("You roll")


def test_enter_in_the_ruling_form_records_nothing_unasked(new_browser, site, client):
    match_id = start_hands(client)
    seq = client.abort_match(match_id=match_id).match.seq
    tab = sign_in(new_browser(), site)
    press(open_match(tab, match_id), "Rule…")

    tab.get_by_label("The reason").fill("Seat 2 was ahead.")
    tab.keyboard.press("Enter")
    expect(tab.get_by_label("Place of seat 1")).to_be_focused()
    tab.get_by_label("Place of seat 1").fill("2")
    tab.get_by_label("Place of seat 2").fill("1")
    tab.keyboard.press("Enter")

    expect(tab.get_by_role("dialog").last).to_contain_text("Won by seat 2")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("dialog")).to_have_count(1)
    assert len(headers(client, match_id)) == seq


def test_a_slow_answer_does_not_swap_the_open_match(new_browser, site, client):
    slow, wanted = start_hands(client), start_hands(client)
    tab = sign_in(new_browser(), site)
    held = hold(tab, "GetMatch")
    tab.get_by_role("link", name=slow[:8]).click()
    expect(tab.get_by_role("dialog")).to_be_visible()
    tab.keyboard.press("Escape")
    tab.get_by_role("link", name=wanted[:8]).click()
    tab.wait_for_timeout(300)

    let_go(tab, held[1])
    let_go(tab, held[0])

    expect(tab.get_by_role("dialog")).to_contain_text(wanted)


def test_show_more_lists_each_match_once(new_browser, site, client):
    player = someone()
    for _ in range(51):
        client.create_match(game="monza", player_ids=[player, ""])
    tab = sign_in(new_browser(), site)
    expect(tab.locator("tbody tr")).to_have_count(50)
    tab.get_by_label("Player", exact=True).fill(player)
    press(tab, "Find")
    expect(tab.get_by_role("button", name="Find")).to_be_enabled()
    held = hold(tab, "ListMatches")

    tab.get_by_role("button", name="Show more").dblclick()
    tab.wait_for_timeout(300)
    for route in held:
        let_go(tab, route)

    expect(tab.locator("tbody tr")).to_have_count(51)


def test_six_seats_of_monza_get_six_cars(new_browser, site):
    tab = sign_in(new_browser(), site)

    tab.get_by_role("radio", name="Monza").check()
    tab.get_by_role("combobox", name="Seats").select_option("6")
    press(tab, "Create the table")

    expect(tab.locator("#links")).to_contain_text("is ready")
