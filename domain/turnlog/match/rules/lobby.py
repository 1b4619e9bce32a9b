"""The general rules for taking, keeping and leaving seats."""

from turnlog.engine.errors import Refusal, require
from turnlog.engine.text import listing
from turnlog.match.rules.draft import Draft
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import (
    SEAT_STATUS_BOT,
    SEAT_STATUS_OPEN,
    SEAT_STATUS_PLAYER,
    SEAT_STATUS_RESERVED,
    Seat,
)

MAX_ENTROPY = 64


def join(draft: Draft, joined: log.Joined) -> None:
    require(len(joined.entropy) <= MAX_ENTROPY, "entropy", f"holds at most {MAX_ENTROPY} bytes")
    _require_free(draft, joined.seat)


def reserve(draft: Draft, reserved: log.Reserved) -> None:
    _require_free(draft, reserved.seat)


def _require_free(draft: Draft, number: int) -> None:
    if not _in_lobby(draft):
        raise Refusal("GEN-10", "The match has already started.")
    if _seat(draft, number).status not in (SEAT_STATUS_OPEN, SEAT_STATUS_RESERVED):
        raise Refusal("GEN-8", f"Seat {number} is taken.")


def seat_bot(draft: Draft, seated: log.BotSeated) -> None:
    require(seated.bot in (log.BOT_STANDARD, log.BOT_RANDOM), "bot", "is not a known bot")
    if _seat(draft, seated.seat).resigned and not _in_lobby(draft):
        raise Refusal("GEN-6", f"Seat {seated.seat} has resigned.")


def leave(draft: Draft, left: log.Left) -> None:
    seat = _seat(draft, left.seat)
    draft.header.left.CopyFrom(log.Left(seat=left.seat))
    by_operator_in_lobby = _in_lobby(draft) and draft.action.actor == log.ACTOR_KIND_OPERATOR
    if seat.status == SEAT_STATUS_OPEN or not (
        seat.status == SEAT_STATUS_PLAYER or by_operator_in_lobby
    ):
        raise Refusal("GEN-10", f"There is no player in seat {left.seat}.")
    if _in_lobby(draft) or left.seat not in draft.before.seats_in_play():
        return
    if substitute := draft.before.config.settings.substitute:
        draft.header.left.bot = substitute
    else:
        draft.header.left.resigned = True
        play = draft.play()
        play.resign(left.seat)
        draft.adopt(play)


def start(draft: Draft, started: log.Started) -> None:
    if not _in_lobby(draft):
        raise Refusal("GEN-9", "The match has already started.")
    filled = (SEAT_STATUS_PLAYER, SEAT_STATUS_BOT)
    if empty := [seat.seat for seat in draft.before.seats if seat.status not in filled]:
        raise Refusal("GEN-9", f"Nobody has taken seat {listing(empty, 'or')} yet.")

    draft.header.status = log.MATCH_STATUS_RUNNING
    play = draft.play()
    play.begin(from_position=draft.before.config.settings.from_position)
    draft.adopt(play)


def _in_lobby(draft: Draft) -> bool:
    return draft.before.header.status == log.MATCH_STATUS_LOBBY


def _seat(draft: Draft, number: int) -> Seat:
    draft.before.require_seat(number)
    return draft.before.seats[number - 1]
