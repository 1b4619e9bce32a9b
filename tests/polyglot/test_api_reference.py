import re

import grpc
from google.rpc.status_pb2 import Status

from tests.polyglot.toolchains import ROOT
from turnlog.client.errors import from_status
from turnlog.v1.errors_pb2 import ErrorReason

PAGE = (ROOT / "docs" / "api-reference.md").read_text("utf-8")


def test_the_table_says_to_retry_exactly_what_the_client_retries():
    rows = re.findall(r"^\| `(\w+)` \| `(\w+)` \|.*\| (yes|no) \|", PAGE, re.MULTILINE)

    assert [f"ERROR_REASON_{reason}" for reason, _, _ in rows] == ErrorReason.keys()[1:]
    for reason, code, retry in rows:
        error = from_status(Status(code=grpc.StatusCode[code].value[0]))
        error.reason = reason
        assert error.retryable == (retry == "yes"), reason


def test_every_link_within_the_page_leads_to_one_heading():
    headings = re.findall(r"^#+ (.+)", PAGE, re.MULTILINE)
    anchors = [heading.lower().replace(".", "").replace(" ", "-") for heading in headings]
    links = set(re.findall(r"\]\(#(.+?)\)", PAGE))

    assert "turnlogdeedsv1roll" in links
    assert links <= set(anchors)
    assert len(anchors) == len(set(anchors))
