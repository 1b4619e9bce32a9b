"""What an operator can set. Each is a flag of `turnlog serve` and a TURNLOG_ variable."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NewType

from turnlog.common.folder import DEFAULT_ADDRESS, default_folder, is_loopback
from turnlog.common.pem import fault_in
from turnlog.engine import quoted, require
from turnlog.server.addresses import split_address
from turnlog.server.transparency.witness_protocol import RemoteWitness
from turnlog.store.archive.bucket import checked_location

Milliseconds = NewType("Milliseconds", int)

MAX_WORKERS = 256
_ORIGIN = r"\*|[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?"


def _setting(default: object, about: str) -> Any:
    return field(default=default, metadata={"help": about})


@dataclass(frozen=True)
class Settings:
    data: Path = field(
        default_factory=default_folder,
        metadata={"help": "the folder for the keys, admin.token and the SQLite database"},
    )
    database: str = field(
        default="",
        repr=False,
        metadata={"help": "a postgresql:// URL; without one, SQLite in the data folder"},
    )
    keys: Path | None = _setting(
        None, "a folder, never written to, that holds the keys from `turnlog keygen`"
    )
    languages: Path | None = _setting(
        None, "a folder of catalogs such as fr.po; unset means languages/ in the data folder"
    )
    archive: str = _setting("", "a folder, or s3://BUCKET/PREFIX, for matches that are over")
    archive_after: Milliseconds | None = _setting(
        None, "how long after its end a match moves to the archive, such as 30d; unset means never"
    )
    workers: int = _setting(1, "processes that share the port; more than one needs --database")
    listen: str = _setting(DEFAULT_ADDRESS, "HOST:PORT to listen on; port 0 picks a free one")
    http_listen: str = _setting("", "HOST:PORT for browsers, Connect and gRPC-Web; off if unset")
    allow_origin: str = _setting(
        "", "sites that may call the HTTP port, such as https://example.org, with commas between"
    )
    tls_cert: Path | None = _setting(None, "the server's certificate chain (PEM); turns TLS on")
    tls_key: Path | None = _setting(None, "the certificate's private key (PEM)")
    tls_client_ca: Path | None = _setting(
        None, "let in only clients with a certificate from this authority (PEM)"
    )
    allow_plaintext: bool = _setting(False, "allow listening beyond loopback without TLS")
    metrics_listen: str = _setting(
        "", "HOST:PORT for /metrics, /ready and /live; each further worker takes the next port"
    )
    trace_endpoint: str = _setting("", "the http:// or https:// URL of an OTLP/gRPC collector")
    trace_ratio: float = _setting(0.01, "the share of calls to trace, unless the caller decides")
    witness: str = _setting("", "KEY@URL of a witness to cosign checkpoints, with commas between")
    witness_seconds: float = _setting(1.0, "how often witnesses are sent the log, if it has grown")
    log_level: str = _setting("info", "debug, info, warning or error")
    log_format: str = _setting("auto", "json, pretty, or auto: pretty on a terminal")
    live_matches: int = _setting(20_000, "how many matches stay in memory")
    max_pending: int = _setting(20_000, "how many commands may wait before more are shed")
    max_streams: int = _setting(10_000, "open streams for each caller")
    max_rate: int = _setting(100_000, "requests and commands a second for each caller")
    max_namespace_streams: int = _setting(0, "open streams for each namespace; 0 for no limit")
    max_namespace_rate: int = _setting(
        0, "requests and commands a second for each namespace; 0 for no limit"
    )
    player_share: float = _setting(
        0.25, "the part of one core that a seat or spectator token may go on using"
    )
    history_workers: int = _setting(2, "processes for exports, verdicts and long catching up")
    history_seconds: float = _setting(
        30.0, "how long a history worker may take for 1,000 entries before it is replaced"
    )
    entry_limit: int = _setting(200_000, "entries at which a new match will end")
    heartbeat_seconds: float = _setting(15.0, "silence after which a stream sends a heartbeat")
    stall_seconds: float = _setting(60.0, "how long a stream may go unread before it is dropped")
    max_connection_seconds: float = _setting(
        300.0, "how often clients connect afresh, and so find added nodes; 0 for never"
    )
    drain_delay_seconds: float = _setting(
        0.0, "how long a stopping node reports NOT_SERVING but still serves"
    )
    drain_seconds: float = _setting(10.0, "how long a stop waits for calls in progress")

    # These two have no help, and are not for operators.
    private: bool = False
    """Whether the server is one command's own."""
    reads: Path | None = None
    """The SQLite file of a private server that only reads."""

    def __post_init__(self) -> None:
        split_address(self.listen)
        if self.http_listen:
            split_address(self.http_listen, "--http-listen")
        for origin in self.origins:
            advice = f"must be a scheme and a host, as in https://example.org, not {quoted(origin)}"
            require(re.fullmatch(_ORIGIN, origin), "--allow-origin", advice)
        self._check_transport()
        require(self.archive or self.archive_after is None, "--archive-after", "needs --archive")
        if self.archive:
            object.__setattr__(self, "archive", checked_location(self.archive))
        names = [each.key.name for each in self.witnesses]
        require(len(set(names)) == len(names), "--witness", "names the same witness twice")
        if self.metrics_listen:
            _, port = split_address(self.metrics_listen, "--metrics-listen")
            require(port + self.workers <= 65536, "--metrics-listen", "leaves a worker no port")
        is_url = re.fullmatch(r"(https?://[^/\s]+/?)?", self.trace_endpoint)
        require(is_url, "--trace-endpoint", "must be a URL such as http://127.0.0.1:4317")
        require(self.trace_ratio <= 1, "--trace-ratio", "must be at most 1")
        require(0 < self.player_share <= 1, "--player-share", "must be above 0 and at most 1")
        require(self.history_workers <= 64, "--history-workers", "must be at most 64")
        require(self.workers <= MAX_WORKERS, "--workers", f"must be at most {MAX_WORKERS}")
        if self.workers > 1:
            require(self.database, "--workers", "needs --database: SQLite serves one process")
            require(sys.platform == "linux", "--workers", "needs Linux, to share out connections")

    @property
    def origins(self) -> list[str]:
        """As a browser writes them: in lower case, with no final slash and no usual port."""
        given = (origin.strip().lower().rstrip("/") for origin in self.allow_origin.split(","))
        return [re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", o) for o in given if o]

    @property
    def witnesses(self) -> list[RemoteWitness]:
        return [RemoteWitness.parse(each) for each in self.witness.split(",") if each.strip()]

    def _check_transport(self) -> None:
        require(self.tls_cert or not self.tls_client_ca, "--tls-client-ca", "needs --tls-cert")
        fault = fault_in(self.tls_cert, self.tls_key, self.tls_client_ca)
        require(not fault, "", fault)
        for address in filter(None, (self.listen, self.http_listen)):
            require(
                self.tls_cert or self.allow_plaintext or is_loopback(address),
                "",
                f"{address} is beyond loopback, so tokens and secrets would cross the network "
                "unencrypted. Give --tls-cert and --tls-key, or --allow-plaintext if you trust "
                "it.",
            )
