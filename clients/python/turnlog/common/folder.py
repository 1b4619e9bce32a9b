"""What a server leaves in its data folder for callers on the same machine."""

import os
from ipaddress import ip_address
from pathlib import Path

from turnlog.common.files import read_text

DEFAULT_ADDRESS = "127.0.0.1:7460"
ADMIN_TOKEN = "admin.token"
PUBLIC_KEY = "public.key"
ADDRESS = "address"
HTTP_URL = "http.url"


def default_folder() -> Path:
    return Path(os.environ.get("TURNLOG_DATA") or Path.home() / ".turnlog").expanduser()


def running_server(folder: Path) -> str | None:
    """Where the folder's server listens. After a crash: where it listened."""
    return _line(folder / ADDRESS)


def http_url(folder: Path) -> str | None:
    """Where the folder's server has its HTTP port, if it has one."""
    return _line(folder / HTTP_URL)


def admin_token(folder: Path) -> str | None:
    return _line(folder / ADMIN_TOKEN)


def is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _line(path: Path) -> str | None:
    try:
        return read_text(path).strip() or None
    except OSError:
        return None
