"""Whether a match is over, and how the general rules place its seats and its teams."""

from collections.abc import Sequence

from turnlog.engine.errors import GameFault, game_code
from turnlog.engine.game import AnyGame, AnyPosition, AnySetup, ranks_by
from turnlog.match.gameplay.versions import LATEST, GeneralRules
from turnlog.v1.log_pb2 import END_REASON_RESIGNATION, END_REASON_RULES, EndReason, Result, Team

Teams = Sequence[Sequence[int]]


def teams_of(game: AnyGame, setup: AnySetup, general: GeneralRules = LATEST) -> Teams:
    """In rising order. Empty if each seat plays for itself."""
    with game_code(game.id):
        teams = sorted(map(sorted, game.seat_teams(setup))) if general.has_teams else []
        seats = sorted(seat for team in teams for seat in team)
    if teams and (seats != list(setup.all_seats) or not all(teams)):
        raise GameFault(f"The `seat_teams` of {game.id} must put each seat in exactly one team.")
    return teams


def team_messages(teams: Teams) -> list[Team]:
    return [Team(seats=team) for team in teams]


def team_of(teams: Teams, seat: int) -> Sequence[int]:
    """The seat and its partners."""
    return next((team for team in teams if seat in team), [seat])


def result_of(
    game: AnyGame, position: AnyPosition, general: GeneralRules = LATEST
) -> Result | None:
    outcome = game.outcome(position)
    if outcome is not None:
        merits, won = [-rank for rank in outcome.ranks], outcome.has_winner
        return full_result(game, position, general, END_REASON_RULES, outcome.rule, merits, won=won)
    if position.resigned and _is_conceded(position, teams_of(game, position, general)):
        level = [0] * position.seats
        return full_result(
            game, position, general, END_REASON_RESIGNATION, "GEN-7", level, won=True
        )
    return None


def _is_conceded(position: AnyPosition, teams: Teams) -> bool:
    """Seats that are all in one team have no rival to outlast, so they play on to the last."""
    if not teams:
        return len(position.resigned) >= position.seats - 1
    left = sum(not set(team) <= set(position.resigned) for team in teams)
    return left < min(2, len(teams))


def full_result(
    game: AnyGame,
    position: AnyPosition,
    general: GeneralRules,
    reason: EndReason.ValueType,
    rule: str,
    merits: Sequence[int],
    *,
    won: bool,
) -> Result:
    """As `ranked`, with the teams and the scores. Partners rank by the best that stayed."""
    teams = teams_of(game, position, general)
    stayed = ({*team_of(teams, seat)} - {*position.resigned} for seat in position.all_seats)
    shared = [max((merits[seat - 1] for seat in team), default=0) for team in stayed]
    result = ranked(position, reason, rule, shared, won=won)
    result.teams.extend(team_messages(teams))
    with game_code(game.id):
        result.scores.extend(game.seat_scores(position) if general.has_scores else ())
    if len(result.scores) not in (0, position.seats):
        raise GameFault(f"The `seat_scores` of {game.id} must give one number for each seat.")
    return result


def ranked(
    position: AnyPosition,
    reason: EndReason.ValueType,
    rule: str,
    scores: Sequence[int],
    *,
    won: bool,
) -> Result:
    """A result that ranks seats by score, with those that resigned at the bottom (GEN-6)."""
    resigned = position.resigned
    ranks = ranks_by(
        [
            (0, resigned.index(seat)) if seat in resigned else (1, score)
            for seat, score in zip(position.all_seats, scores, strict=True)
        ]
    )
    winners = [seat for seat in position.all_seats if ranks[seat - 1] == 1 and seat not in resigned]
    return Result(reason=reason, rule=rule, ranks=ranks, winners=winners if won else ())


def turns_of_the_table(teams: Teams, seats: int) -> list[int]:
    """The numbers of seats by which everyone can move down, and stay with the same partners."""
    sides = {frozenset(team) for team in teams}
    return [
        by
        for by in range(seats)
        if {frozenset((seat - 1 + by) % seats + 1 for seat in side) for side in sides} == sides
    ]
