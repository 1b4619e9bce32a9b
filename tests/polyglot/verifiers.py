"""Runs `turnlog verify` and the Go verifier on the same files."""

import json
from base64 import b64decode

from tests.support.records import SIGNER
from turnlog.audit.transparency.signing import to_pem

VALID, NO_VERDICT = "valid", "no verdict"


def agreement(turnlog, go_verifier, tmp_path):
    """What the two agree on: VALID, NO_VERDICT or the first bad seq."""
    (tmp_path / "public.key").write_text(to_pem(SIGNER.public_key))

    def verify(record, *, key="public.key", receipt=None):
        (tmp_path / "record.jsonl").write_bytes(record)
        arguments = ["--json", "record.jsonl", *(["--key", key] if key else [])]
        if receipt:
            (tmp_path / "receipt.json").write_bytes(
                receipt if isinstance(receipt, bytes) else json.dumps(receipt).encode()
            )
            arguments += ["--receipt", "receipt.json"]
        python, go = turnlog("verify", *arguments), go_verifier("record", *arguments)
        assert python.code == go.returncode, (python, go)
        if go.returncode == 2:
            assert go.stderr.startswith("turnlog-verify: ")
            return NO_VERDICT
        [theirs], [ours] = json.loads(python.out), json.loads(go.stdout)
        if not ours["valid"]:
            assert int(theirs["fault"]["seq"]) == ours["fault"]["seq"], (theirs, ours)
            return ours["fault"]["seq"]
        assert (ours["seq"], ours["hash"]) == (int(theirs["seq"]), b64decode(theirs["hash"]).hex())
        assert f"FAIRNESS_{ours['fairness']}".upper().replace("-", "_") == theirs["fairness"]
        assert (ours["checked"] == "chain-and-dice") == (theirs["scope"] == "SCOPE_FULL")
        assert ours["trusted"] == theirs.get("trusted_signer", False)
        assert ours["included"] == ("checkpoint_size" in theirs)
        assert ours["seats"] == [as_go_gives_it(seat) for seat in theirs["seats"]]
        assert shared_findings(ours) == shared_findings(theirs)
        return VALID

    return verify


def shared_findings(verdict):
    """As data and as words, less those that say whether the game's code was run."""
    return [
        finding
        | {"seqs": list(map(int, finding.get("seqs", []))), "number": int(finding.get("number", 0))}
        for finding in verdict["findings"]
        if not finding["kind"].startswith(("checked_", "moves_unjudged", "fault_"))
    ]


def as_go_gives_it(seat):
    own = {
        k: int(v) if isinstance(v, str) and k not in ("public_key", "name") else v
        for k, v in seat.items()
    }
    if "interventions" in seat:
        own["interventions"] = {
            each["kind"].removeprefix("INTERVENTION_KIND_").lower(): list(map(int, each["seqs"]))
            for each in seat["interventions"]
        }
    return own
