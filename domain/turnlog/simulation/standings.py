"""Who won a series of matches, and how sure one can be of that."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor, sqrt

from turnlog.match.gameplay.results import Teams

Z_95 = 1.959964


class Standings:
    """A side is a team, or a seat with none. Seats are numbered as in the first match."""

    def __init__(self, teams: Teams, seats: int) -> None:
        self.sides = teams or [[seat] for seat in range(1, seats + 1)]
        self.matches = 0
        self.wins = [0] * seats
        """For each seat, shared wins included."""
        self.credits = [Fraction(0)] * len(self.sides)
        """For each side. Sides that share a win split it."""

    def add(self, winners: Sequence[int], moved_by: int = 0) -> None:
        """`moved_by` is how many seats up everyone sat in this match."""
        first_seats = {(seat - 1 - moved_by) % len(self.wins) + 1 for seat in winners}
        won = [index for index, side in enumerate(self.sides) if first_seats.intersection(side)]
        self.matches += 1
        for seat in first_seats:
            self.wins[seat - 1] += 1
        for index in won:
            self.credits[index] += Fraction(1, len(won))

    @property
    def unwon(self) -> int:
        return int(self.matches - sum(self.credits))


def wilson_interval(wins: float, matches: int) -> tuple[float, float]:
    """The range that holds the true win rate, with 95% confidence."""
    weight = Z_95**2
    middle = (wins + weight / 2) / (matches + weight)
    reach = Z_95 * sqrt(wins * (matches - wins) / matches + weight / 4) / (matches + weight)
    return max(0.0, middle - reach), min(1.0, middle + reach)


def percentages(parts: Sequence[Fraction]) -> list[int]:
    """Whole numbers that add up to 100. The parts with the largest remainders are rounded up."""
    exact = [100 * part / sum(parts) for part in parts]
    whole = [floor(share) for share in exact]
    by_remainder = sorted(range(len(parts)), key=lambda index: whole[index] - exact[index])
    for index in by_remainder[: 100 - sum(whole)]:
        whole[index] += 1
    return whole
