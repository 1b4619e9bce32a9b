"""A verdict in words that a player can be sent."""

from google.protobuf.timestamp_pb2 import Timestamp

from turnlog.audit.verify.dice_stats import ROLLS_PER_FACE
from turnlog.engine import count, listing
from turnlog.match.words.results import tell_result
from turnlog.v1 import verdict_pb2 as pb

RARE = 0.001
"""Below this share, over all the seats of a match, dice are called very uneven."""

SCOPES = {
    pb.SCOPE_FULL: "Every hash, move and die was checked.",
    pb.SCOPE_CHAIN_AND_MOVES: (
        "Every hash and move was checked. The dice were not: their seed is secret until the end."
    ),
    pb.SCOPE_CHAIN_ONLY: (
        "Only the hashes were checked. The moves and dice stay secret until the match ends."
    ),
}


def headline(verdict: pb.Verdict) -> str:
    if verdict.valid and not verdict.trusted_signer:
        return (
            "UNTRUSTED: anyone could have written this record. "
            f"It agrees with itself as of entry {verdict.seq}."
        )
    if verdict.valid:
        return f"OK as of entry {verdict.seq}."
    where = f" at entry {seq}" if (seq := bad_entry(verdict)) else ""
    return f"FAILED{where}. {verdict.fault.message}"


def bad_entry(verdict: pb.Verdict) -> int:
    """The entry to blame, or 0. A wrong signature or proof says nothing against any one entry."""
    of_the_whole = (pb.FAULT_KIND_SIGNATURE, pb.FAULT_KIND_INCLUSION)
    return 0 if verdict.fault.kind in of_the_whole else verdict.fault.seq


def findings(verdict: pb.Verdict) -> list[str]:
    """What else there is to say, a sentence or two at a time."""
    if not verdict.valid:
        usual = "A fresh export will show whether the fault is in this copy or at the server."
        return [verdict.fault.advice or usual]
    lines = [SCOPES[verdict.scope], _progress(verdict), _signer(verdict)]
    if verdict.checkpoint_size and verdict.trusted_signer:
        size = count(verdict.checkpoint_size, "entry", "entries")
        lines.append(f"Its last entry is in the server's signed log of {size}.")
    lines += map(_witnessed, verdict.witnessed)
    lines += [
        f"It agrees with the kept receipt for entry {seq}." for seq in verdict.agreed_receipts
    ]
    return [*lines, fairness(verdict)]


def _progress(verdict: pb.Verdict) -> str:
    if verdict.HasField("result"):
        return tell_result(verdict.result)
    return "The match is unfinished, so there may be later entries."


def _when(time: Timestamp) -> str:
    return time.ToDatetime().strftime("%Y-%m-%d %H:%M:%S UTC")


def _witnessed(seen: pb.Witnessed) -> str:
    return (
        f"The witness {seen.name} saw that entry in the log {seen.origin} by {_when(seen.time)}. "
        "Only an audit shows that the log holds no second history of this match."
    )


def _signer(verdict: pb.Verdict) -> str:
    when = _when(verdict.sign_time)
    if verdict.trusted_signer:
        return f"Signed on {when} by the trusted key {verdict.key_id}."
    return (
        f"It is signed by key {verdict.key_id}, which came from the record itself. "
        "Give the server's public.key with --key, to learn whether the server wrote it."
    )


def dice_answer(verdict: pb.Verdict) -> str:
    """The short answer to "were the dice fair?". It claims no more than has been checked."""
    if verdict.fairness == pb.FAIRNESS_SCRIPTED:
        return "The dice could be chosen by hand"
    if not verdict.trusted_signer:
        return "Without the server's key, nothing shows that these were the real dice"
    if verdict.scope != pb.SCOPE_FULL:
        return "The dice can be checked once the match is over"
    if verdict.fairness == pb.FAIRNESS_CHAINED:
        return "The dice come from the players as well as the server"
    return "Nobody changed the dice during play"


def fairness(verdict: pb.Verdict) -> str:
    return f"{dice_answer(verdict)}. {why_dice_answer(verdict)}"


def why_dice_answer(verdict: pb.Verdict) -> str:
    if verdict.fairness == pb.FAIRNESS_SCRIPTED:
        return "This match was set up to let its callers give the rolls, so they prove nothing."
    if not verdict.trusted_signer:
        return "Whoever wrote this record could have chosen every roll."
    follows = "Every roll follows" if verdict.scope == pb.SCOPE_FULL else "Every roll must follow"
    locked = (
        f"{follows} from a secret number that was locked in before the first move, like a deck "
        "that is shuffled before the deal."
    )
    if verdict.fairness == pb.FAIRNESS_CHAINED:
        return (
            f"{follows} from the server's secret number and from the players' own, which they "
            "locked in before the start and gave up a link at a time. How far that protects "
            "each seat depends on whose link its dice came with."
        )
    if verdict.fairness == pb.FAIRNESS_CONTRIBUTED:
        seats = "Seat" if len(verdict.contributors) == 1 else "Seats"
        return (
            f"{locked} {seats} {listing(verdict.contributors)} added chance of their own to it, "
            "so the server could not pick the rolls, unless whoever joined last was its helper "
            "or its invention. It could always foresee them."
        )
    return (
        f"{locked} The server did that shuffle alone, and the record cannot show whether it "
        "shuffled more than once."
    )


def tally_in_words(tally: pb.DiceTally, seats: int) -> str:
    """Says how often fair dice look like this, which is not the chance that these were unfair."""
    if not tally.HasField("p_value"):
        return f"too few rolls to judge (it takes {ROLLS_PER_FACE * len(tally.counts)})"
    if tally.p_value >= 0.05:
        return f"ordinary: fair dice look at least this uneven {tally.p_value:.0%} of the time"
    one_in = f"{1 / max(tally.p_value, 1e-9):,.0f}"
    luck = "very uneven" if tally.p_value * seats < RARE else "uneven, as luck sometimes is"
    return f"{luck}: fair dice look like this for about 1 player in {one_in}"


DICE_CAVEAT = (
    "These counts show luck, not cheating. What the record proves is that each die follows "
    "from what was locked in at the start."
)
