"""Sends turnlog's notices as signed webhooks (Standard Webhooks).

The notices and the feed's cursor are stored in one transaction, so a restart loses none. A crash
just after a delivery repeats it with the same `webhook-id`, by which the receiver drops it.
"""

import logging
import time
from datetime import UTC, datetime
from http.client import HTTPException
from urllib.request import Request, urlopen

from google.protobuf.json_format import MessageToJson
from standardwebhooks import Webhook
from storage import transaction

from turnlog.client import Client, CursorLost, TurnlogError
from turnlog.v1.audit_service_pb2 import ReadLogResponse


def begin(referee: Client) -> None:
    """A new site has nothing to say about the past."""
    with transaction() as database:
        if not database.execute("SELECT 1 FROM feed").fetchone():
            cursor = next(referee.read_log(from_now=True)).cursor
            database.execute("INSERT INTO feed VALUES (1, ?)", [cursor])


def follow(referee: Client) -> None:
    while True:
        with transaction() as database:
            [cursor] = database.execute("SELECT cursor FROM feed").fetchone()
        try:
            for page in referee.read_log(cursor=cursor, follow=True, notices_only=True):
                _store(page)
        except CursorLost as lost:  # turnlog was restored from a backup.
            _store(ReadLogResponse(cursor=lost.metadata["resume_cursor"]))
        except TurnlogError as error:
            logging.warning("The feed broke: %s", error)
            time.sleep(1)


def _store(page: ReadLogResponse) -> None:
    rows = [(n.notice_id, MessageToJson(n)) for item in page.items for n in item.notices]
    with transaction() as database:
        database.executemany("INSERT OR IGNORE INTO outbox (notice_id, body) VALUES (?, ?)", rows)
        database.execute("UPDATE feed SET cursor = ?", [page.cursor])


def deliver(url: str, signer: Webhook) -> None:
    """In order, and each until it is taken."""
    while True:
        with transaction() as database:
            oldest = "SELECT notice_id, body FROM outbox WHERE is_sent = 0 ORDER BY rowid"
            row = database.execute(oldest).fetchone()
        if row is None or not _post(url, signer, *row):
            time.sleep(0.5)
            continue
        with transaction() as database:
            database.execute("UPDATE outbox SET is_sent = 1 WHERE notice_id = ?", [row[0]])


def _post(url: str, signer: Webhook, notice_id: str, body: str) -> bool:
    now = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "webhook-id": notice_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(notice_id, now, body),
    }
    try:
        with urlopen(Request(url, body.encode(), headers), timeout=10):
            return True
    except (OSError, HTTPException) as error:
        logging.warning("A webhook was not taken: %s", error)
        return False
