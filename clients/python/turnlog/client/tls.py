"""A client's side of TLS and mutual TLS."""

import os

import grpc

from turnlog.client.errors import invalid
from turnlog.common.pem import File, fault_in, read_pem


def tls_credentials(
    server_ca: File = None, client_cert: File = None, client_key: File = None
) -> grpc.ChannelCredentials:
    """From PEM files. Without `server_ca`, the server's certificate must be publicly trusted."""
    if fault := fault_in(client_cert, client_key, server_ca):
        raise invalid(fault)
    return grpc.ssl_channel_credentials(*map(read_pem, (server_ca, client_key, client_cert)))


def configured_credentials(
    tls: bool = False, server_ca: File = None, client_cert: File = None, client_key: File = None
) -> grpc.ChannelCredentials | None:
    """What is not given comes from the TURNLOG_ variable of the same name. Any one turns TLS on."""
    files = (
        server_ca or os.environ.get("TURNLOG_SERVER_CA"),
        client_cert or os.environ.get("TURNLOG_CLIENT_CERT"),
        client_key or os.environ.get("TURNLOG_CLIENT_KEY"),
    )
    tls = tls or os.environ.get("TURNLOG_TLS", "").lower() not in ("", "0", "false", "no", "off")
    return tls_credentials(*files) if tls or any(files) else None
