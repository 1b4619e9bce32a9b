"""The one call of C2SP tlog-witness: `add-checkpoint`."""

import asyncio
import re
import ssl
import time
from base64 import b64encode
from collections.abc import Sequence
from email.utils import parsedate_to_datetime
from functools import cache
from typing import NamedTuple, Self
from urllib.parse import urlsplit

import h11

from turnlog.audit.transparency.cosignatures import KEY, Witness
from turnlog.engine import Invalid, quoted

TIMEOUT_SECONDS = 10
LONGEST_WAIT_SECONDS = 3600
MOST_BYTES = 16 * 1024
_URL = r"https?://(?:[A-Za-z0-9_-]{1,63}(?:\.[A-Za-z0-9_-]{1,63})*\.?|\[[0-9a-fA-F:]+\])"
_ADDRESS = re.compile(
    rf"(?P<key>{KEY})@(?P<url>{_URL}(?::(?P<port>[0-9]{{1,5}}))?(?:/[\w./~%+=-]*)?)", re.ASCII
)


class NoAnswer(Exception):
    """The witness cannot be reached, or says what the protocol has no meaning for."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Answer(NamedTuple):
    status: int
    text: str
    retry_after: float
    """Seconds for which it asks to be left alone."""


class RemoteWitness(NamedTuple):
    key: Witness
    url: str

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _ADDRESS.fullmatch(text.strip())
        if found is None or not 0 < int(found["port"] or 1) < 65536:
            example = "NAME+1a2b3c4d+BASE64@https://witness.example.org"
            raise Invalid("--witness", f"must be KEY@URL, as in {example}, not {quoted(text)}")
        return cls(Witness.parse(found["key"]), found["url"].rstrip("/"))

    async def add_checkpoint(self, old_size: int, proof: Sequence[bytes], note: str) -> Answer:
        lines = [f"old {old_size}", *(b64encode(step).decode() for step in proof), "", note]
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                return await _post(f"{self.url}/add-checkpoint", "\n".join(lines).encode())
        except TimeoutError:
            raise NoAnswer(f"It has not answered in {TIMEOUT_SECONDS} s.") from None
        except h11.ProtocolError:
            raise NoAnswer("Its answer is not HTTP.") from None
        except (OSError, ValueError) as error:
            raise NoAnswer(f"It cannot be reached: {error}") from None


@cache
def _tls_context() -> ssl.SSLContext:
    """Made once: loading the authorities holds the event loop up for about 30 ms."""
    return ssl.create_default_context()


def _seconds_in(retry_after: str) -> float:
    """It is a number of seconds, or a date."""
    try:
        is_number = retry_after.isdigit()
        seconds = (
            int(retry_after)
            if is_number
            else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), LONGEST_WAIT_SECONDS)


async def _post(url: str, body: bytes) -> Answer:
    """It follows no redirect, and can be cancelled at any point."""
    parts, http = urlsplit(url), h11.Connection(h11.CLIENT)
    tls = _tls_context() if parts.scheme == "https" else None
    port = parts.port or (443 if tls else 80)
    reader, writer = await asyncio.open_connection(parts.hostname, port, ssl=tls)
    try:
        headers = [("host", parts.netloc), ("content-length", str(len(body)))]
        request = h11.Request(method="POST", target=parts.path, headers=headers)
        writer.write(http.send(request) + http.send(h11.Data(body)) + http.send(h11.EndOfMessage()))
        status, text, wait = 0, b"", 0.0
        while not isinstance(event := http.next_event(), h11.EndOfMessage):
            if event is h11.NEED_DATA:
                http.receive_data(await reader.read(MOST_BYTES))
            elif isinstance(event, h11.Response):
                status = event.status_code
                wait = _seconds_in(dict(event.headers).get(b"retry-after", b"0").decode("latin-1"))
            elif not isinstance(event, h11.Data) or len(text := text + event.data) > MOST_BYTES:
                raise NoAnswer("Its answer is too long, or is not a plain HTTP response.")
        return Answer(status, text.decode(errors="replace"), wait)
    finally:
        writer.transport.abort()
