"""Google's grpc-web package, in a browser, in its default mode: base64 text."""

from tests.polyglot.toolchains import require, shell
from tests.support.playing import start_hands
from tests.viewer.conftest import browser
from tests.web.wire import HTTP, Http
from turnlog.v1 import match_service_pb2 as pb

__all__ = ["browser"]

CALL = """
([url, token, type, request]) => new Promise((resolve) => {
  const method = new exports.MethodDescriptor(
    "", type, Object, Object, (bytes) => Uint8Array.from(bytes), (bytes) => [...bytes]);
  const client = new exports.GrpcWebClientBase({}), messages = [];
  const call = [url, request, { authorization: `Bearer ${token}` }, method];
  if (type === "unary") {
    client.rpcCall(...call, (error, message) => resolve(error ? error.code : [message]));
  } else {
    client.serverStreaming(...call)
      .on("data", (message) => messages.push(message))
      .on("error", (error) => resolve(error.message))
      .on("end", () => resolve(messages));
  }
})
"""


def test_its_calls_streams_and_errors_work_from_another_site(new_server, browser, tmp_path):
    require("npm")
    shell("npm install --prefix . --ignore-scripts --no-audit grpc-web@2.1.1", tmp_path)
    server = new_server(HTTP, "--allow-origin=*")
    http, match_id = Http(server), start_hands(server.client())
    page = browser.new_page()
    (tmp_path / "site.html").write_text("<script>var exports = {};</script>")
    page.goto((tmp_path / "site.html").as_uri())
    page.add_script_tag(path=tmp_path / "node_modules/grpc-web/index.js")

    def call(rpc, kind, request, token=http.token):
        url = f"{http.url}/turnlog.v1.MatchService/{rpc}"
        return page.evaluate(CALL, [url, token, kind, list(request.SerializeToString())])

    abort = pb.AbortMatchRequest(match_id=match_id)
    [aborted] = call("AbortMatch", "unary", abort)
    watch = call("Watch", "server_streaming", pb.WatchRequest(match_id=match_id, after_seq=0))

    assert pb.AbortMatchResponse.FromString(bytes(aborted)).match.seq == 5
    updates = [pb.WatchResponse.FromString(bytes(each)).update.header.seq for each in watch]
    assert updates[:5] == [1, 2, 3, 4, 5]
    assert (call("AbortMatch", "unary", abort), call("AbortMatch", "unary", abort, "")) == (9, 16)
