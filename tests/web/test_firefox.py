"""The table page in Firefox. Playwright cannot drive Debian's build, so Selenium does."""

import shutil

import pytest
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService
from selenium.webdriver.support.wait import WebDriverWait

from tests.polyglot.toolchains import environment, require
from tests.web.tables import (
    SHORT_MATCHES,
    against_a_bot,
    assert_signed_throughout,
    open_moves_at,
    turns,
)
from turnlog.common.folder import http_url

FIREFOX = "firefox" if shutil.which("firefox") else "firefox-esr"


@pytest.fixture(scope="module")
def firefox():
    require(FIREFOX, "geckodriver")
    options = FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which(FIREFOX)
    options.add_argument("--headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    service = FirefoxService(shutil.which("geckodriver", path=environment()["PATH"]))
    with Firefox(options, service) as browser:
        browser.set_window_size(1280, 900)
        yield browser


def patiently(browser):
    """The page may draw an element afresh between finding it and using it."""
    return WebDriverWait(browser, 30, 0.02, [StaleElementReferenceException])


def await_element(browser, selector):
    return patiently(browser).until(lambda _: browser.find_element("css selector", selector))


def click_a_move(browser):
    places = browser.find_elements("css selector", ".target:not(.quiet)")
    if places:
        ActionChains(browser, duration=0).move_to_element(places[0]).click().perform()
    on_card = browser.find_elements("css selector", "#place .move")
    (on_card or browser.find_elements("css selector", "#moves .row button"))[0].click()
    return True


@pytest.mark.parametrize("game", SHORT_MATCHES)
def test_each_game_is_played_to_its_end_and_signed(firefox, site, game):
    client = site.client()
    match_id = against_a_bot(client, game)
    token = client.create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token
    firefox.get("about:blank")
    firefox.get(f"{http_url(site.data)}/table#token={token}")

    moves = 0
    for seq in turns(client, match_id):
        await_element(firefox, open_moves_at(seq))
        patiently(firefox).until(click_a_move)
        for asked in firefox.find_elements("css selector", "dialog .danger")[:1]:
            asked.click()
        moves += 1
        await_element(firefox, f"#table:not([data-seq='{seq}'])")
    await_element(firefox, ".ranking")

    assert_signed_throughout(client, match_id, moves)
