"""What the table page makes of the scene, the question and the panels, and of other languages."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.playing import eventually, play, start
from tests.support.postgres import free_port
from tests.web.conftest import PHONE
from tests.web.tables import await_entry, confirm, open_table, press, shown_seq, sit_down
from tests.web.test_signing import move
from turnlog.common.folder import http_url

PLAYERS = {"player_ids": ["Ana", "Bo"]}
FIGURES = "#seats :is(.purse strong, .facts)"
DRAWN = """() => [...document.querySelectorAll("[data-part]")]
  .map((part) => [part.dataset.part, part.getAttribute("transform"), part.innerHTML])"""
FILLS = "(all) => [...new Set(all.map((spot) => getComputedStyle(spot).fill))]"
NOTE_MOTION = """() => {
  const { animate } = Element.prototype;
  window.moved = {};
  Element.prototype.animate = function (stops, timing) {
    moved[this.closest("[data-part]").dataset.part] = stops.transform.length;
    return animate.call(this, stops, timing);
  };
}"""
NOTE_STEPS = """() => {
  window.drawn = [];
  const note = () => {
    if (drawn.at(-1) !== table.dataset.seq) drawn.push(table.dataset.seq);
    requestAnimationFrame(note);
  };
  note();
}"""


def seq_of(client, match_id):
    return client.get_match(match_id=match_id).match.seq


@pytest.mark.parametrize("game", ["machi_koro", "monopoly", "aeroplane_chess"])
def test_parts_are_kept_and_add_up_to_what_a_reload_shows(new_browser, site, client, game):
    match_id = start(client, game, **PLAYERS)
    tab = sit_down(new_browser(), site, match_id)
    drawing = tab.query_selector("#board > svg")

    play(client, match_id, 45)
    await_entry(tab, seq_of(client, match_id))
    drawn, panels = tab.evaluate(DRAWN), tab.locator(FIGURES).all_inner_texts()
    assert drawn
    assert drawing.evaluate("(node) => node.isConnected")
    expect(tab.locator("#journal li").last).to_be_in_viewport(ratio=0.9)
    tab.reload()

    await_entry(tab, seq_of(client, match_id))
    assert (tab.evaluate(DRAWN), tab.locator(FIGURES).all_inner_texts()) == (drawn, panels)
    expect(tab.locator("#journal li")).to_have_count(30)
    assert tab.locator("#seats .badge svg").count() == 2


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_dice_roll_a_piece_travels_and_its_way_and_money_are_marked(
    new_browser, site, client, motion
):
    terms = {"options": {"monopoly": {"first_seat": 1}}, "script": [1, 3]}
    tab = sit_down(new_browser(reduced_motion=motion), site, start(client, "monopoly", **terms))
    tab.evaluate(NOTE_MOTION)

    press(tab, "Roll")

    expect(tab.locator("#seats .gain")).to_have_text("−$200")
    assert len(tab.locator("#last-move polyline").last.get_attribute("points").split()) == 5
    moved = tab.evaluate("moved")
    if motion == "reduce":
        assert moved == {}
    else:
        assert (moved["pawn 1"], "die 0" in moved, "die 1" in moved) == (5, True, True)


def test_every_step_of_the_bots_is_drawn_unless_it_is_skipped(new_browser, site, client):
    bots = dict.fromkeys((2, 3), "BOT_STANDARD")
    match_id = start(client, "machi_koro", player_ids=["Ana"], bots=bots, script=[5] * 9)
    tab = sit_down(new_browser(follows_bots=True), site, match_id)
    first = shown_seq(tab)
    tab.evaluate(NOTE_STEPS)

    press(tab, "Roll")
    press(tab, "Buy nothing")
    await_entry(tab, first + 6)
    eventually(lambda: tab.evaluate("drawn") == [str(seq) for seq in range(first, first + 7)])
    tab.get_by_label("Bots' steps").select_option("slow")
    press(tab, "Roll")
    press(tab, "Buy nothing")
    press(tab, re.compile("Skip [34] steps"))

    await_entry(tab, first + 12)
    assert len(tab.evaluate("drawn")) < 13


def test_pointing_at_a_move_outlines_its_way_and_tints_nothing(new_browser, site, client):
    match_id = start(client, "monza", **PLAYERS)
    while not (ways := ways_of(client, match_id)):
        play(client, match_id, 1)
    seat = client.get_match(match_id=match_id).match.awaited[0].seat
    tab = sit_down(new_browser(), site, match_id, seat)

    tab.locator(".target").first.click(force=True)
    (button := tab.locator("#place .move").last).hover()

    lit = tab.locator("[data-way]").evaluate_all("(all) => all.map((each) => each.dataset.place)")
    assert tab.locator(".spot").evaluate_all(FILLS) == ["rgba(0, 0, 0, 0)"]
    assert set(lit) == ways[button.inner_text()]


def view_of(client, match_id):
    seat = client.get_match(match_id=match_id).match.awaited[0].seat
    display = {"questions": True, "forms": True}
    return client.get_view(match_id=match_id, seat=seat, display=display).view


def ways_of(client, match_id):
    view = view_of(client, match_id)
    choices = [choice for form in view.forms for field in form.fields for choice in field.choices]
    return {each.label: set(each.path) for each in (*view.actions, *choices) if each.path}


def test_a_costly_answer_is_confirmed_first(new_browser, site, client):
    options = {"monopoly": {"first_seat": 1, "starting_cash": 100}}
    match_id = start(client, "monopoly", options=options, script=[1, 2, 1, 3, 1, 2], **PLAYERS)
    while not (costly := [a for a in view_of(client, match_id).actions if a.confirmation]):
        play(client, match_id, 1)
    tab = sit_down(new_browser(), site, match_id, view_of(client, match_id).seat)
    seq = shown_seq(tab)

    press(tab, costly[0].label)
    expect(tab.get_by_role("dialog")).to_be_visible()
    press(tab, "Cancel")
    assert seq_of(client, match_id) == seq
    press(tab, costly[0].label)
    confirm(tab)

    await_entry(tab, seq + 1)


def test_after_a_long_break_it_does_not_replay_the_match(new_browser, new_server):
    server, browser = new_server(f"--http-listen=127.0.0.1:{free_port()}"), new_browser()
    client = server.client()
    match_id = start(client, "machi_koro", **PLAYERS)
    tab = sit_down(browser, server, match_id)

    browser.set_offline(True)
    server.crash_and_restart()
    play(client, match_id, 80)
    browser.set_offline(False)

    await_entry(tab, seq_of(client, match_id))
    eventually(lambda: 30 <= tab.locator("#journal li").count() <= 35)


def test_the_journal_stays_where_the_player_has_scrolled_it(new_browser, site, client):
    match_id = start(client, "machi_koro", **PLAYERS)
    play(client, match_id, 30)
    tab = sit_down(new_browser(), site, match_id)

    expect(tab.locator("#journal li")).to_have_count(30)
    tab.locator("#journal").hover()
    tab.mouse.wheel(0, -5000)
    eventually(lambda: tab.locator("#journal").evaluate("(list) => list.scrollTop") == 0)
    play(client, match_id, 2)

    await_entry(tab, seq_of(client, match_id))
    assert tab.locator("#journal").evaluate("(list) => list.scrollTop") == 0


def test_looking_at_a_place_never_acts(new_browser, site, client):
    match_id = start(client, "machi_koro", **PLAYERS)
    tab = sit_down(new_browser(), site, match_id)
    seq = shown_seq(tab)
    press(tab, "Roll")
    await_entry(tab, seq + 1)
    view = client.get_view(
        match_id=match_id, seat=1, display={"questions": True, "seat_names": ["Ana", "Bo"]}
    ).view
    expect(tab.locator("#question")).to_have_text(view.questions[0].text)

    tab.locator("#board").get_by_role("button", name="Wheat Field").first.click()
    expect(tab.locator("#place h3")).to_have_text("Wheat Field")
    assert seq_of(client, match_id) == seq + 1
    tab.locator("#place .move").click()

    expect(tab.locator("#journal li").last).to_contain_text("Wheat Field")
    expect(tab.locator("#place")).to_be_hidden()
    tab.get_by_text("How to play").click()
    expect(tab.locator("#how-text p")).to_have_text(
        client.get_game(game="machi_koro").game.how_to_play[:]
    )


def test_a_take_back_says_what_it_would_undo(new_browser, site, client):
    match_id = start(client, "machi_koro", allowed_proposals=["PROPOSAL_KIND_TAKE_BACK"], **PLAYERS)
    ana, bo = (sit_down(new_browser(), site, match_id, seat) for seat in (1, 2))
    move(ana, "Roll")
    move(ana, "Buy nothing")
    press(ana, "Ask to take back")

    expect(ana.locator("dialog .undone")).to_contain_text(re.compile("You .*nothing"))
    press(ana, "Ask them")

    expect(bo.locator("#prompts .undone")).to_contain_text(re.compile("Ana .*nothing"))


def test_a_narrow_screen_gets_the_compact_scene(new_browser, site, client):
    match_id = start(client, "machi_koro", **PLAYERS)
    tab = sit_down(new_browser(), site, match_id)
    scene = client.get_view(match_id=match_id, display={"scene": True, "compact": True}).view.scene

    tab.set_viewport_size(PHONE)

    expect(tab.locator("#board > svg")).to_have_attribute(
        "viewBox", f"0 0 {scene.width} {scene.height}"
    )


def test_the_pages_speak_the_browsers_language_until_it_is_switched(new_browser, site, client):
    match_id = start(client, "machi_koro", **PLAYERS)
    browser = new_browser(locale="zh-CN")
    tab = sit_down(browser, site, match_id)
    token = client.create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token

    expect(tab.locator("html")).to_have_attribute("lang", "zh-Hans")
    expect(tab.locator("#headline")).to_have_text("轮到你了")
    assert set(re.findall("[A-Za-z]{2,}", tab.inner_text("main"))) == {"Ana", "Bo", "English"}
    expect(open_table(browser, site, token[:-3]).locator("#stopped")).to_contain_text("令牌")
    console = browser.new_page()
    console.goto(http_url(site.data))
    expect(console.locator("#sign-in h2")).to_have_text("登录")

    tab.locator("#language").select_option("en")
    expect(tab.locator("#headline")).to_have_text("Your turn")
    traditional = sit_down(new_browser(locale="zh-TW"), site, match_id)
    expect(traditional.locator("html")).to_have_attribute("lang", "en")


def test_an_operators_catalog_reaches_the_page_as_text(new_browser, new_server, tmp_path):
    (folder := tmp_path / "languages").mkdir()
    (folder / "fr.po").write_text('msgid "Your turn"\nmsgstr "<b>À vous</b>"\n', "utf-8")
    server = new_server(f"--http-listen=127.0.0.1:{free_port()}", f"--languages={folder}")

    tab = sit_down(new_browser(locale="fr-CA"), server, start(server.client(), "machi_koro"))

    expect(tab.locator("#headline")).to_have_text("<b>À vous</b>")
    expect(tab.locator("#journal-title")).to_have_text("What happened")


def test_an_operators_catalog_reaches_the_checking_page(new_browser, new_server, tmp_path):
    (folder := tmp_path / "languages").mkdir()
    catalog = 'msgid "it is not a turnlog record"\nmsgstr "</script>illisible"\n'
    (folder / "fr.po").write_text(catalog, "utf-8")
    server = new_server(f"--http-listen=127.0.0.1:{free_port()}", f"--languages={folder}")
    tab = new_browser(locale="fr-CA").new_page()
    tab.goto(f"{http_url(server.data)}/check")

    tab.set_input_files("#record", {"name": "a", "mimeType": "text/plain", "buffer": b"{}"})

    expect(tab.locator("#verdict")).to_contain_text("a: </script>illisible.", timeout=60_000)
