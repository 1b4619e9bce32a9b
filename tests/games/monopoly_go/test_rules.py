"""The rules that the worked examples leave open, the defaults and the clocks."""

from collections import Counter

import pytest

from tests.games.monopoly_go.boards import (
    BAG,
    BUTTON,
    DONE,
    GAME,
    HEIST,
    MR_MONOPOLY,
    SHIELD,
    SHUTDOWN,
    boards,
    play,
    player,
    rob,
    roll,
    seat,
    stacks,
    take,
)
from turnlog.engine import Invalid
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb
from turnlog.testing import given, win_rate


@pytest.mark.rules("GO-1")
@pytest.mark.parametrize("seats", [1, 5])
def test_two_to_four_seats_play(seats):
    with pytest.raises(Invalid, match="2 to 4 seats"):
        given(GAME, seats=seats)


@pytest.mark.rules("GO-2", "GO-3", "GO-4", "GO-6")
def test_seats_start_with_nothing_and_the_tiles_shuffled():
    table = given(GAME, seats=4)
    state = table.state
    assert [GAME.figures(table.position, 4)[name] for name in ("Space", "Marker")] == ["GO", 0]
    assert list(state.players)[1:] == [pb.Player()] * 3
    assert state.tray == {"pink": 6, "orange": 6, "purple": 6, "teal": 6}
    assert Counter(state.pile) == {BAG: 4, SHIELD: 4, MR_MONOPOLY: 4, BUTTON: 4}
    assert state.pile != given(GAME, seats=4, seed=1).state.pile


@pytest.mark.rules("GO-5")
def test_each_seat_plays_on_its_own_side():
    colours = [pb.SEAT_COLOUR_YELLOW, pb.SEAT_COLOUR_RED]
    table = given(GAME, options=pb.Options(sides=["A", "b"], seat_colours=colours))
    assert table.opening.of(pb.BoardTaken) == [
        pb.BoardTaken(seat=1, colour=pb.SEAT_COLOUR_YELLOW, side="A"),
        pb.BoardTaken(seat=2, colour=pb.SEAT_COLOUR_RED, side="B"),
    ]
    table.play(1, pb.Roll(), [1, 1])
    assert (table.legal(1), table.legal(2)) == ([take("pink")], [take("teal")])


@pytest.mark.rules("GO-7")
def test_only_the_seats_tied_for_highest_roll_again():
    table = given(GAME, seats=3, options=pb.Options(highest_roll=True), dice=[5, 2, 5, 1, 3])
    assert [rolled.seats for rolled in table.opening.of(pb.StartRolled)] == [[1, 2, 3], [1, 3]]
    assert table.awaited == [(3, "roll")]


@pytest.mark.rules("GO-9", "GO-12")
def test_dice_go_by_seat_number_but_landings_by_turn_order():
    table = boards(seat(on=0), seat(on=1), seat(on=2), top=[SHIELD, BUTTON, BAG], first_seat=2)
    assert table.when(1, pb.Roll()).refused_by == "GEN-1"
    answer = roll(table, 3, 2, 1)
    drawn = [(tile.seat, tile.tile) for tile in answer.of(pb.TileDrawn)]
    assert drawn == [(2, SHIELD), (3, BUTTON), (1, BAG)]
    assert table.awaited == [(2, "tiles"), (3, "tiles"), (1, "bag_duty")]


@pytest.mark.rules("GO-13", "GO-8")
def test_free_parking_does_nothing_so_the_turn_passes_at_once():
    kinds = [type(fact) for fact in roll(boards()).facts]
    assert kinds == [pb.DiceRolled, *[pb.TokenMoved] * 3, pb.TurnStarted]


@pytest.mark.rules("GO-17")
def test_a_jailed_seat_plays_tiles_and_can_be_attacked():
    table = boards(seat(on=9), seat(on=9, hand=[BUTTON]))
    roll(table, 5, 3)
    table.play(2, play(BUTTON))
    table.play(2, take("teal"))
    table.play(1, pb.ShutDown(target=2, colour="teal"))
    assert (player(table, 2).jailed, stacks(table, 2)) == (True, {})


