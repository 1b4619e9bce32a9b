"""What is true of every position, and so is demanded of one that a caller supplies."""

from turnlog.engine import quoted, require, require_range
from turnlog.games.machi_koro.rules.purple import is_active
from turnlog.games.machi_koro.towns import BEGINNER_LIMIT, Position, copies, has_power, unbuilt
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

HUGE = 10**15


def check(position: Position) -> None:
    state = position.state
    require(len(state.towns) == position.seats, "towns", "must hold one town for each seat")
    for seat in position.all_seats:
        _check_town(position, seat)
    _check_supply(position)
    finished = [seat for seat in position.all_seats if not unbuilt(position, seat)]
    require(
        finished == ([state.winner] if state.winner else []),
        "winner",
        "must be the one seat that has built every landmark",
    )
    require_range(state.roller, 1, position.seats, "roller")
    require_range(state.decisions, 0, HUGE, "decisions")
    if not state.winner:
        _check_turn(position)


def _check_town(position: Position, seat: int) -> None:
    town, place = position.state.towns[seat - 1], f"towns[{seat - 1}]"
    require_range(town.coins, 0, HUGE, f"{place}.coins")
    for card_id, owned in town.establishments.items():
        card = position.board.establishments.get(card_id)
        require(card, f"{place}.establishments", f"there is no card called {quoted(card_id)}")
        most = BEGINNER_LIMIT if position.options.beginner_limit else 1000
        if card is not None and card.colour == pb.COLOUR_PURPLE:
            most = 1
        require_range(owned, 0, most, f"{place}.establishments.{card_id}")
    built = set(town.landmarks)
    require(
        len(built) == len(town.landmarks) and built <= position.board.landmarks.keys(),
        f"{place}.landmarks",
        "must name landmarks of the board, each at most once",
    )


def _check_supply(position: Position) -> None:
    supply, cards = position.state.supply, position.board.establishments
    for card_id in supply:
        require(card_id in cards, "supply", f"there is no card called {quoted(card_id)}")
    for card in cards.values():
        pile = supply.get(card.id, 0)
        require_range(pile, 0, card.supply, f"supply.{card.id}")
        total = pile + sum(copies(position, seat, card) for seat in position.all_seats)
        in_box = card.supply + card.starting_copies * position.seats
        require(
            total == in_box,
            f"supply.{card.id}",
            f"the pile and the towns must hold {in_box} copies together, not {total}",
        )


def _check_turn(position: Position) -> None:
    state = position.state
    require(state.phase, "phase", "must be set while play goes on")
    most = 2 if has_power(position, state.roller, pb.POWER_TWO_DICE) else 1
    if state.phase == pb.PHASE_ROLL:
        require(not state.dice, "dice", "must be empty before the roll")
    else:
        require(1 <= len(state.dice) <= most, "dice", "must hold a roll that the roller can make")
    for face in state.dice:
        require_range(face, 1, 6, "dice")
    earned = {
        pb.PHASE_REROLL: has_power(position, state.roller, pb.POWER_REROLL),
        pb.PHASE_TV_TARGET: is_active(position, pb.EFFECT_TAKE_FROM_ONE),
        pb.PHASE_SWAP: is_active(position, pb.EFFECT_SWAP),
    }
    require(earned.get(state.phase, True), "phase", "the roller has no card that opens it")
    double = len(state.dice) == 2 and state.dice[0] == state.dice[1]
    final = state.phase != pb.PHASE_REROLL
    require(
        not state.extra_turn
        or (double and final and has_power(position, state.roller, pb.POWER_EXTRA_TURN)),
        "extra_turn",
        "needs a final double and a built Amusement Park",
    )
