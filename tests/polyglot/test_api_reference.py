import re

import grpc
from google.rpc.status_pb2 import Status

from tests.polyglot.toolchains import ROOT
from turnlog.client.errors import from_status
from turnlog.v1.errors_pb2 import ErrorReason

FOLDER = ROOT / "docs" / "reference" / "api"
PAGES = {
    path: path.read_text("utf-8") for path in [FOLDER.with_suffix(".md"), *FOLDER.rglob("*.md")]
}


def test_the_table_says_to_retry_exactly_what_the_client_retries():
    page = PAGES[FOLDER / "errors.md"]
    rows = re.findall(r"^\| `(\w+)` \| `(\w+)` \|.*\| (yes|no) \|", page, re.MULTILINE)

    assert [f"ERROR_REASON_{reason}" for reason, _, _ in rows] == ErrorReason.keys()[1:]
    for reason, code, retry in rows:
        error = from_status(Status(code=grpc.StatusCode[code].value[0]))
        error.reason = reason
        assert error.retryable == (retry == "yes"), reason


def test_every_link_to_a_heading_leads_to_exactly_one():
    places = [
        (path, heading.lower().replace(".", "").replace(" ", "-"))
        for path, page in PAGES.items()
        for heading in re.findall(r"^#+ (.+)", page, re.MULTILINE)
    ]
    links = {
        ((path.parent / target).resolve() if target else path, anchor)
        for path, page in PAGES.items()
        for target, anchor in re.findall(r"\]\(([^)#]*)#(.+?)\)", page)
    }

    assert (FOLDER / "games" / "deeds.md", "turnlogdeedsv1roll") in links
    assert links <= set(places)
    assert len(places) == len(set(places))
