"""What a reader must be able to see, find and trust on the page, on a desktop and on a phone."""

import json
import re
from base64 import b64decode, b64encode
from functools import cache
from itertools import combinations
from math import dist

import pytest
from playwright.sync_api import expect

from tests.support.playing import clock, eventually, headers, start
from tests.viewer.pages import (
    SIGNER,
    data_in,
    page_of,
    record_of,
    rows_of,
    simulated,
    simulated_page,
    with_line_changed,
)
from tests.viewer.test_browser import every_game, expect_entry, scrolls_sideways
from turnlog.audit.transparency.signing import keys_by_id, to_pem
from turnlog.engine.words import Reader, reading
from turnlog.registry.languages import Languages
from turnlog.v1.audit_service_pb2 import RefusedCommand
from turnlog.v1.log_pb2 import ACTOR_KIND_CLOCK

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 720}
JARGON = re.compile(r"\bseq\b|server-only|committed|chain-only|fixed the dice")


@cache
def eight_seats():
    return page_of(record_of(simulated("monopoly", 8)[:60]))


def search(tab, words):
    tab.fill("#search", words)
    return tab.locator("#found")


@pytest.mark.parametrize(
    ("entries", "viewer", "answer"),
    [
        (None, -1, "Nobody changed the dice during play, but"),
        (20, -1, "The dice can be checked once the match is over."),
        (20, 1, "The dice can be checked once the match is over."),
    ],
)
def test_the_dice_are_explained_in_everyday_words(
    visit, turnlog, tmp_path, entries, viewer, answer
):
    record = record_of(simulated("monza")[:entries], viewer)
    (tmp_path / "record.jsonl").write_bytes(record)

    (tmp_path / "public.key").write_text(to_pem(SIGNER.public_key))

    tab = visit(page_of(record, keys=keys_by_id([SIGNER.public_key])))

    tab.click("#verdict summary")
    printed = turnlog("verify", "record.jsonl", "--key=public.key").out
    for words in (tab.inner_text("body"), printed):
        assert answer in words
        assert not JARGON.search(words)


def test_eight_tokens_on_go_and_eight_seats_are_all_in_sight(visit):
    tab = visit(eight_seats(), **DESKTOP)

    middles = tab.eval_on_selector_all(
        "#moving g > path",
        "all => all.map((p) => p.parentNode.transform.baseVal[0].matrix).map((m) => [m.e, m.f])",
    )

    on_go = [middle for middle in middles if min(middle) > 662]
    assert len(on_go) == 8
    assert all(dist(a, b) >= 9 for a, b in combinations(on_go, 2))
    tab.keyboard.press("End")
    assert tab.eval_on_selector(".wide", "table => table.scrollWidth <= table.clientWidth")


def test_a_hotel_is_a_building_and_every_deed_shows_its_rents(visit):
    scenes = enumerate(rows_of(data_in(simulated_page("monopoly")), "Referee", "scene"), 1)
    seq = next(seq for seq, shapes in scenes if any('fill="#a3201a"' in shape for shape in shapes))

    tab = visit(simulated_page("monopoly"), f"#seq={seq}", **DESKTOP)

    expect(tab.locator("#moving polygon[fill='#a3201a']").first).to_be_visible()
    expect(tab.locator("#moving")).to_contain_text(re.compile(r"rent \$\d"))
    tab.click("#cards summary")
    expect(tab.locator("#card-list > div")).to_have_count(28)
    boardwalk = tab.locator("#card-list > div", has_text="Boardwalk").locator("dd")
    amounts = ["400", "50", "100", "200", "600", "1,400", "1,700", "2,000", "200"]
    expect(boardwalk).to_have_text([f"${amount}" for amount in amounts])


def test_a_search_finds_an_entry_by_its_number_and_an_amount_however_it_is_written(visit):
    tab = visit(simulated_page("monopoly"), **DESKTOP)

    for words, seq in [("200", 200), ("#57", 57), ("entry 9", 9)]:
        search(tab, words)
        tab.press("#search", "Enter")
        expect_entry(tab, seq)
    expect(search(tab, "#57")).to_have_text("1 found")
    told = " ".join(
        s[1] for row in rows_of(data_in(simulated_page("monopoly")), "Referee", "told") for s in row
    )
    amount = re.search(r"\$\d,\d{3}", told)[0]
    for words in (amount, amount[1:].replace(",", "")):
        search(tab, words)
        expect(tab.locator("#rows")).to_contain_text(amount)


def test_a_players_id_finds_their_refusals_and_timeouts(visit, client):
    match_id = start(client, player_ids=["zora", "yuri"], clock=clock(1, max_timeouts=9))
    timeouts = eventually(
        lambda: [h for h in headers(client, match_id) if h.actor.kind == ACTOR_KIND_CLOCK]
    )
    client.abort_match(match_id=match_id)
    seat = timeouts[0].actor.seat
    refusal = RefusedCommand(seat=seat, after_seq=4, message="Too soon.")
    tab = visit(page_of(client.export_record(match_id=match_id), refusals=[refusal]))

    search(tab, ["zora", "yuri"][seat - 1])

    expect(tab.locator("#rows")).to_contain_text("Too soon.")
    expect(tab.locator("#rows")).to_contain_text(f"The clock, for seat {seat}")


def to_another_page(tab, direction, url):
    """Playwright's own steps through the history can fail while Chromium swaps the pages."""
    with tab.expect_navigation(url=url):
        tab.evaluate(f"void setTimeout(() => history.{direction}())")


