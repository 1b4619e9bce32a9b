"""Checks that the witnesses whom a verifier names have vouched for a record or a log."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from turnlog.audit.records.record import Seal
from turnlog.audit.transparency import merkle
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.cosignatures import Witness
from turnlog.audit.transparency.signing import Keys
from turnlog.audit.verify.chain import Failed
from turnlog.engine import Invalid
from turnlog.engine.words import Verbatim, say
from turnlog.match.model.entry import Entry
from turnlog.match.model.times import timestamp
from turnlog.v1.verdict_pb2 import FAULT_KIND_INCLUSION, Witnessed


def latest_cosigned(
    witness: Witness, checkpoints: Iterable[Checkpoint], keys: Keys
) -> Checkpoint | None:
    cosigned = (c for c in checkpoints if witness.cosignature_on(c) and c.is_signed_by(keys))
    return max(cosigned, key=lambda checkpoint: checkpoint.size, default=None)


def check_witnessed(
    seal: Seal, last: Entry, keys: Keys, witnesses: Sequence[Witness]
) -> list[Witnessed]:
    """Witnesses answer at their own pace, so each may have cosigned another checkpoint."""
    holding = []
    for index, path, note in filter(None, [seal.inclusion, *seal.witnessed]) if witnesses else ():
        with suppress(Invalid):
            tree = Checkpoint.parse(note)
            if merkle.is_included(last.hash, index, tree.size, path, tree.root):
                holding.append(tree)
    found = []
    for witness in witnesses:
        checkpoint = latest_cosigned(witness, holding, keys)
        if checkpoint is None or (cosignature := witness.cosignature_on(checkpoint)) is None:
            message = say(
                "The witness {name} has not cosigned a log with entry {seq}.",
                name=Verbatim(witness.name),
                seq=Verbatim(last.seq),
            )
            advice = say(
                "A witness may lag a little, so export the match again. If that does not help, "
                "the witness is down, or has not been shown this history."
            )
            raise Failed(last.seq, FAULT_KIND_INCLUSION, message, advice)
        time = timestamp(cosignature.time)
        found.append(
            Witnessed(name=witness.name, origin=checkpoint.origin, size=checkpoint.size, time=time)
        )
    return found
