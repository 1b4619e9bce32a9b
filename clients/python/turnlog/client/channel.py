"""The settings of a client's connection."""

import re

from turnlog.client.folder import is_loopback

CHANNEL_OPTIONS = (
    # grpc.min_reconnect_backoff_ms stays at its 20 seconds: it is really the timeout to connect.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),  # Without it, a ping may go unanswered for a minute.
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_receive_message_length", 64 * 1024 * 1024),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.lb_policy_name", "round_robin"),
)


def proxy_options(target: str) -> tuple[tuple[str, int], ...]:
    """gRPC would send even a call to this machine through `https_proxy`, token and all."""
    addresses = re.sub(r"^(dns|ipv4|ipv6|https?):(//[^/]*/(?=.)|/*)", "", target).lower().split(",")
    is_local = all(is_loopback(each) or is_loopback(f"{each}:") for each in addresses)
    return (("grpc.enable_http_proxy", 0),) if is_local else ()
