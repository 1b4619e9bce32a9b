"""The TypeScript client's browser entry: bundled, and calling turnlog from another origin."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.polyglot.toolchains import ROOT, building, require, shell
from tests.support.playing import headers, start
from tests.support.postgres import free_port
from tests.web.tables import press
from turnlog.audit.records.reading import read_record
from turnlog.common.folder import http_url
from turnlog.web.pages import SITE

CONNECT = """async ([url, token, matchId, retryForMs]) => {
  const { createClient } = await import("/client.js");
  window.client = createClient({ url, token, retryForMs });
  window.send = (kind) => {
    const game = { case: "machiKoro", value: { kind: { case: kind, value: {} } } };
    return client.submit({ matchId, command: { game } });
  };
}"""
WATCH = """(matchId) => {
  window.watched = (async () => {
    const seqs = [];
    for await (const { kind, receipt } of client.watch({ matchId, afterSeq: 3n })) {
      if (kind.case === "update") seqs.push(Number(receipt.seq));
    }
    return seqs;
  })();
}"""


@pytest.fixture(scope="module")
def other_site(tmp_path_factory):
    require("make", "node", "npm")
    folder = tmp_path_factory.mktemp("other-site")
    shutil.copytree(SITE, folder / "pages")
    (folder / "index.html").write_text('<!doctype html><link rel="icon" href="data:,">')
    with building("typescript"):
        shell(
            "make -s clients ARGS=typescript && cd clients/typescript && npx esbuild src/browser.ts"
            ' --bundle --platform=browser --format=esm --outfile="$SITE/client.js"',
            ROOT,
            SITE=str(folder),
        )
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_it_retries_resumes_and_keeps_an_errors_rule(browser, new_server, other_site):
    server = new_server(f"--http-listen=127.0.0.1:{free_port()}", f"--allow-origin={other_site}")
    admin = server.client()
    match_id = start(admin, "machi_koro")
    token = admin.create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token
    tab = browser.new_page()
    tab.goto(other_site)
    tab.evaluate(CONNECT, [http_url(server.data), token, match_id, 60_000])
    tab.evaluate(WATCH, match_id)

    refusal = tab.evaluate("send('buyNothing').catch((error) => [error.reason, error.rule])")
    tab.route("**/Submit", lambda route: (route.fetch(), route.abort()), times=1)
    answer_was_lost = tab.evaluate("send('roll').then(({ receipt }) => Number(receipt.seq))")
    server.kill()
    tab.evaluate("() => { window.sent = send('buyNothing'); }")
    server.start()
    server_was_down = tab.evaluate("sent.then(({ receipt }) => Number(receipt.seq))")
    admin.abort_match(match_id=match_id)

    assert refusal == ["RULE_REFUSED", "MK-9"]
    assert (answer_was_lost, server_was_down, len(headers(admin, match_id))) == (5, 6, 7)
    assert tab.evaluate("watched") == [4, 5, 6, 7]
    record = tab.evaluate(
        "async (matchId) => [...(await client.exportRecord({ matchId }))]", match_id
    )
    assert len(read_record(bytes(record)).lines) == 7


def test_a_copy_of_the_pages_plays_on_the_server_that_its_link_names(
    new_browser, new_server, other_site
):
    server = new_server("--http-listen=127.0.0.1:0", f"--allow-origin={other_site}")
    token = server.client_as("seat", match_id=start(server.client()), seat=1).token
    tab = new_browser().new_page()

    tab.goto(f"{other_site}/pages/table.html#token={token}&server={http_url(server.data)}")
    press(tab, "Roll")

    expect(tab.locator("#journal")).to_contain_text("You roll")


def test_a_site_that_was_not_named_cannot_call(browser, site, other_site):
    admin, tab = site.client(), browser.new_page()
    match_id = start(admin, "machi_koro")
    tab.goto(other_site)
    tab.evaluate(CONNECT, [http_url(site.data), admin.token, match_id, 0])

    code = tab.evaluate(
        "(matchId) => client.abortMatch({ matchId }).catch((e) => e.code)", match_id
    )

    assert (code, len(headers(admin, match_id))) == (14, 4)


def test_a_token_goes_to_another_machine_in_plain_text_only_when_asked(browser, other_site):
    tab = browser.new_page()
    tab.goto(other_site)
    # The client is never called, so it connects to nothing.
    make = """(options) => import("/client.js")
      .then(({ createClient }) => createClient({ token: "t", ...options }) && "made")
      .catch((error) => error.message)"""

    assert "unencrypted" in tab.evaluate(make, {"url": "http://turnlog.invalid"})
    assert tab.evaluate(make, {"url": "http://turnlog.invalid", "allowPlaintext": True}) == "made"
    assert tab.evaluate(make, {"url": "https://turnlog.invalid"}) == "made"
