"""What is true of every position, and so is demanded of one that a caller supplies."""

from turnlog.engine import quoted, require, require_range
from turnlog.games.monza.board import COLOURS, FINISH, START
from turnlog.games.monza.cars import (
    DICE,
    MOST_STEPS,
    TURBO_DICE,
    Position,
    bonus_steps,
    can_go_on,
    car,
    count_of,
    winners,
)
from turnlog.monza.v1 import monza_pb2 as pb


def check(position: Position) -> None:
    state = position.state
    require(len(state.cars) == position.seats, "cars", "must hold one car for each seat")
    require_range(state.mover, 1, position.seats, "mover")
    require_range(state.round, 1, position.board.round_limit, "round")
    require_range(state.decisions, 0, 10**15, "decisions")
    for seat in position.all_seats:
        _check_car(position, seat, f"cars[{seat - 1}]")
    _check_no_space_is_shared(position)
    _check_dice(position)
    _check_phase(position)


def _check_car(position: Position, seat: int, place: str) -> None:
    own, race, state = car(position, seat), position.board, position.state
    require(own.space in race.exits, f"{place}.space", f"no car can stand on {quoted(own.space)}")
    tiles = set(own.accelerators)
    require(
        len(tiles) == len(own.accelerators) and tiles <= set(COLOURS),
        f"{place}.accelerators",
        "must hold at most one tile of each colour",
    )
    require(race.professional or not (tiles or own.extra_roll), place, "basic mode has no tiles")
    turns_to_go = race.order.index(seat) - race.order.index(state.mover)
    has_rolled = turns_to_go < 0 or (turns_to_go == 0 and state.phase != pb.PHASE_ROLL)
    most = (MOST_STEPS if race.professional else DICE) if has_rolled else 0
    require_range(own.steps, 0, most, f"{place}.steps")
    by_tile = own.steps if position.options.count_dice_only else 0
    require_range(own.uncounted_steps, 0, by_tile, f"{place}.uncounted_steps")


def _check_no_space_is_shared(position: Position) -> None:
    state = position.state
    driving = state.phase == pb.PHASE_DRIVE and car(position, state.mover).steps
    parked = [own.space for s, own in enumerate(state.cars, 1) if not driving or s != state.mover]
    for space in parked:
        alone = space in (START, FINISH) or parked.count(space) == 1
        require(alone, "cars", f"two cars stand on {space}")


def _check_dice(position: Position) -> None:
    state, professional = position.state, position.board.professional
    own, spent = car(position, state.mover), sum(die.spent for die in state.dice)
    if state.phase == pb.PHASE_ROLL:
        require(not state.dice, "dice", "must be empty before the roll")
    elif len(state.dice) != DICE:
        turbo = professional and all(die.spent for die in state.dice[:DICE])
        require(
            turbo and len(state.dice) == DICE + TURBO_DICE,
            "dice",
            "must hold six dice, or eight after a turbo roll",
        )
    require(all(die.face for die in state.dice), "dice", "each must show a colour")
    tiles_used = len(COLOURS) - len(own.accelerators) if professional else 0
    require_range(own.steps, spent, spent + tiles_used, f"cars[{state.mover - 1}].steps")
    if position.options.count_dice_only:
        place = f"cars[{state.mover - 1}].uncounted_steps"
        require(count_of(own) == spent, place, "must be the steps that no die paid for")
    has_stepped = count_of(own) > 0
    require(bool(state.last_colour) == has_stepped, "last_colour", "is set after a step, only")


def _check_phase(position: Position) -> None:
    """A seat that has only just resigned may be left with no choice: its default then follows."""
    state, race = position.state, position.board
    if state.phase == pb.PHASE_BONUS:
        seat = state.bonus_seat
        earned = race.professional and race.cars.get(seat) == state.last_colour
        own_car = position.options.bonus != pb.BONUS_MOVER_ONLY or seat == state.mover
        require(earned and own_car, "bonus_seat", "this move earns that seat no bonus")
        open_step = seat in position.resigned or bonus_steps(position, seat)
        require(open_step, "bonus_seat", "its car has no open step")
    else:
        require(not state.bonus_seat, "bonus_seat", "must be unset unless a bonus is offered")
    if state.phase in (pb.PHASE_ROLL, pb.PHASE_DRIVE):
        require(car(position, state.mover).space != FINISH, "mover", "has already finished")
    if state.phase == pb.PHASE_DRIVE and state.mover not in position.resigned:
        require(can_go_on(position, state.mover), "phase", "the mover could do nothing but stop")
    if state.phase:
        require(not state.winners, "winners", "must be empty while play goes on")
    else:
        require(state.winners == winners(position), "winners", "must have the lowest count")
        require(state.winners or state.round == race.round_limit, "phase", "must be set")
