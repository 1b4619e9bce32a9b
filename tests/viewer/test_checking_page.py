"""The page that checks a record, built as the docs say and opened from a file."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.polyglot.toolchains import BUILD_SECONDS, require, shell, shell_blocks
from tests.support.dishonest import FORGERIES, under_way
from tests.support.records import SIGNER, record_of, with_line
from tests.viewer.test_browser import scrolls_sideways
from turnlog.audit.records.record import receipt_to_json
from turnlog.audit.transparency.cosignatures import Witness
from turnlog.audit.transparency.signing import to_pem

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

KEY = to_pem(SIGNER.public_key).encode()
RECORD = record_of(under_way().call_off().entries)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    require("go")
    folder = tmp_path_factory.mktemp("page")
    shell(shell_blocks("docs/guides/viewer.md")[-1], folder)
    return (folder / "verify.html").read_bytes()


@pytest.fixture
def tab(visit, page):
    """A worker's code is a blob: URL, which is no request to any network."""
    yield visit(page, width=390)
    visit.troubles[:] = [each for each in visit.troubles if not str(each).startswith("blob:")]


def give(tab, field, *contents):
    files = [
        {"name": f"{field}-{number}", "mimeType": "text/plain", "buffer": content}
        for number, content in enumerate(contents)
    ]
    tab.set_input_files(f"#{field}", files)


def says(tab, tone, *words):
    for each in words:
        expect(tab.locator(f"#verdict.{tone}")).to_contain_text(each, timeout=60_000)


def test_a_record_holds_only_with_a_key_and_its_moves_are_not_judged(tab):
    give(tab, "record", RECORD.decode().encode("utf-16"))
    says(tab, "unsure", "Anyone could have written this record")

    give(tab, "keys", KEY)
    says(
        tab,
        "good",
        "holds, up to entry 16",
        "Seat 1 signed 5",
        "moves were not checked",
        "called the match off",
    )
    assert not scrolls_sideways(tab)

    tab.click("summary")
    tab.fill("#witnesses", str(Witness("w.example", SIGNER.public_key)))
    says(tab, "bad", "w.example has not cosigned")
    tab.fill("#dropped", SIGNER.key_id)
    says(tab, "bad", "was dropped")
    tab.click("button[type=reset]")
    expect(tab.locator("#verdict")).to_be_empty()


def test_a_forged_move_and_a_replaced_end_are_named(tab):
    forged, replaced = FORGERIES["forges_a_move"](), FORGERIES["replaces_the_end"]()
    first = SIGNER.signed(replaced.entries[1].receipt, 0)
    receipts = [json.dumps(receipt_to_json(r)).encode() for r in (first, *replaced.receipts)]
    give(tab, "keys", KEY)

    give(tab, "record", forged.record)
    says(tab, "bad", f"At entry {forged.seq}: seat 1 has a key, and did not sign it.")
    give(tab, "record", replaced.record)
    says(tab, "good", "With no kept receipt")
    give(tab, "receipts", receipts[0])
    says(tab, "good", "pin the history up to entry 2")
    give(tab, "receipts", *receipts)
    says(tab, "bad", f"At entry {replaced.seq}", "two histories")


def test_a_wrong_file_is_named_and_a_records_words_stay_text(tab):
    give(tab, "record", KEY)
    says(tab, "unsure", "Nothing was checked", "record-0: it is not a turnlog record")

    give(tab, "record", with_line(RECORD, 0, lambda line: line.update(game="<img src=x>")))
    says(tab, "bad", "<img src=x>")

    give(tab, "keys", RECORD)
    says(tab, "unsure", "keys-0: it holds no public key")
    give(tab, "keys", bytes(2**20 + 1))
    says(tab, "unsure", "keys-0: it is larger than the limit of 1 MiB")


def test_the_page_speaks_the_browsers_language(browser, page, tmp_path):
    (tmp_path / "verify.html").write_bytes(page)
    with browser.browser.new_context(locale="zh-CN") as context:
        tab = context.new_page()
        tab.goto((tmp_path / "verify.html").as_uri())

        give(tab, "keys", KEY)
        give(tab, "record", RECORD)

        says(tab, "good", "这份记录成立", "运营方在第 16 条记录取消了对局")
        assert re.findall("[a-z]+ [a-z]+ [a-z]+", tab.inner_text("body")) == []

        give(tab, "record", FORGERIES["forges_a_move"]().record)
        says(tab, "bad", "1 号位持有密钥，却没有为它签名。")  # noqa: RUF001
        give(tab, "record", with_line(RECORD, 0, lambda line: line.update(game=1)))
        says(tab, "unsure", '无法读取："game" 缺失，或者不是字符串。')  # noqa: RUF001
