"""What each viewer is shown of a match. Every secret that leaves the referee passes here."""

from collections.abc import Iterable, Sequence

from turnlog.engine.errors import game_code
from turnlog.engine.game import AnyGame, AnyPosition, Game, Wide
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import seen_by
from turnlog.match.model.state import MatchState
from turnlog.v1.envelope_pb2 import Event
from turnlog.v1.log_pb2 import MATCH_STATUS_RUNNING, Sight
from turnlog.v1.match_pb2 import SEAT_STATUS_PLAYER, View

REFEREE = -1
"""The viewer from whom nothing on the table is hidden."""


def visible_position(match_state: MatchState, viewer: int) -> AnyPosition:
    position = match_state.position
    return position if viewer == REFEREE else seen_by(match_state.config.game, position, viewer)


def visible_events(game: AnyGame, events: Sequence[Event], viewer: int) -> Iterable[Event]:
    if viewer == REFEREE or type(game).redact is Game.redact:
        return events
    wrapper, visible = envelopes(game), []
    with game_code(game.id):
        for event in events:
            fact = wrapper.open_event(event)
            seen = game.redact(fact, viewer)
            if seen is not None:
                visible.append(event if seen is fact else wrapper.event(event.rule, seen))
    return visible


def sight(match_state: MatchState, viewer: int) -> Sight:
    game = match_state.config.game
    seen = Sight(events=visible_events(game, match_state.entry.body.events, viewer))
    if match_state.state is not None:
        with game_code(game.id):
            envelopes(game).wrap(visible_position(match_state, viewer).state, seen.state)
    return seen


def fill_view(view: View, match_state: MatchState, viewer: int, *, with_text: bool = False) -> View:
    header, game = match_state.header, match_state.config.game
    view.match_id, view.seq, view.status = match_state.match_id, match_state.seq, header.status
    view.seat = max(viewer, 0)
    view.time.CopyFrom(header.time)
    view.awaited.extend(header.awaited)
    view.clocks.extend(header.clocks)
    view.resigned_seats.extend(match_state.resigned)
    if match_state.is_over:
        view.result.CopyFrom(header.result)
    if match_state.state is not None:
        with game_code(game.id):
            position = visible_position(match_state, viewer)
            envelopes(game).wrap(position.state, view.state)
            if with_text:
                view.table = game.show(position)
            if viewer > 0 and _may_send(match_state, viewer):
                _fill_commands(view, game, position, viewer, with_text)
                if match_state.decision_of(viewer) is not None:
                    envelopes(game).command(game.default(position, viewer), view.default_command)
    return view


def _may_send(match_state: MatchState, number: int) -> bool:
    seat = match_state.seats[number - 1]
    running = match_state.header.status == MATCH_STATUS_RUNNING
    return running and seat.status == SEAT_STATUS_PLAYER and not seat.resigned


def _fill_commands(
    view: View, game: AnyGame, position: AnyPosition, seat: int, with_text: bool
) -> None:
    wrap = envelopes(game).command
    for index, choice in enumerate(game.legal(position, seat)):
        command = choice.example if isinstance(choice, Wide) else choice
        wrap(command, view.legal_commands.add())
        if isinstance(choice, Wide):
            for bound in choice.bounds:
                view.bounds.add(command_index=index, **bound._asdict())
        if with_text:
            view.legal_labels.append(game.label(position, command))
