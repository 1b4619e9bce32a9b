"""What each viewer is shown of a match. Every secret that leaves the referee passes here."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from google.protobuf.message import Message

from turnlog.engine.errors import game_code
from turnlog.engine.game import AnyGame, AnyPosition, Game, Wide
from turnlog.match.display.board import board_svg
from turnlog.match.display.forms import fill_form, forms_for
from turnlog.match.display.seat_names import with_names
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import seen_by
from turnlog.match.model.state import MatchState
from turnlog.match.offered import Marker
from turnlog.match.seat_choices import fill_seat_choices
from turnlog.v1.envelope_pb2 import Event
from turnlog.v1.log_pb2 import MATCH_STATUS_RUNNING, Sight
from turnlog.v1.match_pb2 import SEAT_STATUS_PLAYER, View

REFEREE = -1
"""The viewer from whom nothing on the table is hidden."""


class Display(NamedTuple):
    """What to add to a view. See `Display` in display.proto."""

    board: bool = False
    forms: bool = False
    seat_names: tuple[str, ...] = ()


PLAIN = Display()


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


def fill_view(
    view: View,
    match_state: MatchState,
    viewer: int,
    *,
    with_text: bool = False,
    display: Display = PLAIN,
) -> View:
    fill_common_view(view, match_state)
    return fill_own_view(view, match_state, viewer, with_text, display)


def fill_common_view(view: View, match_state: MatchState) -> View:
    """The fields that are the same for every viewer. The state is one, if nothing is hidden."""
    header, game = match_state.header, match_state.config.game
    view.match_id, view.seq, view.status = match_state.match_id, match_state.seq, header.status
    view.time.CopyFrom(header.time)
    view.awaited.extend(header.awaited)
    if match_state.config.clocked:
        view.clocks.extend(header.clocks)
    if match_state.resigned:
        view.resigned_seats.extend(match_state.resigned)
    if header.HasField("proposal"):
        view.proposal.CopyFrom(header.proposal)
    if match_state.bots_wait_until:
        view.awaited_return.CopyFrom(header.awaited_return)
    if match_state.is_over:
        view.result.CopyFrom(header.result)
    if match_state.state is not None and type(game).view is Game.view:
        with game_code(game.id):
            envelopes(game).wrap(match_state.state, view.state)
    return view


def fill_own_view(
    view: View, match_state: MatchState, viewer: int, with_text: bool, display: Display
) -> View:
    """All the other fields."""
    game = match_state.config.game
    if viewer > 0:
        view.seat = viewer
        fill_seat_choices(view, match_state, viewer)
    if match_state.state is None:
        return view
    with game_code(game.id):
        if type(game).view is Game.view:
            position = match_state.position
        else:
            position = visible_position(match_state, viewer)
            envelopes(game).wrap(position.state, view.state)
        if with_text:
            view.table = game.show(position)
        legal: list[Message | Wide] = []
        if viewer > 0 and _may_send(match_state, viewer):
            legal += game.legal(position, viewer)
            if legal:
                _fill_commands(view, match_state, position, legal, with_text)
        if display != PLAIN:
            _fill_display(view, match_state, position, legal, display)
    return view


def _may_send(match_state: MatchState, number: int) -> bool:
    seat = match_state.seats[number - 1]
    running = match_state.header.status == MATCH_STATUS_RUNNING
    return running and seat.status == SEAT_STATUS_PLAYER and not seat.resigned


def _fill_commands(
    view: View,
    match_state: MatchState,
    position: AnyPosition,
    legal: list[Message | Wide],
    with_text: bool,
) -> None:
    game, seat = match_state.config.game, view.seat
    wrap, mark = envelopes(game).command, Marker(match_state, position, seat).mark
    for index, choice in enumerate(legal):
        command = choice.example if isinstance(choice, Wide) else choice
        mark(wrap(command, view.legal_commands.add()), command)
        if isinstance(choice, Wide):
            for bound in choice.bounds:
                view.bounds.add(command_index=index, **bound._asdict())
        if with_text:
            view.legal_labels.append(game.label(position, command))
    if match_state.decision_of(seat) is not None:
        default = game.default(position, seat)
        mark(wrap(default, view.default_command), default)


def _fill_display(
    view: View,
    match_state: MatchState,
    position: AnyPosition,
    legal: list[Message | Wide],
    display: Display,
) -> None:
    game, setup, names = match_state.config.game, match_state.config.setup, display.seat_names
    view.legal_labels[:] = [with_names(label, names) for label in view.legal_labels]
    forms = forms_for(game, position, view.seat, legal) if display.forms and legal else []
    for form in forms:
        fill_form(view.forms.add(), game, form, legal, names)
        Marker(match_state, position, view.seat).mark(view.forms[-1].command, form.command)
    if display.board:
        commands = [choice.example if isinstance(choice, Wide) else choice for choice in legal]
        view.board = board_svg(game, setup, position, view.seat, commands, forms, names)
