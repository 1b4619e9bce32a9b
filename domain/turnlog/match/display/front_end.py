"""Adds to a view all that its `Display` asks for."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from google.protobuf.message import Message

from turnlog.engine import Wide, tell
from turnlog.engine.game import AnyPosition
from turnlog.engine.words import reading
from turnlog.match.display import Display
from turnlog.match.display.cards import card_of, facts_of
from turnlog.match.display.forms import fill_form, forms_for
from turnlog.match.display.picture import Picture, marker
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.state import MatchState
from turnlog.match.narration import tell_undoable
from turnlog.match.offered import Marker
from turnlog.match.sight import visible_events, visible_position
from turnlog.v1 import display_pb2 as pb
from turnlog.v1.match_pb2 import View


class Shown(NamedTuple):
    """What a watcher already has, against which the next entry's changes are found."""

    picture: Picture | None
    panels: Sequence[pb.Panel]


def fill_display(
    view: View,
    match_state: MatchState,
    viewer: int,
    position: AnyPosition,
    legal: Sequence[Message | Wide],
    display: Display,
    before: MatchState | None,
) -> None:
    """`before` is the state after the entry before, if the viewer holds that one's scene."""
    game, seat = match_state.config.game, view.seat
    commands = [choice.example if isinstance(choice, Wide) else choice for choice in legal]
    with reading(display.reader(game, viewer)):
        forms = forms_for(game, position, seat, legal) if display.forms and legal else []
        for form in forms:
            fill_form(view.forms.add(), game, form, legal)
            Marker(match_state, position, seat).mark(view.forms[-1].command, form.command)
        if display.questions:
            _fill_questions(view, match_state, viewer, position, commands)
    if not (display.board or display.scene or display.panels):
        return
    is_change = display.scene and before is not None and before.state is not None
    earlier = _shown(before, viewer, display) if is_change else Shown(None, ())
    picture, panels = _shown(match_state, viewer, display)
    view.panels.extend(panel for panel in panels if panel not in earlier.panels)
    with reading(display.reader(game, viewer, short_names=True)):
        for panel in () if is_change else view.panels:
            panel.marker = marker(game, match_state.config.setup, panel.seat)
        if picture is not None:
            targets = picture.targets(game, position, seat, commands, forms)
            view.board = picture.svg(targets) if display.board else ""
            if display.scene:
                paths = picture.paths(
                    game, position, _facts(match_state, viewer) if is_change else ()
                )
                picture.fill_scene(view.scene, earlier.picture, paths)
                view.scene.targets.extend(targets.values())


@lru_cache(maxsize=256)
def _shown(match_state: MatchState, viewer: int, display: Display) -> Shown:
    """Kept for a while, since the next entry's changes are found against it."""
    game, position = match_state.config.game, visible_position(match_state, viewer)
    picture, panels = None, []
    if display.board or display.scene:
        with reading(display.reader(game, viewer, short_names=True)):
            picture = Picture.of(game, match_state.config.setup, position, display.compact)
    with reading(display.reader(game, viewer)):
        for seat in position.all_seats if display.panels else ():
            panels.append(pb.Panel(seat=seat, facts=facts_of(game.figures(position, seat).items())))
    return Shown(picture, panels)


def _facts(match_state: MatchState, viewer: int) -> Iterable[Message]:
    game = match_state.config.game
    return map(
        envelopes(game).open_event, visible_events(game, match_state.entry.body.events, viewer)
    )


def _fill_questions(
    view: View,
    match_state: MatchState,
    viewer: int,
    position: AnyPosition,
    commands: Sequence[Message],
) -> None:
    game = match_state.config.game
    for decision in match_state.header.awaited:
        text, card = game.question(position, decision.seat, decision.kind)
        view.questions.add(seat=decision.seat, text=tell(text), card=card_of(card))
    for command, offered in zip(commands, view.legal_commands, strict=True):
        label, card, confirmation, path = game.action(position, view.seat, command)
        view.actions.add(
            label=tell(label),
            is_side_action=not offered.offered_for.decision_id,
            confirmation=tell(confirmation),
            card=card_of(card),
            path=path,
        )
    to_seqs = [match_state.header.proposal.to_seq, *view.take_back_seqs]
    if to_seq := next(filter(None, to_seqs), 0):
        for seq, told in tell_undoable(match_state, viewer, to_seq):
            view.undoable_moves.add(to_seq=seq, sentences=told)
