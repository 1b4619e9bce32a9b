"""Checks a record offline: every hash, every move, every die and the signature."""

from collections.abc import Callable, Collection, Sequence

from turnlog.audit import dice_stats
from turnlog.audit.findings import add_findings, found
from turnlog.audit.findings.ledger import Ledger
from turnlog.audit.records.record import Inclusion, Line, Record, Seal, SightsDigest
from turnlog.audit.transparency import merkle
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.cosignatures import Witness
from turnlog.audit.transparency.signing import Keys, is_genuine, is_signed, key_id
from turnlog.audit.transparency.succession import TwoSuccessors, with_successors
from turnlog.audit.verify.chain import Failed, check_link
from turnlog.audit.verify.dating import check_dates
from turnlog.audit.verify.headers import HeaderAudit
from turnlog.audit.verify.plugins import PluginDisagrees
from turnlog.audit.verify.rejudge import Rejudge, opens
from turnlog.audit.verify.seats import SeatAudit
from turnlog.audit.verify.witnesses import check_witnessed
from turnlog.audit.wording import put_in_words
from turnlog.engine import Invalid
from turnlog.engine.words import Reader, Verbatim, reading, say
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.entry import OVER, SALT_BYTES, Entry
from turnlog.match.model.erasable import TextKind, digests_in
from turnlog.match.model.seating import renumbered
from turnlog.match.sight import REFEREE
from turnlog.v1 import verdict_pb2 as pb
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY, Receipt

NO_ENTRY = 0
"""The `seq` of a fault that cannot be laid at any one entry."""

OnEntry = Callable[[int, int], None]
"""Told how many entries have passed, and how many there are."""


def verify(
    record: Record,
    games: Catalog,
    trusted: Keys | None = None,
    receipts: Sequence[Receipt] = (),
    on_entry: OnEntry | None = None,
    witnesses: Sequence[Witness] = (),
) -> pb.Verdict:
    """The verdict on a record. Raises Unsupported if its game or rules are not installed.

    With `trusted` keys, the signer must be one of them or their successors. `receipts` are ones
    that a player kept. Each of the `witnesses` must have cosigned a tree with the last entry.
    """
    verdict = pb.Verdict(match_id=record.match_id, game=record.game)
    try:
        with reading(Reader()):  # The rules are decided as the referee decided them.
            kept = {receipt.seq for receipt in receipts}
            ledger = _check_entries(record, games, verdict, on_entry, kept)
        if record.damage is not None:
            raise Failed(record.damage.seq, record.damage.kind, record.damage.message)
        if not record.lines or record.seal is None:
            raise Failed(1, pb.FAULT_KIND_CHAIN, say("The record has no entries."))
        last = record.lines[-1].entry
        _check_seal(record, record.seal, last, verdict)
        keys = _check_signer(record.seal, last, trusted)
        verdict.trusted_signer = trusted is not None
        if record.seal.inclusion is not None:
            verdict.checkpoint_size = _check_inclusion(record.seal.inclusion, last, keys)
        verdict.witnessed.extend(check_witnessed(record.seal, last, keys, witnesses))
        for receipt in receipts:
            _check_kept_receipt(record, receipt, keys)
            verdict.agreed_receipts.append(receipt.seq)
        signed = [record.seal.receipt, *receipts]
        verdict.findings.extend(list(check_dates(record.lines, signed, verdict.witnessed)))
    except Failed as failure:
        verdict.fault.CopyFrom(failure.fault)
        verdict.ClearField("seats")
        verdict.ClearField("findings")
        if isinstance(failure, PluginDisagrees):
            lead = say("This copy is as it was signed, so another export will not help.")
            verdict.fault.advice = f"{lead} {failure.fault.advice}" if _is_as_signed(record) else ""
    else:
        verdict.valid = True
        add_findings(verdict, ledger)
        put_in_words(verdict)
    return verdict


def _is_as_signed(record: Record) -> bool:
    if record.damage is not None or record.seal is None:
        return False
    try:
        for previous, line in zip([None, *record.lines], record.lines, strict=False):
            _check_line(record, previous.entry if previous else None, line)
        _check_seal(record, record.seal, record.lines[-1].entry, pb.Verdict())
    except Failed:
        return False
    return True


def verify_unsigned(record: Record, games: Catalog) -> pb.Verdict:
    """The verdict on entries read straight from a database, which has no signature to check."""
    verdict = pb.Verdict(match_id=record.match_id, game=record.game, valid=True)
    try:
        _check_entries(record, games, verdict)
    except Failed as failure:
        verdict.valid = False
        verdict.fault.CopyFrom(failure.fault)
    return verdict


