import os
import shutil
from itertools import count

import pytest
from playwright.sync_api import sync_playwright

# Read now, because every TURNLOG_ variable is cleared for each test.
CHROMIUM = os.environ.get("TURNLOG_TEST_CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
NO_BROWSER = "No browser: install Chromium, or name one in TURNLOG_TEST_CHROMIUM."


@pytest.fixture(scope="module")
def browser():
    """Playwright holds this thread's event loop, so it must stop before other modules run."""
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield chromium.new_context(reduced_motion="reduce")
        chromium.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. The test fails if the page logs an error or requests anything."""
    tabs, troubles, numbers = [], [], count()

    def open_page(html, link="", width=1440, height=900):
        path = tmp_path / f"page-{next(numbers)}.html"
        path.write_bytes(html)
        tab = browser.new_page()
        tabs.append(tab)
        tab.set_viewport_size({"width": width, "height": height})
        tab.on("console", lambda message: troubles.append(message.text))
        tab.on("pageerror", troubles.append)
        tab.on("request", lambda r: r.url.startswith(path.as_uri()) or troubles.append(r.url))
        tab.goto(path.as_uri() + link)
        return tab

    open_page.troubles = troubles
    yield open_page
    for tab in tabs:
        tab.close()
    assert troubles == []
