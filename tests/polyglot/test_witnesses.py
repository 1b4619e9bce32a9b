"""Real witnesses cosign the log, and both verifiers can require them."""

import json
import re
import shutil
import threading
import time
from base64 import b64encode
from contextlib import ExitStack, closing, contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.polyglot.toolchains import BUILD_SECONDS, ROOT
from tests.support.playing import eventually, play, start
from tests.support.records import SIGNER, with_line
from tests.support.server import failed_start
from tests.support.witness import LiteWitness
from turnlog.audit.transparency.checkpoint import Checkpoint, verifier_key
from turnlog.audit.transparency.cosignatures import Witness
from turnlog.server.settings import Settings

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

FLAGS = ("--witness-seconds=0.05", "--metrics-listen=127.0.0.1:0")
STRANGER = str(Witness("stranger.example", SIGNER.public_key))
ML_DSA = f"stranger.example+1a2b3c4d+{b64encode(bytes([6]) + bytes(1312)).decode()}"


@pytest.fixture
def new_witness():
    with ExitStack() as stack:
        yield lambda name="one.example": stack.enter_context(closing(LiteWitness(name)))


@pytest.fixture
def passes(turnlog, go_verifier, tmp_path):
    """Whether both verifiers find a record witnessed. They must agree."""

    def check(record, server, *keys):
        (tmp_path / "match.jsonl").write_bytes(record)
        flags = ["--json", "match.jsonl", f"--key={server.data / 'public.key'}"]
        flags += [f"--witness={key}" for key in keys]
        python, go = turnlog("verify", *flags), go_verifier("record", *flags)
        assert python.code == go.returncode < 2, (python, go)
        [theirs], [ours] = json.loads(python.out), json.loads(go.stdout)
        seen = [each | {"size": int(each["size"])} for each in theirs.get("witnessed", [])]
        assert seen == ours.get("witnessed", [])
        assert len(seen) == len(keys) * ours["valid"]
        return ours["valid"]

    return check


def log_key(server):
    return server.client().get_public_keys().keys[-1].note_verifier


def refusals(server):
    found = server.metrics().items()
    refusing = (name for name, value in found if "witness_refusing" in name and value)
    return {re.search('reason="(.*?)"', name)[1] for name in refusing}


def cosigned_size(server, witness):
    notes = (Checkpoint.parse(each.note) for each in server.client().get_checkpoint().witnessed)
    origin, key = log_key(server).split("+")[0], Witness.parse(witness.key)
    return next((c.size for c in notes if c.origin == origin and key.cosignature_on(c)), None)


def caught_up(server, witness):
    size = server.client().get_checkpoint().checkpoint.size
    eventually(lambda: cosigned_size(server, witness) == size and not refusals(server))


def watched_by(server, *witnesses):
    for witness in witnesses:
        witness.add_log(log_key(server))
    for witness in witnesses:
        caught_up(server, witness)
    return server


def exported(server, moves=2):
    client = server.client()
    play(client, match_id := start(client), moves)
    return client.export_record(match_id=match_id)


def test_witnesses_cosign_as_the_log_grows(new_server, new_witness, passes, turnlog, tmp_path):
    one, two = new_witness(), new_witness("two.example")
    server = watched_by(new_server(one.flag, two.flag, *FLAGS), one, two)

    for record in (exported(server), exported(server)):
        assert passes(record, server, one.key, two.key)
    assert not passes(record, server, one.key, STRANGER)
    checkpoint = Checkpoint.parse(server.client().get_checkpoint().checkpoint.note)
    assert all(Witness.parse(each.key).cosignature_on(checkpoint) for each in (one, two))
    assert turnlog("checkpoint", "--data", server.data, "--witness", one.key).out == checkpoint.note
    for where in ([], ["--server", server.address]):
        audit = ["audit", "--data", server.data, *where, "--witness"]
        assert "one.example has cosigned 12 entries" in turnlog(*audit, one.key).out
        assert turnlog(*audit, STRANGER).code == 1

    def spoilt(line):
        note = line["witnessed"][0]["checkpoint"]
        at = note.index("one.example ") + 40
        line["witnessed"][0]["checkpoint"] = note[:at] + "AB"[note[at] == "A"] + note[at + 1 :]

    assert not passes(with_line(record, -1, spoilt), server, one.key)
    assert passes(with_line(record, -1, spoilt), server, two.key)
    borrowed = json.loads(record.splitlines()[-1])["witnessed"]
    later = with_line(exported(server), -1, lambda line: line.update(witnessed=borrowed))
    assert not passes(later, server, one.key)


