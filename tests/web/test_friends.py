"""Friends at a table, with no operator: joining, names, private links and the rematch."""

import pytest
from playwright.sync_api import expect

from tests.web.conftest import PHONE
from tests.web.tables import confirm, open_table, press, sit_down
from tests.web.test_signing import move, signed_table

HEART, FARMER = "Bo\U0001fa77", "\U0001f469\u200d\U0001f33e"


def test_a_friend_joins_by_a_link_and_the_host_starts_with_those_who_came(
    new_browser, site, client
):
    lobby = {"game": "machi_koro", "seats": 4, "player_ids": ["", "Ana"], "host_seat": 2}
    match_id = client.create_match(**lobby).match.match_id
    invitation = client.create_invitation(match_id=match_id, seat=4).token
    host, friends_browser = sit_down(new_browser(), site, match_id, seat=2), new_browser()
    expect(host.locator("#prompts")).to_contain_text("You can start once 2 seats are taken")

    friend = open_table(friends_browser, site, invitation)
    friend.get_by_label("Your name").fill("<b>Bo</b>")
    press(friend, "Take a seat")
    press(host, "Start with 2 of 4")

    expect(friend.locator("#headline")).to_have_text("Waiting for Ana")
    expect(host.locator("#seats .name")).to_have_text(["Ana", "<b>Bo</b>"])
    expect(host.locator("#seats li").last).to_contain_text("guest")
    expect(open_table(friends_browser, site, invitation).locator("#who")).to_have_text(
        "You are <b>Bo</b>"
    )
    expect(open_table(new_browser(), site, invitation).locator("#stopped")).to_be_visible()
    assert client.get_match(match_id=match_id).match.seats[1].entropy


def test_a_guest_is_told_of_a_bad_name_and_the_host_sees_a_good_one_as_typed(new_browser, site):
    admin = site.client()
    lobby = admin.create_match(game="monopoly", seats=3, player_ids=["Ana"], host_seat=1).match
    host = sit_down(new_browser(), site, lobby.match_id)
    guest = open_table(new_browser(), site, admin.create_invitation(match_id=lobby.match_id).token)

    for name, cause in [("\u3164", "blank"), ("Ana\ufe0f", "another name"), ("  ", "blank")]:
        guest.get_by_label("Your name").fill(name)
        press(guest, "Take a seat")
        expect(guest.locator("#refusal")).to_contain_text(cause)
    guest.get_by_label("Your name").fill(HEART + FARMER)
    press(guest, "Take a seat")

    expect(host.locator("#seats .name")).to_have_text(["Ana", HEART + FARMER, "Seat 3"])
    expect(host.locator("#table")).to_be_visible()


def test_no_id_that_a_service_gives_can_take_the_page_down(new_browser, site):
    ids = ["Ana", "Ana\ufe0f", "\u3164", "a\u202eb\uffff", FARMER * 20, "b\U0003fff0"]
    match = site.client().create_match(game="monopoly", player_ids=ids, start=True).match

    tab = sit_down(new_browser(), site, match.match_id)

    shown = ["Ana (1)", "Ana\ufe0f (2)", "Seat 3", "a b", FARMER * 11 + "…", "b\U0003fff0"]
    assert tab.locator("#seats .name").all_text_contents() == shown
    expect(tab.locator("#board svg")).to_be_visible()


def joined(browser, site, match_id, name, seat=0):
    invitation = site.client().create_invitation(match_id=match_id, seat=seat).token
    tab = open_table(browser, site, invitation)
    tab.get_by_label("Your name").fill(name)
    press(tab, "Take a seat")
    expect(tab.locator("#who")).to_have_text(f"You are {name}")
    return tab, invitation


def private_link(tab):
    press(tab, "Get my private link")
    expect(tab.get_by_role("img", name="QR code")).to_be_in_viewport(ratio=1)
    link = tab.locator("dialog input").input_value()
    press(tab.get_by_role("dialog"), "Close")
    expect(tab.get_by_role("button", name="Get my private link")).to_have_count(0)
    return link


