"""Who is asked, what each may answer, and what a timeout answers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from google.protobuf.message import Message

from turnlog.engine import Awaited, Refusal, Who
from turnlog.engine.words import template
from turnlog.games.monopoly_go.board import IMAGES
from turnlog.games.monopoly_go.players import (
    Position,
    Table,
    available,
    builders,
    colours_held,
    fits,
    height,
    is_unfinished,
    player,
    tallest,
    targets,
)
from turnlog.games.monopoly_go.rules import building, heists, moving, shutdowns
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb

COMMANDS: dict[type[Message], tuple[pb.Phase.ValueType, Callable[[Table, int, Any], None]]] = {
    pb.Roll: (pb.PHASE_ROLL, moving.roll),
    pb.TakeBlock: (pb.PHASE_BUILD, building.take_block),
    pb.QueueAttack: (pb.PHASE_BUILD, building.queue_attack),
    pb.PlayTile: (pb.PHASE_BUILD, building.play_tile),
    pb.FinishBuilding: (pb.PHASE_BUILD, building.finish_building),
    pb.StartHeist: (pb.PHASE_HEIST_TARGET, heists.start_heist),
    pb.SetDial: (pb.PHASE_DIALS, heists.set_dial),
    pb.SpinDial: (pb.PHASE_DIALS, heists.spin_dial),
    pb.StealBlock: (pb.PHASE_LOOT, heists.steal_block),
    pb.ShutDown: (pb.PHASE_SHUTDOWN, shutdowns.shut_down),
    pb.UseShield: (pb.PHASE_DEFENCE, shutdowns.use_shield),
    pb.AllowShutdown: (pb.PHASE_DEFENCE, shutdowns.allow_shutdown),
    pb.CallMegaShutdown: (pb.PHASE_MEGA, shutdowns.call_mega_shutdown),
    pb.DeclineMegaShutdown: (pb.PHASE_MEGA, shutdowns.decline_mega_shutdown),
}

KINDS = {
    pb.PHASE_ROLL: "roll",
    pb.PHASE_HEIST_TARGET: "heist_target",
    pb.PHASE_DIALS: "dial",
    pb.PHASE_LOOT: "loot",
    pb.PHASE_SHUTDOWN: "shutdown",
    pb.PHASE_DEFENCE: "defence",
    pb.PHASE_MEGA: "mega",
}

BUILD_KINDS = {
    pb.DUTY_COLOUR: "colour_duty",
    pb.DUTY_BAG: "bag_duty",
    pb.DUTY_GO: "go_duty",
    pb.DUTY_UNSPECIFIED: "tiles",
}

OUT_OF_PHASE = {
    pb.PHASE_ROLL: ("GO-8", template("The turn begins with your roll.")),
    pb.PHASE_BUILD: ("GO-8", template("Everyone must finish building first.")),
    pb.PHASE_HEIST_TARGET: ("GO-41", template("First name the target of your heist.")),
    pb.PHASE_DIALS: ("GO-42", template("First set your dial.")),
    pb.PHASE_LOOT: ("GO-44", template("First choose the block that your heist takes.")),
    pb.PHASE_SHUTDOWN: ("GO-41", template("First aim your shutdown at a block.")),
    pb.PHASE_DEFENCE: ("GO-47", template("First use a shield, or allow the shutdown.")),
    pb.PHASE_MEGA: (
        "GO-50",
        template("First name a colour for your mega shutdown, or decline it."),
    ),
}


def decide(table: Table, seat: int, command: Message) -> None:
    phase, play = COMMANDS[type(command)]
    if isinstance(command, pb.TakeBlock):
        building.refuse_if_beaten(table, seat)
    if phase == table.state.phase:
        play(table, seat, command)
    elif isinstance(command, pb.PlayTile):
        raise Refusal("GO-32", "That can only be done in the build phase.")
    else:
        raise Refusal(*OUT_OF_PHASE[table.state.phase])


def out_of_turn(position: Position, seat: int, command: Message) -> None:
    own, phase = player(position, seat), COMMANDS[type(command)][0]
    if isinstance(command, pb.TakeBlock):
        building.refuse_if_beaten(position, seat)
    if phase == position.state.phase == pb.PHASE_BUILD:
        if is_unfinished(own):
            raise Refusal("GO-38", "{who} builds before you.", who=Who(builders(position)[0]))
        raise Refusal("GO-36", "You have finished building for this turn.")
    if phase == pb.PHASE_DIALS and own.dial_set:
        raise Refusal("GO-42", "Your dial is set, and cannot be changed.")
    raise Refusal("GEN-1", "It is not your turn.")


def asked(position: Position) -> list[int]:
    state = position.state
    match state.phase:
        case pb.PHASE_UNSPECIFIED:
            return []
        case pb.PHASE_ROLL:
            return [state.roller]
        case pb.PHASE_BUILD:
            return builders(position)
        case pb.PHASE_DIALS:
            return [s for s in (state.attacker, state.target) if not player(position, s).dial_set]
        case pb.PHASE_DEFENCE:
            return [state.target]
    return [state.attacker]


def awaited(position: Position) -> list[Awaited]:
    """A seat's whole build runs on one clock. The two dials open together, so theirs agree."""
    state, seats = position.state, [(seat, player(position, seat)) for seat in asked(position)]
    if state.phase == pb.PHASE_BUILD:
        return [Awaited(s, BUILD_KINDS[own.duty], own.decisions, state.turn) for s, own in seats]
    return [Awaited(seat, KINDS[state.phase], own.decisions) for seat, own in seats]