def test_back_undoes_a_jump_and_the_search_shown_is_the_one_applied(visit):
    tab = visit(simulated_page("monopoly"), "#seq=20", **DESKTOP)
    tab.click(".row:has(.seq:text-is('22'))")
    tab.select_option("#seat-filter", "2")
    found = search(tab, "rent").inner_text()
    eventually(lambda: tab.evaluate("history.state?.search") == "rent")

    tab.go_back()
    expect_entry(tab, 20)
    expect(tab.locator("#search")).to_have_value("")
    expect(tab.locator("#found")).to_have_text("")
    to_another_page(tab, "back", "about:blank")
    to_another_page(tab, "forward", re.compile("^file:"))
    expect_entry(tab, 20)
    tab.evaluate("history.forward()")

    expect_entry(tab, 22)
    expect(tab.locator("#search")).to_have_value("rent")
    expect(tab.locator("#seat-filter")).to_have_value("2")
    expect(tab.locator("#found")).to_have_text(found)


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("#seq=99999", "entry “99999”, but this page has entries 1 to"),
        ("#seq=x", "entry “x”"),
        (
            "#seq=9&view=seat-7",
            "“seat-7”, which this page does not have. This is entry 9, in the view “Spectator”.",
        ),
    ],
)
def test_a_link_to_what_does_not_exist_says_so(visit, link, words):
    tab = visit(simulated_page("monza"), link)

    expect(tab.locator("#link-fault")).to_contain_text(words)
    tab.click("#previous")
    expect(tab.locator("#link-fault")).to_be_hidden()


def test_a_page_without_refusals_says_that_it_cannot_know(visit):
    record = record_of(simulated("monza")[:20])
    unknowing, knowing = visit(page_of(record)), visit(page_of(record, refusals=[]))

    expect(search(unknowing, "refused")).to_have_text("")
    expect(unknowing.locator("#gap")).to_contain_text("cannot know")
    expect(search(knowing, "refused")).to_have_text("Nothing found")
    knowing.select_option("#view", label="Spectator")
    expect(knowing.locator("#gap")).to_contain_text("cannot know")


def test_a_changed_byte_in_a_sealed_record_is_blamed_on_no_entry(visit):
    record = record_of(simulated("monza")[:20], viewer=1)
    sight = bytearray(b64decode(json.loads(record.splitlines()[9])["sight"]))
    sight[-1] ^= 1

    tab = visit(page_of(with_line_changed(record, 9, sight=b64encode(sight).decode())))

    expect(tab.locator("#verdict")).to_contain_text("FAILED. What the record says")
    expect(tab.locator("#verdict")).to_contain_text("cannot show in which entry")
    expect(search(tab, "bad entry")).to_have_text("Nothing found")


@pytest.mark.parametrize(
    ("damage", "notice"),
    [({"body": ""}, ""), ({"header": "////"}, "too damaged to show whether the match is over")],
)
def test_a_damaged_finished_match_is_not_said_to_go_on(visit, damage, notice):
    tab = visit(page_of(with_line_changed(record_of(simulated("monza")), 12, **damage)))

    assert notice in tab.inner_text("#notices")
    assert not re.search("going on|Error parsing|turnlog.v1", tab.inner_text("body"))


@every_game
def test_on_a_phone_a_tap_makes_the_board_legible_and_a_row_shows_its_entry(visit, game):
    tab = visit(simulated_page(game), "#seq=20", **PHONE)

    tab.click("#board", position={"x": 300, "y": 200})
    sizes = tab.eval_on_selector_all(
        "#board text", "all => all.map((t) => t.getAttribute('font-size') * t.getScreenCTM().a)"
    )
    assert min(sizes) >= 10.9
    assert tab.eval_on_selector("#board-frame", "frame => frame.scrollLeft") > 300
    assert not scrolls_sideways(tab)

    tab.click(".row:has(.seq:text-is('21'))")
    expect_entry(tab, 21)
    expect(tab.locator("#entry .actor")).to_be_in_viewport(ratio=1)
    tab.click("#to-timeline")
    expect(tab.locator("[aria-selected=true]")).to_be_in_viewport()


def test_an_entry_says_whose_token_sent_it(visit, server):
    admin = server.client_as("admin", subject="<i>ana</i>")
    match_id = start(server.client_as("service"))
    admin.submit(match_id=match_id, seat=2, command={"resign": {}})
    page = page_of(admin.export_record(match_id=match_id))

    assert visit(page, "#seq=4").inner_text(".caller") == "Sent with a service's token."
    assert visit(page, "#seq=5").inner_text(".caller") == "Sent with an admin's token: <i>ana</i>"


def test_a_page_made_in_chinese_has_no_english_but_the_rulebooks(visit):
    with reading(Reader(Languages().find("zh-Hans"))):
        html = page_of(record_of(simulated("machi_koro")))

    tab = visit(html, "#seq=12&view=seat-2")
    tab.click("#verdict summary")
    tab.evaluate(
        "document.querySelectorAll('.rules, .awaited, #standing').forEach((n) => n.remove())"
    )

    expect(tab.locator("#board-title")).to_have_text("第 12 条记录之后 2 号位的视角")
    assert re.findall("[a-z]{2,} [a-z]{2,}", tab.inner_text("body")) == ["turnlog verify"]
