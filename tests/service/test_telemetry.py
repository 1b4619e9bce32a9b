from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from tests.support.playing import eventually, start_hands
from tests.support.plugin import ROCK, throw
from tests.web.wire import HTTP, Http
from turnlog.client import RuleRefused
from turnlog.v1.match_service_pb2 import GetViewRequest, SubmitRequest
from turnlog.v1.match_service_pb2_grpc import MatchServiceStub

pytestmark = pytest.mark.sqlite_only


def test_metrics_count_calls_commits_and_refusals_and_give_no_secret_away(new_server):
    server = new_server("--metrics-listen=127.0.0.1:0")
    client = server.client()
    match_id = start_hands(client, player_ids=["ana", "bo"])
    watch = client.watch(match_id=match_id)
    next(watch)
    with pytest.raises(RuleRefused, match="H-1"):
        client.submit(match_id=match_id, seat=1, command=throw(9))
    client.submit_batch(
        SubmitRequest(match_id=match_id, seat=seat, command=throw(ROCK)) for seat in (1, 2, 2, 2)
    )

    metrics = server.metrics()

    expected = {
        'turnlog_calls_total{outcome="OK",rpc="CreateMatch"}': 1,
        'turnlog_calls_total{outcome="RULE_REFUSED",rpc="Submit"}': 1,
        'turnlog_call_seconds_count{rpc="SubmitBatch"}': 1,
        'turnlog_commands_accepted_total{game="hands"}': 3,
        'turnlog_commands_refused_total{reason="RULE_REFUSED",rule="H-1"}': 1,
        'turnlog_commands_refused_total{reason="RULE_REFUSED",rule="GEN-1"}': 1,
        "turnlog_commit_entries_count": 2,
        "turnlog_commit_entries_sum": 7,
        "turnlog_cache_misses_total": 1,
        "turnlog_cache_hits_total": 6,
        "turnlog_open_streams": 1,
        "turnlog_live_matches": 1,
        "turnlog_database_up": 1,
    }
    assert {name: metrics.get(name) for name in expected} == expected
    assert not any(match_id in name or '"ana"' in name for name in metrics)
    assert [server.status_page(path)[0] for path in ("/ready", "/live", "/")] == [200, 200, 404]
    watch.close()
    eventually(lambda: server.metrics()["turnlog_open_streams"] == 0)


class Collector(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans = []

    def Export(self, request, context):
        for resource in request.resource_spans:
            self.spans += [span for scope in resource.scope_spans for span in scope.spans]
        return trace_service_pb2.ExportTraceServiceResponse()


def test_spans_reach_a_collector_and_continue_the_callers_trace(new_server):
    collector, receiver = Collector(), grpc.server(ThreadPoolExecutor(1))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(collector, receiver)
    port = receiver.add_insecure_port("127.0.0.1:0")
    receiver.start()
    proxy = {"https_proxy": f"http://127.0.0.1:{port}", "no_proxy": ""}  # It is no proxy.
    server = new_server(
        f"--trace-endpoint=http://127.0.0.1:{port}", "--trace-ratio=1", HTTP, **proxy
    )
    match_id, token = (
        start_hands(server.client()),
        (server.data / "admin.token").read_text().strip(),
    )
    trace, parent = "ab" * 16, "cd" * 8
    metadata = [("authorization", f"Bearer {token}"), ("traceparent", f"00-{trace}-{parent}-01")]
    with grpc.insecure_channel(server.address) as channel:
        MatchServiceStub(channel).GetView(GetViewRequest(match_id=match_id), metadata=metadata)
    Http(server).call("GetMatch", matchId="none")
    Http(server).grpc_web("ListGames", b"")
    feed = Http(server).stream("ReadLog", follow=True)
    next(feed)

    assert server.stop() == 0
    receiver.stop(None)

    spans = {span.name.rpartition("/")[2]: span for span in collector.spans}
    assert set(spans) == {"CreateMatch", "commit", "GetView", "GetMatch", "ListGames", "ReadLog"}
    assert (spans["GetView"].trace_id.hex(), spans["GetView"].parent_span_id.hex()) == (
        trace,
        parent,
    )

    def described(rpc):
        attributes = {each.key: each.value.string_value for each in spans[rpc].attributes}
        return [
            attributes.get(key)
            for key in ("rpc.system.name", "rpc.response.status_code", "error.type")
        ]

    assert described("GetView") == described("ListGames") == ["grpc", "OK", None]
    assert described("GetMatch") == ["connectrpc", "NOT_FOUND", None]
    assert described("ReadLog") == ["connectrpc", "UNAVAILABLE", "UNAVAILABLE"]
    assert not any(secret in str(collector.spans) for secret in (match_id, token))
