"""The table page in Firefox. Playwright cannot drive Debian's build, so Selenium does."""

import shutil
from contextlib import suppress
from itertools import cycle, islice

import pytest
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService
from selenium.webdriver.support.wait import WebDriverWait

from tests.polyglot.toolchains import environment, require
from tests.web.conftest import DESKTOP, PHONE, SKIP_THE_BOTS
from tests.web.tables import (
    SHORT_MATCHES,
    SIGHT,
    against_a_bot,
    assert_signed_throughout,
    open_moves_at,
    turns,
)
from turnlog.client import RuleRefused
from turnlog.common.folder import http_url

MOST_MOVES = 16
FIREFOX = "firefox" if shutil.which("firefox") else "firefox-esr"


@pytest.fixture(scope="module")
def firefox():
    require(FIREFOX, "geckodriver")
    options = FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which(FIREFOX)
    options.add_argument("--headless")
    options.enable_bidi = True
    options.set_preference("ui.useOverlayScrollbars", 1)  # As on a phone.
    options.set_preference("ui.prefersReducedMotion", 1)
    service = FirefoxService(shutil.which("geckodriver", path=environment()["PATH"]))
    with Firefox(options, service) as browser:
        yield browser


def patiently(browser):
    """The page may draw an element afresh between finding it and using it."""
    return WebDriverWait(browser, 30, 0.02, [StaleElementReferenceException])


def await_element(browser, selector):
    return patiently(browser).until(lambda _: browser.find_element("css selector", selector))


def click_a_move(browser):
    """Two quick clicks on one spot would be a double click, which the page ignores."""
    browser.find_element("css selector", "h1").click()
    places = browser.find_elements("css selector", ".target:not(.quiet)")
    if places:
        browser.execute_script("arguments[0].scrollIntoView()", places[0])
        ActionChains(browser, duration=0).move_to_element(places[0]).click().perform()
    on_card = browser.find_elements("css selector", "#place .move")
    listed = browser.find_elements("css selector", "#moves .row > button")
    (on_card or listed)[0].click()
    return True


@pytest.mark.parametrize(("game", "size"), [*zip(SHORT_MATCHES, cycle([DESKTOP, PHONE]))])
def test_each_game_is_played_in_sight_and_signed(firefox, site, client, axe, game, size):
    """Chromium plays each game to its end, at the other size."""
    match_id = against_a_bot(client, game)
    token = client.create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token
    firefox.get(f"{http_url(site.data)}/notices.txt")
    firefox.execute_script(SKIP_THE_BOTS)
    firefox.browsing_context.set_viewport(firefox.current_window_handle, size)
    firefox.get(f"{http_url(site.data)}/table#token={token}")

    moves = 0
    for seq in islice(turns(client, match_id), MOST_MOVES):
        await_element(firefox, open_moves_at(seq))
        assert firefox.execute_script(f"return ({SIGHT})()") == []
        patiently(firefox).until(click_a_move)
        for asked in firefox.find_elements("css selector", "dialog .danger")[:1]:
            asked.click()
        moves += 1
        await_element(firefox, f"#table:not([data-seq='{seq}'])")
    if moves == MOST_MOVES:
        with suppress(RuleRefused):
            client.abort_match(match_id=match_id)
    await_element(firefox, ".ranking")

    assert_signed_throughout(client, match_id, moves)
    assert firefox.execute_script(f"return ({axe})()") == []