def _check_entries(
    record: Record,
    games: Catalog,
    verdict: pb.Verdict,
    on_entry: OnEntry | None = None,
    kept: Collection[int] = (),
) -> Ledger:
    seeds = (line.entry.header.seed for line in record.lines)
    seed = next((each for each in seeds if each and opens(record.lines[0].entry, each)), b"")
    rejudge = Rejudge(games, seed) if record.viewer == REFEREE else None
    verdict.scope = pb.SCOPE_FULL if seed else pb.SCOPE_CHAIN_AND_MOVES
    if rejudge is None:
        verdict.scope = pb.SCOPE_CHAIN_ONLY
    previous, seats = None, SeatAudit(with_bodies=rejudge is not None)
    headers, ledger = HeaderAudit(), Ledger(kept, with_bodies=rejudge is not None)
    for line in record.lines:
        _check_line(record, previous, line)
        previous = line.entry
        seats.check(previous)
        if rejudge is None:
            headers.check(previous.header)
        else:
            if previous.header.aborted.game_fault:
                fails = rejudge.fails_on_default(previous.time)
                verdict.findings.append(found("fault_here" if fails else "fault_not_here"))
            rejudge.check(previous)
        player_id = next((t.value for t in line.texts if t.kind is TextKind.PLAYER_ID), "")
        ledger.note(previous, player_id, seats.due)
        seats.note(previous)
        _note_passed(verdict, previous)
        if on_entry is not None:
            on_entry(previous.seq, len(record.lines))
    verdict.seats.extend(seat.verdict for seat in ledger.seats)
    if ledger.is_chained and verdict.fairness != pb.FAIRNESS_SCRIPTED:
        verdict.fairness = pb.FAIRNESS_CHAINED
    if rejudge is not None:
        verdict.dice.extend(dice_stats.tally(*rolls) for rolls in sorted(rejudge.rolls.items()))
    return ledger


def _check_line(record: Record, previous: Entry | None, line: Line) -> None:
    entry, seq = line.entry, previous.seq + 1 if previous else 1
    if (line.seq, line.hash) != (entry.seq, entry.hash):
        message = say(
            "Entry {seq} does not match the hash written beside it, so it has changed.",
            seq=Verbatim(seq),
        )
        raise Failed(seq, pb.FAULT_KIND_CHAIN, message)
    check_link(record.match_id, previous, entry, with_body=record.viewer == REFEREE)
    if seq == 1 and entry.header.created.game != record.game:
        raise Failed(
            1, pb.FAULT_KIND_CHAIN, say("The first line and entry 1 name different games.")
        )
    if record.viewer != REFEREE and entry.header.status in OVER:
        message = say(
            "The match is over at entry {seq}, but the record withholds its bodies.",
            seq=Verbatim(seq),
        )
        raise Failed(seq, pb.FAULT_KIND_DAMAGED, message)
    if record.viewer != REFEREE and entry.header.seed:
        message = say("Entry {seq} reveals a seed, but does not end the match.", seq=Verbatim(seq))
        raise Failed(seq, pb.FAULT_KIND_DICE, message)
    for text in line.texts:
        # With a salt of any length, letters could be moved from the text into it.
        if len(text.salt) != SALT_BYTES or text.digest not in digests_in(entry.header, text.kind):
            what = text.kind.replace("_", " ")
            raise Failed(
                seq,
                pb.FAULT_KIND_CHAIN,
                say(
                    "The {what} beside entry {seq} has changed.",
                    what=Verbatim(what),
                    seq=Verbatim(seq),
                ),
            )


def _note_passed(verdict: pb.Verdict, entry: Entry) -> None:
    header = entry.header
    verdict.seq, verdict.hash, verdict.status = entry.seq, entry.hash, header.status
    if header.HasField("result"):
        verdict.result.CopyFrom(header.result)
        if not header.HasField("ruled"):
            verdict.played_result.CopyFrom(header.result)
    if header.created.scripted:
        verdict.fairness = pb.FAIRNESS_SCRIPTED
    if dropped := header.started.dropped_seats:
        verdict.contributors[:] = [renumbered(seat, dropped) for seat in verdict.contributors]
    if header.status == MATCH_STATUS_LOBBY:
        is_new = header.WhichOneof("change") in ("joined", "left", "reserved", "bot_seated")
        others = set(verdict.contributors) - {header.actor.seat if is_new else 0}
        verdict.contributors[:] = sorted(
            others | ({header.joined.seat} if header.joined.entropy else set())
        )
        if verdict.fairness != pb.FAIRNESS_SCRIPTED:
            contributed = bool(verdict.contributors)
            verdict.fairness = pb.FAIRNESS_CONTRIBUTED if contributed else pb.FAIRNESS_SERVER_ONLY


