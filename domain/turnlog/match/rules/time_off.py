"""Vacations (GEN-46), and time that an operator gives (GEN-47)."""

from turnlog.engine.errors import Refusal, require
from turnlog.match.model.actions import SEAT
from turnlog.match.model.times import LONGEST, millis, require_duration
from turnlog.match.rules.draft import Draft
from turnlog.match.rules.preconditions import (
    require_in_play,
    require_room_for_request,
    require_slow_games,
    require_under_way,
    require_voice,
)
from turnlog.match.rules.seat_clocks import time_away, time_given_back
from turnlog.v1 import log_pb2 as log


def set_vacation(draft: Draft, vacation: log.Vacation) -> None:
    before, seat = draft.before, vacation.seat
    require_voice(before, SEAT, seat)
    if not millis(before.config.settings.clock.vacation):
        raise Refusal("GEN-46", "This match has no vacations.")
    require_in_play(before, seat, "GEN-46")
    clock = before.header.clocks[seat - 1]
    is_away = time_away(clock, draft.time - time_given_back(draft.header, before)) > 0
    if vacation.away == is_away:
        raise Refusal("GEN-46", "You are already away." if is_away else "You are not away.")
    if vacation.away:
        if not millis(clock.vacation):
            raise Refusal("GEN-46", "You have used up your vacation.")
        require_room_for_request(before, seat)


def give_time(draft: Draft, given: log.TimeGiven) -> None:
    before = draft.before
    before.require_seat(given.seat)
    require(require_duration(given.time, "time"), "time", "is required")
    require_slow_games(before, "GEN-47")
    require_under_way(before)
    if not before.config.clocked:
        raise Refusal("GEN-47", "This match has no clock.")
    require_in_play(before, given.seat, "GEN-47")
    if millis(before.header.clocks[given.seat - 1].bank) > LONGEST:
        raise Refusal("GEN-47", "That seat already has more than a year in its bank.")
