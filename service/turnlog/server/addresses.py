"""HOST:PORT, as flags and settings give it."""

from turnlog.engine import quoted, require


def split_address(address: str, place: str = "listen") -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    valid = host and port.isascii() and port.isdigit() and len(port) <= 5 and int(port) < 65536
    require(valid, place, f"must be HOST:PORT, such as 127.0.0.1:7460, not {quoted(address)}")
    return host, int(port)