def legal(position: Position, seat: int) -> Iterator[Message]:
    if seat not in asked(position):
        return
    match position.state.phase:
        case pb.PHASE_ROLL:
            yield pb.Roll()
        case pb.PHASE_BUILD:
            yield from _legal_builds(position, seat)
        case pb.PHASE_HEIST_TARGET:
            yield from (pb.StartHeist(target=target) for target in targets(position, seat))
        case pb.PHASE_DIALS:
            yield from (pb.SetDial(image=image) for image in IMAGES)
            yield pb.SpinDial()
        case pb.PHASE_LOOT:
            for colour in colours_held(position, position.state.target):
                if fits(position, seat, colour):
                    yield pb.StealBlock(colour=colour, keep=True)
                yield pb.StealBlock(colour=colour)
        case pb.PHASE_SHUTDOWN:
            yield from _shutdowns(position, seat)
        case pb.PHASE_DEFENCE:
            if pb.TILE_SHIELD in player(position, seat).hand:
                yield pb.UseShield()
            yield pb.AllowShutdown()
        case pb.PHASE_MEGA:
            yield from (pb.CallMegaShutdown(colour=colour) for colour in position.board.colours)
            yield pb.DeclineMegaShutdown()


def _legal_builds(position: Position, seat: int) -> Iterator[Message]:
    own = player(position, seat)
    if own.duty == pb.DUTY_COLOUR:
        yield pb.TakeBlock(colour=own.duty_colour)
    elif own.duty:
        yield from (pb.TakeBlock(colour=colour) for colour in available(position, seat))
        if own.duty == pb.DUTY_GO:
            yield pb.QueueAttack(attack=pb.ATTACK_HEIST)
            yield pb.QueueAttack(attack=pb.ATTACK_SHUTDOWN)
    else:
        if pb.TILE_GO_BUTTON in own.hand:
            yield pb.PlayTile(tile=pb.TILE_GO_BUTTON)
        if pb.TILE_MR_MONOPOLY in own.hand and own.marker < position.board.track_end:
            yield pb.PlayTile(tile=pb.TILE_MR_MONOPOLY)
        yield pb.FinishBuilding()


def _shutdowns(position: Position, seat: int) -> Iterator[pb.ShutDown]:
    for target in targets(position, seat):
        for colour in colours_held(position, target):
            yield pb.ShutDown(target=target, colour=colour)


def default(position: Position, seat: int) -> Message:
    """`max` keeps the first of equals, so ties go clockwise and then by colour order."""
    match position.state.phase:
        case pb.PHASE_BUILD:
            return _default_build(position, seat)
        case pb.PHASE_HEIST_TARGET:
            target = max(targets(position, seat), key=partial(tallest, position))
            return pb.StartHeist(target=target)
        case pb.PHASE_DIALS:
            return pb.SpinDial()
        case pb.PHASE_LOOT:
            return _default_loot(position, seat, position.state.target)
        case pb.PHASE_SHUTDOWN:
            aims = _shutdowns(position, seat)
            return max(aims, key=lambda aim: height(position, aim.target, aim.colour))
        case pb.PHASE_DEFENCE:
            return next(legal(position, seat))
        case pb.PHASE_MEGA:
            others = position.seats_after(seat)
            colour = max(
                position.board.colours, key=lambda c: sum(height(position, s, c) for s in others)
            )
            return pb.CallMegaShutdown(colour=colour)
    return pb.Roll()


def _default_build(position: Position, seat: int) -> Message:
    own = player(position, seat)
    if not own.duty:
        return pb.FinishBuilding()
    if own.duty == pb.DUTY_COLOUR:
        return pb.TakeBlock(colour=own.duty_colour)
    if colours := available(position, seat):
        return pb.TakeBlock(colour=max(colours, key=partial(height, position, seat)))
    return pb.QueueAttack(attack=pb.ATTACK_SHUTDOWN)


def _default_loot(position: Position, seat: int, target: int) -> pb.StealBlock:
    held = colours_held(position, target)
    if fitting := [colour for colour in held if fits(position, seat, colour)]:
        return pb.StealBlock(colour=max(fitting, key=partial(height, position, seat)), keep=True)
    return pb.StealBlock(colour=max(held, key=partial(height, position, target)))
