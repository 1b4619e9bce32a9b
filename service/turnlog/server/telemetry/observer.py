"""Metrics and traces, as the rest of the server sees them. What is off is not even imported."""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from google.rpc.code_pb2 import Code

from turnlog.failures import as_failure
from turnlog.server.methods import Method
from turnlog.server.settings import Settings
from turnlog.server.telemetry.observed import Observed

if TYPE_CHECKING:
    from turnlog.server.telemetry.metrics import Metrics
    from turnlog.server.telemetry.traces import Traces

_UNOBSERVED = nullcontext()


class Telemetry:
    def __init__(self, settings: Settings, observed: Observed, codes: Mapping[Any, Any]) -> None:
        """`codes` gives the gRPC status code of each error reason."""
        self._codes = codes
        self.metrics: Metrics | None = None
        self._traces: Traces | None = None
        if settings.metrics_listen:
            from turnlog.server.telemetry import metrics

            self.metrics = metrics.Metrics(observed)
        if settings.trace_endpoint:
            from turnlog.server.telemetry import traces

            self._traces = traces.Traces(
                observed.referee, settings.trace_endpoint, settings.trace_ratio
            )

    def call(self, method: Method, headers: Mapping[str, Any]) -> AbstractContextManager[None]:
        return self._observe(method, headers) if self.metrics or self._traces else _UNOBSERVED

    def expect_calls(self, rpc: str) -> None:
        if self.metrics:
            self.metrics.expect_calls(rpc)

    def close(self) -> None:
        if self._traces:
            self._traces.close()

    @contextmanager
    def _observe(self, method: Method, headers: Mapping[str, Any]) -> Iterator[None]:
        started, outcome, span = time.perf_counter(), "CANCELLED", None
        code = outcome
        if self._traces:
            name = f"{method.service}/{method.name}"
            span = self._traces.begin_call(name, headers)
        try:
            yield
            outcome = code = "OK"
        except Exception as error:
            outcome = as_failure(error).reason_name
            code = Code.Name(self._codes[as_failure(error).reason])
            raise
        finally:
            if self.metrics:
                seconds = None if method.server_streaming else time.perf_counter() - started
                self.metrics.note_call(method.name, outcome, seconds)
            if self._traces and span:
                self._traces.end_call(span, outcome, code)
