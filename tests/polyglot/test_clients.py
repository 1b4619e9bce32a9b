"""The thin layers, over TLS, on a network that loses an answer to every kind of call."""

import re
import socket
from contextlib import closing
from datetime import UTC, datetime, timedelta

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.polyglot.projects import LANGUAGES
from tests.polyglot.toolchains import BUILD_SECONDS, ROOT, shell
from tests.support.playing import start
from tests.support.relay import Relay
from turnlog.client import Overloaded
from turnlog.client.errors import status_of
from turnlog.client.methods import METHODS

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

PROTOS = "".join(path.read_text("utf-8") for path in ROOT.glob("protos/turnlog/v1/*.proto"))
RPCS = set(re.findall(r"^  rpc (\w+)", PROTOS, re.MULTILINE))
LOST_ANSWERS = {("Play", 0, 0), ("WatchMany", 0, 1)}

TOUR = """\
distinct true
accepted 5
RULE_REFUSED GEN-3
STALE_SEQ 5 false
view 5
update 1
update 2
update 3
update 4
update 5
update 6
items 11
gave up true
plain text true
closed true
no token true
elsewhere refused {}
"""


def self_signed(certificate_file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1)
        )
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(serialization.Encoding.PEM)
    )
    certificate_file.write_bytes(certificate)
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return grpc.ssl_server_credentials([(private, certificate)])


@pytest.mark.parametrize("streams", ["break", "fall silent"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_lost_answers_change_nothing_that_the_caller_sees(
    language, streams, driver, new_server, turnlog, tmp_path
):
    project, server = driver(language), new_server("--heartbeat-seconds=0.3")
    admin, lost = server.client(), set()
    allows_plaintext = streams == "fall silent"  # One run of each language tries the variable.

    def loses(call, index):
        if call.method == "Watch" and not call.request.HasField("after_seq"):
            return False
        if call.method in lost or index != {"Watch": 3, "ReadLog": 1}.get(call.method, 0):
            return False
        lost.add(call.method)
        if call.method == "ReadLog":
            admin.create_match(game="monza")
        return True

    def is_silent(call):
        return streams == "fall silent" and call.method in ("Watch", "ReadLog")

    relay = Relay(
        server.address,
        loses=lambda call, index: not is_silent(call) and loses(call, index),
        freezes=lambda call, index: is_silent(call) and loses(call, index),
        credentials=self_signed(tmp_path / "tls.pem"),
    )
    # The proxy never answers, and calls to this machine must not go through it.
    with closing(relay), socket.create_server(("127.0.0.1", 0)) as proxy:
        printed = shell(
            project.run,
            project.folder,
            TURNLOG_SERVER=f"localhost:{relay.port}",
            TURNLOG_TOKEN=(server.data / "admin.token").read_text(),
            https_proxy=f"http://127.0.0.1:{proxy.getsockname()[1]}",
            no_proxy="",
            TURNLOG_ALLOW_PLAINTEXT=str(allows_plaintext),
            AUTHORITY=str(tmp_path / "tls.pem"),
            RECORD=str(tmp_path / "record.jsonl"),
        )

    assert printed == TOUR.format(str(not allows_plaintext).lower())
    assert turnlog("verify", "record.jsonl", "--data", server.data).code == 0
    assert len(admin.list_matches(game="machi_koro").matches) == 2
    assert [request.request_id for request in relay.requests("AbortMatch")] == ["chosen"] * 2
    assert len(relay.requests("Submit")) == len(relay.requests("ListGames")) == 1
    resumed = relay.requests("Watch")[-1]
    third = admin.get_receipt(match_id=resumed.match_id, seq=3).receipt
    assert (resumed.after_seq, resumed.after_hash) == (3, third.hash)
    for call in relay.calls:
        assert call.headers.get("turnlog-match-id") == getattr(call.request, "match_id", None)


@pytest.mark.parametrize("language", LANGUAGES)
def test_batches_play_and_watch_many_lose_and_repeat_nothing(language, driver, new_server):
    server = new_server("--heartbeat-seconds=0.3")
    admin = server.client()
    a, b = (start(admin, script=[4] * 20) for _ in "ab")
    shed = status_of(Overloaded("Busy.", grpc.StatusCode.RESOURCE_EXHAUSTED, "OVERLOADED"))

    def attempt(call):
        return [id(each) for each in relay.calls if each.method == call.method].index(id(call))

    def fail_one_item(call, answer):
        doomed = {("SubmitBatch", 0): 6, ("Play", 1): 20, ("WatchMany", 2): 30}
        seq = doomed.get((call.method, attempt(call)))
        for result in getattr(answer, "results", ()):
            if (result.response.receipt.match_id, result.response.receipt.seq) == (a, seq):
                result.ClearField("response")
                result.error.CopyFrom(shed)

    relay = Relay(
        server.address,
        loses=lambda call, index: (call.method, attempt(call), index) in LOST_ANSWERS,
        freezes=lambda call, index: (call.method, attempt(call), index) == ("WatchMany", 1, 1),
        edits=fail_one_item,
    )
    with closing(relay):
        where = {"TURNLOG_SERVER": f"127.0.0.1:{relay.port}", "TURNLOG_TOKEN": admin.token}
        project = driver(language)
        printed = shell(project.run, project.folder, MATCHES=f"{a} {b}", **where)

    def numbers(first, last):
        return " ".join(map(str, range(first, last + 1)))

    assert printed.splitlines() == [
        "batch 5 5 6 6 7 7 8 8",
        f"play {numbers(9, 44)} RULE_REFUSED",
        f"watch 1 {numbers(1, 45)} over",
        f"watch 2 {numbers(1, 9)} over",
        "watch 3 MATCH_NOT_FOUND",
        "watch 4",
    ]
    first, again = relay.requests("SubmitBatch")
    assert again.requests == first.requests[2::2]
    assert first.max_reply_bytes == again.max_reply_bytes == 64 * 2**20
    assert len(relay.requests("Play")) == 3
    assert len([messages for messages in relay.requests("WatchMany") if messages]) == 4


def test_the_python_client_has_every_rpc():
    assert {method.path.split("/")[-1] for method in METHODS.values()} == RPCS


def test_the_java_client_has_a_method_for_every_rpc():
    """Go and TypeScript get theirs from the generated code."""
    java = (ROOT / "clients/java/src/main/java/io/turnlog/client/TurnlogClient.java").read_text()

    assert set(re.findall(r"Grpc\.get(\w+)Method", java)) == RPCS
