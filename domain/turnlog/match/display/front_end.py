"""Adds to a view all that its `Display` asks for."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from google.protobuf.message import Message

from turnlog.engine import SPECTATOR, Wide, tell
from turnlog.engine.game import AnyGame, AnyPosition, Game
from turnlog.engine.words import NeedsNames, Reader, reading
from turnlog.match.display import Display
from turnlog.match.display.cards import Facts, card_of, fill_facts, told
from turnlog.match.display.forms import fill_form, forms_for
from turnlog.match.display.picture import Picture, fill_targets, marker
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.state import MatchState
from turnlog.match.narration import tell_undoable
from turnlog.match.offered import Marker
from turnlog.match.sight import visible_events, visible_position
from turnlog.v1.match_pb2 import View


class Shown(NamedTuple):
    """The table as one viewer has it."""

    picture: Picture | None
    panels: Sequence[Facts]


class Screen:
    """What a watcher was last sent, against which the next entry's changes are found."""

    __slots__ = ("shown",)

    def __init__(self) -> None:
        self.shown: Shown | None = None


def fill_display(
    view: View,
    match_state: MatchState,
    viewer: int,
    position: AnyPosition,
    legal: Sequence[Message | Wide],
    display: Display,
    screen: Screen | None,
) -> None:
    """With a `screen`, the scene and the panels hold only what it lacks, and it moves on."""
    game, seat = match_state.config.game, view.seat
    commands = [choice.example if isinstance(choice, Wide) else choice for choice in legal]
    with reading(display.reader(game, viewer)):
        forms = forms_for(game, position, seat, legal) if display.forms and legal else []
        for form in forms:
            fill_form(added := view.forms.add(), game, form, legal)
            added.command.MergeFromString(Marker(match_state, position, seat).mark(form.command))
        if display.questions:
            _fill_questions(view, match_state, viewer, position, commands)
    if not (display.board or display.scene or display.panels):
        return
    earlier = screen.shown if screen else None
    picture, panels = shown = _shown(match_state, viewer, position, display)
    with reading(display.reader(game, viewer, short_names=True)):
        for number, facts in enumerate(panels, start=1):
            if earlier is None:
                drawn = marker(game, match_state.config.setup, number)
                fill_facts(view.panels.add(seat=number, marker=drawn), facts)
            elif facts != earlier.panels[number - 1]:
                fill_facts(view.panels.add(seat=number), facts)
        if picture is not None:
            targets = picture.targets(game, position, seat, commands, forms)
            view.board = picture.svg(targets) if display.board else ""
            if display.scene:
                paths = picture.paths(
                    game, position, _facts(match_state, viewer) if earlier else ()
                )
                picture.fill_scene(view.scene, earlier.picture if earlier else None, paths)
                fill_targets(view.scene, targets)
    if screen and display.scene:
        screen.shown = shown


def _shown(match_state: MatchState, viewer: int, position: AnyPosition, display: Display) -> Shown:
    game, shared = match_state.config.game, None
    if game.optional_parts.same_for_all or type(game).view is Game.view:
        parts = display.board or display.scene, display.compact, display.panels
        shared = _shown_to_all(match_state, display.reader(game, viewer).anyone(), *parts)
    picture, panels = shared or (None, ())
    if display.board or display.scene:
        with reading(display.reader(game, viewer, short_names=True)):
            setup = match_state.config.setup
            picture = (
                picture.completed()
                if picture
                else Picture.of(game, setup, position, display.compact)
            )
    if display.panels and not panels:
        with reading(display.reader(game, viewer)):
            panels = _panels(game, position)
    return Shown(picture, panels)


@lru_cache(maxsize=64)
def _shown_to_all(
    match_state: MatchState, anyone: Reader, is_drawn: bool, compact: bool, has_panels: bool
) -> Shown:
    """What has no secret and names no seat is made once for all the readers of a language."""
    game, position = match_state.config.game, visible_position(match_state, SPECTATOR)
    picture, panels = None, []
    with reading(anyone):
        with suppress(NeedsNames):
            setup = match_state.config.setup
            picture = Picture.of(game, setup, position, compact) if is_drawn else None
        with suppress(NeedsNames):
            panels = _panels(game, position) if has_panels else []
    return Shown(picture, panels)


def _panels(game: AnyGame, position: AnyPosition) -> list[Facts]:
    return [told(game.figures(position, seat).items()) for seat in position.all_seats]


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
        for seq, sentences in tell_undoable(match_state, viewer, to_seq):
            view.undoable_moves.add(to_seq=seq, sentences=sentences)
