"""How each fact changes the state."""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


def evolve(state: pb.State, fact: Message) -> None:
    if step := STEPS.get(type(fact)):
        step(state, fact)


def _tray_filled(state: pb.State, filled: pb.TrayFilled) -> None:
    state.tray.update(filled.blocks)


def _pile_shuffled(state: pb.State, shuffled: pb.PileShuffled) -> None:
    state.pile[:] = shuffled.pile
    if not shuffled.keeps_discards:
        del state.discards[:]


def _board_taken(state: pb.State, taken: pb.BoardTaken) -> None:
    state.players.add()


def _turn_started(state: pb.State, started: pb.TurnStarted) -> None:
    state.roller, state.turn = started.seat, started.turn
    _open(state, pb.PHASE_ROLL, started.seat)


def _dice_rolled(state: pb.State, rolled: pb.DiceRolled) -> None:
    state.phase = pb.PHASE_BUILD
    state.ClearField("revealed_dials")
    for own, face in zip(state.players, rolled.faces, strict=True):
        own.die, own.finished_building, own.beaten_by = face, False, 0
        own.decisions += 1


def _token_moved(state: pb.State, moved: pb.TokenMoved) -> None:
    state.players[moved.seat - 1].space = moved.path[-1]


def _sent_to_jail(state: pb.State, sent: pb.SentToJail) -> None:
    own = state.players[sent.seat - 1]
    own.space, own.jailed = sent.space, True


def _freed_from_jail(state: pb.State, freed: pb.FreedFromJail) -> None:
    state.players[freed.seat - 1].jailed = False


def _tile_drawn(state: pb.State, drawn: pb.TileDrawn) -> None:
    del state.pile[0]
    state.players[drawn.seat - 1].hand.append(drawn.tile)


def _tile_used(state: pb.State, used: pb.TileUsed) -> None:
    own = state.players[used.seat - 1]
    own.hand.remove(used.tile)
    own.decisions += 1
    state.discards.append(used.tile)


def _duty_given(state: pb.State, given: pb.DutyGiven) -> None:
    own = state.players[given.seat - 1]
    own.duty, own.duty_colour = given.duty, given.colour


def _duty_missed(state: pb.State, missed: pb.DutyMissed) -> None:
    _close_duty(state, missed.seat).beaten_by = missed.beaten_by


def _block_taken(state: pb.State, taken: pb.BlockTaken) -> None:
    state.tray[taken.colour] -= 1
    own = _close_duty(state, taken.seat)
    own.stacks[taken.colour] += 1
    own.decisions += 1


def _marker_advanced(state: pb.State, advanced: pb.MarkerAdvanced) -> None:
    state.players[advanced.seat - 1].marker = advanced.position


def _building_finished(state: pb.State, finished: pb.BuildingFinished) -> None:
    state.players[finished.seat - 1].finished_building = True


def _attack_queued(state: pb.State, queued: pb.AttackQueued) -> None:
    own = _close_duty(state, queued.seat)
    own.attacks.append(queued.attack)
    own.decisions += 1


def _attack_opened(state: pb.State, opened: pb.AttackOpened) -> None:
    del state.players[opened.seat - 1].attacks[0]
    phase = pb.PHASE_HEIST_TARGET if opened.attack == pb.ATTACK_HEIST else pb.PHASE_SHUTDOWN
    _open(state, phase, opened.seat, attacker=opened.seat)


def _attack_skipped(state: pb.State, skipped: pb.AttackSkipped) -> None:
    del state.players[skipped.seat - 1].attacks[0]


def _heist_started(state: pb.State, heist: pb.HeistStarted) -> None:
    _open(state, pb.PHASE_DIALS, heist.seat, heist.target, attacker=heist.seat, target=heist.target)


def _dial_set(state: pb.State, dial: pb.DialSet) -> None:
    own = state.players[dial.seat - 1]
    own.dial_set, own.dial = True, dial.image


