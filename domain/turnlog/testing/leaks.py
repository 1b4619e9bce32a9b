"""Finds events that give a secret away, by playing each step again in a twin of the match.

A twin differs in one draw, in one seat's choice, or in what is hidden from the viewer. A fact is
suspect if the viewer is sent another form of it in the twin, and that difference ends up in a part
of the state that is still hidden. A card that is rightly shown can look like that too, but it tends
to change the view. So a kind of fact leaks if most of its suspects leave the view as it was.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import NamedTuple

from google.protobuf.message import Message

from turnlog.engine import SPECTATOR, Invalid, Position, Refusal, copy_of
from turnlog.engine.chance import Source, draw
from turnlog.engine.game import AnyGame, AnyPosition, Game
from turnlog.match.display.picture import Picture
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import Play, complete_options, legal_commands, seen_by, set_up
from turnlog.testing.fields import differing_slots, swapped, values_by_field
from turnlog.testing.probes import any_command, expect, looks_to, shown
from turnlog.v1.log_pb2 import Body

COMMANDS, MOST_MATCHES = 300, 12
NOVEL = 6
"""A step gets more twins until each of its kinds of fact has come up this often."""
LEAST_EVIDENCE, MOST_EVIDENCE = 3, 40
TRIES, SWAPS = 12, 4

A_DRAW, A_CHOICE = "one draw", "another seat's choice"
A_SECRET, A_SWAP = "what is hidden", "the places of two hidden items"


def has_secrets(game: AnyGame) -> bool:
    return any(getattr(type(game), name) is not getattr(Game, name) for name in _ABOUT_SECRETS)


_ABOUT_SECRETS = ("view", "redact", "resample", "sample_hidden")


class Move(NamedTuple):
    act: Callable[[Play], None]
    seat: int = 0
    """Who sends a command, or 0 if it is not one."""


class Step(NamedTuple):
    before: AnyPosition
    move: Move
    source: Source
    facts: list[tuple[str, Message]]
    draws: int
    after: AnyPosition
    is_last: bool


def events_keep_secrets(game: AnyGame, seats: int, options: Message | None, seed: int) -> None:
    rng, setup = Random(seed), set_up(game, complete_options(game, options), seats)
    search, left = _Search(game, rng), COMMANDS
    for _ in range(MOST_MATCHES):
        step = search.play(Position(setup, game.messages.State()), Move(Play.begin))
        while left > 0 and not step.is_last:
            left -= 1
            if left % 100 == 50:
                search.play(step.after, Move(_shuffle_unseen))
            step = search.play(step.after, _any_move(game, step.after, rng))
    search.report()


def _shuffle_unseen(play: Play) -> None:
    play.begin(from_position=True, shuffle_unseen=True)


def _any_move(game: AnyGame, position: AnyPosition, rng: Random) -> Move:
    seat, command = any_command(game, position, rng)
    if rng.random() < 0.005 and seat not in game.out_of_play(position):
        return Move(lambda play: play.resign(seat))
    return _sending(game, seat, command)


def _sending(game: AnyGame, seat: int, command: Message) -> Move:
    return Move(lambda play: play.command(seat, command, game.awaited(play.table)), seat)


class _Search:
    def __init__(self, game: AnyGame, rng: Random) -> None:
        self._game, self._rng = game, rng
        self._met: Counter[type[Message]] = Counter()
        self._suspects: dict[tuple[type[Message], str, bool], list[str]] = defaultdict(list)
        """A complaint for each suspect, which is empty if the view changed with it."""

    def play(self, before: AnyPosition, move: Move) -> Step:
        step = self._judged(before, move, partial(draw, self._rng.randbytes(32)))
        kinds = {type(fact) for _, fact in step.facts}
        is_novel = any(self._met[kind] < NOVEL for kind in kinds)
        self._met.update(kinds)
        for trial in range(0 if step.is_last else 8 if is_novel else 1):
            viewer = self._rng.randint(1, before.seats) if self._rng.random() < 0.7 else SPECTATOR
            for cause, twin in self._twins(step, viewer):
                if not twin.is_last and twin.after.state != step.after.state:
                    self._compare(step, twin, cause, viewer, in_depth=trial == 1)
        return step

    def report(self) -> None:
        for complaints in self._suspects.values():
            found = [complaint for complaint in complaints if complaint]
            if len(found) >= LEAST_EVIDENCE and 2 * len(found) > len(complaints):
                raise AssertionError(found[0])

    def _judged(self, before: AnyPosition, move: Move, source: Source) -> Step:
        body, opened = Body(), envelopes(self._game).open_event
        play = Play(self._game, before, body, source)
        move.act(play)
        facts = [(event.rule, opened(event)) for event in body.events]
        return Step(before, move, source, facts, body.draw_count, play.position, bool(play.result))

    def _twins(self, step: Step, viewer: int) -> Iterator[tuple[str, Step]]:
        game, rng, before, seat = self._game, self._rng, step.before, step.move.seat
        for _ in range(min(step.draws, 3)):
            source = partial(_altered, step.source, rng.randrange(step.draws), rng.random())
            yield A_DRAW, self._judged(before, step.move, source)
        if not seat:
            return
        if seat != viewer:
            move = _sending(game, seat, rng.choice(legal_commands(game, before, seat)))
            yield A_CHOICE, self._judged(before, move, step.source)
        for _ in range(TRIES):
            guess = game.resample(before, viewer, rng)
            if twin := self._from_state(step, guess):
                yield A_SECRET, twin
                break
        # A whole new deal also changes any card that the step turns up, and with it the view.
        slots, view = differing_slots(before.state, guess), game.view(before, viewer)
        for _ in range(SWAPS if len(slots) > 1 else 0):
            first = rng.choice(slots)
            second = rng.choice([slot for slot in slots if slot.kind == first.kind])
            other = Position(before, swapped(before.state, first, second), before.resigned)
            twin = self._from_state(step, other.state) if self._is_valid(other) else None
            if twin and twin.facts != step.facts and game.view(other, viewer) == view:
                yield A_SWAP, twin

    def _from_state(self, step: Step, state: Message) -> Step | None:
        """None if the move is refused there, as when the seat no longer has its card."""
        try:
            before = Position(step.before, state, step.before.resigned)
            return self._judged(before, step.move, step.source)
        except Refusal:
            return None

    def _is_valid(self, position: AnyPosition) -> bool:
        try:
            self._game.check(position)
        except Invalid:
            return False
        return True

    def _compare(self, one: Step, twin: Step, cause: str, viewer: int, *, in_depth: bool) -> None:
        game = self._game
        looks_same = game.view(one.after, viewer) == game.view(twin.after, viewer)
        if not looks_same and game.view(one.after, SPECTATOR) == game.view(twin.after, SPECTATOR):
            return  # The viewer's own secrets differ, which says nothing either way.
        if looks_same and in_depth and self._seen(one, viewer) == self._seen(twin, viewer):
            self._require_same_looks(one, twin, viewer)
        hidden: set[str] | None = None
        for index, seen, other in self._differences(one, twin, viewer):
            suspects = self._suspects[type(seen), cause, viewer == SPECTATOR]
            if type(seen) in game.shown_then_hidden or len(suspects) >= MOST_EVIDENCE:
                continue
            hidden = self._hidden_differences(one, twin, viewer) if hidden is None else hidden
            if not hidden:
                return
            place = self._written(one, index, hidden)
            if (
                not place
                and other
                and (cause == A_DRAW or not self._is_private(one, index, viewer))
            ):
                place = _quoted(one, twin, seen, other, hidden, cause)
            if place:
                suspects.append(_complaint(seen, other, cause, viewer, place) if looks_same else "")

    def _seen(self, step: Step, viewer: int) -> list[tuple[int, str, Message]]:
        forms = ((i, r, self._game.redact(fact, viewer)) for i, (r, fact) in enumerate(step.facts))
        return [(index, rule, form) for index, rule, form in forms if form is not None]

    def _differences(
        self, one: Step, twin: Step, viewer: int
    ) -> Iterator[tuple[int, Message, Message | None]]:
        """Each fact that the viewer gets in another form in the twin, or not at all."""
        own, others = self._seen(one, viewer), self._seen(twin, viewer)
        kinds = [type(form) for _, _, form in others]
        if kinds == [type(form) for _, _, form in own]:
            for (index, rule, form), (_, other_rule, other) in zip(own, others, strict=True):
                if (rule, form) != (other_rule, other):
                    yield index, form, other
        else:
            yield from ((index, form, None) for index, _, form in own if type(form) not in kinds)

    def _hidden_differences(self, one: Step, twin: Step, viewer: int) -> set[str]:
        """The fields in which the twins end up differing, and that the viewer may not know."""
        own, other = values_by_field(one.after.state), values_by_field(twin.after.state)
        guesses = [
            values_by_field(self._game.resample(one.after, viewer, self._rng)) for _ in range(4)
        ]
        return {
            place
            for place, values in own.items()
            if values != other[place] and any(values != guess[place] for guess in guesses)
        }

    def _written(self, step: Step, index: int, hidden: set[str]) -> str:
        """The hidden field that the fact adds to, or puts in a new order."""
        state = copy_of(step.before.state)
        for _, fact in step.facts[:index]:
            self._game.evolve(state, fact)
        before = values_by_field(state)
        self._game.evolve(state, step.facts[index][1])
        after = values_by_field(state)
        for place in sorted(hidden):
            old, new = before[place], after[place]
            if Counter(new) - Counter(old) or (len(new) == len(old) and new != old):
                return place
        return ""

    def _is_private(self, step: Step, index: int, viewer: int) -> bool:
        """Whether the viewer may be getting a look that it has earned, as at a rival's card."""
        fact, redact = step.facts[index][1], self._game.redact
        others = (redact(fact, seat) for seat in step.before.all_seats)
        is_singled_out = any(form != redact(fact, viewer) for form in others)
        return viewer != SPECTATOR and (viewer == step.move.seat or is_singled_out)

    def _require_same_looks(self, one: Step, twin: Step, viewer: int) -> None:
        """Each is judged once more just before it is shown, in case the game keeps a note of it."""
        game, looks = self._game, []
        for step in (one, twin):
            self._judged(step.before, step.move, step.source)
            facts = [form for _, _, form in self._seen(step, viewer)]
            told = [(game.describe(step.after, f), [*game.explain(step.after, f)]) for f in facts]
            seen = seen_by(game, step.after, viewer)
            paths = Picture.of(game, step.after, seen, False).paths(game, seen, facts)
            of_facts = {"`describe` or `explain`": told, "`paths`": paths}
            looks.append(of_facts | looks_to(game, step.after, viewer))
        for source, look in looks[0].items():
            expect(
                look == looks[1][source],
                f"{source} tells {_name(viewer)} a secret: it differs between two matches with the "
                "same view and the same events. It may use only what it is handed.",
            )


