"""Whether a seat's dice look like fair dice."""

from collections.abc import Sequence
from math import erfc, exp, lgamma, log, sqrt

from turnlog.v1.verdict_pb2 import DiceTally

ROLLS_PER_FACE = 5
"""Below this many expected rolls of each face, the chi-squared test is not reliable."""


def chi_squared_tail(statistic: float, freedom: int) -> float:
    """The chance of a chi-squared value at least this large. For whole degrees of freedom the
    incomplete gamma function is a finite sum."""
    if statistic <= 0:
        return 1.0
    half, odd = statistic / 2, freedom % 2
    powers = (k + odd / 2 for k in range(freedom // 2))
    tail = sum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(1.0, tail + (erfc(sqrt(half)) if odd else 0))


def p_value(counts: Sequence[int]) -> float | None:
    expected = sum(counts) / len(counts)
    if expected < ROLLS_PER_FACE or len(counts) < 2:
        return None
    statistic = sum((count - expected) ** 2 / expected for count in counts)
    return chi_squared_tail(statistic, len(counts) - 1)


def tally(seat: int, counts: Sequence[int]) -> DiceTally:
    return DiceTally(seat=seat, counts=counts, p_value=p_value(counts))
