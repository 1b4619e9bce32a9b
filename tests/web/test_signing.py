"""The table page signs and reveals links unasked, and notices an operator that cheats."""

import json
import shutil
from hashlib import sha256

import pytest
from google.rpc.code_pb2 import FAILED_PRECONDITION
from playwright.sync_api import expect

from tests.support.playing import clock, eventually, headers, verdict_on
from tests.support.postgres import free_port
from tests.web.tables import Wire, await_entry, confirm, open_table, press, shown_seq, sit_down
from tests.web.test_console import open_match, sign_in
from turnlog.client import RuleRefused
from turnlog.v1.verdict_pb2 import INTERVENTION_KIND_NEW_KEY

TAKE_BACK, TIE = "PROPOSAL_KIND_TAKE_BACK", "PROPOSAL_KIND_TIE"


def signed_table(new_browser, server, **terms):
    """Ana and Bo, each on a device of their own. Ana is to roll."""
    lobby = {"game": "machi_koro", "player_ids": ["Ana", "Bo"], "host_seat": 1, **terms}
    match_id = server.client().create_match(**lobby, signed_play=True).match.match_id
    ana, bo = (sit_down(new_browser(), server, match_id, seat) for seat in (1, 2))
    press(ana, "Start the match")
    expect(ana.locator("#headline")).to_have_text("Your turn")
    expect(bo.locator("#headline")).to_have_text("Waiting for Ana")
    return match_id, ana, bo


def wired_table(new_browser, server):
    """Also the wire of Ana's socket."""
    browsers = [new_browser(), new_browser()]
    wire = Wire(browsers[0])
    return *signed_table(lambda: browsers.pop(0), server), wire


def move(tab, name):
    tab.get_by_role("button", name=name, disabled=False).first.wait_for()
    seq = shown_seq(tab)
    press(tab, name)
    if name == "Agree":
        confirm(tab)
    tab.wait_for_selector(f"#table:not([data-seq='{seq}']):not([aria-busy=true])")


def test_all_that_a_seat_does_is_signed_and_its_receipts_agree_with_the_record(
    new_browser, site, client, turnlog, tmp_path
):
    match_id, ana, bo = signed_table(new_browser, site, allowed_proposals=[TAKE_BACK, TIE])
    with pytest.raises(RuleRefused, match="GEN-32"):
        client.submit(match_id=match_id, seat=1, command={"resign": {}})

    move(ana, "Roll")
    ana.reload()
    expect(ana.locator("#table")).to_be_visible()
    move(ana, "Buy nothing")
    press(ana, "Ask to take back a move")
    move(ana, "Ask them")
    move(bo, "Agree")
    move(bo, "Offer a tie")
    move(ana, "Decline")
    press(ana, "Resign")
    ana.get_by_role("dialog").get_by_role("button", name="Resign").click()
    expect(ana.locator("#headline")).to_have_text("Bo wins")
    ana.get_by_text("This device signs your moves").click()
    for name in ("Save my first receipt", "Save my latest receipt", "Save the record"):
        with ana.expect_download() as saved:
            press(ana, name)
        saved.value.save_as(tmp_path / name)

    seats = client.verify_match(match_id=match_id).verdict.seats
    assert [(s.signed_entries, s.dice_by_own_link) for s in seats] == [(7, 1), (3, 0)]
    for name, seq in (("first", 4), ("latest", len(headers(client, match_id)))):
        receipt = f"--receipt=Save my {name} receipt"
        checked = turnlog("verify", "Save the record", receipt, f"--data={site.data}")
        assert checked.code == 0
        assert f"kept receipt for entry {seq}" in " ".join(checked.out.split())


def test_a_roll_whose_answer_was_lost_counts_once_and_uses_one_link(new_browser, site, client):
    match_id, ana, _, wire = wired_table(new_browser, site)
    seq = shown_seq(ana)
    wire.on_answer = lambda _: True

    press(ana, "Roll")
    expect(ana.locator("#journal")).to_contain_text("You roll")
    wire.on_answer = lambda _: False
    ana.reload()

    await_entry(ana, seq + 1)
    move(ana, "Buy nothing")
    assert [bool(header.link) for header in headers(client, match_id)[seq:]] == [True, False]
    assert ana.locator("#warning:visible, #refusal:visible").count() == 0


def test_a_roll_that_is_dropped_once_its_link_is_seen_is_told_and_keeps_its_link(
    new_browser, site, client
):
    match_id, ana, _, wire = wired_table(new_browser, site)
    links = []

    def drop_the_first(request):
        links.append(request.link)
        if len(links) == 1:
            wire.answer(error={"code": FAILED_PRECONDITION, "message": "Not now."})
        return len(links) == 1

    wire.on_move = drop_the_first
    press(ana, "Roll")
    expect(ana.locator("#warning")).to_contain_text("a roll that is not in the record")
    move(ana, "Roll")
    ana.reload()
    with ana.expect_download() as saved:
        press(ana, "Save what I sent")
    assert [answer["link"] for answer in json.loads(saved.value.path().read_text())] == [2]

    assert links == [headers(client, match_id)[-1].link] * 2 != [b""] * 2


