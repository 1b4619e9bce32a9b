"""Plays a match as a front end would follow it, from scenes that hold only what has changed."""

import re
from collections.abc import Iterator
from random import Random
from xml.etree import ElementTree

from google.protobuf.message import Message

from turnlog.engine import SPECTATOR, copy_of, is_plain
from turnlog.engine.game import AnyGame
from turnlog.match.aggregate import Match
from turnlog.match.display import Display
from turnlog.match.display.front_end import Screen
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import OPERATOR, SEAT, Action
from turnlog.match.model.state import MatchState
from turnlog.match.views import fill_own_view
from turnlog.testing.probes import any_command, expect
from turnlog.v1 import display_pb2 as pb
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import View

COMMANDS = 150
PHONE_WIDTH, LEAST_TEXT = 390, 11
NAMES = tuple(f"<Ana&{seat}>" for seat in range(1, 33))
EVERYTHING = Display(forms=True, seat_names=NAMES, scene=True, questions=True, panels=True)


def played_states(
    game: AnyGame, seats: int, options: Message | None, seed: int, commands: int = COMMANDS
) -> Iterator[MatchState]:
    """From the start of a match of mixed play, to its end. It is called off if it lasts."""
    rng, terms = Random(seed), log.Created(seats=seats)
    if options is not None:
        envelopes(game).wrap(options, terms.options)
    match = Match.create(game, "match", terms, seed=rng.randbytes(32), time=0, salt=bytes(16))
    for seat in range(1, seats + 1):
        match.append(Action(SEAT, log.Joined(seat=seat), seat), 0, bytes(16))
    yield match.append(Action(OPERATOR, log.Started()), 0, bytes(16))
    for _ in range(commands):
        seat, command = any_command(game, match.head.position, rng)
        yield match.append(
            Action.sending(SEAT, seat, envelopes(game).command(command)), 0, bytes(16)
        )
        if match.head.is_over:
            return
    yield match.append(Action(OPERATOR, log.Aborted()), 0, bytes(16))


class HeldScene:
    """What a front end holds, if it follows display.proto."""

    def __init__(self) -> None:
        self.backdrop = ""
        self.parts: dict[str, pb.Part] = {}
        self.places: dict[str, pb.Place] = {}
        self.panels: dict[int, list[pb.Fact]] = {}

    def take(self, view: View) -> None:
        scene = view.scene
        if scene.is_whole:
            self.backdrop, self.parts, self.places = scene.backdrop, {}, {}
        for part in map(copy_of, scene.parts):
            part.ClearField("path")
            part.svg = part.svg if part.HasField("svg") else self.parts[part.key].svg
            self.parts[part.key] = part
        self.places |= {place.key: place for place in scene.places}
        for key in scene.removed_parts:
            del self.parts[key]
        for key in scene.removed_places:
            del self.places[key]
        self.panels |= {panel.seat: list(panel.facts) for panel in view.panels}

    def svg(self) -> ElementTree.Element:
        shapes = "".join(part.svg for part in self.parts.values())
        return ElementTree.fromstring(f"<svg>{self.backdrop}{shapes}</svg>")


def scenes_add_up(game: AnyGame, seats: int, options: Message | None, seed: int) -> None:
    displays = [EVERYTHING]
    if game.optional_parts.compact_drawing is not None:
        displays.append(EVERYTHING._replace(compact=True))
    watchers = [
        (viewer, each, HeldScene(), Screen())
        for viewer, each in zip((1, seats), displays, strict=False)
    ]
    watchers.append((SPECTATOR, displays[-1], HeldScene(), Screen()))
    for state in played_states(game, seats, options, seed):
        for viewer, display, held, screen in watchers:
            held.take(view := fill_own_view(View(), state, viewer, False, display, screen))
            _check_words(view, state)
            if state.seq % 5 == 0 or state.is_over:
                _check_whole(held, fill_own_view(View(), state, viewer, False, display), display)


def _check_words(view: View, state: MatchState) -> None:
    asked = [question.seat for question in view.questions if question.text]
    expect(asked == [d.seat for d in state.header.awaited], "a decision has no `question`")
    labels = [action.label for action in view.actions]
    expect(all(labels), "a legal command has no label")
    for text in (*labels, *(question.text for question in view.questions)):
        expect(is_plain(text), f"{text!r} is not one line")


def _check_whole(held: HeldScene, view: View, display: Display) -> None:
    whole = HeldScene()
    whole.take(view)
    expect(
        vars(held) == vars(whole),
        "the parts sent so far do not add up to the whole board. A piece, a part or a place "
        "must use nothing but its arguments, and `draw_board` nothing but the setup.",
    )
    drawn = whole.svg()
    for text in drawn.iter("text") if display.compact else ():
        size = float(re.sub(r"[^\d.]", "", text.get("font-size", "0")))
        pixels = size * PHONE_WIDTH / view.scene.width
        expect(pixels >= LEAST_TEXT, f"{text.text!r} is only {pixels:.1f} px high on a phone")
