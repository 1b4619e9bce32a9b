"""The page in Chromium. `visit` also fails a test on any console message or request."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.keyed import KeyedTable
from tests.support.playing import start
from tests.support.plugin import GAMES
from tests.viewer.pages import (
    data_in,
    page_of,
    record_of,
    rows_of,
    simulated,
    simulated_page,
    with_line_changed,
)
from turnlog.client import TurnlogError
from turnlog.deeds.v1 import deeds_pb2 as deeds
from turnlog.engine import copy_of
from turnlog.games.monopoly.board import US_BOARD
from turnlog.match.gameplay.envelope import envelopes
from turnlog.monopoly.v1 import monopoly_pb2
from turnlog.registry import installed_games
from turnlog.v1.audit_service_pb2 import RefusedCommand
from turnlog.v1.envelope_pb2 import Options

MONOPOLY = envelopes(GAMES["monopoly"])
PLAYERS = ["player-1", "player-2"]
IS_DRAWN = """(markup) => {
  const moving = document.getElementById("moving");
  const wanted = Object.assign(moving.cloneNode(), { innerHTML: markup });
  return [...moving.children].map((shape) => shape.innerHTML).join("") === wanted.innerHTML;
}"""
every_game = pytest.mark.parametrize("game", [game.id for game in installed_games()])


def expect_entry(tab, seq):
    expect(tab.locator("#entry-title")).to_have_text(f"Entry {seq}")


def seq_shown(tab):
    return int(tab.input_value("#scrubber"))


def scrolls_sideways(tab):
    return tab.evaluate("document.documentElement.scrollWidth > innerWidth")


def markup(text):
    return f"</script><img src=x onerror=alert({text})>"


@pytest.fixture
def served_page(turnlog, server):
    def fetch(match_id, *flags):
        ran = turnlog("replay", match_id, "--data", server.data, "--html", "out.html", *flags)
        assert ran.code == 0, ran.err
        return Path("out.html").read_bytes()

    return fetch


@every_game
def test_a_reader_moves_through_a_match(visit, game):
    data, last = data_in(simulated_page(game)), len(simulated(game))
    told, scenes = rows_of(data, "Referee", "told"), rows_of(data, "Referee", "scene")
    tab = visit(simulated_page(game), "#seq=20")

    def expect_all_at(seq):
        expect_entry(tab, seq)
        sentences = [text for _, text, _ in told[seq - 1]]
        expect(tab.locator(".sentences > li")).to_contain_text(sentences)
        assert tab.evaluate(IS_DRAWN, "".join(scenes[seq - 1]))
        expect(tab.locator("[aria-selected=true] .seq")).to_have_text(str(seq))

    expect_all_at(20)
    tab.click("#next")
    expect_all_at(21)
    for key, seq in [("ArrowLeft", 20), ("Shift+ArrowLeft", 10), ("End", last), ("Home", 1)]:
        tab.keyboard.press(key)
        expect_all_at(seq)
    tab.fill("#scrubber", str(last - 3))
    expect_all_at(last - 3)
    expect(tab).to_have_url(re.compile(f"#seq={last - 3}$"))

    tab.select_option("#speed", label="16×")
    tab.click("#play")
    expect_all_at(last)
    expect(tab.locator("#play")).to_have_text("Autoplay")

    expect(tab.locator("#chart .series text")).to_have_text(["1", "2", "3"])
    tab.click("#chart")
    assert 0.4 * last < seq_shown(tab) < 0.6 * last
    standing = rows_of(data, "Referee", "standing")[seq_shown(tab) - 1]
    assert f"seat 2 has {standing[1]:,}," in tab.get_attribute("#chart", "aria-label")

    tab.keyboard.press("/")
    tab.keyboard.type("match STARTS")
    expect(tab.locator("#found")).to_have_text("1 found")
    tab.keyboard.press("Enter")
    expect_all_at(5)
    tab.keyboard.press("Escape")

    tab.select_option("#seat-filter", "2")
    tab.click("#first")
    expect_all_at(3)
    tab.keyboard.press("v")
    expect(tab.locator("#board-title")).to_have_text("The spectator's view after entry 3")
    expect(tab.locator("#link")).to_have_attribute("href", "#seq=3&view=spectator")

    tab.set_viewport_size({"width": 375, "height": 700})
    tab.click("#last")
    assert not scrolls_sideways(tab)
    assert tab.locator("#board").bounding_box()["width"] > 330
    tab.click("#zoom")
    assert tab.locator("#board").bounding_box()["width"] > 760
    assert not scrolls_sideways(tab)


def test_playing_goes_on_until_it_is_paused(visit):
    tab = visit(simulated_page("monza"), "#seq=10")
    tab.clock.install(time=0)
    tab.clock.pause_at(60)

    tab.keyboard.press("Space")
    tab.clock.run_for(2500)
    tab.keyboard.press("Space")
    tab.clock.run_for(5000)

    expect_entry(tab, 13)


def test_the_timeline_builds_only_the_rows_in_sight(visit):
    last = len(simulated("aeroplane_chess"))
    tab = visit(simulated_page("aeroplane_chess"))

    tab.evaluate("document.getElementById('timeline').scrollTop = 1e9")
    tab.click(f"[aria-posinset='{last}']")
    tab.keyboard.press("ArrowUp")

    expect_entry(tab, last - 1)
    assert tab.locator(".row").count() < 30 < last


def test_the_seat_filter_keeps_what_a_seat_did_and_what_was_done_to_it(visit):
    data = data_in(simulated_page("machi_koro"))
    own = [[f for f in row if f[0] == 2] for row in rows_of(data, "Referee", "figures")]
    acted = {seq for seq, (_, _, seat) in enumerate(data["entries"], 1) if seat == 2}
    changed = {n + 1 for n in range(1, len(own)) if own[n - 1] and own[n - 1] != own[n]}
    tab = visit(simulated_page("machi_koro"))

    tab.select_option("#seat-filter", "2")

    assert changed - acted
    expect(tab.locator("#found")).to_have_text(f"{len(acted | changed)} found")


def test_a_link_names_an_entry_and_a_view_and_each_view_keeps_its_secrets(visit):
    data = data_in(simulated_page("monopoly_go"))
    told = enumerate(rows_of(data, "Spectator", "told"), 1)
    seq = next(seq for seq, row in told if len(row) == 1 and "in secret" in row[0][1])
    seat = data["entries"][seq - 1][2]

    tab = visit(simulated_page("monopoly_go"), f"#seq={seq}&view=seat-{seat % 3 + 1}")

    for part in ("#entry", "[aria-selected=true]"):
        expect(tab.locator(part)).to_contain_text("sets the dial in secret")
    hidden = tab.locator("#board").inner_html()
    tab.select_option("#view", label=f"Seat {seat}")
    for part in ("#entry", "[aria-selected=true]"):
        expect(tab.locator(part)).to_contain_text("sets the dial to the")
    assert tab.locator("#board").inner_html() != hidden
    tab.evaluate("location.hash = '#seq=99999&view=nobody'")
    expect_entry(tab, len(data["entries"]))


def test_a_payment_shows_its_working_its_rules_and_what_it_changed(visit):
    told = enumerate(rows_of(data_in(simulated_page("monopoly")), "Referee", "told"), 1)
    rents = ((seq, s) for seq, row in told for s in row if "in rent" in s[1] and len(s[2]) > 1)
    seq, (_, _, working) = next(rents)

    tab = visit(simulated_page("monopoly"), f"#seq={seq}")

    expect(tab.locator(".working li")).to_contain_text([f"{text} {rule}" for rule, text in working])
    for rule, _ in working:
        text = GAMES["monopoly"].rulebook.rules[rule].text.replace("`", "")
        expect(tab.locator(".rules")).to_contain_text(f"{rule} {text}")
    expect(tab.locator(".changes")).to_contain_text(re.compile(r"Cash[\d,]+ → [\d,]+ \(\+\d"))


def test_the_dice_are_counted_for_each_seat_by_the_games_own_faces(visit):
    tab = visit(simulated_page("monza"))

    draws = [draw for entry in simulated("monza") for draw in entry.body.draws if draw.seat == 1]
    counts = [str(sum(draw.value == face for draw in draws)) for face in range(1, 7)]
    first = tab.locator("#dice figure").first
    expect(first.locator(".count")).to_have_text(counts)
    expect(first.locator(".face").first).to_have_text("red")
    expect(tab.locator("#dice")).to_contain_text("nothing shows that these were the real moves")
    expect(tab.locator("#dice")).to_contain_text("These counts show luck, not cheating.")
    expect(tab.locator("#verdict")).to_contain_text("Anyone could have written this record")


def test_a_seat_has_the_colour_that_its_game_gives_it(visit):
    tab = visit(simulated_page("aeroplane_chess"))

    yellow = "rgb(154, 112, 0)"
    expect(tab.locator("#seats .badge").nth(1)).to_have_css("background-color", yellow)


def test_a_failed_record_opens_at_its_bad_entry_and_plays_up_to_it(visit):
    tab = visit(page_of(with_line_changed(record_of(simulated("monza")), 12, body="")))

    expect(tab.locator("#verdict")).to_contain_text("FAILED at entry 12.")
    expect(tab.locator("#entry")).to_contain_text("Bad entry")
    expect(tab.locator(".row").last).to_contain_text("12✕ Bad entry")
    tab.click("#previous")
    expect_entry(tab, 11)
    expect(tab.locator("#entry")).not_to_contain_text("Bad entry")


def test_a_record_with_no_good_entry_shows_the_verdict_alone(visit):
    tab = visit(page_of(with_line_changed(record_of(simulated("monza")), 1, body="")))

    expect(tab.locator("#verdict")).to_contain_text("FAILED at entry 1.")
    expect(tab.locator("#replay")).to_be_hidden()


def test_a_game_without_a_drawing_shows_its_table_as_text(visit):
    tab = visit(page_of(record_of(simulated("hands", 2))), "#seq=999", width=375)

    expect(tab.locator("#plain-board")).to_contain_text(re.compile("Seat .: Standing 3"))
    assert not scrolls_sideways(tab)


def test_a_servers_match_shows_its_refusals_its_ruling_and_its_forks(visit, client, served_page):
    options = MONOPOLY.wrap(monopoly_pb2.Options(first_seat=1), Options())
    match_id = start(client, "monopoly", player_ids=PLAYERS, options=options, labels={"cup": "a"})
    with pytest.raises(TurnlogError):
        client.submit(match_id=match_id, seat=2, command=MONOPOLY.command(deeds.Roll()))
    client.abort_match(match_id=match_id)
    client.record_ruling(match_id=match_id, void_match=True, reason="Both seats were one person.")
    fork = client.fork_match(match_id=match_id, seq=4, player_ids=PLAYERS, start=True).match

    tab = visit(served_page(match_id, "--with-labels"))

    expect(tab.locator("#verdict")).to_contain_text("The record passes its checks.")
    expect(tab.locator("#facts")).to_contain_text("cup=a")
    expect(tab.locator(".row").nth(4)).to_contain_text("Roll the dice: It is not your turn.")
    expect(tab.locator("#entry .refusal")).to_contain_text("It is not your turn. GEN-1")
    tab.select_option("#view", label="Seat 1")
    expect(tab.locator(".refusal")).to_have_count(0)
    tab.click("text=Ruling in entry 6.")
    expect(tab.locator("#entry .remark")).to_contain_text("Reason: Both seats were one person.")
    expect(tab.locator("#board-title")).to_have_text("Seat 1's view after entry 6")

    assert len(data_in(served_page(match_id, "--seat", 2))["refusals"]) == 1
    for kept_back in (b"not your turn", b"cup=a"):
        assert kept_back not in served_page(match_id, "--seat", 1)
    forked = visit(served_page(fork.match_id, "--seat", 1))
    expect(forked.locator("#notices")).to_contain_text(f"from entry 4 of match {match_id}")


def test_whatever_people_wrote_stays_text(visit, client):
    board = copy_of(US_BOARD)
    board.spaces[0].name, board.spaces[10].name = markup(1), "<img src=x>"
    match_id = start(
        client,
        "monopoly",
        player_ids=[markup(2), "<!--<script>$data" + "w" * 100],
        labels={"cup": markup(3)},
        options=MONOPOLY.wrap(monopoly_pb2.Options(board=board), Options()),
    )
    client.abort_match(match_id=match_id, note=markup(4))
    client.record_ruling(match_id=match_id, void_match=True, reason=markup(5))
    refusal = RefusedCommand(seat=1, after_seq=5, message=markup(6), rule="constructor")
    refusal.command.CopyFrom(MONOPOLY.command(monopoly_pb2.Mortgage(space=4000)))
    html = page_of(client.export_record(match_id=match_id, with_labels=True), refusals=[refusal])

    tab = visit(html, "#seq=5", width=375)

    for part, text in [
        ("#still", "<img src=x>"),
        ("#moving", "</script><img"),
        ("#seats tbody", markup(1)),
        ("#seats thead", markup(2)),
        ("#facts", markup(3)),
        ("#entry", markup(4)),
        ("#notices", markup(5)),
        ("#entry", markup(6)),
        ("#timeline", markup(6)),
    ]:
        expect(tab.locator(part)).to_contain_text(text)
    expect(tab.locator("img, image")).to_have_count(0)
    expect(tab.locator("script")).to_have_count(2)
    assert not scrolls_sideways(tab)


def test_the_policy_stops_markup_that_got_in_from_loading_or_running(visit):
    planted = b"""<body><img src="x" onerror="document.title = 'ran'">"""

    tab = visit(simulated_page("monza").replace(b"<body>", planted))

    assert tab.title() == "Monza replay"
    assert any("default-src 'none'" in str(trouble) for trouble in visit.troubles)
    visit.troubles.clear()


def test_the_verdict_speaks_of_each_seat_and_a_seats_page_counts_only_its_own_dice(visit):
    record = record_of(KeyedTable(keyless=[2]).start().play(8).call_off().entries)

    whole, own = (visit(page_of(record, viewer)).locator("#findings") for viewer in (None, 1))

    for findings in (whole, own):
        expect(findings).to_contain_text("Seat 1 signed 5 entries")
        expect(findings).to_contain_text("There was no key for seat 2")
    expect(whole).to_contain_text("could foresee 2 dice for seat 2")
    expect(own).not_to_contain_text("dice for seat 2")
