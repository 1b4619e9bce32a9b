"""What a valid record proves, what rests on the operator's word, and what happened, as data.

docs/reference/verdicts.md says when each finding applies. The Go verifier derives the same ones.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from turnlog.audit.findings.ledger import Account, Ledger
from turnlog.audit.transparency.signing import key_id
from turnlog.audit.wording.sentences import SENTENCES
from turnlog.match.model.times import SECOND
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import verdict_pb2 as pb

_RANKS = {kind: rank for rank, kind in enumerate(SENTENCES)}
_SCOPES = {
    pb.SCOPE_FULL: "checked_all",
    pb.SCOPE_CHAIN_AND_MOVES: "checked_moves",
    pb.SCOPE_CHAIN_ONLY: "checked_chain",
}
_ENDINGS = {
    log.END_REASON_ENTRY_LIMIT: "entry_limit",
    log.END_REASON_ABORTED: "called_off",
    log.END_REASON_LOBBY_EXPIRED: "expired",
    log.END_REASON_ABANDONED: "abandoned",
    log.END_REASON_VOIDED: "voided",
    log.END_REASON_GAME_FAULT: "game_fault",
    log.END_REASON_AGREED_TIE: "agreed_end",
    log.END_REASON_AGREED_CALL_OFF: "agreed_end",
}


def found(
    kind: str, seats: Sequence[int] = (), seqs: Sequence[int] = (), **values: Any
) -> pb.Finding:
    return pb.Finding(kind=kind, part=SENTENCES[kind][0], seats=seats, seqs=seqs, **values)


def whole_seconds(milliseconds: int) -> int:
    return -(-milliseconds // SECOND)


def add_findings(verdict: pb.Verdict, ledger: Ledger) -> None:
    """To those that the checks themselves have made. Then put them all in order."""
    reader = _reader(ledger)
    findings = [
        *verdict.findings,
        _answer(verdict, ledger, reader),
        *_of_the_record(verdict),
        *_of_the_terms(verdict, ledger),
        *_of_the_play(ledger),
        *_of_the_keys(verdict, ledger, reader),
    ]
    if reader is not None:
        verdict.reader_seat = number = reader.verdict.seat
        seqs = [reader.joining_receipt or reader.acting_receipt]
        findings.append(found("your_seat", [number], seqs, number=number))
    for seat in ledger.seats:
        findings += [*_of_a_seat(seat), *_of_its_dice(verdict, ledger, seat)]

    def place(finding: pb.Finding) -> tuple[int, bool, int]:
        is_first = finding.part == pb.VERDICT_PART_ANSWER or verdict.reader_seat in finding.seats
        return finding.part, not is_first, _RANKS[finding.kind]

    findings.sort(key=place)
    verdict.ClearField("findings")
    verdict.findings.extend(findings)


def _reader(ledger: Ledger) -> Account | None:
    seats = [seat for seat in ledger.seats if seat.joining_receipt]
    if not seats and not ledger.notes.get("evicted"):
        seats = [seat for seat in ledger.seats if seat.acting_receipt]
    return seats[0] if len(seats) == 1 else None


def _answer(verdict: pb.Verdict, ledger: Ledger, reader: Account | None) -> pb.Finding:
    evicted = ledger.notes.get("evicted")
    if verdict.trusted_signer and evicted and reader is None:
        return found("answer_evicted", seqs=evicted)
    for kind, applies in (
        ("answer_untrusted", not verdict.trusted_signer),
        ("answer_scripted", ledger.terms.scripted),
        ("answer_position", ledger.terms.from_position),
        ("answer_unfinished", not ledger.endings),
        ("answer_unplayed", not ledger.start.seq),
        ("answer_unchanged", not ledger.is_chained),
        ("answer_old_signed", ledger.terms.engine_version < 3),
    ):
        if applies:
            return found(kind)
    seats = [reader] if reader else ledger.seats
    shown = [seat.verdict for seat in seats]
    if exposed := [seat for seat in shown if seat.dice_without_link or seat.dice_by_other_link]:
        is_partly = any(seat.dice_by_own_link for seat in exposed)
        return found("answer_partly" if is_partly else "answer_foreseen", [s.seat for s in exposed])
    if not (rolled := [seat.seat for seat in shown if seat.dice_by_own_link]):
        return found("answer_no_dice", [seat.seat for seat in shown])
    has_discards = any(seat.notes.get("discardable") for seat in seats)
    return found("answer_discards" if has_discards else "answer_safe", rolled)


def _of_the_record(verdict: pb.Verdict) -> Iterator[pb.Finding]:
    yield found(_SCOPES[verdict.scope])
    if not verdict.trusted_signer:
        yield found("untrusted_key", name=verdict.key_id)
    else:
        yield found("signer", name=verdict.key_id, time={"seconds": verdict.sign_time.seconds})
        if verdict.checkpoint_size:
            yield found("in_log", number=verdict.checkpoint_size)
    for seen in verdict.witnessed:
        yield found("witnessed", name=seen.name, place=seen.origin, time=seen.time)
    kept = sorted(set(verdict.agreed_receipts))
    yield from (found("receipt", seqs=[seq]) for seq in kept)
    yield found("receipt_reach", seqs=kept[-1:]) if kept else found("no_receipt")


def _of_the_terms(verdict: pb.Verdict, ledger: Ledger) -> Iterator[pb.Finding]:
    terms = ledger.terms
    yield found("operator_chose")
    if terms.from_position:
        yield found("position_shuffled" if terms.shuffle_unseen else "position")
    if terms.HasField("origin"):
        yield found("origin", seqs=[terms.origin.seq], name=terms.origin.match_id)
    if terms.scripted:
        yield found("scripted")
    elif ledger.start.seq:
        if verdict.trusted_signer and ledger.endings:
            yield found("locked")
        if not ledger.is_chained:
            yield found(
                "contributed" if verdict.contributors else "server_only", verdict.contributors
            )
        elif terms.engine_version < 3:
            yield found("old_signed")


def _of_the_play(ledger: Ledger) -> Iterator[pb.Finding]:
    for kind, seqs in ledger.notes.items():
        yield found(kind, seqs=seqs, number=whole_seconds(ledger.downtime) * (kind == "outage"))
    if dropped := ledger.start.started.dropped_seats:
        yield found("dropped_seats", seqs=[ledger.start.seq], number=len(dropped))
    if not ledger.endings:
        yield found("unfinished")
    for header in ledger.endings:
        result = header.result
        if result.reason in _ENDINGS:
            yield found(_ENDINGS[result.reason], seqs=[header.seq])
        if result.reason == log.END_REASON_AWARDED:
            yield found("awarded", result.winners, [header.seq])
        elif result.ranks:
            yield found("won" if result.winners else "no_winner", result.winners)


def _of_the_keys(
    verdict: pb.Verdict, ledger: Ledger, reader: Account | None
) -> Iterator[pb.Finding]:
    if bots := [seat.seat for seat in verdict.seats if seat.bot]:
        yield found("bot", bots)
    if not (keyed := [seat for seat in verdict.seats if seat.public_key]):
        yield found("no_keys")
        return
    yield found("refused")
    if keyless := [seat.verdict.seat for seat in ledger.seats if seat.is_taken and not seat.key]:
        yield found("no_key", keyless)
    unproved = []
    for seat in keyed:
        is_readers = reader is not None and seat.seat == reader.verdict.seat
        is_proved = verdict.trusted_signer and is_readers and seat.enrolled_seq in ledger.kept
        kind, name = "your_key" if is_proved else "enrolled", key_id(seat.public_key)
        yield found(kind, [seat.seat], [seat.enrolled_seq], name=name)
        unproved += [] if is_proved else [seat.seat]
    if unproved:
        yield found("key_owner", unproved)


def _of_a_seat(account: Account) -> Iterator[pb.Finding]:
    seat, who = account.verdict, [account.verdict.seat]
    for each in seat.interventions:
        kind = pb.InterventionKind.Name(each.kind).removeprefix("INTERVENTION_KIND_").lower()
        yield found(kind, who, each.seqs)
    for kind in ("gave_up", "vacation", "discardable", "held", "shuffle_open"):
        if seqs := account.notes.get(kind):
            yield found(kind, who, seqs)
    if any(each.kind == pb.INTERVENTION_KIND_NEW_KEY for each in seat.interventions):
        for key, seqs in account.signed_by.items():
            yield found(
                "first_key" if key == seat.public_key else "later_key", who, seqs, name=key_id(key)
            )
    elif seat.signed_entries:
        yield found(
            "signed",
            who,
            [seat.vouched_seq],
            number=seat.signed_entries,
            name=key_id(seat.public_key),
        )


def _of_its_dice(verdict: pb.Verdict, ledger: Ledger, account: Account) -> Iterator[pb.Finding]:
    if not ledger.is_chained:
        return
    seat, who = account.verdict, [account.verdict.seat]
    is_proved = verdict.trusted_signer and bool(ledger.endings) and ledger.terms.engine_version >= 3
    for kind, number in (
        ("dice_open", seat.dice_without_link),
        ("dice_rival", seat.dice_by_other_link),
        ("dice_start", seat.dice_at_start),
        ("dice_own", seat.dice_by_own_link * is_proved),
    ):
        if number:
            yield found(kind, who, number=number)
    if is_proved and (seqs := account.notes.get("shuffle_own")):
        yield found("shuffle_own", who, seqs)
