"""The settings of a client's connection."""

import os
from dataclasses import dataclass
from typing import Any

import grpc

from turnlog.client.errors import invalid
from turnlog.common.connections import is_this_machine, proxy_options

MAX_REPLY_BYTES = 64 * 1024 * 1024

CHANNEL_OPTIONS = (
    # grpc.min_reconnect_backoff_ms stays at its 20 seconds: it is really the timeout to connect.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),  # Without it, a ping may go unanswered for a minute.
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.lb_policy_name", "round_robin"),
)


@dataclass(frozen=True)
class Target:
    server: str
    credentials: grpc.ChannelCredentials | None

    def open(self, api: Any) -> Any:
        """A channel of `grpc` or of `grpc.aio`."""
        options = CHANNEL_OPTIONS + proxy_options(self.server)
        if self.credentials is None:
            return api.insecure_channel(self.server, options)
        return api.secure_channel(self.server, self.credentials, options)


def require_safe_for_tokens(target: Target, allow_plaintext: bool) -> None:
    setting = os.environ.get("TURNLOG_ALLOW_PLAINTEXT", "").strip().lower()
    is_allowed = allow_plaintext or setting in ("1", "true", "yes", "on")
    if target.credentials is None and not is_allowed and not is_this_machine(target.server):
        raise invalid(
            f"{target.server} is another machine, so the token would cross the network "
            "unencrypted. Use TLS (TURNLOG_TLS=true), or set TURNLOG_ALLOW_PLAINTEXT=true if you "
            "trust the network."
        )
