"""A language that has no client of ours needs only protos/ and its own gRPC tools."""

from tests.polyglot.projects import PROGRAMS
from tests.polyglot.toolchains import ROOT, require, shell
from tests.support.playing import headers

GENERATE = """
cd "$PROTOS"
protoc --ruby_out="$OUT" --grpc_out="$OUT" \\
  --plugin=protoc-gen-grpc="$(command -v grpc_ruby_plugin)" $(find . -name '*.proto' -printf '%P ')
"""


def test_ruby_plays_a_move_with_generated_stubs(server, client, tmp_path):
    require("ruby", "protoc", "grpc_ruby_plugin")
    shell(GENERATE, tmp_path, PROTOS=str(ROOT / "protos"), OUT=str(tmp_path))
    token = client.create_token(role="ROLE_SERVICE", subject="ruby").token

    run = f"ruby -I . {PROGRAMS / 'main.rb'}"
    match_id = shell(run, tmp_path, TURNLOG_SERVER=server.address, TURNLOG_TOKEN=token).strip()

    assert headers(client, match_id)[-1].HasField("played")
