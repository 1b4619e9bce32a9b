"""What both ends of a connection need to know."""

import re

from turnlog.common.folder import is_loopback

HEARTBEAT_HEADER = "turnlog-heartbeat-ms"
_UNSPECIFIED = re.compile(r"(0\.0\.0\.0|\[::]):\d+")


def is_this_machine(server: str) -> bool:
    """By its spelling alone, in any of gRPC's forms. No name is looked up."""
    if re.match(r"unix(-abstract)?:(?!\d+$)", server):
        return True
    addresses = re.sub(r"^(dns:(///)?|ipv[46]:/*|https?://)", "", server).lower().split(",")
    return all(
        is_loopback(each) or is_loopback(f"{each}:") or _UNSPECIFIED.fullmatch(each)
        for each in addresses
    )


def proxy_options(server: str) -> tuple[tuple[str, int], ...]:
    """gRPC would send even a call to this machine through `https_proxy`, token and all."""
    return (("grpc.enable_http_proxy", 0),) if is_this_machine(server) else ()
