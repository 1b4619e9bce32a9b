"""Vacations, forced moves, given time and playing on, from the table and the console."""

import re

from playwright.sync_api import expect

from tests.support.playing import clock, ended_hands, headers, someone, start, start_hands
from tests.web.tables import press, sit_down
from tests.web.test_console import open_match, sign_in
from tests.web.test_signing import signed_table

DAY = 86_400
SLOW = {"per_turn": {"seconds": 3 * DAY}, "vacation": {"seconds": 14 * DAY}}


def test_a_seat_with_a_key_goes_on_vacation_and_comes_back(new_browser, site, client):
    match_id, ana, bo = signed_table(new_browser, site, clock=SLOW)
    row = bo.locator("#seats li").first
    expect(row).to_contain_text("14 days of vacation left")

    press(ana, "Go on vacation")
    expect(row).to_contain_text("away until")
    expect(row.locator(".clock")).to_contain_text(re.compile("16 days 23 hr|17 days"))
    press(ana, "Come back")

    expect(row).to_contain_text(re.compile("(13 days 23 hr|14 days) of vacation left"))
    expect(ana.get_by_role("button", name="forced moves")).to_have_count(0)
    client.abort_match(match_id=match_id)
    verdict = client.verify_match(match_id=match_id).verdict
    assert (verdict.valid, verdict.seats[0].signed_entries) == (True, 4)


def test_forced_moves_are_switched_on_and_off_and_are_not_your_turn(new_browser, site, client):
    match_id = start(client, "machi_koro")
    tab = sit_down(new_browser(reduced_motion="no-preference"), site, match_id)
    assert tab.title().startswith("Your turn")
    tab.evaluate("""() => {
      window.turns = [];
      const note = () => turns.push([table.dataset.seq, turn.classList.contains("mine")]);
      new MutationObserver(note).observe(table, { attributeFilter: ["data-seq"] });
    }""")

    press(tab, "Make forced moves for me")
    expect(tab.locator("#journal")).to_contain_text("You roll")
    press(tab, "Stop making forced moves")

    expect(tab.get_by_role("button", name="Make forced moves for me")).to_be_visible()
    assert not client.get_match(match_id=match_id).match.seats[0].forced_moves
    forced = {str(h.seq) for h in headers(client, match_id) if any(d.forced for d in h.awaited)}
    assert {is_mine for seq, is_mine in tab.evaluate("turns") if seq in forced} == {False}


def test_support_gives_a_player_time(new_browser, site, client):
    match_id = start_hands(client, clock=clock(seconds=600))
    dialog = open_match(sign_in(new_browser(), site, "support"), match_id)

    press(dialog, "Give time…")
    dialog.get_by_role("combobox", name="Seat").select_option("2")
    dialog.get_by_label("How much").fill("3")
    dialog.get_by_label("Unit").select_option(label="Hours")
    press(dialog, "Give the time")

    expect(dialog).to_contain_text("at entry 5")
    assert [c.bank.seconds for c in client.get_view(match_id=match_id).view.clocks] == [0, 10_800]


def test_support_lets_the_same_players_play_on_from_the_entry_in_an_address(
    new_browser, site, client
):
    players = [someone(), someone()]
    match_id = ended_hands(client, player_ids=players)
    tab = sign_in(new_browser(), site, "support")

    tab.goto(f"{tab.url}#match={match_id}&seq=4")
    tab.reload()
    with tab.context.expect_page() as viewer:
        press(tab, "Open entry 4 in the viewer")
    viewer.value.wait_for_url(f"**/viewer#match={match_id}&seq=4")
    press(tab := viewer.value, "Play on from this entry")
    press(tab, "Play on from an entry…")
    tab.get_by_label("Shuffle what nobody had seen").uncheck()
    press(tab, "Play on with the same players")

    expect(tab.get_by_role("dialog")).to_contain_text("Running")
    fork = client.get_match(match_id=tab.url.partition("#match=")[2]).match
    assert fork.match_id != match_id
    assert [seat.player_id for seat in fork.seats] == players


def test_a_table_is_started_with_a_clock_for_each_turn_and_a_vacation(new_browser, site, client):
    tab, name = sign_in(new_browser(), site), someone()[:20]

    tab.get_by_label("Your name").fill(name)
    tab.get_by_role("combobox", name="Clock").select_option(label="3 days a turn")
    tab.get_by_role("combobox", name="Vacation").select_option(label="2 weeks")
    press(tab, "Create the table")
    expect(tab.locator("#links")).to_contain_text("is ready")

    [found] = client.list_matches(player_id=name).matches
    expect(open_match(tab, found.match_id)).to_contain_text("3 days a turn and a vacation of 14")
