"""The refusals that several of the general rules begin with."""

from turnlog.engine.errors import Refusal
from turnlog.engine.words import Who, say
from turnlog.match.model.actions import BOT
from turnlog.match.model.callers import STAFF_ROLES
from turnlog.match.model.state import MatchState
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import SEAT_STATUS_VACATED

MOST_REQUESTS = 100


def require_under_way(match_state: MatchState) -> None:
    if match_state.is_over:
        raise Refusal("GEN-2", "The match is over.")
    if match_state.header.status == log.MATCH_STATUS_LOBBY:
        raise Refusal("GEN-4", "The match has not started.")


def require_voice(match_state: MatchState, actor: log.ActorKind.ValueType, number: int) -> None:
    match_state.require_seat(number)
    require_under_way(match_state)
    seat = match_state.seats[number - 1]
    if seat.bot and actor != BOT:
        raise Refusal("GEN-16", "A bot plays seat {number}.", number=number)
    if actor == BOT and not seat.bot:
        raise Refusal("GEN-16", "No bot plays seat {number}.", number=number)
    if seat.status == SEAT_STATUS_VACATED:
        raise Refusal("GEN-10", "You have left the match.")


def require_may_end_pause(match_state: MatchState, role: log.CallerRole.ValueType) -> None:
    if match_state.pause is not None and match_state.pause.by_staff and role not in STAFF_ROLES:
        who = say("A restore") if match_state.pause.after_restore else say("Support")
        message = "{who} paused this match, so only support or an admin can end the pause."
        raise Refusal("GEN-5", message, who=who)


def require_version_2(match_state: MatchState, rule: str, what: str) -> None:
    if not match_state.config.general.has_seat_choices:
        message = "The match is played by version 1 of the general rules, which cannot {what}."
        raise Refusal(rule, message, what=what)


def require_slow_games(match_state: MatchState, rule: str) -> None:
    if not match_state.config.general.has_slow_games:
        raise Refusal(rule, "This match began under older rules, which do not allow that.")


def require_in_play(match_state: MatchState, seat: int, rule: str) -> None:
    if seat not in match_state.seats_in_play():
        raise Refusal(rule, "{who} {:is|are} out of play.", who=Who(seat))


def require_room_for_request(match_state: MatchState, seat: int) -> None:
    """Or one player could fill the log, and so end the match at its limit."""
    if match_state.seats[seat - 1].requests >= MOST_REQUESTS:
        message = (
            "You have asked for a vacation or for forced moves {most} times. That is the limit."
        )
        raise Refusal("GEN-46", message, most=MOST_REQUESTS)