def test_a_witness_that_hangs_or_dies_holds_nothing_up_and_catches_up(
    new_server, new_witness, passes, turnlog, monkeypatch
):
    one, two = new_witness(), new_witness("two.example")
    server = watched_by(new_server(one.flag, two.flag, *FLAGS), one, two)
    client = server.client()
    earlier = start(client)
    caught_up(server, one)

    one.freeze()
    play(client, match_id := start(client), 20)
    # The call to the witness has not even timed out, so no command has waited for it.
    assert "witness_down" not in server.log_text()
    one.stop()
    eventually(lambda: "witness_down" in server.log_text())
    record = client.export_record(match_id=match_id)
    assert server.is_serving()
    assert passes(record, server, two.key)
    assert not passes(record, server, one.key)
    assert passes(client.export_record(match_id=earlier), server, one.key, two.key)
    monkeypatch.setattr("turnlog.cli.commands.audit.WITNESS_SECONDS", 0)
    behind = turnlog("audit", "--data", server.data, "--witness", one.key)
    assert (behind.code, "only the first 4 of 28" in behind.out) == (1, True)
    lags = [
        server.metrics()[f'turnlog_witness_lag_seconds{{witness="{w.name}"}}'] for w in (one, two)
    ]
    assert lags[0] > lags[1]

    one.start()
    caught_up(server, one)
    assert passes(client.export_record(match_id=match_id), server, one.key, two.key)


def test_a_rewritten_log_is_refused_and_raises_the_alert(
    new_server, new_witness, passes, turnlog, tmp_path, monkeypatch
):
    witness = new_witness()
    server = watched_by(new_server(witness.flag, *FLAGS), witness)
    exported(server)
    server.stop()
    shutil.copytree(server.data, tmp_path / "earlier")
    assert passes(exported(server.start(), 10), server, witness.key)
    server.stop()
    shutil.rmtree(server.data)
    shutil.copytree(tmp_path / "earlier", server.data)

    server.start()
    eventually(lambda: refusals(server) == {"inconsistent"})  # The log is too short.
    record = exported(server, 20)
    server.crash_and_restart()
    eventually(lambda: refusals(server) == {"inconsistent"})  # Now no proof can hold.

    assert not passes(record, server, witness.key)
    assert passes(record, server)
    monkeypatch.setattr("turnlog.cli.commands.audit.WITNESS_SECONDS", 0)
    assert turnlog("audit", "--data", server.data).code == 0
    assert turnlog("audit", "--data", server.data, "--witness", witness.key).code == 1
    rules = (ROOT / "deploy" / "alerts.yaml").read_text()
    name, label = re.search(r"TurnlogLogRewritten\s+expr: (\w+)\{(.*)\} == 1", rules).groups()
    assert server.metrics()[f'{name}{{{label},witness="one.example"}}'] == 1


def test_a_new_key_and_a_new_origin_wait_for_the_witness_to_be_told(
    new_server, new_witness, passes, turnlog, tmp_path
):
    def announced(node):
        eventually(lambda: refusals(node) == {"unknown_log"})
        return [line for line in node.logs() if line["event"] == "witness_refused"][-1]["log_key"]

    witness = new_witness()
    server = watched_by(new_server(witness.flag, *FLAGS), witness)
    match_id = start(server.client())
    server.client().abort_match(match_id=match_id)  # A restore adds no entry to it.
    server.stop()
    rotated = turnlog("rotate-key", "--data", server.data).out
    assert announced(server.start()) in rotated
    witness.add_key(announced(server))
    caught_up(server, witness)
    assert passes(exported(server), server, witness.key)

    restored = new_server(witness.flag, *FLAGS, started=False)
    assert turnlog("backup", "--data", server.data, "-o", restored.data).code == 0
    server.stop()
    new_log = announced(restored.start())
    assert passes(restored.client().export_record(match_id=match_id), restored, witness.key)
    assert not passes(exported(restored), restored, witness.key)
    witness.add_log(new_log)
    caught_up(restored, witness)
    assert passes(exported(restored), restored, witness.key)


