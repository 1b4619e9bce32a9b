"""The suite that every game must pass, over seeded play at every seat count and option.

@pytest.mark.parametrize("case", conformance_cases(MyGame()), ids=str)
def test_conformance(case):
    case.run()

It checks that:

- every listed command is accepted, and any other is refused with a rule of the rulebook;
- the invariants hold, and folding the events gives the live state;
- matches that differ only in a secret give whoever may not know it the same view, events,
  sentences, questions, pictures, forms and refusals, from the deal on;
- the parts of a scene that were sent so far add up to the whole board;
- each command gives the same facts when it is decided again, and no rule calls the clock or
  `random`;
- the game's records verify in other processes, whose sets and maps have another order;
- some seat can always move, and a match of defaults, or of first legal commands, ends;
- resigning works at any moment, and never wins;
- a seat that sends only side commands, or keeps going on vacation, forfeits on time, and makes no
  other seat forfeit;
- whatever damaged position or options the game accepts can be played.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from google.protobuf.message import Message

from turnlog.engine import Game, Invalid
from turnlog.engine.errors import GameFault
from turnlog.engine.game import AnyGame
from turnlog.match.gameplay.play import complete_options, set_up
from turnlog.match.gameplay.versions import game_rules
from turnlog.testing import probes
from turnlog.testing.determinism import records_verify_anywhere
from turnlog.testing.front_end import scenes_add_up
from turnlog.testing.leaks import events_keep_secrets, has_secrets
from turnlog.testing.mutation import mutated, words_in
from turnlog.testing.probes import expect
from turnlog.testing.records import old_records_verify
from turnlog.testing.scenario import Answer, Scenario
from turnlog.testing.stalling import a_staller_forfeits_alone

MIXED_COMMANDS = 600
PROBE_EVERY = 40
LONGEST_MATCH = 200_000


@dataclass(frozen=True)
class Case:
    name: str
    check: Callable[[], None]

    def __str__(self) -> str:
        return self.name

    def run(self) -> None:
        try:
            self.check()
        except Exception as error:
            error.add_note(f"The case's name holds its seed. Repeat it: pytest -k {self.name}")
            raise


def conformance_cases(
    game: AnyGame, seeds: range = range(1), *, records: Path | None = None
) -> list[Case]:
    """Every check of a game, each under a name that repeats it exactly.

    `records` is a folder for the suite to keep records in, and to verify them from ever after.
    """
    cases = [
        Case(f"{game.id}-rulebook", partial(options_are_documented_and_covered, game)),
        Case(f"{game.id}-damaged_options", partial(damaged_options_are_refused_or_playable, game)),
    ]
    cases += [
        Case(
            f"{game.id}-mixed_play-version{version}-seed{seed}",
            partial(mixed_play, game, game_rules(game, version).seats[0], None, seed, version),
        )
        for version in range(1, game.rules_version)
        for seed in seeds
    ]
    tables = []
    for seats in game.seats:
        numbered = list(enumerate([None, *game.variants(seats)]))
        if len(numbered) > 1 and _needs_an_option(game, seats):
            del numbered[0]
        for number, options in numbered:
            checks: list[Callable[..., None]] = [mixed_play]
            plainest = number == numbered[0][0]
            if plainest or seats == game.seats[0]:
                checks += [
                    defaults_end_the_match,
                    first_commands_end_the_match,
                    a_staller_forfeits_alone,
                ]
            if plainest:
                checks.append(resigning_ends_the_match)
            if seats == game.seats[0] or (plainest and seats == game.seats[-1]):
                tables.append((seats, options))
                checks += [events_keep_secrets] if has_secrets(game) else []
                checks += [scenes_add_up] if plainest or number == numbered[-1][0] else []
            cases += [
                Case(
                    f"{game.id}-{check.__name__}-{seats}seats-options{number}-seed{seed}",
                    partial(check, game, seats, options, seed * 1000 + seats * 100 + number),
                )
                for check in checks
                for seed in seeds
            ]
    cases.append(Case(f"{game.id}-determinism", partial(records_verify_anywhere, game, tables)))
    if records is not None:
        check = partial(old_records_verify, game, tables, Path(records))
        cases.append(Case(f"{game.id}-old_records", check))
    return cases


def _needs_an_option(game: AnyGame, seats: int) -> bool:
    """Whether the default options, good for some seat count, are refused for this one.

    The first variant for that count then gets every check in their place.
    """

    def refused(count: int) -> bool:
        try:
            set_up(game, complete_options(game), count)
        except (Invalid, GameFault) as error:
            return isinstance(error, Invalid)
        return False

    return refused(seats) and not all(map(refused, game.seats))


def options_are_documented_and_covered(game: AnyGame) -> None:
    fields = game.messages.Options.DESCRIPTOR.fields
    names = {field.name for field in fields}
    expect(names == game.rulebook.options.keys(), f"the rulebook must describe exactly {names}")
    variants = [options for seats in game.seats for options in game.variants(seats)]
    for field in fields:
        values = [v for options in variants for f, v in options.ListFields() if f is field]
        expect(values, f"no variant sets the option {field.name}")
        if field.enum_type is not None and not field.is_repeated:
            for value in field.enum_type.values[1:]:
                expect(value.number in values, f"no variant sets {value.name}")


def mixed_play(
    game: AnyGame, seats: int, options: Message | None, seed: int, rules_version: int = 0
) -> None:
    """Play the bot's moves, random moves, side commands and timeouts, probing on the way."""
    rng = Random(seed)
    table = Scenario(game, seats, options, seed=seed, strict=False, rules_version=rules_version)
    game = table.game
    again = Scenario(game, seats, options, seed=seed, strict=False, rules_version=rules_version)
    probes.require_same_twice(game.id, "`setup`", again.opening, table.opening)
    words = sorted({*words_in(table.position.options), *words_in(table.state)})
    sent: list[Message] = []
    folded = game.messages.State()
    probed_kinds: set[tuple[str, bool]] = set()
    had_secrets = False
    answer = table.opening
    for number in range(MIXED_COMMANDS):
        for fact in answer.facts:
            game.evolve(folded, fact)
        expect(folded == table.state, "folding the events does not give the live state")
        game.check(table.position)
        probes.facts_can_be_told(table, answer)
        if table.result:
            _check_result(table)
            break
        probes.someone_can_move(table)
        kinds = {(decision.kind, len(table.decisions) > 1) for decision in table.decisions}
        in_depth = kinds - probed_kinds or rng.randrange(PROBE_EVERY) == 0
        if in_depth:
            probed_kinds |= kinds
            probes.listed_commands_are_accepted(table, rng)
            probes.bots_can_look_ahead(table, rng)
            probes.other_commands_are_refused(table, rng, words)
            probes.damaged_position_is_refused_or_playable(table, rng, words)
        if in_depth or number < PROBE_EVERY:
            had_secrets |= probes.secrets_stay_hidden(table, rng, words, sent)
        seat, command = probes.any_command(game, table.position, rng)
        sent.append(command)
        answer = probes.decided_twice(table, seat, command)
    probes.table_can_be_shown(table, rng)
    hides = type(game).view is not Game.view
    expect(had_secrets or not hides, "the game has a `view`, but `sample_hidden` varied no secret")


