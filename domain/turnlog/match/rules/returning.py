"""A player who ran out of time may come back (GEN-26), and bots wait for a lone one (GEN-41)."""

from turnlog.engine.errors import game_code
from turnlog.engine.game import AnyPosition
from turnlog.match.model.config import MatchConfig
from turnlog.match.model.seating import Seats, has_player
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import millis, set_millis
from turnlog.match.rules.idle import keep_credit_open
from turnlog.match.rules.seat_clocks import time_given_back
from turnlog.v1 import log_pb2 as log

IDLE_RECLAIMS = 3
"""How often a player may come back, and then run out of time again without a move."""


def has_returned_too_often(config: MatchConfig, header: log.Header, seat: int) -> bool:
    most = config.settings.clock.max_timeouts + IDLE_RECLAIMS
    return config.clocked and header.clocks[seat - 1].timeouts >= most


def await_lone_player(
    header: log.Header, before: MatchState, seats: Seats, position: AnyPosition
) -> None:
    """Write `awaited_return` into `header`, which already has its clocks. It stays once its
    deadline has passed, so that the bots wait only once."""
    if not any(seat.timed_out for seat in seats):
        return
    config = before.config
    with game_code(config.game.id):
        out = {*position.resigned, *config.game.out_of_play(position)}
    players = [seat for seat in seats if has_player(seat) and seat.seat not in out]
    if len(players) != 1 or not (first := players[0]).timed_out:
        return
    if has_returned_too_often(config, header, first.seat):
        return
    if before.header.awaited_return.seat != first.seat:
        deadline = millis(header.time) + config.idle_timeout
    elif deadline := before.bots_wait_until:
        deadline += time_given_back(header, before)
        if not config.clocked:
            keep_credit_open(header, before)
    else:
        deadline = millis(before.header.awaited_return.deadline)
    header.awaited_return.seat = first.seat
    set_millis(header.awaited_return.deadline, deadline)
