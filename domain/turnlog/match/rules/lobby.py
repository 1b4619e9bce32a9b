"""The general rules for taking, keeping and leaving seats."""

from collections.abc import Sequence

from turnlog.engine.errors import Invalid, Refusal, require
from turnlog.engine.words import listing, say
from turnlog.match.model.seating import empty_seats, has_player, taken_seats
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import DAY, SECOND
from turnlog.match.rules import keyed
from turnlog.match.rules.draft import Draft
from turnlog.match.rules.preconditions import require_under_way, require_version_2
from turnlog.match.rules.returning import has_returned_too_often
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import (
    SEAT_STATUS_OPEN,
    SEAT_STATUS_PLAYER,
    SEAT_STATUS_RESERVED,
    Seat,
)

MAX_ENTROPY = 64
HOST_WAIT_IF_FULL, HOST_WAIT = 120 * SECOND, DAY


def join(draft: Draft, joined: log.Joined) -> None:
    require(len(joined.entropy) <= MAX_ENTROPY, "entropy", f"holds at most {MAX_ENTROPY} bytes")
    _require_free(draft, joined.seat)
    if joined.HasField("enrolment"):
        require_version_2(draft.before, "GEN-31", say("take keys"))
        keyed.admit_only(draft, joined)


def reserve(draft: Draft, reserved: log.Reserved) -> None:
    _require_free(draft, reserved.seat)


def _require_free(draft: Draft, number: int) -> None:
    if not _in_lobby(draft):
        raise Refusal("GEN-10", "The match has already started.")
    if _seat(draft, number).status not in (SEAT_STATUS_OPEN, SEAT_STATUS_RESERVED):
        raise Refusal("GEN-8", "Seat {number} is taken.", number=number)


def seat_bot(draft: Draft, seated: log.BotSeated) -> None:
    require(seated.bot in (log.BOT_STANDARD, log.BOT_RANDOM), "bot", "is not a known bot")
    if _seat(draft, seated.seat).resigned and not _in_lobby(draft):
        raise Refusal("GEN-6", "Seat {seat} has resigned.", seat=seated.seat)


def leave(draft: Draft, left: log.Left) -> None:
    seat = _seat(draft, left.seat)
    draft.header.left.CopyFrom(log.Left(seat=left.seat))
    by_operator_in_lobby = _in_lobby(draft) and draft.action.actor == log.ACTOR_KIND_OPERATOR
    has_seat_choices = draft.before.config.general.has_seat_choices
    is_there = has_player(seat) if has_seat_choices else seat.status == SEAT_STATUS_PLAYER
    if seat.status == SEAT_STATUS_OPEN or not (is_there or by_operator_in_lobby):
        raise Refusal("GEN-10", "There is no player in seat {seat}.", seat=left.seat)
    if _in_lobby(draft) or left.seat not in draft.before.seats_in_play():
        return
    if substitute := draft.before.config.settings.substitute:
        draft.header.left.bot = substitute
    else:
        draft.header.left.resigned = True
        play = draft.play()
        play.resign(left.seat)
        draft.adopt(play)


def close_seats(draft: Draft, closed: log.SeatsClosed) -> None:
    keyed.admit_only(draft, closed)
    _final_seats(draft, closed.dropped_seats)
    _require_starter(draft, closed.seat)


def start(draft: Draft, started: log.Started) -> None:
    by_links = has_closed_seats(draft.before)
    draft.before = _final_seats(draft, started.dropped_seats)
    by_referee = draft.action.actor == log.ACTOR_KIND_CLOCK
    require(by_referee == by_links, "actor", "cannot start this match")
    _require_starter(draft, started.seat)

    draft.header.status = log.MATCH_STATUS_RUNNING
    play = draft.play()
    terms = draft.before.config.settings
    play.begin(from_position=terms.from_position, shuffle_unseen=terms.shuffle_unseen)
    draft.adopt(play)


def _final_seats(draft: Draft, dropped: Sequence[int]) -> MatchState:
    if not _in_lobby(draft):
        raise Refusal("GEN-9", "The match has already started.")
    empty = empty_seats(draft.before.seats)
    if dropped:
        require(list(dropped) == empty, "dropped_seats", "must be the empty seats")
        return _with_those_who_came(draft.before, empty)
    if empty:
        raise Refusal("GEN-9", "Nobody has taken seat {empty} yet.", empty=listing(empty, "or"))
    return draft.before


def _require_starter(draft: Draft, seat: int) -> None:
    if draft.action.actor != log.ACTOR_KIND_SEAT:
        require(not seat, "actor", "names the wrong seat")
    elif not is_host(draft.before, seat):
        raise Refusal("GEN-25", "Only the match's host can start it.")


def has_closed_seats(match_state: MatchState) -> bool:
    return match_state.signing is not None and match_state.signing.closed_seq > 0


def _with_those_who_came(lobby: MatchState, empty: list[int]) -> MatchState:
    require_version_2(lobby, "GEN-25", say("drop seats"))
    if lobby.config.settings.from_position:
        raise Refusal("GEN-25", "The match starts from a position, which needs all of its seats.")
    try:
        config = lobby.config.without_seats(empty)
    except Invalid as fault:
        why = fault.reason if fault.place == "seats" else fault
        raise Refusal("GEN-25", "It cannot start with those who came: {why}.", why=why) from None
    return MatchState(config, lobby.first_entry, lobby.entry, None, taken_seats(lobby.seats), ())


def is_host(match_state: MatchState, seat: int) -> bool:
    named = seat > 0 and seat == match_state.config.settings.host_seat
    return named and match_state.seats[seat - 1].status == SEAT_STATUS_PLAYER


def host_gone_at(lobby: MatchState) -> int | None:
    """From when any player may have the referee start the match (GEN-25). None means never."""
    host_seat = lobby.config.settings.host_seat
    if not (host_seat and lobby.config.general.players_carry_on):
        return None
    host = lobby.seats[host_seat - 1]
    if host.status not in (SEAT_STATUS_PLAYER, SEAT_STATUS_RESERVED) or host.missed_start:
        return 0
    return lobby.entry.time + (HOST_WAIT if empty_seats(lobby.seats) else HOST_WAIT_IF_FULL)


def reclaim(draft: Draft, reclaimed: log.Reclaimed) -> None:
    by_service = draft.action.actor == log.ACTOR_KIND_OPERATOR
    require_reclaimable(draft.before, reclaimed.seat, by_service=by_service)


def require_reclaimable(match_state: MatchState, number: int, *, by_service: bool) -> None:
    match_state.require_seat(number)
    require_version_2(match_state, "GEN-26", say("give a seat back"))
    require_under_way(match_state)
    seat = match_state.seats[number - 1]
    if not (seat.bot and seat.player_seq):
        raise Refusal("GEN-26", "No bot has taken seat {number} over from a player.", number=number)
    if number not in match_state.seats_in_play():
        raise Refusal("GEN-26", "The place of seat {number} is settled.", number=number)
    if by_service:
        return
    if not seat.timed_out:
        raise Refusal("GEN-26", "A player who left or was removed returns only through a service.")
    if has_returned_too_often(match_state.config, match_state.header, number):
        message = "You came back too often without moving, so only a service can bring you back."
        raise Refusal("GEN-26", message)


def _in_lobby(draft: Draft) -> bool:
    return draft.before.header.status == log.MATCH_STATUS_LOBBY


def _seat(draft: Draft, number: int) -> Seat:
    draft.before.require_seat(number)
    return draft.before.seats[number - 1]