def _any_move(table: Scenario, rng: Random) -> Answer:
    return table.play(*probes.any_command(table.game, table.position, rng))


def _check_result(table: Scenario) -> None:
    result, resigned = table.result, table.position.resigned
    assert result is not None
    expect(probes.is_rule(table.game, result.rule), f"{result.rule} is not in the rulebook")
    expect(not set(result.winners) & set(resigned), "a seat that resigned has won")
    outcome = table.game.outcome(table.position)
    if outcome is not None and outcome.has_winner:
        stayed = [r for seat, r in enumerate(outcome.ranks, start=1) if seat not in resigned]
        expect(1 in stayed, "the game's own outcome gives the win to a seat that resigned")


def _play_out(table: Scenario, move: Callable[[int], object], how: str) -> None:
    for _ in range(LONGEST_MATCH):
        decisions = table.decisions
        if not decisions:
            table.game.check(table.position)
            _check_result(table)
            return
        move(decisions[0].seat)
    raise AssertionError(f"{how} did not end the match in {LONGEST_MATCH:,} commands")


def defaults_end_the_match(game: AnyGame, seats: int, options: Message | None, seed: int) -> None:
    table = Scenario(game, seats, options, seed=seed, strict=False)
    probes.play_at_random(table, Random(seed), commands=40)
    _play_out(table, table.time_out, "default commands")


def first_commands_end_the_match(
    game: AnyGame, seats: int, options: Message | None, seed: int
) -> None:
    table = Scenario(game, seats, options, seed=seed, strict=False)
    _play_out(
        table, lambda seat: table.play(seat, table.legal(seat)[0]), "the first legal commands"
    )


def resigning_ends_the_match(game: AnyGame, seats: int, options: Message | None, seed: int) -> None:
    """Seats resign one by one, at any moment, and the others play on until one is left."""
    rng = Random(seed)
    for match in range(4):
        table = Scenario(game, seats, options, seed=seed * 10 + match)
        while table.result is None:
            for _ in range(rng.randrange(40)):
                if table.result is None:
                    probes.facts_can_be_told(table, _any_move(table, rng))
            if table.result is None:
                seat = rng.choice(probes.playing_seats(table))
                answer = table.resign(seat)
                awaited = any(decision.seat == seat for decision in table.decisions)
                expect(not awaited, f"seat {seat} could not resign: {answer.refusal}")
                probes.facts_can_be_told(table, answer)
        _check_result(table)


def damaged_options_are_refused_or_playable(game: AnyGame) -> None:
    """A caller's options and board are either refused with a place, or safe to play."""
    rng = Random(0)
    whole = complete_options(game)
    words = words_in(whole)
    for seed in range(120):
        seats = rng.choice(game.seats)
        options = mutated(whole if seed % 3 else game.messages.Options(), rng, words)
        try:
            set_up(game, complete_options(game, options), seats)
        except Invalid:
            continue
        try:
            table = Scenario(game, seats, options, seed=seed, strict=False)
            probes.play_at_random(table, rng, commands=60)
            table.game.check(table.position)
            probes.table_can_be_shown(table, rng)
        except Exception as error:
            error.add_note(f"`prepare` accepted these options, which cannot be played:\n{options}")
            raise
