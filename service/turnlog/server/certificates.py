"""The certificate that both ports show, which follows its files as they are renewed."""

import asyncio
import math
import ssl
import time
from typing import NamedTuple

import structlog
from cryptography import x509

from turnlog.common.pem import fault_in, read_pem
from turnlog.engine import Invalid, require
from turnlog.server.settings import Settings

LOOK_SECONDS = 1
WARNING_SECONDS, WARNING_PART = 14 * 86_400, 0.25
"""A certificate is expiring once less than both is left: this time, and this part of its life."""
REMINDER_SECONDS = 3600

logger = structlog.get_logger()


class Files(NamedTuple):
    chain: bytes
    key: bytes
    authority: bytes | None


class Certificate(NamedTuple):
    files: Files
    begins: float
    ends: float
    context: ssl.SSLContext | None
    """For the HTTP port, if there is one."""

    @property
    def seconds_left(self) -> float:
        return self.ends - time.time()

    @property
    def is_expiring(self) -> bool:
        return self.seconds_left < min(WARNING_SECONDS, WARNING_PART * (self.ends - self.begins))


class Certificates:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._seen: Files | None = self._read()
        self.current = self._load(self._seen)
        self._complaint = ""
        self._reminded = -math.inf

    async def refresh(self) -> None:
        """Files are taken once two looks have found them the same. Bad ones change nothing."""
        try:
            renewed = await asyncio.to_thread(self._renewal)
        except (Invalid, OSError, ValueError) as error:
            if str(error) != self._complaint:
                self._complaint = str(error)
                logger.warning("certificate_not_reloaded", error=self._complaint)
        else:
            self._complaint = ""
            if renewed:
                self.current = renewed
                logger.info("certificate_reloaded", seconds_left=round(renewed.seconds_left))
        if self.current.is_expiring and time.monotonic() > self._reminded + REMINDER_SECONDS:
            self._reminded = time.monotonic()
            logger.warning("certificate_expiring", seconds_left=round(self.current.seconds_left))

    def _renewal(self) -> Certificate | None:
        earlier, self._seen = self._seen, None
        files = self._seen = self._read()
        if files != earlier or files == self.current.files:
            return None
        renewed = self._load(files)
        is_valid = renewed.begins <= time.time() < renewed.ends
        require(is_valid, "--tls-cert", "has expired, or is not valid yet")
        return renewed if self._read() == files else None

    def _read(self) -> Files:
        settings = self._settings
        chain, key = read_pem(settings.tls_cert), read_pem(settings.tls_key)
        return Files(chain or b"", key or b"", read_pem(settings.tls_client_ca))

    def _load(self, files: Files) -> Certificate:
        settings = self._settings
        fault = fault_in(settings.tls_cert, settings.tls_key, settings.tls_client_ca)
        require(not fault, "", fault)
        for flag, pem in (("--tls-cert", files.chain), ("--tls-client-ca", files.authority or b"")):
            require(pem.count(b"-----BEGIN") == pem.count(b"-----END"), flag, "is cut short")
        first = x509.load_pem_x509_certificates(files.chain)[0]
        begins, ends = first.not_valid_before_utc, first.not_valid_after_utc
        context = self._context() if settings.http_listen else None
        return Certificate(files, begins.timestamp(), ends.timestamp(), context)

    def _context(self) -> ssl.SSLContext:
        settings, context = self._settings, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(settings.tls_cert or "", settings.tls_key)
            if settings.tls_client_ca:
                context.load_verify_locations(settings.tls_client_ca)
                context.verify_mode = ssl.CERT_REQUIRED
        except ssl.SSLError as error:
            advice = "Save them as UTF-8, since OpenSSL reads them itself."
            raise Invalid("--http-listen", f"cannot use the TLS files: {error}. {advice}") from None
        return context
