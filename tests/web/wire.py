"""The HTTP port's protocols, written out by hand so that no library stands on both sides."""

import json
import struct
from base64 import b64decode
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from turnlog.common.folder import admin_token, http_url
from turnlog.server.rpc.dispatcher import SERVICES

HTTP = "--http-listen=127.0.0.1:0"
METHODS = {method.name: method for service in SERVICES for method in service.methods}


def framed(data):
    return struct.pack(">BI", 0, len(data)) + data


def frames(response):
    while prefix := response.read(5):
        flag, length = struct.unpack(">BI", prefix)
        yield flag, response.read(length)


def info_in(error):
    """The ErrorInfo of a Connect error."""
    return ErrorInfo.FromString(b64decode(error["details"][0]["value"] + "=="))


class Http:
    def __init__(self, server, token=None, tls=None):
        self.url = http_url(server.data)
        self.token = admin_token(server.data) if token is None else token
        self._tls = tls

    def request(self, method, path, body=None, **headers):
        place = urlsplit(self.url).netloc
        if self._tls:
            connection = HTTPSConnection(place, timeout=60, context=self._tls)
        else:
            connection = HTTPConnection(place, timeout=60)
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        return connection.getresponse()

    def post(self, rpc, content_type, body, **headers):
        if self.token:
            headers["authorization"] = f"Bearer {self.token}"
        path = f"/{METHODS[rpc].containing_service.full_name}/{rpc}" if rpc in METHODS else rpc
        return self.request("POST", path, body, content_type=content_type, **headers)

    def call(self, rpc, **fields):
        """The answer to a unary call in JSON, or its error."""
        return json.load(self.post(rpc, "application/json", json.dumps(fields)))

    def stream(self, rpc, **fields):
        """Each message of a stream in JSON, the closing one too."""
        response = self.post(rpc, "application/connect+json", framed(json.dumps(fields).encode()))
        return (json.loads(data) for _, data in frames(response))

    def grpc_web(self, rpc, data):
        """The messages' bytes, and the status."""
        response = self.post(rpc, "application/grpc-web+proto", framed(data))
        *messages, (flag, block) = frames(response)
        assert flag == 0x80
        trailers = dict(line.split(": ", 1) for line in block.decode().splitlines())
        status = Status(code=int(trailers["grpc-status"]))
        if details := trailers.get("grpc-status-details-bin"):
            status = Status.FromString(b64decode(details + "=="))
        return [data for _, data in messages], status
