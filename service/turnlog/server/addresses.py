"""HOST:PORT, as flags and settings give it."""

from turnlog.engine import Invalid, quoted, require


def split_address(address: str, place: str = "listen") -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    valid = host and port.isascii() and port.isdigit() and len(port) <= 5 and int(port) < 65536
    require(valid, place, f"must be HOST:PORT, such as 127.0.0.1:7460, not {quoted(address)}")
    return host, int(port)


def local_address(host: str, port: int) -> str:
    """Where callers on this machine reach a socket that listens on `host`."""
    return f"{ {'0.0.0.0': '127.0.0.1', '[::]': 'localhost'}.get(host, host) }:{port}"


def cannot_listen(address: str, flag: str) -> Invalid:
    return Invalid(
        "", f"cannot listen on {address}. Is the port in use? Choose another with {flag}."
    )
