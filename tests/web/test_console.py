"""The console in a real browser, and the links that sign in to it."""

import gzip
import os
import re
import shutil
import signal
import subprocess
import sys
from base64 import b64decode
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.support.playing import clock, ended_hands, someone, start, start_hands, until_over
from tests.support.server import environment
from tests.viewer.pages import data_in
from tests.web.tables import press
from tests.web.wire import HTTP, Http
from turnlog.audit.records.reading import read_record
from turnlog.client import RuleRefused
from turnlog.common.folder import http_url
from turnlog.web.pages import SITE

MARKUP = '<img src=x onerror="alert(1)">'


def sign_in(browser, server, role="admin"):
    token = server.client().create_token(role=f"ROLE_{role.upper()}", subject=role).token
    tab = browser.new_page()
    tab.goto(f"{http_url(server.data)}/#token={token}")
    expect(tab.locator("#role")).to_have_text(f"Signed in as {role}")
    return tab


def open_match(tab, match_id):
    tab.get_by_label("Match id").fill(match_id)
    press(tab, "Find")
    tab.get_by_role("link", name=match_id[:8]).click()
    expect(tab.get_by_role("dialog")).to_contain_text(match_id)
    return tab.get_by_role("dialog")


def on_a_terminal(command, until):
    """Runs a command with its output on a terminal, and returns the match of a pattern there."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    process = subprocess.Popen(command, stdout=theirs, stderr=subprocess.DEVNULL, env=environment())
    os.close(theirs)
    printed = ""
    while not (found := re.search(until, printed)):
        printed += os.read(ours, 4096).decode()
    return process, found[1]


def test_a_newcomer_follows_the_printed_link_and_plays_with_a_friend(new_browser, new_server):
    server = new_server(HTTP, started=False)
    server.process, link = on_a_terminal(server.command(), r"(http://\S+#token=\S+)\s")
    browser = new_browser(permissions=["clipboard-read", "clipboard-write"])
    console = browser.new_page()
    console.goto(link)

    expect(console.get_by_role("button", name="Create the table")).to_be_in_viewport()
    console.get_by_role("radio", name="Machi Koro").check()
    console.get_by_label("Your name").fill("Ana")
    console.get_by_label("Seat 2").select_option("friend")
    console.get_by_label("Signed play").check()
    press(console, "Create the table")
    console.get_by_role("button", name="Copy link").nth(1).click()
    friend = new_browser().new_page()
    friend.goto(console.evaluate("navigator.clipboard.readText()"))
    friend.get_by_label("Your name").fill("Bo")
    press(friend, "Take a seat")
    with browser.expect_page() as opened:
        console.get_by_role("link", name="Play").click()
    press(opened.value, "Start the match")
    press(opened.value, "Roll")

    expect(friend.locator("#journal")).to_contain_text("Ana rolls")
    expect(friend.locator("#trust-title")).to_have_text("This device signs your moves")
    assert "token" not in console.url
    server.stop(signal.SIGTERM)


def test_a_table_gets_the_options_that_were_changed(new_browser, site, client, axe):
    tab, name = sign_in(new_browser(), site), someone()[:20]
    form = client.get_game(game="monopoly").game.options_form
    label = next(field.label for field in form if field.path[-1] == "roundLimit")

    tab.locator(".games input").nth(
        [g.id for g in client.list_games().games].index("monopoly")
    ).check()
    tab.get_by_label("Your name").fill(name)
    tab.get_by_text("House rules").click()
    tab.get_by_label(label).fill("70000")
    tab.get_by_text("House rules").click()
    press(tab, "Create the table")
    expect(tab.get_by_label(label)).to_be_focused()
    tab.get_by_label(label).fill("7")
    press(tab, "Create the table")
    expect(tab.locator("#links")).to_contain_text("is ready")

    [found] = client.list_matches(player_id=name).matches
    terms = client.get_match(match_id=found.match_id).match.terms
    assert (terms.options.monopoly.round_limit, terms.signed_play) == (7, False)
    assert (terms.rematch_offers, tab.evaluate(axe)) == (True, [])
    expect(open_match(tab, found.match_id)).to_contain_text(f"{label}: 7")
    assert tab.evaluate(axe) == []


def test_a_plug_ins_options_are_set_and_shown(new_browser, site, client):
    tab = sign_in(new_browser(), site)

    tab.get_by_role("radio", name="Hands").check()
    tab.get_by_text("House rules").click()
    tab.get_by_label("Target").fill("7")
    press(tab, "Create the table")
    expect(tab.locator("#links")).to_contain_text("is ready")

    match_id = client.list_matches(page_size=1).matches[0].match_id
    expect(open_match(tab, match_id)).to_contain_text("Target: 7")


def test_the_script_is_packed_and_kept_for_good_only_under_its_version(site):
    http = Http(site)
    [script] = re.findall(r'src="(.*?)"', http.request("GET", "/table").read().decode())

    named, bare = (
        Http(site).request("GET", path, accept_encoding="gzip")
        for path in (f"/{script}", "/app.js?v=0")
    )

    assert "immutable" in named.headers["cache-control"]
    assert bare.headers["cache-control"] == "no-cache"
    assert gzip.decompress(named.read()) == (SITE / "app.js").read_bytes()


def test_the_link_is_printed_only_to_a_terminal(site, turnlog):
    command = [sys.executable, "-m", "turnlog.cli", "console", f"--data={site.data}"]

    process, token = on_a_terminal(command, rf"{http_url(site.data)}/#token=(\S+)\s")
    piped = turnlog("console", f"--data={site.data}")

    assert (process.wait(), Http(site, token).call("GetCaller")["role"]) == (0, "ROLE_ADMIN")
    assert (piped.code, piped.out, "only to a terminal" in piped.err) == (2, "", True)
    assert token not in site.log_text()


def test_matches_are_found_with_who_is_awaited_and_text_stays_text(new_browser, site, client):
    player = someone()
    running = start(client, "machi_koro", player_ids=[player, MARKUP], labels={"cup": MARKUP})
    ended = ended_hands(client, player_ids=[player, "bo"])
    tab = sign_in(new_browser(), site)
    found = tab.locator("tbody a")

    tab.get_by_label("Player", exact=True).fill(player)
    press(tab, "Find")
    expect(found).to_have_text([ended[:8], running[:8]])
    tab.get_by_label("Label").fill(f"cup={MARKUP}")
    press(tab, "Find")
    expect(found).to_have_text([running[:8]])
    expect(tab.locator("tbody")).to_contain_text(MARKUP)
    expect(tab.locator("tbody")).to_contain_text(
        re.compile(f"Waiting for seat 1, .{player}., for ")
    )
    assert tab.locator("img").count() == 0

    tab.get_by_label("Idle for at least").select_option(label="An hour")
    press(tab, "Find")
    expect(found).to_have_count(0)
    tab.clock.set_system_time(client.get_match(match_id=running).match.update_time.seconds + 3700)
    press(tab, "Find")
    expect(found).to_have_text([running[:8]])


def test_a_match_is_found_by_its_short_id_or_by_the_time_of_its_last_entry(
    new_browser, site, client
):
    player = someone()
    older, newer = (start_hands(client, player_ids=[player, "bo"]) for _ in range(2))
    tab = sign_in(new_browser(timezone_id="Asia/Tokyo"), site)
    found = tab.locator("tbody a")
    tab.get_by_label("Player", exact=True).fill(player)
    tab.get_by_label("By the time of").select_option(label="Last entry")
    moved = client.get_match(match_id=newer).match.update_time.ToDatetime()

    for hours, wanted in ((10, []), (8, [newer[:8], older[:8]])):
        local = moved + timedelta(hours=hours)
        tab.get_by_label("From (Asia/Tokyo)").fill(f"{local:%Y-%m-%dT%H:%M}")
        press(tab, "Find")
        expect(found).to_have_text(wanted)
    tab.get_by_label("Match id").fill(older[:8])
    press(tab, "Find")

    expect(found).to_have_text([older[:8]])


def test_a_match_is_paused_resumed_called_off_ruled_on_exported_and_forked(
    new_browser, site, client
):
    match_id = start_hands(client)
    tab = sign_in(new_browser(), site)
    dialog = open_match(tab, match_id)

    press(dialog, "Pause…")
    dialog.get_by_label("A note").fill(MARKUP)
    tab.keyboard.press("Enter")
    expect(dialog).to_contain_text(f"Note{MARKUP}")
    press(dialog, "Resume")
    press(dialog, "Call off…")
    press(dialog, "Call the match off")
    press(dialog, "Rule…")
    dialog.get_by_label("The reason").fill("Seat 1 was ahead.")
    dialog.get_by_label("Place of seat 1").fill("1")
    dialog.get_by_label("Place of seat 2").fill("2")
    press(dialog, "Record the ruling")
    press(tab, "Record it")
    expect(dialog).to_have_count(1)
    expect(dialog).to_contain_text("Won by seat 1")
    with tab.expect_download() as saved:
        press(dialog, "Export the record")
    press(dialog, "Fork…")
    dialog.get_by_label("Shuffle what nobody had seen").uncheck()
    dialog.get_by_label("Go on from after entry").fill("2")
    press(dialog, "Create the fork")
    expect(dialog).to_contain_text("GEN-20")
    dialog.get_by_label("Go on from after entry").fill("4")
    press(dialog, "Create the fork")
    press(dialog, "Start")

    expect(dialog).to_contain_text("Running")
    changes = [
        line.entry.header.WhichOneof("change")
        for line in read_record(saved.value.path().read_bytes()).lines
    ]
    assert changes[4:] == ["paused", "resumed", "aborted", "ruled"]


FOR_AUDITORS = ["Close", "Open in the viewer", "View with every secret", "Export the record"]
FOR_AUDITORS += ["Page and record for seat 1", "Page and record for seat 2"]


@pytest.mark.parametrize(
    ("role", "offered", "starts_tables"),
    [
        ("auditor", FOR_AUDITORS, False),
        (
            "support",
            [*FOR_AUDITORS, "Pause…", "Call off…"],
            False,
        ),
        (
            "service",
            [
                "Close",
                "Open in the viewer",
                "Export the record",
                "Links to the table",
                "Pause…",
                "Call off…",
            ],
            True,
        ),
    ],
)
def test_it_offers_only_what_the_role_may_do(
    new_browser, site, client, role, offered, starts_tables
):
    tab = sign_in(new_browser(), site, role)

    dialog = open_match(tab, start_hands(client))

    expect(dialog.get_by_role("button")).to_have_text(offered)
    assert tab.locator("#new-table").is_visible() == starts_tables


def test_a_running_match_opens_in_the_viewer(new_browser, site, client):
    browser = new_browser()
    dialog = open_match(sign_in(browser, site, "auditor"), start(client, "monopoly"))

    with browser.expect_page() as public:
        press(dialog, "Open in the viewer")
    with browser.expect_page() as whole:
        press(dialog, "View with every secret")

    expect(public.value.locator("#view option")).to_have_text(["Spectator"])
    expect(whole.value.locator("body")).to_contain_text("holds every seat's secrets")


def disputed(client):
    """Each seat had a move refused, seat 1 then ran out of time, and there were two rulings."""
    match_id = start(client, clock=clock(seconds=1, max_timeouts=1))
    client.pause_match(match_id=match_id)
    for seat in (1, *[2] * 101):
        with pytest.raises(RuleRefused):
            client.submit(match_id=match_id, seat=seat, command={"machi_koro": {"roll": {}}})
    client.resume_match(match_id=match_id)
    until_over(client, match_id)
    client.record_ruling(match_id=match_id, void_match=True, reason="First.")
    client.record_ruling(match_id=match_id, ranks=[1, 2], reason="Second.")
    return match_id


def test_support_answers_a_dispute_and_a_colleague_opens_its_link(new_browser, site, client, axe):
    browser = new_browser(permissions=["clipboard-read", "clipboard-write"])
    dialog = open_match(sign_in(browser, site, "support"), disputed(client))

    with browser.expect_page() as opened:
        press(dialog, "Open in the viewer")
    (viewer := opened.value).locator("#timeouts a").first.click()
    viewer.get_by_text("Copy link").click()
    (colleague := new_browser().new_page()).goto(viewer.evaluate("navigator.clipboard.readText()"))
    colleague.get_by_label("Token").fill(client.create_token(role="ROLE_AUDITOR").token)
    press(colleague, "Sign in")

    expect(colleague.locator("#entry")).to_contain_text(re.compile("The clock.*The deadline was"))
    expect(viewer.locator("#terms")).to_contain_text("1 second for each decision")
    expect(viewer.locator("#refusals .gap")).to_have_text(re.compile("^Seat 2's .* dropped"))
    rulings = [re.compile("replaced it.*First.*admin"), re.compile("It stands.*Second.*admin")]
    expect(viewer.locator("#notices .notice")).to_have_text(rulings)
    assert viewer.evaluate(axe) == []


def test_one_button_saves_a_players_page_and_record_with_only_their_refusals(
    new_browser, site, client, turnlog, tmp_path
):
    tab = sign_in(new_browser(), site, "support")

    with tab.expect_download() as saved:
        press(open_match(tab, disputed(client)), "Page and record for seat 1")

    shutil.unpack_archive(saved.value.path(), tmp_path / "sent", "zip")
    [page], [record] = (list((tmp_path / "sent").glob(kind)) for kind in ("*.html", "*.jsonl"))
    data = data_in(page.read_bytes())
    assert (
        [view["viewer"] for view in data["views"]] == [r["seat"] for r in data["refusals"]] == [1]
    )
    assert turnlog("verify", record, f"--key={tmp_path}/sent/public.key").code == 0


def test_a_seats_replay_of_a_running_match_is_its_own_and_never_the_referees(site, client):
    match_id = start(client, "monopoly")
    http = Http(site, client.create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token)

    *_, refused = http.stream("/replay", matchId=match_id, referee=True)
    *chunks, end = http.stream("/replay", matchId=match_id)

    assert (refused["error"]["code"], end) == ("permission_denied", {})
    page = b"".join(b64decode(chunk["data"]) for chunk in chunks)
    assert b"Monopoly" in page
    assert b"holds every seat" not in page


def test_the_pages_have_a_strict_policy_and_a_tables_token_is_turned_away(
    new_browser, site, client
):
    token = client.create_token(role="ROLE_SPECTATOR", match_id=start_hands(client)).token
    tab = new_browser().new_page()

    answer = tab.goto(http_url(site.data))
    tab.get_by_label("Token").fill(token)
    press(tab, "Sign in")

    expect(tab.get_by_role("alert")).to_contain_text("That token is for a table")
    assert answer.headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in answer.headers["content-security-policy"]
    assert answer.headers["referrer-policy"] == "no-referrer"


def test_the_public_key_is_served_with_no_token(site):
    answer = Http(site).request("GET", "/public.key")

    assert answer.read() == (site.data / "public.key").read_bytes()


def test_a_link_for_a_namespace_shows_its_matches_alone(new_browser, site, client):
    own, other = start_hands(site.client_as("service", namespace="site-a")), start_hands(client)
    command = [sys.executable, "-m", "turnlog.cli", "console", f"--data={site.data}"]
    process, link = on_a_terminal([*command, "--namespace=site-a"], r"(http://\S+#token=\S+)\s")
    tab = new_browser().new_page()

    tab.goto(link)

    assert process.wait() == 0
    expect(tab.locator("#role")).to_have_text("Signed in as admin of site-a")
    expect(tab.locator("#search")).to_contain_text(own[:8])
    expect(tab.locator("#search")).not_to_contain_text(other[:8])
    expect(open_match(tab, own)).to_contain_text("site-a")


def test_the_link_that_a_server_prints_has_the_latest_token_key(new_server):
    server = new_server(HTTP)
    server.client().rotate_token_key(overlap={})
    server.stop()

    server.process, token = on_a_terminal(server.command(), r"#token=(\S+)\s")

    assert server.client(token).get_caller().rpcs


def test_support_plays_on_in_a_fork_after_a_restore(new_browser, new_server, turnlog):
    server = new_server("--http-listen=127.0.0.1:0")
    match_id = start(server.client())
    server.stop()
    assert turnlog("mark-restored", f"--data={server.data}").code == 0
    dialog = open_match(sign_in(new_browser(), server.start(), "support"), match_id)
    expect(dialog).to_contain_text("restored from a backup")
    expect(dialog.get_by_role("button", name="Resume with the old dice")).to_be_visible()

    press(dialog, "Play on with fresh dice")

    expect(dialog.get_by_role("button", name="Pause…")).to_be_visible()
    [fork] = server.client().list_matches(status="MATCH_STATUS_RUNNING").matches
    expect(dialog).to_contain_text(fork.match_id)