@pytest.mark.rules("GO-19", "GO-26")
def test_a_go_duty_takes_only_a_colour_that_fits_and_is_in_the_tray():
    table = boards(seat(on=15, pink=3, orange=1, purple=1), seat(pink=3))
    roll(table, 1)
    assert table.when(1, take("teal")).refused_by == "GO-19"
    assert table.when(1, take("pink")).refused_by == "GO-22"
    assert table.when(1, take("gold")).refused_by == "GO-25"
    table.play(1, take("orange"))
    assert stacks(table, 1) == {"pink": 3, "orange": 2, "purple": 1}


def nothing_available(on, **more):
    """Seat 1's three colours are all gone from the tray."""
    return boards(
        seat(on=on, pink=1, orange=1, purple=1),
        seat(pink=3, orange=3, purple=3),
        seat(pink=2, orange=2, purple=2),
        **more,
    )


@pytest.mark.rules("GO-26")
def test_a_go_duty_with_no_block_to_take_becomes_an_attack():
    table = nothing_available(on=15)
    roll(table, 1)
    assert table.legal(1) == [pb.QueueAttack(attack=HEIST), pb.QueueAttack(attack=SHUTDOWN)]
    table.time_out()
    assert (table.awaited, player(table, 1).marker) == ([(1, "shutdown")], 0)


@pytest.mark.rules("GO-30")
def test_a_money_bag_with_no_block_to_take_does_nothing():
    table = nothing_available(on=0, top=[BAG])
    roll(table, 3)
    assert (table.awaited, player(table, 1).marker) == ([(2, "roll")], 0)


@pytest.mark.rules("GO-29")
def test_a_money_bag_buys_no_attack():
    table = boards(seat(on=0), top=[BAG])
    roll(table, 3)
    assert table.when(1, pb.QueueAttack(attack=HEIST)).refused_by == "GO-25"
    assert table.legal(1) == [take("pink"), take("orange"), take("purple"), take("teal")]


@pytest.mark.rules("GO-20", "GO-48")
def test_a_target_with_no_tile_loses_its_block_at_once_and_gains_a_spot():
    table = boards(seat(on=9), seat(pink=1, orange=1, purple=1), seat(on=0))
    roll(table, 5)
    assert table.when(1, pb.ShutDown(target=2, colour="teal")).refused_by == "GO-46"
    assert table.when(1, pb.ShutDown(target=1, colour="pink")).refused_by == "GO-41"
    table.play(1, pb.ShutDown(target=2, colour="pink"))
    roll(table, 6, 5)
    assert table.legal(2) == [take("teal")]


@pytest.mark.rules("GO-22")
@pytest.mark.parametrize("hand", [[], [SHIELD]], ids=["no longer awaited", "still awaited"])
@pytest.mark.parametrize(("winner", "loser"), [(2, 3), (3, 2)])
def test_the_loser_of_a_race_is_told_who_won_it(winner, loser, hand):
    racer = seat(on=0, pink=1, hand=hand)
    table = boards(seat(pink=3), racer, racer)
    roll(table, s2=1, s3=1)
    table.play(winner, take("pink"))
    assert str(table.when(loser, take("pink")).refusal) == (
        f"Too late: seat {winner} took the last block that you could use. (GO-22)"
    )
    assert (stacks(table, winner), stacks(table, loser)) == ({"pink": 2}, {"pink": 1})


@pytest.mark.rules("GO-22")
def test_a_landing_reserves_nothing_against_a_go_duty():
    table = boards(seat(on=0, pink=3), seat(on=15, pink=2))
    missed = roll(table, 1, 1).of(pb.DutyMissed) + table.play(2, take("pink")).of(pb.DutyMissed)
    assert missed == [pb.DutyMissed(seat=1, duty=pb.DUTY_COLOUR, colour="pink", beaten_by=2)]
    assert [step.rule for step in GAME.explain(table.position, missed[0])] == ["GO-22", "GO-21"]


@pytest.mark.rules("GO-31", "GO-32")
def test_tiles_are_kept_and_any_number_may_be_played_even_a_new_one():
    table = boards(seat(on=0, hand=[MR_MONOPOLY, SHIELD]), top=[MR_MONOPOLY])
    assert table.when(1, play(MR_MONOPOLY)).refused_by == "GO-32"
    roll(table, 3)
    assert table.when(1, play(SHIELD)).refused_by == "GO-32"
    assert table.when(1, play(BUTTON)).refused_by == "GO-32"
    for command in (play(MR_MONOPOLY), play(MR_MONOPOLY), DONE):
        table.play(1, command)
    assert (player(table, 1).marker, player(table, 1).hand) == (2, [SHIELD])


