"""Names on the table page."""

from playwright.sync_api import expect

from tests.web.tables import open_table, press, sit_down

HEART, FARMER = "Bo\U0001fa77", "\U0001f469\u200d\U0001f33e"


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
