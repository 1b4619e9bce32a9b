"""The table as plain text."""

from turnlog.engine import Who, count, listing, say, sentences, tell
from turnlog.engine.columns import screen_width, wrapped
from turnlog.games.monopoly_go.players import Position, colours_held, height, in_tray, player
from turnlog.games.monopoly_go.presentation import names
from turnlog.games.monopoly_go.presentation.narration import describe, duty_of
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


def figures(position: Position, seat: int) -> dict[str, int | str]:
    own, box = player(position, seat), position.board
    return {
        say("Space"): names.space_name(position, seat, own.space),
        **{say("{colour} blocks", colour=c): height(position, seat, c) for c in box.colours},
        say("Marker"): own.marker,
        say("Tiles"): names.tile_list(own.hand),
    }


def headline(position: Position) -> str:
    state = position.state
    turn, attacker, target = state.turn, Who(state.attacker), Who(state.target)
    if state.winner:
        return say("{who} {:has|have} won.", who=Who(state.winner))
    if position.is_over:
        return say("The match ended in turn {turn}.", turn=turn)
    match state.phase:
        case pb.PHASE_ROLL:
            return say("Turn {turn}: {who} {:has|have} the dice.", turn=turn, who=Who(state.roller))
        case pb.PHASE_BUILD:
            return say("Turn {turn}: everyone builds.", turn=turn)
        case pb.PHASE_DIALS | pb.PHASE_LOOT:
            return say("{who} {:tries|try} a heist on {target}.", who=attacker, target=target)
    attack = {pb.PHASE_HEIST_TARGET: say("heist"), pb.PHASE_MEGA: say("mega shutdown")}
    words = "Turn {turn}: {who:#'s|your} {attack}."
    return say(words, turn=turn, who=attacker, attack=attack.get(state.phase, say("shutdown")))


def show(position: Position) -> str:
    state = position.state
    tray = (
        say("{name} {value}", name=c, value=in_tray(position, c)) for c in position.board.colours
    )
    pile, discards = count(len(state.pile), "tile"), names.tile_list(state.discards)
    lines = [
        headline(position),
        say("Tray: {blocks}", blocks=listing(tray, "")),
        say("Pile: {pile}. Discards: {discards}", pile=pile, discards=discards),
    ]
    if state.HasField("revealed_dials"):
        lines.append(describe(position, state.revealed_dials))
    rows = [row for line in lines for row in wrapped(line, screen_width())]
    for seat in position.all_seats:
        first, *others = _seat_lines(position, seat)
        rows += ["", *wrapped(first, screen_width())]
        rows += [f"  {row}" for line in others for row in wrapped(line, screen_width() - 2)]
    return "\n".join(rows)


def colours(position: Position) -> dict[str, str]:
    return {tell(colour): colour for colour in position.board.colours}


def _seat_lines(position: Position, seat: int) -> list[str]:
    own, box = player(position, seat), position.board
    size = len(box.rings[seat])
    stacks = [
        say("{name} {value}", name=colour, value=f"{'#' * own.stacks[colour]} {own.stacks[colour]}")
        for colour in colours_held(position, seat)
    ]
    stacks += [say("empty spot")] * (box.spots - len(stacks))
    ahead = (
        say(
            "{name} {value}", name=n, value=names.space_name(position, seat, (own.space + n) % size)
        )
        for n in range(1, 7)
    )
    lines = [
        say(
            "{who} ({colour}): {place}. Marker: {marker} of {end}",
            who=Who(seat),
            colour=names.SEAT_COLOURS[box.seat_colours[seat]],
            place=say("in jail") if own.jailed else names.space_name(position, seat, own.space),
            marker=own.marker,
            end=box.track_end,
        ),
        say("Stacks: {stacks}", stacks=listing(stacks, "")),
        say("Tiles: {tiles}", tiles=names.tile_list(own.hand)),
        say("Ahead: {spaces}", spaces=listing(ahead, "")),
    ]
    return lines if position.is_over else [*lines, *filter(None, [_tasks(position, seat)])]


def _tasks(position: Position, seat: int) -> str:
    """What the seat still has to do this turn, and its dial."""
    own = player(position, seat)
    notes = [duty_of(seat, own.duty, own.duty_colour)] if own.duty else []
    if own.attacks:
        notes.append(
            say("Still to come: {attacks}.", attacks=listing(names.ATTACKS[a] for a in own.attacks))
        )
    if own.dial_set:
        image = own.dial if own.HasField("dial") else None
        notes.append(describe(position, pb.DialSet(seat=seat, image=image)))
    return sentences(*notes)