def test_nodes_share_a_witness(new_server, new_witness, passes, cluster, turnlog, tmp_path):
    witness, url = new_witness(), cluster.new_database()
    assert turnlog("keygen", tmp_path / "keys").code == 0
    keys = f"--keys={tmp_path / 'keys'}"
    nodes = [new_server(keys, witness.flag, *FLAGS, database=url) for _ in range(2)]
    watched_by(nodes[0], witness)
    caught_up(nodes[1], witness)

    for node in nodes * 2:
        assert passes(exported(node, 15), node, witness.key)

    assert not any('"inconsistent"' in node.log_text() for node in nodes)


@contextmanager
def answering(status, body="", header=lambda: "Location: /"):
    """A witness with one answer. Gives its flag, and the times at which it is asked."""
    asked = []

    class Mock(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            asked.append(time.monotonic())
            self.wfile.write(f"HTTP/1.0 {status} X\r\n{header()}\r\n\r\n{body}".encode())

    with HTTPServer(("127.0.0.1", 0), Mock) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        try:
            yield f"--witness={STRANGER}@http://127.0.0.1:{mock.server_port}", asked
        finally:
            mock.shutdown()


def test_a_conflict_with_no_size_is_a_fork(new_server):
    with answering(409, "the roots differ") as (flag, _):
        server = new_server(flag)
        [line] = eventually(lambda: [e for e in server.logs() if e["level"] != "info"])

    assert (line["event"], line.get("reason")) == ("witness_refused", "inconsistent")


@pytest.mark.parametrize(
    "when", [lambda: 1, lambda: formatdate(time.time() + 2, usegmt=True)], ids=["seconds", "date"]
)
def test_a_witness_is_left_alone_for_as_long_as_it_asks(new_server, when):
    with answering(429, header=lambda: f"Retry-After: {when()}") as (flag, asked):
        new_server(flag, *FLAGS)
        eventually(lambda: len(asked) > 2)

    assert asked[2] - asked[1] >= 0.9


def test_a_server_explains_an_ml_dsa_key(new_server):
    flag = f"--witness={ML_DSA}@http://127.0.0.1:1"

    assert "for its Ed25519 key" in failed_start(new_server(started=False), flag)


@pytest.mark.parametrize(
    ("status", "body"),
    [(200, "— stranger.example AAAA\n"), (200, "x" * 100_000), (307, "")],
    ids=["no cosignature", "endless", "redirect"],
)
def test_an_answer_that_makes_no_sense_is_not_kept(new_server, status, body):
    with answering(status, body) as (flag, _):
        server = new_server(flag)
        eventually(lambda: "witness_down" in server.log_text())
        server.kill()

    assert [line["event"] for line in server.logs() if line["level"] != "info"] == ["witness_down"]
    assert b"cosigned " not in server.stored_bytes()


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        pytest.param(ML_DSA, "for its Ed25519 key", id="ML-DSA"),
        ("one.example", "NAME+1a2b3c4d+BASE64"),
        (STRANGER.replace("stranger", "another"), "mistyped"),
        (verifier_key("log", SIGNER.public_key), "for cosignatures"),
    ],
)
def test_a_bad_key_is_explained(turnlog, go_verifier, key, cause):
    python = turnlog("verify", "--witness", key, "match.jsonl")
    go = go_verifier("record", "--witness", key, "match.jsonl")

    assert (python.code, go.returncode) == (2, 2)
    assert cause in python.err
    assert cause in go.stderr


def test_a_bad_address_is_refused_at_the_start(new_server):
    assert "must be KEY@URL" in failed_start(new_server(started=False), f"--witness={STRANGER}")
    for url in ("ftp://127.0.0.1", "http://", "http://127.0.0.1:70000", "http://127.0.0.1/?a"):
        with pytest.raises(ValueError, match="must be KEY@URL"):
            Settings(witness=f"{STRANGER}@{url}")
    with pytest.raises(ValueError, match="twice"):
        Settings(witness=",".join([f"{STRANGER}@http://127.0.0.1"] * 2))
