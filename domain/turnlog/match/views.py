"""A view: how a match stands for one viewer, and what that viewer may do."""

from google.protobuf.message import Message

from turnlog.engine.errors import game_code
from turnlog.engine.game import AnyGame, AnyPosition, Game, Wide
from turnlog.engine.words import reading, tell
from turnlog.match.display import PLAIN, Display
from turnlog.match.display.front_end import Screen, fill_display
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.state import MatchState
from turnlog.match.offered import Marker
from turnlog.match.seat_choices import fill_seat_choices
from turnlog.match.sight import visible_position
from turnlog.match.wire import field_of
from turnlog.v1.log_pb2 import MATCH_STATUS_RUNNING
from turnlog.v1.match_pb2 import SEAT_STATUS_PLAYER, View


def fill_view(
    view: View,
    match_state: MatchState,
    viewer: int,
    *,
    with_text: bool = False,
    display: Display = PLAIN,
    screen: Screen | None = None,
) -> View:
    fill_common_view(view, match_state)
    return fill_own_view(view, match_state, viewer, with_text, display, screen)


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
    view: View,
    match_state: MatchState,
    viewer: int,
    with_text: bool,
    display: Display,
    screen: Screen | None = None,
) -> View:
    """All the other fields. With a `screen`, the scene holds only what that lacks."""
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
        legal: list[Message | Wide] = []
        if viewer > 0 and _may_send(match_state, viewer):
            legal += game.legal(position, viewer)
            if legal:
                _fill_commands(view, match_state, position, legal)
        if with_text:
            _fill_text(view, game, position, legal, display)
        if display != PLAIN:
            fill_display(view, match_state, viewer, position, legal, display, screen)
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
) -> None:
    game, seat = match_state.config.game, view.seat
    wrap, mark = envelopes(game).command_bytes, Marker(match_state, position, seat).mark
    fields = []
    for index, command in enumerate(legal):
        if isinstance(command, Wide):
            for bound in command.bounds:
                view.bounds.add(command_index=index, **bound._asdict())
            command = command.example
        fields.append(field_of(View.LEGAL_COMMANDS_FIELD_NUMBER, wrap(command) + mark(command)))
    if match_state.decision_of(seat) is not None:
        default = game.default(position, seat)
        fields.append(field_of(View.DEFAULT_COMMAND_FIELD_NUMBER, wrap(default) + mark(default)))
    view.MergeFromString(b"".join(fields))


def _fill_text(
    view: View, game: AnyGame, position: AnyPosition, legal: list[Message | Wide], display: Display
) -> None:
    with reading(display.reader(game, view.seat, short_names=True)):
        view.table = game.show(position)
    with reading(display.reader(game, view.seat)):
        for choice in legal:
            command = choice.example if isinstance(choice, Wide) else choice
            view.legal_labels.append(tell(game.action(position, view.seat, command).label))
