"""An old copy of public.key leads to the later keys, in both verifiers, until it is dropped."""

import json
import textwrap

import pytest

from tests.polyglot.toolchains import BUILD_SECONDS
from tests.support.playing import start
from tests.support.records import Offline, with_line
from turnlog.audit.records.record import receipt_to_json, whole_record
from turnlog.audit.transparency.signing import Signer, to_pem
from turnlog.audit.transparency.succession import Succession

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

FIRST, SECOND, THIRD, THIEF = (Signer.from_private_bytes(bytes([n]) * 32) for n in range(4))
CHAIN = [Succession.sign(FIRST, SECOND.public_key), Succession.sign(SECOND, THIRD.public_key)]
STOLEN = Succession.sign(FIRST, THIEF.public_key)
ENTRIES = Offline("monza").entries


def key_file(*signers, successions=()):
    return "".join([*(to_pem(s.public_key) for s in signers), *(s.line for s in successions)])


def signed_by(signer, successions=CHAIN):
    offered = [each.encoded for each in successions]
    return with_line(
        whole_record(ENTRIES, signer, ENTRIES[-1].time), -1, lambda x: x.update(successions=offered)
    )


@pytest.fixture
def checked(turnlog, go_verifier, tmp_path):
    def verify(record, keys, *flags):
        (tmp_path / "match.jsonl").write_bytes(record)
        (tmp_path / "public.key").write_text(keys)
        arguments = ["match.jsonl", "--key=public.key", *flags]
        python, go = turnlog("verify", *arguments), go_verifier("record", *arguments)
        assert python.code == go.returncode, (python, go)
        return python.code, [python.out + python.err, go.stdout + go.stderr]

    return verify


OLD, NEW = key_file(FIRST), key_file(FIRST, SECOND, THIRD, successions=CHAIN)
TRUSTED = "the trusted key"
CASES = {
    "two rotations on": (signed_by(THIRD), OLD, [], TRUSTED),
    "in any order": (signed_by(THIRD, CHAIN[::-1]), OLD, [], TRUSTED),
    "a link is missing": (signed_by(THIRD, CHAIN[1:]), OLD, [], "is not "),
    "a link is forged": (
        signed_by(THIEF, [CHAIN[0]._replace(next_key=THIEF.public_key)]),
        OLD,
        [],
        "is not ",
    ),
    "not backwards": (signed_by(FIRST), key_file(SECOND), [], "is not "),
    "a loop": (
        signed_by(THIRD, [*CHAIN, Succession.sign(THIRD, FIRST.public_key)]),
        OLD,
        [],
        TRUSTED,
    ),
    "the only key is dropped": (signed_by(THIRD), OLD, [FIRST], "is not "),
    "a key on the way is dropped": (signed_by(THIRD), OLD, [SECOND], "is not "),
    "the signer is dropped": (signed_by(FIRST), NEW, [FIRST], "was dropped"),
    "its block is taken out": (
        signed_by(SECOND),
        key_file(FIRST, THIRD, successions=CHAIN),
        [],
        "was dropped",
    ),
    "a later key is held itself": (signed_by(THIRD), NEW, [FIRST], TRUSTED),
    "two successors in the record": (signed_by(THIRD, [*CHAIN, STOLEN]), OLD, [], "two successors"),
    "one of them in the file": (signed_by(THIEF, [STOLEN]), NEW, [], "two successors"),
    "one of them dropped": (signed_by(THIEF, [STOLEN]), NEW, [SECOND], "two successors"),
    "the stolen key is dropped": (signed_by(THIEF, [STOLEN]), NEW, [FIRST], "is not "),
    "a file wrapped by mail": (
        signed_by(THIEF, [STOLEN]),
        "\r\n".join(part for line in NEW.splitlines() for part in textwrap.wrap(line, 72)),
        [],
        "two successors",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_trust_follows_the_successions(checked, case):
    record, keys, dropped, said = CASES[case]

    code, outputs = checked(record, keys, *(f"--drop-key={each.key_id}" for each in dropped))

    assert code == (said != TRUSTED)
    assert all(said in output and "fresh export" not in output for output in outputs)


def test_bad_input_is_not_a_verdict(checked):
    assert checked(signed_by(THIRD), NEW[:-20])[0] == 2
    assert checked(signed_by(THIRD), NEW, "--drop-key=first")[0] == 2


def test_a_servers_first_public_key_still_serves_after_two_rotations(
    checked, new_server, turnlog, tmp_path
):
    server = new_server()
    match_id, old = start(server.client()), (server.data / "public.key").read_text()
    kept = server.client().get_receipt(match_id=match_id).receipt
    (tmp_path / "kept.json").write_text(json.dumps(receipt_to_json(kept)))
    server.stop()
    for _ in range(2):
        assert turnlog("rotate-key", "--data", server.data).code == 0
    record = server.start().client().export_record(match_id=match_id)
    audit = ["audit", "--data", server.data, "--server", server.address, "--key=public.key"]
    drop = f"--drop-key={kept.signature.key_id}"

    assert checked(record, (server.data / "public.key").read_text(), drop)[0] == 0
    assert checked(record, old, "--receipt=kept.json")[0] == turnlog(*audit).code == 0
    assert checked(record, old, drop)[0] == turnlog(*audit, drop).code == 1
