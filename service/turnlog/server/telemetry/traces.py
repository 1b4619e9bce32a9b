"""OpenTelemetry traces: a span for each call and one for each commit. None names a match."""

import time
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import ParentBasedTraceIdRatio
from opentelemetry.trace import Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from turnlog.common.connections import proxy_options
from turnlog.referee.group_commit import Commit
from turnlog.referee.referee import Referee

EXPORT_SECONDS = 2
SERVER_ERRORS = ("INTERNAL", "UNAVAILABLE")
"""Those of our statuses that the conventions count as a server's errors. A refusal is ordinary."""


def _system(headers: Mapping[str, Any]) -> str:
    """gRPC's own port hands over no content type."""
    is_grpc = headers.get("content-type", "application/grpc").lower().startswith("application/grpc")
    return "grpc" if is_grpc else "connectrpc"


class Traces:
    def __init__(self, referee: Referee, endpoint: str, ratio: float) -> None:
        ours = Resource.create({"service.name": "turnlog", "service.version": version("turnlog")})
        self._provider = TracerProvider(
            ParentBasedTraceIdRatio(ratio),
            ours.merge(OTELResourceDetector().detect()),
            shutdown_on_exit=False,
        )
        options: Any = proxy_options(endpoint)  # The exporter's annotation allows only text.
        exporter = OTLPSpanExporter(endpoint, timeout=EXPORT_SECONDS, channel_options=options)
        self._provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = self._provider.get_tracer("turnlog")
        self._propagator = TraceContextTextMapPropagator()
        referee.commits.listeners.append(self._note_commit)

    def begin_call(self, method: str, headers: Mapping[str, Any]) -> Span:
        """The span continues the caller's trace, if it sent a `traceparent`."""
        parent = self._propagator.extract(
            {k: v for k, v in headers.items() if k.startswith("trace")}
        )
        attributes = {"rpc.system.name": _system(headers), "rpc.method": method}
        return self._tracer.start_span(method, parent, SpanKind.SERVER, attributes)

    def end_call(self, span: Span, outcome: str, code: str) -> None:
        """`code` is the name of the call's gRPC status."""
        span.set_attributes({"turnlog.outcome": outcome, "rpc.response.status_code": code})
        if code in SERVER_ERRORS:
            span.set_attribute("error.type", code)
            span.set_status(StatusCode.ERROR)
        span.end()

    def close(self) -> None:
        self._provider.shutdown()

    def _note_commit(self, commit: Commit) -> None:
        span = self._tracer.start_span(
            "commit",
            attributes={
                "turnlog.entries": len(commit.states),
                "turnlog.conflicts": commit.conflicts,
            },
            start_time=time.time_ns() - int(commit.seconds * 1e9),
        )
        if commit.failed:
            span.set_status(StatusCode.ERROR)
        span.end()
