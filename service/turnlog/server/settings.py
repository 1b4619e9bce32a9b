"""What an operator can set. Each field is a flag of `turnlog serve` and a TURNLOG_ variable."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from turnlog.client.folder import DEFAULT_ADDRESS, default_folder
from turnlog.engine import require
from turnlog.server.addresses import split_address

MAX_WORKERS = 256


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
    workers: int = _setting(1, "processes that share the port; more than one needs --database")
    listen: str = _setting(DEFAULT_ADDRESS, "HOST:PORT to listen on; port 0 picks a free one")
    log_level: str = _setting("info", "debug, info, warning or error")
    log_format: str = _setting("auto", "json, pretty, or auto: pretty on a terminal")
    live_matches: int = _setting(20_000, "how many matches stay in memory")
    max_pending: int = _setting(20_000, "how many commands may wait before more are shed")
    max_streams: int = _setting(10_000, "open streams for each caller")
    max_rate: int = _setting(100_000, "requests and commands a second for each caller")
    entry_limit: int = _setting(200_000, "entries at which a new match will end")
    heartbeat_seconds: float = _setting(15.0, "silence after which a stream sends a heartbeat")
    stall_seconds: float = _setting(60.0, "how long a stream may go unread before it is dropped")
    drain_seconds: float = _setting(10.0, "how long a stop waits for calls in progress")

    def __post_init__(self) -> None:
        split_address(self.listen)
        require(self.workers <= MAX_WORKERS, "--workers", f"must be at most {MAX_WORKERS}")
        if self.workers > 1:
            require(self.database, "--workers", "needs --database: SQLite serves one process")
            require(sys.platform == "linux", "--workers", "needs Linux, to share out connections")
