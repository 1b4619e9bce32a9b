"""Matches, arranged on the aggregate, in which version 2 of the general rules has its say."""

from tests.games.aeroplane_chess.skies import fly, sky
from tests.games.monopoly.town import BROWNS, DARK_BLUES, GREENS, LIGHT_BLUES, REDS, town
from tests.support.playing import clock, start
from tests.support.records import Offline
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.times import millis
from turnlog.v1.envelope_pb2 import Options, State
from turnlog.v1.log_pb2 import Opening


def opening_of(table):
    """A scenario's position and options, as a match takes them."""
    wrap = envelopes(table.game).wrap
    return Opening(position=wrap(table.state, State())), wrap(table.position.options, Options())


def match_from(table, **terms):
    opening, options = opening_of(table)
    return Offline(table.game.id, table.position.seats, opening, options=options, **terms)


def start_from(client, table, **request):
    """The id of a running match on a server."""
    opening, options = opening_of(table)
    game, seats = table.game.id, table.position.seats
    return start(client, game, seats, position=opening.position, options=options, **request)


def shortage():
    """Seat 1 is to roll. All three seats could build, and the bank has 8 houses."""
    built = {REDS + GREENS: [4] * 6}
    return town(a=BROWNS + REDS + GREENS, b=DARK_BLUES, c=LIGHT_BLUES, built=built)


def one_fleet_home():
    """Seat 1 has finished, and the other three play on for their places."""
    table = sky("R55 R56×3 B9", play_on=True)
    fly(table, 1)
    return table


def race_to_build(seats, version=2, max_timeouts=1):
    """Every seat has a block to take, by the same deadline, 30 seconds from the start."""
    opening, limit = Opening(script=[1, 2, 5]), clock(30, max_timeouts=max_timeouts)
    table = Offline(
        "monopoly_go", seats, opening, scripted=True, clock=limit, engine_version=version
    )
    play_default(table, 1)
    assert [decision.seat for decision in table.header.awaited] == [*range(1, seats + 1)]
    return table


def play_default(table, seat):
    head = table.match.head
    game = head.config.game
    table.send(0, seat, envelopes(game).command(game.default(head.position, seat)))


def walk_away(table):
    """Let the clock do all that it has to, until the match is over."""
    while not table.match.head.is_over:
        table.tick(millis(table.header.due_time) / 1000)
    return table.header.result
