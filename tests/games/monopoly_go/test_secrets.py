"""Matches that differ only in a secret look the same, byte for byte, to everyone else."""

from copy import copy

import pytest

from tests.games.monopoly_go.boards import (
    BAG,
    BUTTON,
    DONE,
    GAME,
    MR_MONOPOLY,
    SHIELD,
    boards,
    play,
    roll,
    seat,
    take,
)
from turnlog.engine import SPECTATOR
from turnlog.match.gameplay.play import seen_by
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

TRIES = [
    *(pb.SetDial(image=image) for image in (-1, 3)),
    *(play(tile) for tile in (SHIELD, MR_MONOPOLY, BUTTON)),
    pb.UseShield(),
    pb.Roll(),
    take("teal"),
]


def sight(table, answer, viewer):
    """All that a viewer gets from one entry, and from trying commands after it."""
    facts = [GAME.redact(fact, viewer) for fact in answer.facts]
    view = seen_by(GAME, table.position, viewer)
    canvas = GAME.draw_board(view)
    GAME.draw(view, canvas)
    seen = [
        answer.rules,
        [(type(fact), fact.SerializeToString()) for fact in facts],
        [GAME.describe(view, fact) for fact in facts],
        view.state.SerializeToString(deterministic=True),
        table.decisions,
        GAME.show(view),
        canvas.svg(),
    ]
    if viewer != SPECTATOR:
        seen += [table.legal(viewer), [str(copy(table).when(viewer, c).refusal) for c in TRIES]]
    return repr(seen)


def heist():
    table = boards(seat(on=0), seat(teal=2))
    roll(table, 6)
    table.play(1, pb.StartHeist(target=2))
    return table


@pytest.mark.rules("GO-42")
@pytest.mark.parametrize("first", [1, 2], ids=["attacker first", "target first"])
@pytest.mark.parametrize("viewer", [SPECTATOR, 1, 2, 3])
def test_only_its_owner_can_tell_what_the_first_dial_shows(first, viewer):
    sights = set()
    for command in [*(pb.SetDial(image=image) for image in range(3)), pb.SpinDial()]:
        table = heist()
        sights.add(sight(table, table.play(first, command), viewer))
    assert len(sights) == (3 if viewer == first else 1)


@pytest.mark.rules("GO-42")
def test_the_second_dial_shows_both_to_everyone():
    table = heist()
    table.play(2, pb.SetDial(image=1))
    (revealed,) = table.play(1, pb.SetDial(image=2)).of(pb.DialsRevealed)
    both = pb.DialsRevealed(seat=1, target=2, attacker_image=2, target_image=1)
    assert GAME.redact(revealed, SPECTATOR) == table.view(SPECTATOR).revealed_dials == both


@pytest.mark.rules("GO-31", "GO-36", "GO-48")
@pytest.mark.parametrize("viewer", [SPECTATOR, 1, 2, 3])
def test_only_its_owner_can_tell_which_tile_was_drawn_and_kept(viewer):
    sights = set()
    for tile in (SHIELD, MR_MONOPOLY, BUTTON):
        table = boards(seat(on=9), seat(on=0, pink=2), top=[tile])
        story = [sight(table, roll(table, 5, 3), viewer)]
        for actor, command in [
            (2, DONE),
            (1, pb.ShutDown(target=2, colour="pink")),
            (2, pb.AllowShutdown()),
        ]:
            story.append(sight(table, table.play(actor, command), viewer))
        sights.add(tuple(story))
    assert len(sights) == (3 if viewer == 2 else 1)


@pytest.mark.rules("GO-29")
def test_everyone_sees_a_money_bag():
    (drawn,) = roll(boards(seat(on=0), top=[BAG]), 3).of(pb.TileDrawn)
    assert GAME.redact(drawn, SPECTATOR).tile == BAG


@pytest.mark.rules("GO-4")
@pytest.mark.parametrize("viewer", [SPECTATOR, 1])
def test_a_shuffle_shows_only_the_size_of_the_pile(viewer):
    table = boards()
    (shuffled,) = table.opening.of(pb.PileShuffled)
    face_down = [pb.TILE_UNSPECIFIED] * 16
    assert GAME.redact(shuffled, viewer).pile == table.view(viewer).pile == face_down
