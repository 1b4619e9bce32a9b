"""Holds the entries' times against the times at which the server and witnesses vouched for them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from turnlog.audit.findings import found, whole_seconds
from turnlog.audit.records.record import Line
from turnlog.audit.verify.chain import Failed
from turnlog.engine.words import Verbatim, say
from turnlog.match.model.times import DAY, SECOND, millis
from turnlog.v1 import verdict_pb2 as pb
from turnlog.v1.log_pb2 import Receipt


def check_dates(
    lines: Sequence[Line], receipts: Sequence[Receipt], witnessed: Sequence[pb.Witnessed]
) -> Iterator[pb.Finding]:
    """An honest server's clock can step back, so only a gap of more than a day is a fault."""
    gap, seq = 0, 0
    for receipt in receipts:
        signed = millis(receipt.signature.time)
        late = bisect_right(lines, signed + DAY, hi=receipt.seq, key=lambda x: x.entry.time) + 1
        if late <= receipt.seq:
            message = say(
                "Entry {seq} is dated more than a day after the server signed for it.",
                seq=Verbatim(late),
            )
            advice = say("Dating entries ahead lets an operator run a player's clock out at once.")
            raise Failed(late, pb.FAULT_KIND_RECEIPT, message, advice)
        gap, seq = max((gap, seq), (lines[receipt.seq - 1].entry.time - signed, receipt.seq))
    if gap:
        yield found("ahead_of_receipt", seqs=[seq], number=whole_seconds(gap))
    for seen in witnessed:
        # A cosignature gives its time in whole seconds.
        if (ahead := lines[-1].entry.time // SECOND - seen.time.seconds) > 0:
            yield found("ahead_of_witness", seqs=[len(lines)], number=ahead, name=seen.name)
