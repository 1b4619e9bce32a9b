"""A caller on the HTTP port's socket."""

from collections import deque

from websockets.sync.client import connect

from turnlog.client.errors import from_status
from turnlog.common.folder import http_url
from turnlog.v1.match_service_pb2 import SocketRequest, SocketResponse


def open_socket(server, path="/socket", **options):
    url = http_url(server.data).replace("http", "ws", 1) + path
    return connect(url, proxy=None, ping_interval=None, close_timeout=1, **options).__enter__()


class Socket:
    """Sorts what arrives into answers and watches' results. An error that ends it is raised."""

    def __init__(self, server, token, accept_language="", **options):
        self.connection = open_socket(server, **options)
        self._answers, self._results = deque(), deque()
        self.send(token=token, accept_language=accept_language)
        self.heartbeat_ms = self.receive().heartbeat_ms

    def send(self, **fields):
        self.connection.send(SocketRequest(**fields).SerializeToString())

    def receive(self):
        response = SocketResponse.FromString(self.connection.recv(30))
        if response.HasField("error"):
            raise from_status(response.error)
        self._answers += response.play.results
        self._results += response.watch.results
        return response

    def answer(self):
        while not self._answers:
            self.receive()
        return self._answers.popleft()

    def result(self):
        while not self._results:
            self.receive()
        return self._results.popleft()

    def submit(self, **request):
        self.send(play={"requests": [request]})
        return self.answer()

    def watch(self, watch_id=1, **request):
        """The results until it has caught up, or has failed."""
        self.send(watch={"start": [{"watch_id": watch_id, "request": request}]})
        results = [self.result()]
        while not (results[-1].HasField("error") or results[-1].response.HasField("caught_up")):
            results.append(self.result())
        return results

    def until_ended(self):
        while True:
            self.receive()