def test_a_rewritten_history_stops_the_page_and_nothing_is_signed_on_it(
    new_browser, new_server, tmp_path
):
    server = new_server(f"--http-listen=127.0.0.1:{free_port()}")
    match_id, ana, _ = signed_table(new_browser, server)
    server.stop()
    shutil.copy(server.data / "turnlog.db", tmp_path)
    server.start()
    move(ana, "Roll")
    server.stop()
    shutil.copy(tmp_path / "turnlog.db", server.data)
    for trace in ("last.entry", "last.checkpoint"):  # By these the server would notice.
        (server.data / trace).unlink(missing_ok=True)
    server.start()

    expect(ana.locator("#stopped")).to_contain_text("changed this match's history")
    client = server.client()
    client.pause_match(match_id=match_id)
    client.resume_match(match_id=match_id)
    ana.reload()

    expect(ana.locator("#stopped")).to_contain_text("two versions of entry")
    with ana.expect_download() as saved:
        press(ana, "Save my latest receipt")
    kept = json.loads(saved.value.path().read_text())
    rewritten = client.list_entries(match_id=match_id).entries[kept["seq"] - 1].entry
    assert sha256(rewritten.header).hexdigest() != kept["hash"]


def test_a_move_that_gets_no_signed_receipt_stops_the_page_for_good(new_browser, site, client):
    _, ana, bo, wire = wired_table(new_browser, site)
    move(ana, "Roll")

    def without_its_signature(result):
        result.response.receipt.signature.value = bytes(64)

    wire.on_answer = without_its_signature
    press(ana, "Buy nothing")
    expect(ana.locator("#stopped")).to_contain_text("no valid signature")
    move(bo, "Roll")

    expect(ana.locator("#table")).to_be_hidden()


def test_the_table_leads_to_the_checking_page_with_the_record_and_receipts(
    new_browser, site, client, axe
):
    match_id, ana, _ = signed_table(new_browser, site)
    move(ana, "Roll")
    client.abort_match(match_id=match_id)

    with ana.context.expect_page() as opened:
        press(ana, "Check the dice")

    verdict = opened.value.locator("#verdict.good")
    expect(verdict).to_contain_text("This record holds", timeout=60_000)
    expect(verdict).to_contain_text("“you” means seat 1")
    opened.value.set_viewport_size({"width": 390, "height": 500})
    expect(verdict.locator("strong")).to_be_in_viewport(ratio=1)
    assert (opened.value.url.endswith("/check"), opened.value.evaluate(axe)) == (True, [])


def test_after_a_lost_device_the_console_gives_the_seat_a_new_key(new_browser, site, client):
    match_id, lost, _ = signed_table(new_browser, site)
    new = sit_down(new_browser(), site, match_id)
    press(new, "Roll")
    expect(new.locator("#refusal")).to_contain_text("GEN-32")

    press(new, "I have lost that device")
    console = open_match(sign_in(new_browser(), site), match_id)
    press(console, "Replace a key…")
    console.get_by_label("The key that").fill(new.get_by_label("New key").input_value())
    press(console, "Replace the key")
    expect(new.locator("#trust-title")).to_have_text("This device signs your moves")
    move(new, "Roll")

    expect(lost.locator("#prompts")).to_contain_text("has replaced this device's key")
    client.abort_match(match_id=match_id)
    seat = client.verify_match(match_id=match_id).verdict.seats[0]
    assert (seat.entries_by_later_keys, seat.dice_without_link) == (1, 1)
    assert [each.kind for each in seat.interventions] == [INTERVENTION_KIND_NEW_KEY]


def test_a_player_comes_back_from_the_substitute_by_signing(new_browser, site, client):
    timed = {"clock": clock(seconds=3, max_timeouts=1), "substitute": "BOT_STANDARD"}
    match_id, ana, _ = signed_table(new_browser, site, **timed)

    press(ana, "Take my seat back")

    eventually(lambda: client.get_match(match_id=match_id).match.seats[0].reclaims)
    assert client.get_match(match_id=match_id).match.seats[0].public_key


def test_the_lobby_says_whose_page_the_start_waits_for(new_browser, site, client):
    match_id = client.create_match(
        game="monza", player_ids=["Ana", "Bo"], signed_play=True
    ).match.match_id
    token = client.create_token(role="ROLE_SEAT", match_id=match_id, seat=2).token
    ana, bos_browser = sit_down(new_browser(), site, match_id), new_browser()
    bo = open_table(bos_browser, site, token)
    expect(bo.locator("#trust-title")).to_have_text("This device signs your moves")
    bo.close()

    client.start_match(match_id=match_id)
    expect(ana.locator("#question")).to_have_text("The first dice need Bo to have this page open.")
    open_table(bos_browser, site, token)

    expect(ana.locator("#journal")).to_contain_text("begins")