@pytest.mark.rules("GO-33")
def test_mr_monopoly_is_refused_at_the_end_of_the_track():
    table = boards(seat(marker=2, hand=[MR_MONOPOLY, MR_MONOPOLY]))
    roll(table)
    table.play(1, play(MR_MONOPOLY))
    assert table.when(1, play(MR_MONOPOLY)).refused_by == "GO-33"
    assert table.legal(1) == [DONE]


@pytest.mark.rules("GO-35")
def test_nothing_is_drawn_when_every_tile_is_in_a_hand():
    board = pb.Board()
    board.CopyFrom(GAME.default_board(pb.Options()))
    board.tiles.CopyFrom(pb.TileCounts(shield=1))
    table = boards(seat(on=0), seat(hand=[SHIELD]), board=board)
    assert roll(table, 3).of(pb.NoTileLeft) == [pb.NoTileLeft(seat=1)]


@pytest.mark.rules("GO-36")
def test_finishing_is_final_for_the_turn():
    table = boards(seat(hand=[BUTTON]), seat(on=0))
    roll(table, s2=1)
    table.play(1, DONE)
    assert table.when(1, play(BUTTON)).refused_by == "GO-36"
    table.play(2, take("pink"))
    roll(table, 5, 3, 4)
    table.play(1, take("teal"))
    assert table.when(1, play(BUTTON)).refusal is None


@pytest.mark.rules("GO-37")
def test_a_build_has_one_clock_and_other_seats_leave_a_decision_alone():
    table = boards(seat(on=0, hand=[BUTTON, BUTTON]), seat(on=0))
    roll(table, 1, 2)
    first, waiting = table.decisions
    asked = [first]
    for command in (take("pink"), play(BUTTON), take("pink")):
        table.play(1, command)
        asked.append(table.decisions[0])
        assert table.decisions[1] == waiting
    assert len({decision.number for decision in asked}) == 4
    assert {decision.clock for decision in asked} == {waiting.clock} != {None}
    table.time_out()
    table.time_out()
    roll(table, 1, 2)
    assert table.decisions[0].clock != first.clock


@pytest.mark.rules("GO-39", "GO-40")
def test_attacks_wait_for_the_building_and_keep_their_order():
    table = boards(seat(on=9, hand=[BUTTON]), seat(on=0, teal=1))
    roll(table, 5, 1)
    table.play(1, play(BUTTON))
    table.play(1, pb.QueueAttack(attack=HEIST))
    assert table.awaited == [(2, "colour_duty")]
    table.play(2, take("pink"))
    assert table.when(1, pb.StartHeist(target=2)).refused_by == "GO-41"
    table.play(1, pb.ShutDown(target=2, colour="pink"))
    assert table.awaited == [(1, "heist_target")]


@pytest.mark.rules("GO-41")
def test_an_attack_with_no_target_is_skipped():
    table = boards(seat(on=0, pink=2))
    assert roll(table, 6).of(pb.AttackSkipped) == [pb.AttackSkipped(seat=1, attack=HEIST)]
    assert table.awaited == [(2, "roll")]


@pytest.mark.rules("GO-42")
def test_both_dials_are_awaited_and_neither_can_be_changed():
    table = boards(seat(teal=1), None, seat(on=0))
    roll(table, s3=6)
    table.play(3, pb.StartHeist(target=1))
    assert table.awaited == [(3, "dial"), (1, "dial")]
    attackers = table.decisions[0]
    assert table.when(2, pb.SetDial(image=1)).refused_by == "GEN-1"
    assert table.when(1, pb.SetDial(image=3)).refused_by == "GO-42"
    table.play(1, pb.SetDial(image=2))
    assert table.when(1, pb.SetDial(image=1)).refused_by == "GO-42"
    assert table.decisions == [attackers]


@pytest.mark.rules("GO-42")
def test_a_timeout_draws_any_of_the_three_images():
    images = set()
    for seed in range(20):
        table = given(GAME, pb.BlockTaken(seat=2, colour="teal"), seed=seed)
        table.play(1, pb.Roll(), [6, 4])
        table.time_out()
        images.add(table.time_out().of(pb.DialSet)[0].image)
    assert images == {0, 1, 2}


