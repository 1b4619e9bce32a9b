"""The Go verifier on a real server's checkpoints."""

import shutil
from base64 import b64encode

import pytest

from tests.polyglot.toolchains import BUILD_SECONDS, require, shell, shell_blocks
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.signing import to_pem
from turnlog.simulation import simulation_signer

pytestmark = pytest.mark.timeout(BUILD_SECONDS)


@pytest.fixture
def consistency(go_verifier, tmp_path):
    def check(key, older, newer, hashes):
        (tmp_path / "older.txt").write_text(older.note, "utf-16", newline="\r\n")
        (tmp_path / "newer.txt").write_text(newer.note, "utf-8")
        (tmp_path / "proof.txt").write_bytes(b"\n".join(map(b64encode, hashes)))
        done = go_verifier("consistency", "--key", key, "older.txt", "newer.txt", "proof.txt")
        assert done.returncode == (0 if done.stdout.startswith("Consistent") else 1), done.stderr
        return done.stdout

    return check


def grown(client, entries):
    for _ in range(entries):
        client.create_match(game="monza")
    return client.get_checkpoint().checkpoint


def proof(client, older, newer):
    return client.get_consistency_proof(old_size=older.size, size=newer.size).hashes


def test_every_checkpoint_extends_every_earlier_one_across_a_new_key(
    consistency, new_server, turnlog
):
    server = new_server()
    client, key = server.client(), server.data / "public.key"
    checkpoints = [grown(client, entries) for entries in (0, 1, 2, 1)]
    server.stop()
    assert turnlog("rotate-key", "--data", server.data).code == 0
    server.start()
    checkpoints += [grown(client, entries) for entries in (3, 6)]

    for index, older in enumerate(checkpoints):
        for newer in checkpoints[max(index, 1) :]:
            said = consistency(key, older, newer, proof(client, older, newer))
            assert f"grew from {older.size} entries to {newer.size}" in said


def test_a_log_that_was_rolled_back_and_went_on_is_caught(consistency, new_server, tmp_path):
    server = new_server()
    client, key = server.client(), server.data / "public.key"
    shared = grown(client, 3)
    server.stop()
    shutil.copytree(server.data, tmp_path / "copy")
    server.start()
    kept = grown(client, 2)
    server.stop()
    shutil.rmtree(server.data)
    shutil.move(tmp_path / "copy", server.data)
    server.start()
    same_size, later = grown(client, 2), grown(client, 2)

    assert consistency(key, shared, later, proof(client, shared, later)).startswith("Consistent")
    assert "the log was altered" in consistency(key, kept, later, proof(client, kept, later))
    assert "the log was altered" in consistency(key, kept, same_size, [])
    assert "shrank" in consistency(key, kept, shared, [])


def test_a_checkpoint_needs_a_trusted_key_and_the_same_origin(consistency, client, tmp_path):
    signer, key = simulation_signer(), tmp_path / "other.key"
    key.write_text(to_pem(signer.public_key))
    real = grown(client, 1)
    here, there = (Checkpoint.sign(name, 1, bytes(32), signer) for name in ("here", "there"))

    assert consistency(key, here, here, []).startswith("Consistent")
    assert "the origins differ" in consistency(key, here, there, [])
    assert "not signed by a key of this log" in consistency(key, real, real, [])


def test_the_lines_in_the_docs_run(server, client, turnlog, tmp_path):
    require("go", "grpcurl", "jq")
    data = f"--data={server.data}"
    shutil.copy(server.data / "public.key", tmp_path)
    match_id = client.create_match(game="monza").match.match_id
    turnlog("checkpoint", "-o", "older.txt", data)
    turnlog("receipt", match_id, "-o", "receipt.json", data)
    client.abort_match(match_id=match_id)
    turnlog("checkpoint", "-o", "newer.txt", data)
    turnlog("export", match_id, "-o", "match.jsonl", data)

    printed = shell(
        "".join(shell_blocks("docs/reference/formats.md")),
        tmp_path,
        TURNLOG_SERVER=server.address,
        TURNLOG_TOKEN=(server.data / "admin.token").read_text().strip(),
    )

    assert "match.jsonl: valid up to entry 2" in printed
    assert "Consistent" in printed
