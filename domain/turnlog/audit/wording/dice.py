"""A seat's counts of each face, in words."""

from turnlog.audit.dice_stats import ROLLS_PER_FACE
from turnlog.engine.words import say, template
from turnlog.v1 import verdict_pb2 as pb

RARE = 0.001
"""Below this share, over all the seats of a match, dice are called very uneven."""

DICE_CAVEAT = template(
    "These counts show luck, not cheating. The verdict says who could have chosen the dice."
)


def tally_in_words(tally: pb.DiceTally, seats: int) -> str:
    """Says how often fair dice look like this, which is not the chance that these were unfair."""
    if not tally.HasField("p_value"):
        needed = ROLLS_PER_FACE * len(tally.counts)
        return say("too few rolls to judge (it takes {number})", number=needed)
    if tally.p_value >= 0.05:
        share = f"{tally.p_value:.0%}"
        return say("ordinary: fair dice look at least this uneven {share} of the time", share=share)
    luck = say("very uneven" if tally.p_value * seats < RARE else "uneven, as luck sometimes is")
    return say(
        "{luck}: fair dice look like this for about 1 player in {number}",
        luck=luck,
        number=round(1 / max(tally.p_value, 1e-9)),
    )
