"""What is true of every position, and so is demanded of one that a caller supplies."""

from turnlog.engine import quoted, require, require_range
from turnlog.games.monopoly_go.board import IMAGES, WINNING_HEIGHT
from turnlog.games.monopoly_go.players import (
    Position,
    builders,
    can_meet_duty,
    height,
    in_tray,
    player,
    targets,
)
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

HUGE = 10**15
WITH_TARGET = (pb.PHASE_DIALS, pb.PHASE_LOOT, pb.PHASE_DEFENCE)
ATTACK_PHASES = (pb.PHASE_HEIST_TARGET, pb.PHASE_SHUTDOWN, *WITH_TARGET)


def check(position: Position) -> None:
    state = position.state
    require(len(state.players) == position.seats, "players", "must hold one for each seat")
    require_range(state.roller, 1, position.seats, "roller")
    require_range(state.turn, 1, position.board.turn_limit, "turn")
    for seat in position.all_seats:
        _check_board(position, seat, f"players[{seat - 1}]")
        _check_tasks(position, seat, f"players[{seat - 1}]")
    _check_blocks(position)
    _check_tiles(position)
    _check_end(position)
    _check_attack(position)
    _check_dials(position)
    require(state.phase != pb.PHASE_BUILD or builders(position), "phase", "no seat has to build")


def _check_board(position: Position, seat: int, place: str) -> None:
    own, box, ring = player(position, seat), position.board, position.board.rings[seat]
    require_range(own.space, 0, len(ring) - 1, f"{place}.space")
    require(ring[own.space] != "go_to_jail", f"{place}.space", "no token rests on go_to_jail")
    require(not own.jailed or ring[own.space] == "jail", f"{place}.jailed", "needs the jail space")
    require_range(own.die, 0, 6, f"{place}.die")
    require(len(own.stacks) <= box.spots, f"{place}.stacks", f"there is room for {box.spots}")
    for colour, blocks in own.stacks.items():
        require(colour in box.blocks, f"{place}.stacks", f"no colour is called {quoted(colour)}")
        require_range(blocks, 1, WINNING_HEIGHT, f"{place}.stacks.{colour}")
    furthest = box.track_end - (position.state.phase == pb.PHASE_ROLL)
    require_range(own.marker, 0, furthest, f"{place}.marker")
    require_range(own.beaten_by, 0, position.seats, f"{place}.beaten_by")
    require_range(own.decisions, 0, HUGE, f"{place}.decisions")


def _check_tasks(position: Position, seat: int, place: str) -> None:
    own, phase = player(position, seat), position.state.phase
    building = phase == pb.PHASE_BUILD and not own.finished_building
    require(not own.duty or building, f"{place}.duty", "only a seat that is building has one")
    named = bool(own.duty_colour) == (own.duty == pb.DUTY_COLOUR)
    require(named, f"{place}.duty_colour", "a colour duty, and no other, names a colour")
    require(can_meet_duty(position, seat), f"{place}.duty", "no block in the tray can meet it")
    waiting = phase == pb.PHASE_BUILD or phase in ATTACK_PHASES
    most = 1 + position.options.board.tiles.go_button if waiting else 0
    require(
        all(own.attacks) and len(own.attacks) <= most,
        f"{place}.attacks",
        f"must hold at most {most} heists and shutdowns in this phase",
    )


def _check_blocks(position: Position) -> None:
    blocks = position.board.blocks
    for colour in position.state.tray:
        require(colour in blocks, "tray", f"no colour is called {quoted(colour)}")
    for colour, in_box in blocks.items():
        require_range(in_tray(position, colour), 0, in_box, f"tray.{colour}")
        built = sum(height(position, seat, colour) for seat in position.all_seats)
        total = in_tray(position, colour) + built
        require(
            total == in_box,
            f"tray.{colour}",
            f"the tray and the boards must hold {in_box} blocks together, not {total}",
        )


def _check_tiles(position: Position) -> None:
    state = position.state
    held = [tile for own in state.players for tile in own.hand]
    require(pb.TILE_MONEY_BAG not in held, "players", "no hand can hold a money bag")
    require(
        sorted([*state.pile, *state.discards, *held]) == position.board.tiles,
        "pile",
        "the pile, the hands and the discards must hold exactly the board's tiles",
    )


def _check_end(position: Position) -> None:
    state = position.state
    complete = [
        seat
        for seat in position.all_seats
        for blocks in player(position, seat).stacks.values()
        if blocks == WINNING_HEIGHT
    ]
    require(
        complete == ([state.winner] if state.winner else []),
        "winner",
        f"must be the seat with the one stack of {WINNING_HEIGHT}",
    )
    if state.phase:
        require(not state.winner, "phase", "must be unset once there is a winner")
    else:
        over = state.winner or state.turn == position.board.turn_limit
        require(over, "phase", "must be set while play goes on")


def _check_attack(position: Position) -> None:
    state = position.state
    phase, attacker, target = state.phase, state.attacker, state.target
    if phase in ATTACK_PHASES:
        require_range(attacker, 1, position.seats, "attacker")
        require(targets(position, attacker), "attacker", "no other seat has a block to attack")
    elif phase == pb.PHASE_MEGA:
        require_range(attacker, 1, position.seats, "attacker")
        at_end = player(position, attacker).marker == position.board.track_end
        require(at_end, "attacker", "its marker must be at the end of the track")
    else:
        require(not attacker, "attacker", "must be unset in this phase")
    if phase in WITH_TARGET:
        require(target in targets(position, attacker), "target", "must be another seat's board")
    else:
        require(not target, "target", "must be unset in this phase")
    if phase == pb.PHASE_DEFENCE:
        held = height(position, target, state.threatened_colour)
        require(held, "threatened_colour", "must be a colour that the target has")
        require(player(position, target).hand, "target", "is not asked when its hand is empty")
    else:
        require(not state.threatened_colour, "threatened_colour", "must be unset in this phase")


def _check_dials(position: Position) -> None:
    state = position.state
    pair = (state.attacker, state.target) if state.phase == pb.PHASE_DIALS else ()
    for seat, own in enumerate(state.players, start=1):
        place = f"players[{seat - 1}].dial"
        require(own.dial_set == own.HasField("dial"), place, "must be given just when it is set")
        require(not own.dial_set or seat in pair, place, "this seat is in no heist")
        require(own.dial in IMAGES, place, "must be 0, 1 or 2")
    require(sum(own.dial_set for own in state.players) < 2, "players", "both dials cannot be set")
    if state.HasField("revealed_dials"):
        dials = state.revealed_dials
        require(
            dials.seat in position.all_seats
            and dials.target in position.seats_after(dials.seat)
            and dials.attacker_image in IMAGES
            and dials.target_image in IMAGES,
            "revealed_dials",
            "must name two seats and two images",
        )
