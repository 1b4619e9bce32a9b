"""The table as plain text."""

from collections import Counter
from collections.abc import Iterable
from textwrap import fill

from turnlog.engine import count, enum_name, listing
from turnlog.engine.columns import screen_width
from turnlog.games.monopoly_go.players import Position, colours_held, height, in_tray, player
from turnlog.games.monopoly_go.presentation.narration import (
    TILES,
    attack_name,
    describe,
    duty_words,
    space_name,
)
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


def tile_list(tiles: Iterable[pb.Tile.ValueType]) -> str:
    kinds = sorted(Counter(tiles).items())
    return ", ".join(f"{TILES[tile]} ×{copies}" for tile, copies in kinds) or "none"


def figures(position: Position, seat: int) -> dict[str, int | str]:
    own = player(position, seat)
    return {
        "Space": own.space,
        **{f"{c.capitalize()} blocks": height(position, seat, c) for c in position.board.colours},
        "Marker": own.marker,
        "Tiles": len(own.hand),
    }


def tasks(position: Position, seat: int) -> list[str]:
    """What the seat still has to do this turn, and its dial."""
    own = player(position, seat)
    notes = [f"must {duty_words(own.duty, own.duty_colour)}"] if own.duty else []
    if own.attacks:
        notes.append(f"{listing(map(attack_name, own.attacks))} to come")
    if own.dial_set:
        notes.append(f"dial set to {own.dial}" if own.HasField("dial") else "dial set")
    return notes


def headline(position: Position) -> str:
    state = position.state
    attacker, target = f"seat {state.attacker}", f"seat {state.target}"
    now = {
        pb.PHASE_UNSPECIFIED: f"seat {state.winner} has won" if state.winner else "nobody has won",
        pb.PHASE_ROLL: f"seat {state.roller} to roll",
        pb.PHASE_BUILD: "building",
        pb.PHASE_HEIST_TARGET: f"{attacker} picks a target for a heist",
        pb.PHASE_DIALS: f"heist by {attacker} on {target}",
        pb.PHASE_LOOT: f"{attacker} picks a block from {target}",
        pb.PHASE_SHUTDOWN: f"{attacker} aims a shutdown",
        pb.PHASE_DEFENCE: f"shutdown by {attacker} on {target}'s {state.threatened_colour}",
        pb.PHASE_MEGA: f"mega shutdown by {attacker}",
    }
    return f"Turn {state.turn}: {now[state.phase]}"


def show(position: Position) -> str:
    state = position.state
    tray = ", ".join(f"{colour} {in_tray(position, colour)}" for colour in position.board.colours)
    lines = [
        f"{headline(position)}.",
        f"Tray: {tray}",
        f"Pile: {count(len(state.pile), 'tile')}. Discards: {tile_list(state.discards)}",
    ]
    if state.HasField("revealed_dials"):
        lines.append(describe(position, state.revealed_dials))
    for seat in position.all_seats:
        lines += ["", *_seat_lines(position, seat)]
    return "\n".join(fill(line, screen_width(), subsequent_indent=" " * 10) for line in lines)


def colours(position: Position) -> dict[str, str]:
    return {colour: colour for colour in position.board.colours}


def _seat_lines(position: Position, seat: int) -> list[str]:
    own, box = player(position, seat), position.board
    size = len(box.rings[seat])
    space = space_name(position, seat, own.space)
    where = "in jail" if own.jailed else "visiting jail" if space == "jail" else f"on {space}"
    stacks = [f"{c} {'#' * own.stacks[c]} {own.stacks[c]}" for c in colours_held(position, seat)]
    stacks += ["empty spot"] * (box.spots - len(stacks))
    ahead = (f"{n} {space_name(position, seat, (own.space + n) % size)}" for n in range(1, 7))
    colour = enum_name(pb.SeatColour, box.seat_colours[seat])
    lines = [
        f"Seat {seat} ({colour}, side {box.sides[seat].name}) is {where}, space {own.space}. "
        f"Marker: {own.marker} of {box.track_end}",
        f"  Stacks  {' | '.join(stacks)}",
        f"  Hand    {tile_list(own.hand)}",
        f"  Ahead   {', '.join(ahead)}",
    ]
    if notes := tasks(position, seat):
        lines.append(f"  Now     {'; '.join(notes)}")
    return lines
