import re

import pytest

from tests.polyglot.toolchains import ROOT, building, require, shell
from tests.support.server import Server
from tests.viewer.conftest import browser
from tests.web.wire import HTTP

__all__ = ["browser"]

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 720}
NETWORK_NOISE = re.compile("Failed to load resource|WebSocket connection to")
"""What a browser logs by itself for each refusal and each cut connection."""
SKIP_THE_BOTS = """if (location.host) localStorage["turnlog.pace"] ??= '"instant"'"""


@pytest.fixture(scope="session")
def axe():
    """A script that gives a promise of what axe finds wrong with the page."""
    source = ROOT / "clients/web/node_modules/axe-core/axe.min.js"
    require("npm")
    with building("typescript"):
        if not source.exists():
            shell("npm ci --ignore-scripts", ROOT / "clients/web")
    run = """return axe.run({ preload: false }).then(({ violations }) =>
      violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`))"""
    return f"() => {{ if (!window.axe) {{ {source.read_text('utf-8')} }}; {run} }}"


@pytest.fixture
def client(site):
    return site.client()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    shared = Server(tmp_path_factory.mktemp("site"), HTTP).start()
    yield shared
    assert [line for line in shared.logs() if line["level"] == "error"] == []
    shared.close()


@pytest.fixture
def new_browser(browser):
    """Each has its own storage, like another person's. The test fails if a page logs an error,
    breaks its content policy, asks another site for anything, or puts a token in a URL."""
    contexts, troubles = [], []

    def check_request(request):
        is_local = request.url.startswith(("http://127.0.0.1:", "blob:http://127.0.0.1:"))
        if not is_local or "eyJ" in request.url.partition("#")[0] or request.headers.get("referer"):
            troubles.append(request.url)

    def new(viewport=DESKTOP, follows_bots=False, **options):
        options = {"reduced_motion": "reduce", **options}
        context = browser.browser.new_context(viewport=viewport, **options)
        contexts.append(context)
        if not follows_bots:
            context.add_init_script(SKIP_THE_BOTS)
        context.set_default_timeout(20_000)
        context.on(
            "console", lambda line: NETWORK_NOISE.search(line.text) or troubles.append(line.text)
        )
        context.on("weberror", lambda error: troubles.append(error.error))
        context.on("request", check_request)
        return context

    yield new
    for context in contexts:
        context.close()
    assert troubles == []