def test_a_reopened_lobby_is_agreed_to_and_goes_on_without_the_absent(new_browser, site, client):
    terms = {"host_seat": 1, "signed_play": True, "start_timeout": {"seconds": 4}}
    match_id = client.create_match(
        game="monza", player_ids=["Ana", "Bo", "Cy"], **terms
    ).match.match_id
    ana, bo, cy = (sit_down(new_browser(), site, match_id, seat) for seat in (1, 2, 3))
    cy.close()
    press(ana, "Start the match")

    expect(bo.locator("#prompts")).to_contain_text("did not hear from Cy in time")
    bo.reload()
    press(ana, "Agree to another start")
    expect(ana.locator("#prompts")).to_contain_text("You can start once Bo can play")
    press(bo, "Agree to another start")
    press(ana, "Start without Cy")

    expect(
        ana.locator("#moves button").or_(ana.get_by_text("Waiting for Bo")).first
    ).to_be_visible()
    expect(bo.locator("#seats .name")).to_have_text(["Ana", "Bo"])
    assert all(seat.public_key for seat in client.get_match(match_id=match_id).match.seats)


def link_for_another_device(tab):
    press(tab, "Continue on another device")
    press(tab, "Make the link")
    link = tab.locator("dialog input").input_value()
    press(tab.get_by_role("dialog"), "Close")
    return link


def test_a_seat_moves_to_another_browser_and_on_to_python(new_browser, site, client, tmp_path):
    match_id, old, _ = signed_table(new_browser, site)
    new, sent = new_browser().new_page(), []
    new.on(
        "request",
        lambda request: sent.append(f"{request.url.partition('#')[0]} {request.post_data_buffer}"),
    )

    new.goto(link := link_for_another_device(old))
    expect(new.locator("#table")).to_be_visible()
    move(new, "Roll")
    new.goto("about:blank")
    new.goto(link)
    expect(new.locator("#trust-title")).to_have_text("This device signs your moves")
    python = site.client(seat_keys=tmp_path)
    python.take_over(link_for_another_device(new).partition("code=")[2])
    python.submit(match_id=match_id, command={"machi_koro": {"buy_nothing": {}}}, seat=1)

    for tab in (old, new):
        expect(tab.locator("#prompts")).to_contain_text("moved this seat to another device")
        expect(tab.locator("#moves button, #leaving button")).to_have_count(0)
    assert not any("seat1." in request for request in sent)
    seat = verdict_on(site, match_id, referee=True).seats[0]
    assert (seat.signed_entries, seat.dice_by_own_link, list(seat.interventions)) == (4, 1, [])


def test_a_roll_takes_one_call(new_browser, site):
    _, ana, _, wire = wired_table(new_browser, site)
    calls = []
    wire.on_move = lambda _: calls.append("a move on the socket")
    ana.on("request", lambda request: calls.append(request.url.rpartition("/")[2]))

    move(ana, "Roll")

    assert calls == ["a move on the socket"]


def test_a_seat_that_was_taken_and_given_back_without_its_key_is_not_played_unsigned(
    new_browser, site, client, tmp_path
):
    match_id = client.create_match(
        game="monza", player_ids=["Ana", "Bo"], signed_play=True
    ).match.match_id
    browser, operator = new_browser(), site.client(seat_keys=tmp_path)
    sit_down(browser, site, match_id).close()
    client.update_seat(match_id=match_id, seat=1, remove=True)
    operator.join_match(match_id=match_id, seat=1, player_id="Ana")
    operator.enrol_key(match_id=match_id, seat=2)
    operator.start_match(match_id=match_id)

    ana = sit_down(browser, site, match_id)
    press(ana, "Resign")
    ana.get_by_role("dialog").get_by_role("button", name="Resign").click()

    expect(ana.locator("#prompts")).to_contain_text("has replaced this device's key")
    expect(ana.locator("#refusal")).to_contain_text("no longer signs for your seat")
    assert headers(client, match_id)[-1].HasField("started")


def test_it_enrols_no_key_in_a_match_without_signed_play(new_browser, site, client):
    lobby = {"game": "machi_koro", "player_ids": ["Ana"], "bots": {2: "BOT_STANDARD"}}
    match_id = client.create_match(**lobby, host_seat=1).match.match_id

    tab = sit_down(new_browser(), site, match_id)
    press(tab, "Roll")

    expect(tab.locator("#journal")).to_contain_text("You roll")
    expect(tab.locator("#trust-title")).to_have_text("Your moves are not signed")


def test_without_webcrypto_it_says_what_signed_play_needs(new_browser, site, client):
    lobby = {"game": "machi_koro", "player_ids": ["Ana"], "bots": {2: "BOT_STANDARD"}}
    match_id = client.create_match(**lobby, host_seat=1, signed_play=True).match.match_id
    browser = new_browser()
    browser.add_init_script("delete Crypto.prototype.subtle")

    tab = sit_down(browser, site, match_id)

    expect(tab.locator("#prompts")).to_contain_text("needs a recent browser")
    expect(tab.locator("#refusal")).to_be_hidden()
