import pytest

from tests.support.server import Server
from tests.viewer.conftest import browser
from tests.web.wire import HTTP

__all__ = ["browser"]

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 720}
NETWORK_NOISE = "Failed to load resource"
"""What a browser logs by itself for each refusal and each cut connection."""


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

    def new(viewport=DESKTOP, **options):
        options = {"reduced_motion": "reduce", **options}
        context = browser.browser.new_context(viewport=viewport, **options)
        contexts.append(context)
        context.set_default_timeout(20_000)
        context.on("console", lambda line: NETWORK_NOISE in line.text or troubles.append(line.text))
        context.on("weberror", lambda error: troubles.append(error.error))
        context.on("request", check_request)
        return context

    yield new
    for context in contexts:
        context.close()
    assert troubles == []
