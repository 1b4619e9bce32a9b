"""How a match ended, in words."""

from functools import reduce

from turnlog.engine.words import Who, listing, say, sentences, tell
from turnlog.match.gameplay.results import team_of
from turnlog.v1 import log_pb2 as log

CALLED_OFF = {
    log.END_REASON_ABORTED: say("The operator calls the match off."),
    log.END_REASON_LOBBY_EXPIRED: say("Nobody started the match in time, so it expires."),
    log.END_REASON_ABANDONED: say("Nobody is playing, so the match is abandoned."),
    log.END_REASON_VOIDED: say("The operator rules the match void."),
    log.END_REASON_GAME_FAULT: say("The game's code has failed, so the match is called off."),
    log.END_REASON_AGREED_CALL_OFF: say("The match is called off by agreement."),
}
LEAD_INS = {
    log.END_REASON_ENTRY_LIMIT: say("The match has reached its limit of entries."),
    log.END_REASON_AWARDED: say("The operator rules on the result."),
    log.END_REASON_AGREED_TIE: say("The seats still in play agree to a tie."),
}


def tell_result(result: log.Result) -> str:
    if result.reason in CALLED_OFF:
        return tell(CALLED_OFF[result.reason])
    stand_ins = map(_stand_in, result.seats)
    return sentences(LEAD_INS.get(result.reason, ""), _winners(result), _scores(result), *stand_ins)


def _winners(result: log.Result) -> str:
    winners = listing(map(Who, result.winners))
    if len(result.winners) > 1 and any(set(result.winners) <= set(t.seats) for t in result.teams):
        return say("{winners} win as a team.", winners=winners)
    if len(result.winners) > 1:
        return say("{winners} share the win.", winners=winners)
    return (
        say("{who} {:wins|win}.", who=Who(*result.winners))
        if result.winners
        else say("Nobody wins.")
    )


def _scores(result: log.Result) -> str:
    """By rank. Partners with the same score are named together."""
    teams = [team.seats for team in result.teams]
    holders: dict[tuple[int, int], list[int]] = {}
    for _, (seat, score) in sorted(zip(result.ranks, enumerate(result.scores, 1), strict=False)):
        holders.setdefault((score, team_of(teams, seat)[0]), []).append(seat)
    scores = [
        say("{score} for {who}", score=score, who=listing(map(Who, sorted(seats))))
        for (score, _), seats in holders.items()
    ]
    return say("Scores: {scores}.", scores=reduce(_and_then, scores)) if scores else ""


def _and_then(first: str, second: str) -> str:
    return say("{first}; {second}", first=first, second=second)


def _stand_in(seat: log.SeatResult) -> str:
    if seat.began != log.HOLDER_PLAYER or not seat.bot_played:
        return ""
    if seat.finished == log.HOLDER_BOT:
        return say("A bot finished the match for {who}.", who=Who(seat.seat))
    return say("A bot played part of the match for {who}.", who=Who(seat.seat))
