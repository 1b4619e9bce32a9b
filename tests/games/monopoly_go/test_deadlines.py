"""What the clock does when several seats are awaited, and in which order."""

import pytest

from tests.support.playing import clock
from tests.support.records import Offline
from turnlog.match.model.times import millis
from turnlog.v1.envelope_pb2 import Command, Options
from turnlog.v1.log_pb2 import Opening


def rolled(dice, **options):
    """Three seats, for which seat 3 has just rolled. Each clock runs for 30 seconds."""
    terms = {"options": Options(monopoly_go={"first_seat": 3, **options}), "scripted": True}
    table = Offline("monopoly_go", 3, Opening(script=dice), clock=clock(seconds=30), **terms)
    send(table, 0, 3, roll={})
    return table


def send(table, at, seat, **command):
    table.send(at, seat, Command(monopoly_go=command))


def deadlines(table):
    return {decision.seat: millis(decision.deadline) // 1000 for decision in table.header.awaited}


def timed_out(table, at):
    return [header.actor.seat for header in iter(lambda: table.tick(at), None)]


@pytest.mark.rules("GO-37")
def test_at_the_deadline_of_a_race_the_defaults_go_in_turn_order():
    assert timed_out(rolled([1, 1, 1]), 30) == [3, 1, 2]


@pytest.mark.rules("GO-38")
def test_in_turn_order_a_seats_clock_starts_when_its_building_does():
    table = rolled([1, 1, 1], build_order="BUILD_ORDER_TURN_ORDER")
    assert deadlines(table) == {3: 30}
    send(table, 20, 3, take_block={"colour": "pink"})
    assert deadlines(table) == {1: 50}


@pytest.mark.rules("GO-42")
def test_the_dials_share_a_deadline_at_which_the_attackers_is_drawn_first():
    table = rolled([1, 4, 6])
    send(table, 5, 1, take_block={"colour": "pink"})
    send(table, 10, 3, start_heist={"target": 1})
    assert deadlines(table) == {3: 40, 1: 40}
    assert timed_out(table, 40) == [3, 1]
