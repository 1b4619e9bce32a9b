"""Given a position, when a seat sends a command, then these facts or this refusal."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from google.protobuf.message import Message

from turnlog.engine import Position, Refusal
from turnlog.engine.chance import Dice, Source, dice_key, draw
from turnlog.engine.errors import GameFault
from turnlog.engine.game import AnyGame, AnyPosition, Awaited
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import Play, complete_options, legal_commands, set_up
from turnlog.match.gameplay.results import result_of
from turnlog.match.gameplay.versions import game_rules
from turnlog.v1.log_pb2 import Body, Result

M = TypeVar("M", bound=Message)

Decks = Sequence[Sequence[Any]]
"""For each call of `dice.shuffled` in turn, the items that come first. The rest stay random."""


@dataclass(frozen=True)
class Answer:
    """What the referee made of one command."""

    facts: list[Message] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    """The rule behind each fact."""
    refusal: Refusal | None = None

    @property
    def refused_by(self) -> str | None:
        """The id of the rule that refused the command, or None if it was accepted."""
        return self.refusal.rule if self.refusal else None

    def of(self, kind: type[M]) -> list[M]:
        """The facts of one kind."""
        return [fact for fact in self.facts if isinstance(fact, kind)]


class Scenario:
    """A table with no server and no log, judged by the same code as a real match.

    Change `state` freely to arrange a position. With `strict`, the game's invariants are
    checked before and after every command, so a test cannot rest on an impossible one.
    """

    def __init__(
        self,
        game: AnyGame,
        seats: int,
        options: Message | None = None,
        *,
        seed: int = 0,
        dice: Sequence[int] = (),
        strict: bool = True,
        rules_version: int = 0,
        decks: Decks = (),
    ) -> None:
        rules_version = rules_version or game.rules_version
        self.game = game = game_rules(game, rules_version)
        self.strict = strict
        setup = set_up(game, complete_options(game, options), seats, rules_version)
        self.position: AnyPosition = Position(setup, game.messages.State())
        self._source = partial(draw, dice_key("scenario", str(seed).encode(), ()))
        self._draws = 0
        self.opening = self._step(Play.begin, dice, decks)
        """The facts of the setup."""

    @property
    def state(self) -> Any:
        """The referee's state. Each accepted command replaces it, so do not keep it."""
        return self.position.state

    @property
    def result(self) -> Result | None:
        return result_of(self.game, self.position)

    @property
    def decisions(self) -> Sequence[Awaited]:
        return () if self.result else self.game.awaited(self.position)

    @property
    def awaited(self) -> list[tuple[int, str]]:
        """Each open decision as (seat, kind)."""
        return [(decision.seat, decision.kind) for decision in self.decisions]

    def legal(self, seat: int) -> list[Message]:
        return legal_commands(self.game, self.position, seat)

    def view(self, viewer: int) -> Any:
        return self.game.view(self.position, viewer)

    def when(
        self, seat: int, command: Message, dice: Sequence[int] = (), decks: Decks = ()
    ) -> Answer:
        """Send a command. It must roll exactly any `dice` given, and shuffle any `decks`."""
        return self._judge(lambda play: play.command(seat, command, self.decisions), dice, decks)

    def play(
        self, seat: int, command: Message, dice: Sequence[int] = (), decks: Decks = ()
    ) -> Answer:
        """Send a command that must be accepted."""
        return _accepted(self.when(seat, command, dice, decks))

    def time_out(self, seat: int | None = None, dice: Sequence[int] = ()) -> Answer:
        """Send one default command for `seat`, or for the first seat awaited."""
        seat = seat or self.decisions[0].seat
        return self.play(seat, self.game.default(self.position, seat), dice)

    def resign(self, seat: int, dice: Sequence[int] = ()) -> Answer:
        return self._judge(lambda play: play.resign(seat), dice)

    def _judge(self, act: Callable[[Play], None], dice: Sequence[int], decks: Decks = ()) -> Answer:
        if self.strict:
            self.game.check(self.position)
        if self.result:
            return Answer(refusal=Refusal("GEN-2", "The match is over."))
        try:
            return self._step(act, dice, decks)
        except Refusal as refusal:
            return Answer(refusal=refusal)

    def _step(self, act: Callable[[Play], None], dice: Sequence[int], decks: Decks = ()) -> Answer:
        body = Body(dice=dice, draw_count=self._draws)
        play = Play(self.game, self.position, body, self._source)
        unused = list(decks)
        if unused:
            play.table.dice = _StackedDice(body, self._source, self.game.die_sides, unused)
        act(play)
        if unused:
            raise ValueError(f"No shuffle came for the deck that begins {list(unused[0])}.")
        self.position, self._draws = play.position, body.draw_count
        if self.strict:
            self.game.check(self.position)
        facts = [envelopes(self.game).open_event(event) for event in body.events]
        return Answer(facts, [event.rule for event in body.events])


class _StackedDice(Dice):
    __slots__ = ("_tops",)

    def __init__(self, body: Body, source: Source, sides: int, tops: list[Sequence[Any]]) -> None:
        super().__init__(body, source, sides)
        self._tops = tops

    def shuffled(self, items: Iterable[Any]) -> list[Any]:
        cards, top = super().shuffled(items), self._tops.pop(0) if self._tops else ()
        for card in top:
            if card not in cards:
                raise GameFault(f"The deck has no {card!r} left to put on top.")
            cards.remove(card)
        return [*top, *cards]


def _accepted(answer: Answer) -> Answer:
    if answer.refusal:
        raise answer.refusal
    return answer


def given(
    game: AnyGame,
    *facts: Message,
    seats: int = 0,
    options: Message | None = None,
    seed: int = 0,
    dice: Sequence[int] = (),
    rules_version: int = 0,
    decks: Decks = (),
) -> Scenario:
    """A new match, with `facts` applied after its setup. `dice` are for the setup's own rolls.

    `decks` stacks the setup's shuffles: for each in turn, the cards that it puts first.
    It is judged by the game's latest rules, unless `rules_version` names earlier ones.
    """
    scenario = Scenario(
        game,
        seats or game.seats[0],
        options,
        seed=seed,
        dice=dice,
        rules_version=rules_version,
        decks=decks,
    )
    for fact in facts:
        scenario.game.evolve(scenario.state, fact)
    return scenario
