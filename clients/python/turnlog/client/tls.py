"""A client's side of TLS and mutual TLS."""

import os
import ssl
from pathlib import Path

import grpc

from turnlog.client.errors import InvalidRequest
from turnlog.client.files import read_file

File = str | os.PathLike[str] | None


def tls_credentials(
    server_ca: File = None, client_cert: File = None, client_key: File = None
) -> grpc.ChannelCredentials:
    """From PEM files. Without `server_ca`, the server's certificate must be publicly trusted."""
    if fault := fault_in(client_cert, client_key, server_ca):
        raise InvalidRequest(fault, grpc.StatusCode.INVALID_ARGUMENT)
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


def fault_in(cert: File, key: File, authority: File) -> str:
    """Why these files cannot be used, or "". gRPC itself would only fail to connect."""
    if bool(cert) != bool(key):
        return "A TLS certificate and its key must be given together."
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        for file in (cert, key, authority):
            read_pem(file)
    except OSError as error:
        return f"{error.filename} cannot be read: {error.strerror}."
    try:
        if cert and key:
            context.load_cert_chain(_path(cert), _path(key), password="")
    except ssl.SSLError:
        return f"{cert} and {key} are not a certificate and its unencrypted key, in PEM form."
    try:
        if authority:
            context.load_verify_locations(_path(authority))
    except ssl.SSLError:
        return f"{authority} holds no certificate in PEM form."
    return ""


def read_pem(file: File) -> bytes | None:
    return read_file(_path(file)) if file else None


def _path(file: str | os.PathLike[str]) -> Path:
    return Path(file).expanduser()