@pytest.mark.rules("GO-45", "GO-49")
def test_loot_that_does_not_fit_goes_to_the_tray_whatever_shield_is_held():
    table = boards(seat(on=0, pink=1, orange=1, purple=1), seat(teal=2, hand=[SHIELD]))
    roll(table, 6)
    table.play(2, DONE)
    rob(table, 1, 2)
    assert table.when(2, pb.UseShield()).refused_by == "GEN-1"
    assert table.when(1, pb.StealBlock(colour="pink")).refused_by == "GO-44"
    assert table.when(1, pb.StealBlock(colour="teal", keep=True)).refused_by == "GO-45"
    table.time_out()
    assert (table.state.tray["teal"], player(table, 1).marker) == (5, 0)


@pytest.mark.rules("GO-24", "GO-44")
def test_the_default_heist_robs_the_tallest_seat_and_can_win():
    table = boards(seat(on=0, teal=3, pink=1), seat(orange=1), seat(pink=2, teal=1))
    roll(table, 6)
    assert GAME.default(table.position, 1) == pb.StartHeist(target=3)
    rob(table, 1, 3)
    table.time_out()
    assert (table.result.winners, stacks(table, 1)["teal"]) == ([1], 4)


@pytest.mark.rules("GO-46", "GO-47")
def test_the_default_shutdown_goes_clockwise_and_the_default_defence_is_the_shield():
    table = boards(seat(pink=2), seat(on=9), seat(teal=2, orange=2, hand=[SHIELD]))
    roll(table, s2=5)
    table.time_out()
    assert table.time_out().facts == [pb.ShutdownAimed(seat=2, target=3, colour="orange")]
    assert table.legal(3) == [pb.UseShield(), pb.AllowShutdown()]
    assert table.time_out().of(pb.ShutdownStopped) == [pb.ShutdownStopped(seat=3, colour="orange")]


@pytest.mark.rules("GO-50", "GO-51", "GO-52")
def test_mega_shutdowns_come_last_in_turn_order_and_may_be_wasted():
    full = seat(on=5, marker=2, pink=1, orange=1, purple=2)
    table = boards(full, seat(on=9), full, first_seat=2)
    roll(table, 2, 5, 2)
    table.play(2, pb.ShutDown(target=1, colour="pink"))
    assert table.awaited == [(3, "mega")]
    assert GAME.default(table.position, 3) == pb.CallMegaShutdown(colour="purple")
    assert table.when(3, pb.CallMegaShutdown(colour="gold")).refused_by == "GO-51"
    table.play(3, pb.CallMegaShutdown(colour="teal"))
    table.play(1, pb.DeclineMegaShutdown())
    assert (player(table, 1).marker, player(table, 3).marker) == (0, 0)


@pytest.mark.rules("GO-53", "GO-55")
def test_the_turn_limit_ends_the_match_with_ranks_but_no_winner():
    first, second = seat(on=0, pink=2), seat(on=0, teal=1, orange=1, purple=1)
    table = boards(first, second, seat(on=0, pink=2, teal=1), turn_limit=2)
    roll(table)
    assert table.result is None
    roll(table)
    assert (table.result.rule, table.result.winners, table.result.ranks) == ("GO-53", [], [2, 3, 1])


@pytest.mark.rules("GO-54")
def test_a_seat_that_resigns_does_not_take_its_winning_block():
    table = boards(seat(on=0, pink=3))
    roll(table, 1)
    table.resign(1)
    assert (stacks(table, 1), player(table, 1).marker) == ({"pink": 3}, 1)
    assert table.awaited == [(2, "roll")]


@pytest.mark.rules("GO-54")
def test_the_last_seat_wins_even_if_the_resignation_ends_the_last_turn():
    three_pink = [pb.BlockTaken(seat=1, colour="pink")] * 3
    table = given(GAME, *three_pink, options=pb.Options(turn_limit=1))
    table.play(1, pb.Roll(), [1, 4])
    table.resign(1)
    assert (table.result.rule, table.result.winners) == ("GEN-7", [2])


def test_the_bot_beats_random_play():
    assert win_rate(GAME, matches=200) >= 0.65
