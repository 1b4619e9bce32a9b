"""A bad network between a client and a real server."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

import grpc
from google.protobuf import descriptor_pool, message_factory

FORWARDED = ("authorization", "turnlog-match-id")


class Call(NamedTuple):
    method: str
    headers: dict[str, str]
    request: Any


def never(call, index):
    return False


class Relay(grpc.GenericRpcHandler):
    """Forwards calls and keeps a list of them.

    `loses(call, index)` is asked once the server has sent each answer of a call. If it is true,
    the client gets UNAVAILABLE in that answer's place. If `freezes` is true, it gets nothing more
    on that call, while its pings are still answered. `edits(call, answer)` may change an answer.
    A two-way call's `request` is the list of its messages so far.
    """

    def __init__(self, target, loses=never, credentials=None, freezes=never, edits=None):
        self.calls, self._edits = [], edits
        self._target, self._loses, self._freezes = target, loses, freezes
        self._server = grpc.server(ThreadPoolExecutor(8), handlers=[self])
        if credentials:
            self.port = self._server.add_secure_port("127.0.0.1:0", credentials)
        else:
            self.port = self._server.add_insecure_port("127.0.0.1:0")
        self._server.start()

    def close(self):
        self._server.stop(0).wait()

    def requests(self, method):
        return [call.request for call in self.calls if call.method == method]

    def service(self, details):
        name = details.method[1:].replace("/", ".")
        method = descriptor_pool.Default().FindMethodByName(name)
        headers = {key: value for key, value in details.invocation_metadata if key in FORWARDED}

        parse = message_factory.GetMessageClass(method.input_type).FromString

        def noted(messages, call):
            with suppress(grpc.RpcError):
                for data in messages:
                    call.request.append(parse(data))
                    yield data

        def forward(messages, context):
            if method.client_streaming:
                call = Call(method.name, headers, [])
                messages = noted(messages, call)
            else:
                call = Call(method.name, headers, parse(data := next(messages)))
                messages = iter([data])
            self.calls.append(call)
            options = [("grpc.use_local_subchannel_pool", 1)]
            with grpc.insecure_channel(self._target, options) as channel:
                answers = channel.stream_stream(details.method)(messages, None, [*headers.items()])
                ended = threading.Event()
                context.add_callback(answers.cancel)
                context.add_callback(ended.set)
                try:
                    for index, answer in enumerate(answers):
                        if self._loses(call, index):
                            context.abort(grpc.StatusCode.UNAVAILABLE, "The answer was lost.")
                        if self._freezes(call, index):
                            ended.wait()
                            return
                        if index == 0:
                            context.send_initial_metadata(answers.initial_metadata())
                        yield self._edited(call, method, answer) if self._edits else answer
                except grpc.RpcError as error:
                    context.set_trailing_metadata(error.trailing_metadata() or ())
                    context.abort(error.code(), error.details())

        return grpc.stream_stream_rpc_method_handler(forward)

    def _edited(self, call, method, data):
        answer = message_factory.GetMessageClass(method.output_type).FromString(data)
        self._edits(call, answer)
        return answer.SerializeToString()


class Cable:
    """A loopback port that can go dead as a killed server's does, and come back."""

    def __init__(self, target_port, setup_seconds=0):
        """Nothing passes on a new connection for `setup_seconds`."""
        self._target_port, self._setup_seconds = target_port, setup_seconds
        self.connections = 0
        self.port = 0
        self.plug_in()

    def plug_in(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port, self._sockets = listener.getsockname()[1], [listener]
        self._accepting = threading.Thread(target=self._accept, args=[listener], daemon=True)
        self._accepting.start()

    def close(self):
        _hang_up(self._sockets[0])
        self._accepting.join()
        for end in self._sockets:
            _hang_up(end)
            end.close()

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                near = listener.accept()[0]
                self.connections += 1
                time.sleep(self._setup_seconds)
                far = socket.create_connection(("127.0.0.1", self._target_port))
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=_copy, args=ends, daemon=True).start()


def _copy(source, sink):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    _hang_up(sink)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