@pytest.mark.parametrize("is_signed", [False, True])
def test_the_private_link_leads_back_when_the_browser_has_forgotten_everything(
    new_browser, site, client, is_signed
):
    lobby = {"seats": 2, "bots": {2: "BOT_STANDARD"}, "host_seat": 1, "signed_play": is_signed}
    match_id = client.create_match(game="machi_koro", **lobby).match.match_id
    old, invitation = joined(new_browser(PHONE), site, match_id, "Ana")
    move(old, "Roll")
    link = private_link(old)
    old.close()

    stranger = open_table(new_browser(), site, invitation)
    (new := new_browser().new_page()).goto(link)
    move(new, "Buy nothing")
    move(new, "Roll")

    expect(stranger.locator("#stopped")).to_contain_text("private link")
    assert "#" not in new.url
    client.abort_match(match_id=match_id)
    verdict = client.verify_match(match_id=match_id).verdict
    seat = verdict.seats[0]
    assert (verdict.valid, seat.dice_by_own_link, seat.interventions) == (True, 2 * is_signed, [])


def test_only_one_device_at_a_time_goes_on_signing(new_browser, site):
    _, laptop, _ = signed_table(new_browser, site)
    (phone := new_browser(PHONE).new_page()).goto(private_link(laptop))

    move(phone, "Roll")
    expect(laptop.locator("#stopped")).to_contain_text("Another device has played for your seat")
    press(laptop, "Play on this device again")
    move(laptop, "Buy nothing")

    expect(laptop.locator("#headline")).to_have_text("Waiting for Bo")


def test_a_lobby_whose_host_has_left_is_started_by_a_guest(new_browser, site, client):
    match_id = client.create_match(
        game="monza", player_ids=["Ana", "", "Cy"], host_seat=1
    ).match.match_id
    bo, _ = joined(new_browser(), site, match_id, "Bo")
    expect(bo.locator("#prompts")).to_contain_text("Ana starts the match. If nothing happens for")

    client.leave_match(match_id=match_id, seat=1)
    press(bo, "Start with 2 of 3")

    expect(bo.locator("#journal")).to_contain_text("The match starts.")


def resign(tab):
    press(tab, "Resign")
    confirm(tab)


def test_a_signed_rematch_starts_when_both_have_accepted_and_the_old_link_leads_there(
    new_browser, site, client
):
    match_id, ana, bo = signed_table(new_browser, site, rematch_offers=True)
    resign(ana)

    press(ana, "Offer a rematch")
    expect(ana.locator("#rematch")).to_contain_text("Waiting for Bo to accept")
    expect(bo.locator("#rematch")).to_contain_text("offered by Ana")
    press(bo, "Accept the rematch")

    expect(ana.locator("#headline")).to_have_text("Waiting for Bo")
    move(bo, "Roll")
    again = sit_down(ana.context, site, match_id)
    press(again, "Go to the rematch")
    expect(again.locator("#journal")).to_contain_text("Bo rolls")
    expect(again.locator("#trust-title")).to_have_text("This device signs your moves")


def test_a_rematch_that_is_declined_says_so_and_none_is_offered_unless_allowed(
    new_browser, site, client
):
    terms = {"game": "monza", "player_ids": ["Ana", "Bo"], "start": True}
    allowed, plain = (client.create_match(**terms, rematch_offers=on).match for on in (True, False))
    for match in (allowed, plain):
        client.abort_match(match_id=match.match_id)
    ana, bo = (sit_down(new_browser(), site, allowed.match_id, seat) for seat in (1, 2))

    press(ana, "Offer a rematch")
    press(bo, "Decline")

    expect(ana.locator("#rematch")).to_have_text("The rematch was declined by Bo.")
    expect(sit_down(new_browser(), site, plain.match_id).locator("#rematch")).to_have_count(0)
