"""A gRPC port in front of a real server, where a dishonest operator answers as it likes."""

from concurrent.futures import ThreadPoolExecutor

import grpc

from turnlog.client import RuleRefused, TurnlogError
from turnlog.client.errors import status_of
from turnlog.client.methods import METHODS
from turnlog.client.transports.blocking import finish

_BY_PATH = {method.path: method for method in METHODS.values()}


def refusal(rule):
    return RuleRefused("No.", grpc.StatusCode.FAILED_PRECONDITION, "RULE_REFUSED", {"rule": rule})


class LyingFront(grpc.GenericRpcHandler):
    """`lie(request)` may change a unary request or raise, and `tamper(response)` may change
    its reply. `behind` is the client that answers."""

    def __init__(self, behind):
        self.behind, self.lie, self.requests = behind, lambda request: None, []
        self.tamper = lambda response: None
        self._server = grpc.server(ThreadPoolExecutor(2), handlers=[self])
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    @property
    def links(self):
        """Every link that it has been sent."""
        return {request.link for request in self.requests if getattr(request, "link", b"")}

    def close(self):
        self._server.stop(0).wait()

    def service(self, handler_call_details):
        method = _BY_PATH[handler_call_details.method]

        def answer(data, context):
            self.requests.append(request := method.request.FromString(data))
            try:
                self.lie(request)
                self.tamper(response := finish(self.behind._session.call(method, request)))
                return response.SerializeToString()
            except TurnlogError as error:
                details = ("grpc-status-details-bin", status_of(error).SerializeToString())
                context.set_trailing_metadata([details])
                return context.abort(error.code, error.message)

        return grpc.unary_unary_rpc_method_handler(answer)
