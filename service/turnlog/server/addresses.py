"""HOST:PORT, as flags and settings give it."""

import socket

from turnlog.engine import Invalid, quoted, require


def split_address(address: str, place: str = "listen") -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    valid = host and port.isascii() and port.isdigit() and len(port) <= 5 and int(port) < 65536
    require(valid, place, f"must be HOST:PORT, such as 127.0.0.1:7460, not {quoted(address)}")
    return host, int(port)


def local_address(host: str, port: int) -> str:
    """Where callers on this machine reach a socket that listens on `host`."""
    return f"{ {'0.0.0.0': '127.0.0.1', '[::]': 'localhost'}.get(host, host) }:{port}"


def listening_socket(address: str, flag: str, *, shared: bool = False) -> socket.socket:
    """[::] takes IPv4 too, as it does for gRPC."""
    host, port = split_address(address)
    family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
    try:
        return socket.create_server(
            (host.strip("[]"), port),
            family=family,
            reuse_port=shared,
            dualstack_ipv6=host == "[::]",
        )
    except (OSError, ValueError):
        raise cannot_listen(address, flag) from None


def cannot_listen(address: str, flag: str) -> Invalid:
    return Invalid(
        "", f"cannot listen on {address}. Is the port in use? Choose another with {flag}."
    )