def _check_seal(record: Record, seal: Seal, last: Entry, verdict: pb.Verdict) -> None:
    receipt = seal.receipt
    if not is_genuine(receipt, seal.public_key):
        raise Failed(last.seq, pb.FAULT_KIND_SIGNATURE, say("The last line's signature is wrong."))
    verdict.key_id = key_id(seal.public_key)
    verdict.sign_time.CopyFrom(receipt.signature.time)
    if receipt.seq > last.seq:
        message = say(
            "The record stops at entry {seq}, but was signed up to {signed}.",
            seq=Verbatim(last.seq),
            signed=Verbatim(receipt.seq),
        )
        raise Failed(last.seq + 1, pb.FAULT_KIND_CUT_OFF, message)
    if receipt.seq < last.seq:
        message = say(
            "Entry {seq} was added after the record was signed.", seq=Verbatim(receipt.seq + 1)
        )
        raise Failed(receipt.seq + 1, pb.FAULT_KIND_CHAIN, message)
    if (receipt.match_id, receipt.hash) != (record.match_id, last.hash):
        message = say(
            "The signature is for another history: an entry up to {seq} has changed.",
            seq=Verbatim(last.seq),
        )
        raise Failed(last.seq, pb.FAULT_KIND_SIGNATURE, message)
    if record.viewer != REFEREE:
        sights = SightsDigest(record.viewer)
        for line in record.lines:
            sights.add(line.sight or b"")
        if not is_signed(seal.public_key, seal.sights_signature, sights.text(receipt)):
            message = say(
                "What the record says that its viewer saw has changed since it was signed. One "
                "signature covers all of that, so it cannot show in which entry."
            )
            raise Failed(NO_ENTRY, pb.FAULT_KIND_SIGNATURE, message)


def _check_signer(seal: Seal, last: Entry, trusted: Keys | None) -> Keys:
    """The keys that may speak for the log."""
    signer = key_id(seal.public_key)
    if trusted is None:
        return {signer: seal.public_key}
    try:
        keys = with_successors(trusted, seal.successions)
    except TwoSuccessors as fork:
        advice = say(
            "That key was stolen or misused. Drop it with --drop-key, and get the present "
            "public.key from the operator, in a way that you trust."
        )
        raise Failed(last.seq, pb.FAULT_KIND_SIGNATURE, str(fork), advice) from None
    if keys.get(signer) != seal.public_key:
        message = say(
            "The record is signed by key {signer}, which is not a trusted key.",
            signer=Verbatim(signer),
        )
        advice = (
            say(
                "That key was dropped. An export that is signed by the server's present key may "
                "verify."
            )
            if signer in keys.dropped
            else say(
                "No trusted key leads to it. It is another server's or a forger's, or your "
                "public.key is too old: get the present one, in a way that you trust."
            )
        )
        raise Failed(last.seq, pb.FAULT_KIND_SIGNATURE, message, advice)
    return keys


def _check_inclusion(inclusion: Inclusion, last: Entry, keys: Keys) -> int:
    try:
        checkpoint = Checkpoint.parse(inclusion.checkpoint)
    except Invalid as fault:
        raise Failed(
            last.seq, pb.FAULT_KIND_INCLUSION, say("The record's {why}.", why=Verbatim(fault))
        ) from None
    if not checkpoint.is_signed_by(keys):
        raise Failed(last.seq, pb.FAULT_KIND_INCLUSION, say("The checkpoint's signature is wrong."))
    index, proof = inclusion.leaf_index, inclusion.hashes
    if not merkle.is_included(last.hash, index, checkpoint.size, proof, checkpoint.root):
        message = say(
            "The proof does not lead from entry {seq} to the checkpoint.", seq=Verbatim(last.seq)
        )
        raise Failed(last.seq, pb.FAULT_KIND_INCLUSION, message)
    return checkpoint.size


def _check_kept_receipt(record: Record, receipt: Receipt, keys: Keys) -> None:
    """A receipt that is not this server's word on this match proves nothing either way."""
    seq, key = receipt.seq, keys.get(receipt.signature.key_id)
    if receipt.match_id != record.match_id:
        raise Invalid("receipt", "is for another match")
    if not receipt.HasField("signature"):
        raise Invalid("receipt", "is not signed, so it proves nothing")
    if key is None:
        raise Invalid("receipt", "is signed by an unknown key. Give the server's keys with --key.")
    if not is_genuine(receipt, key) or seq < 1:
        raise Invalid("receipt", "has a wrong signature, so it proves nothing")
    if seq > len(record.lines):
        message = say(
            "The server signed for entry {seq}, but the record stops at {last}. It is an "
            "earlier export, or its end was cut off.",
            seq=Verbatim(seq),
            last=Verbatim(len(record.lines)),
        )
        raise Failed(len(record.lines) + 1, pb.FAULT_KIND_RECEIPT, message)
    if record.lines[seq - 1].hash != receipt.hash:
        message = say(
            "The server signed a different entry {seq}, so history up to it was rewritten.",
            seq=Verbatim(seq),
        )
        raise Failed(seq, pb.FAULT_KIND_RECEIPT, message)