def _dials_revealed(state: pb.State, dials: pb.DialsRevealed) -> None:
    state.revealed_dials.CopyFrom(dials)
    for own in state.players:
        own.dial_set = False
        own.ClearField("dial")
    if dials.attacker_image == dials.target_image:
        _open(state, pb.PHASE_LOOT, dials.seat, attacker=dials.seat, target=dials.target)


def _block_stolen(state: pb.State, stolen: pb.BlockStolen) -> None:
    _lower(state.players[stolen.target - 1], stolen.colour, 1)
    (state.players[stolen.seat - 1].stacks if stolen.kept else state.tray)[stolen.colour] += 1


def _shutdown_aimed(state: pb.State, aimed: pb.ShutdownAimed) -> None:
    _open(state, pb.PHASE_DEFENCE, aimed.target, attacker=aimed.seat, target=aimed.target)
    state.threatened_colour = aimed.colour


def _blocks_returned(state: pb.State, returned: pb.BlocksReturned) -> None:
    _lower(state.players[returned.seat - 1], returned.colour, returned.count)
    state.tray[returned.colour] += returned.count


def _mega_shutdown_opened(state: pb.State, opened: pb.MegaShutdownOpened) -> None:
    _open(state, pb.PHASE_MEGA, opened.seat, attacker=opened.seat)


def _mega_shutdown_decided(state: pb.State, decided: pb.MegaShutdownDecided) -> None:
    state.players[decided.seat - 1].marker = 0


def _match_won(state: pb.State, won: pb.MatchWon) -> None:
    state.winner = won.seat
    for seat in range(1, len(state.players) + 1):
        del _close_duty(state, seat).attacks[:]
    _open(state, pb.PHASE_UNSPECIFIED)


def _turn_limit_reached(state: pb.State, reached: pb.TurnLimitReached) -> None:
    _open(state, pb.PHASE_UNSPECIFIED)


def _open(
    state: pb.State, phase: pb.Phase.ValueType, *asked: int, attacker: int = 0, target: int = 0
) -> None:
    state.phase, state.attacker, state.target, state.threatened_colour = phase, attacker, target, ""
    for seat in asked:
        state.players[seat - 1].decisions += 1


def _close_duty(state: pb.State, seat: int) -> pb.Player:
    own = state.players[seat - 1]
    own.duty, own.duty_colour = pb.DUTY_UNSPECIFIED, ""
    return own


def _lower(own: pb.Player, colour: str, blocks: int) -> None:
    own.stacks[colour] -= blocks
    if not own.stacks[colour]:
        del own.stacks[colour]


STEPS: dict[type[Message], Callable[[pb.State, Any], None]] = {
    pb.TrayFilled: _tray_filled,
    pb.PileShuffled: _pile_shuffled,
    pb.BoardTaken: _board_taken,
    pb.TurnStarted: _turn_started,
    pb.DiceRolled: _dice_rolled,
    pb.TokenMoved: _token_moved,
    pb.SentToJail: _sent_to_jail,
    pb.FreedFromJail: _freed_from_jail,
    pb.TileDrawn: _tile_drawn,
    pb.TileUsed: _tile_used,
    pb.DutyGiven: _duty_given,
    pb.DutyMissed: _duty_missed,
    pb.BlockTaken: _block_taken,
    pb.MarkerAdvanced: _marker_advanced,
    pb.BuildingFinished: _building_finished,
    pb.AttackQueued: _attack_queued,
    pb.AttackOpened: _attack_opened,
    pb.AttackSkipped: _attack_skipped,
    pb.HeistStarted: _heist_started,
    pb.DialSet: _dial_set,
    pb.DialsRevealed: _dials_revealed,
    pb.BlockStolen: _block_stolen,
    pb.ShutdownAimed: _shutdown_aimed,
    pb.BlocksReturned: _blocks_returned,
    pb.MegaShutdownOpened: _mega_shutdown_opened,
    pb.MegaShutdownDecided: _mega_shutdown_decided,
    pb.MatchWon: _match_won,
    pb.TurnLimitReached: _turn_limit_reached,
}
