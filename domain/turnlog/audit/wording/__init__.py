"""A verdict in words that a player can be sent, in the present reader's language."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from turnlog.audit.wording.sentences import HEADINGS, SENTENCES
from turnlog.engine.words import Reader, Verbatim, Who, current_reader, listing, reading, say
from turnlog.match.model.times import SECOND, span
from turnlog.v1 import verdict_pb2 as pb


def headline(verdict: pb.Verdict) -> str:
    if verdict.valid and not verdict.trusted_signer:
        return say(
            "UNTRUSTED: anyone could have written this record. "
            "It agrees with itself as of entry {seq}.",
            seq=Verbatim(verdict.seq),
        )
    if verdict.valid:
        return say("OK as of entry {seq}.", seq=Verbatim(verdict.seq))
    why = Verbatim(verdict.fault.message)
    if seq := bad_entry(verdict):
        return say("FAILED at entry {seq}. {why}", seq=Verbatim(seq), why=why)
    return say("FAILED. {why}", why=why)


def bad_entry(verdict: pb.Verdict) -> int:
    """The entry to blame, or 0. A wrong signature or proof says nothing against any one entry."""
    of_the_whole = (pb.FAULT_KIND_SIGNATURE, pb.FAULT_KIND_INCLUSION)
    return 0 if verdict.fault.kind in of_the_whole else verdict.fault.seq


def sections(verdict: pb.Verdict) -> list[tuple[str, list[str]]]:
    """All that follows the headline, under its headings. The answer comes first, with none."""
    if not verdict.valid:
        usual = say("A fresh export will show whether the fault is in this copy or at the server.")
        return [("", [verdict.fault.advice or usual])]
    parts: dict[pb.VerdictPart.ValueType, list[str]] = {}
    for finding in verdict.findings:
        parts.setdefault(finding.part, []).append(finding.text)
    return [(say(HEADINGS.get(part, "")), lines) for part, lines in parts.items()]


def put_in_words(verdict: pb.Verdict) -> None:
    """Give each finding its `text`."""
    with reading(reader_of(verdict)):
        for finding in verdict.findings:
            time = datetime.fromtimestamp(0, UTC) + timedelta(seconds=finding.time.seconds)
            finding.text = say(
                SENTENCES[finding.kind][1],
                who=listing(map(Who, finding.seats)),
                entries=_entries(finding.seqs),
                number=finding.number,
                span=span(finding.number * SECOND),
                name=Verbatim(finding.name),
                place=Verbatim(finding.place),
                time=Verbatim(time.strftime("%Y-%m-%d %H:%M:%S UTC")),
            )


def reader_of(verdict: pb.Verdict) -> Reader:
    """A name always comes with its seat, so that no player can pass for "you" or for another."""
    names = (
        seat.name and say("{name} (seat {number})", name=Verbatim(seat.name), number=seat.seat)
        for seat in verdict.seats
    )
    return Reader(current_reader().language, verdict.reader_seat, tuple(names))


def _entries(seqs: Sequence[int]) -> str:
    if len(seqs) < 2:
        return say("entry {seq}", seq=Verbatim("".join(map(str, seqs))))
    # `listing` alone takes quadratic time, and a bot may have moved in most entries.
    all_but_last = listing(["", ""], "").join(map(str, seqs[:-1]))
    return say("entries {seqs}", seqs=listing([Verbatim(all_but_last), Verbatim(seqs[-1])]))
