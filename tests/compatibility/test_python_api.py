"""Every public Python name of the last release still exists, and can be called as it was."""

from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.compatibility.python_api import by_module, losses

RELEASED = by_module(Path(__file__).with_name("python_api.txt").read_text())


def test_nothing_that_was_released_is_lost():
    lost = [loss for name, lines in RELEASED.items() for loss in losses(import_module(name), lines)]

    assert lost == []


@pytest.mark.parametrize(
    ("today", "is_lost"),
    [
        (lambda seat, rule="", *, time: None, False),
        (lambda seat, rule="", added=0, *, time=0: None, False),
        (lambda seat, rule, *, time: None, True),
        (lambda seat, added=0, rule="", *, time: None, True),
        (lambda player, rule="", *, time: None, True),
        (lambda seat, *, rule="", time: None, True),
        (lambda seat, rule="", *, time, added: None, True),
    ],
)
def test_a_changed_signature_is_a_loss_unless_every_old_call_still_fits(today, is_lost):
    module = SimpleNamespace(__name__="rules", play=today)

    assert bool(list(losses(module, ["  play(seat, rule=_, *, time)"]))) == is_lost


def test_a_missing_name_member_or_base_is_a_loss():
    lines = ["  SPECTATOR DEALER", "  Dice", "    < builtins.dict", "    roll juggle"]

    assert list(losses(import_module("turnlog.engine"), lines)) == [
        "turnlog.engine.DEALER is gone",
        "Dice is no longer a dict",
        "Dice.juggle is gone",
    ]