def _quoted(
    one: Step, twin: Step, seen: Message, other: Message, hidden: set[str], cause: str
) -> str:
    """The hidden field that holds the values in which the two forms of a fact differ."""
    told, other_told = values_by_field(seen), values_by_field(other)
    pairs = [pair for name in told for pair in zip(told[name], other_told[name], strict=False)]
    before, own, others = (values_by_field(p.state) for p in (one.before, one.after, twin.after))
    for place in sorted(hidden):
        is_dealt_anew = cause != A_DRAW and one.draws and before[place] != own[place]
        holds_them = any(a != b and a in own[place] and b in others[place] for a, b in pairs)
        if holds_them and not is_dealt_anew:
            return place
    return ""


def _altered(source: Source, which: int, luck: float, n: int, sides: int) -> int:
    value = source(n, sides)
    return (value + int(luck * (sides - 1))) % sides + 1 if n == which else value


def _name(viewer: int) -> str:
    return f"seat {viewer}" if viewer else "a spectator"


def _complaint(seen: Message, other: Message | None, cause: str, viewer: int, place: str) -> str:
    kind = type(seen).__name__
    return (
        f"{kind} tells {_name(viewer)} a secret, which `view` hides in the state's `{place}`. "
        f"Two matches that differ only in {cause} give that viewer the same view, yet one sends it "
        f"{shown(seen)} and the other {shown(other) if other else 'no such event'}. "
        f"Blank the secret in `redact`. If the rules show it, list {kind} in `shown_then_hidden`."
    )
