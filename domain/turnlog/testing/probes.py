"""The checks that the conformance suite makes on a single position."""

from collections.abc import Sequence
from copy import copy
from functools import reduce
from random import Random
from typing import Any
from xml.etree import ElementTree

from google.protobuf.message import Message

from turnlog.engine import SPECTATOR, Canvas, Invalid, Position, Wide, copy_of
from turnlog.engine.game import AnyGame, AnyPosition
from turnlog.engine.rulebook import GENERAL
from turnlog.engine.text import is_plain
from turnlog.match.bots import bot_command
from turnlog.match.display.forms import fill_form, forms_for
from turnlog.match.display.picture import Picture
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import check_position, legal_commands, seen_by
from turnlog.match.model.seat_terms import minds_its_secrets
from turnlog.match.rules.forced import only_answer
from turnlog.testing.mutation import mutated
from turnlog.testing.scenario import Answer, Scenario
from turnlog.v1.display_pb2 import Form
from turnlog.v1.log_pb2 import BOT_RANDOM, BOT_STANDARD

MOST_TRIED = 25


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise AssertionError(complaint)


def is_rule(game: AnyGame, rule: str) -> bool:
    return rule in game.rulebook.rules or rule in GENERAL.rules


def shown(command: Message) -> str:
    return f"{type(command).__name__}({' '.join(str(command).split())})"


def playing_seats(table: Scenario) -> list[int]:
    return [seat for seat in table.position.all_seats if seat not in table.position.resigned]


def any_command(game: AnyGame, position: AnyPosition, rng: Random) -> tuple[int, Message]:
    """A seat and its command: the bot's, a random one, a default or a side command."""
    luck = rng.random()
    bystander = rng.choice([seat for seat in position.all_seats if seat not in position.resigned])
    if luck < 0.08 and (commands := legal_commands(game, position, bystander)):
        return bystander, rng.choice(commands)
    seat = rng.choice(game.awaited(position)).seat
    if luck < 0.14:
        return seat, game.default(position, seat)
    return seat, bot_command(game, position, seat, BOT_RANDOM if luck < 0.45 else BOT_STANDARD, rng)


def require_same_twice(game: str, what: str, one: object, other: object) -> None:
    expect(
        one == other,
        f"{what} gave two answers to one question, so no record of {game} would verify. Take "
        "chance only from `table.dice`, never from `random`, and read no clock or global.",
    )


def decided_twice(table: Scenario, seat: int, command: Message) -> Answer:
    """Play a command, and see that the same position and dice give the same again."""
    trial, game = copy(table), table.game
    if (asked := table.decisions[0].seat) == seat:
        defaults = (game.default(table.position, asked) for _ in range(2))
        require_same_twice(game.id, "`default`", *defaults)
    first, answer = trial.play(seat, command), table.play(seat, command)
    require_same_twice(game.id, f"`decide`, for {shown(command)},", first, answer)
    require_same_twice(game.id, "`evolve`", trial.state, table.state)
    require_same_twice(game.id, "`outcome` or `seat_scores`", trial.result, table.result)
    return answer


def attempt(table: Scenario, seat: int, command: Message) -> Answer:
    """Try a command without changing the table."""
    trial = copy(table)
    trial.strict = False
    answer = trial.when(seat, command)
    if answer.refusal is None:
        table.game.check(trial.position)
    return answer


def someone_can_move(table: Scenario) -> None:
    game, decisions = table.game, table.decisions
    seats = [decision.seat for decision in decisions]
    expect(decisions and len(set(seats)) == len(seats), f"the seats awaited are {seats}")
    for decision in decisions:
        kind = decision.kind
        expect(kind in game.rulebook.decisions, f"the rulebook lacks the decision {kind!r}")
        expect(table.legal(decision.seat), f"seat {decision.seat} has no legal command in {kind}")
        default = game.default(table.position, decision.seat)
        refusal = attempt(table, decision.seat, default).refusal
        expect(refusal is None, f"the default {shown(default)} was refused: {refusal}")


def listed_commands_are_accepted(table: Scenario, rng: Random) -> None:
    for seat in playing_seats(table):
        choices = list(table.game.legal(table.position, seat))
        for choice in rng.sample(choices, min(len(choices), MOST_TRIED)):
            for command in _forms_of(choice):
                refusal = attempt(table, seat, command).refusal
                expect(refusal is None, f"seat {seat} was offered {shown(command)}: {refusal}")
                expect(table.game.label(table.position, command), f"{shown(command)} has no label")


def _forms_of(choice: Message | Wide) -> list[Message]:
    if not isinstance(choice, Wide):
        return [choice]
    forms = [choice.example]
    for bound in choice.bounds:
        *outer, name = bound.field.split(".")
        for value in (bound.minimum, bound.maximum):
            forms.append(copy_of(choice.example))
            setattr(reduce(getattr, outer, forms[-1]), name, value)
    return forms


def other_commands_are_refused(table: Scenario, rng: Random, words: list[str]) -> None:
    game = table.game
    listed = {seat: table.legal(seat) for seat in playing_seats(table)}
    offered = [command for commands in listed.values() for command in commands]
    blank = [kind() for kind in envelopes(game).command_fields]
    near = [mutated(rng.choice(offered), rng, words) for _ in range(8)]
    wild = [mutated(mutated(rng.choice(blank), rng, words), rng, words) for _ in range(8)]
    before = copy_of(table.state)
    for command in [*blank, *near, *wild, rng.choice(offered)]:
        for seat in {rng.choice(table.decisions).seat, rng.choice(list(listed))}:
            refusal = attempt(table, seat, command).refusal
            if refusal is None:
                unlisted = command not in listed[seat] and type(command) not in game.open_ended
                expect(not unlisted, f"seat {seat}'s {shown(command)} is legal but not listed")
            else:
                expect(is_rule(game, refusal.rule), f"{refusal.rule} is not in the rulebook")
                expect(is_plain(refusal.message), f"{refusal.rule} echoes raw text")
    expect(table.state == before, "trying commands changed the state")


def secrets_stay_hidden(
    table: Scenario, rng: Random, words: list[str], commands: Sequence[Message] = ()
) -> bool:
    """Returns whether the position had any secret to vary. Seats try some of the `commands`."""
    game, varied = table.game, False
    for viewer in (SPECTATOR, *playing_seats(table)):
        twin = copy(table)
        twin.position = Position(
            table.position, game.resample(table.position, viewer, rng), table.position.resigned
        )
        varied |= twin.state != table.state
        game.check(twin.position)
        expect(
            twin.view(viewer) == table.view(viewer),
            f"viewer {viewer} can see a secret: `view` shows something that `resample` or "
            "`sample_hidden` varies. Blank it in `view`, or leave it alone if it is public.",
        )
        expect(twin.decisions == table.decisions, "who is awaited depends on a secret")
        same_standing = game.standing(twin.position) == game.standing(table.position)
        expect(same_standing, "the standing depends on a secret")
        for name in ("offered", "interruption", "out_of_play"):
            same = getattr(game, name)(twin.position) == getattr(game, name)(table.position)
            expect(same, f"`{name}` depends on a secret, and everyone is told its answer")
        if viewer != SPECTATOR and twin.state != table.state:
            _seat_cannot_tell(table, twin, viewer, rng, words, commands)
    return varied


def _seat_cannot_tell(
    table: Scenario,
    twin: Scenario,
    seat: int,
    rng: Random,
    words: list[str],
    commands: Sequence[Message],
) -> None:
    game, view = table.game, seen_by(table.game, table.position, seat)
    listed = table.legal(seat)
    same = listed == twin.legal(seat) == legal_commands(game, view, seat)
    expect(same, f"seat {seat}'s legal commands depend on a secret")
    if any(decision.seat == seat for decision in table.decisions):
        same = game.default(table.position, seat) == game.default(view, seat)
        expect(same, f"seat {seat}'s default depends on a secret")
    blank = [kind() for kind in envelopes(game).command_fields]
    guesses = [mutated(rng.choice(blank + listed), rng, words) for _ in range(4)]
    guesses += [rng.choice(commands) for _ in range(2) if commands]
    for command in guesses:
        one, other = attempt(table, seat, command).refusal, attempt(twin, seat, command).refusal
        expect(
            str(one) == str(other),
            f"refusing {shown(command)} tells a secret: seat {seat} gets {one}, or with other "
            f"hidden cards {other}. Refuse only for what the seat can see.",
        )


def bots_can_look_ahead(table: Scenario, rng: Random) -> None:
    game, seat = table.game, rng.choice(table.decisions).seat
    view = seen_by(game, table.position, seat)
    command = game.random_command(view, seat, rng)
    expect(
        command in table.legal(seat), f"`random_command` gave {shown(command)}, not a listed one"
    )
    if not minds_its_secrets(game, "sample_hidden"):
        return
    seen = copy_of(view.state)
    guess = Position(view, game.sample_hidden(view, seat, rng), view.resigned)
    expect(view.state == seen, "`sample_hidden` changed its position. Fill in a `copy_of` it.")
    try:
        game.check(guess)
    except Invalid as fault:
        raise AssertionError(f"`sample_hidden` gave an impossible state: {fault}") from None
    expect(game.view(guess, seat) == seen, f"`sample_hidden` changed what seat {seat} can see")


def looks_to(game: AnyGame, position: AnyPosition, viewer: int) -> dict[str, object]:
    """All that is made of a viewer's view, by the function that makes it."""
    seen = seen_by(game, position, viewer)
    legal = list(game.legal(seen, viewer)) if viewer and viewer not in seen.resigned else []
    commands = [choice.example if isinstance(choice, Wide) else choice for choice in legal]
    forms = forms_for(game, seen, viewer, legal) if legal else []
    return {
        "`show`": game.show(seen),
        "`figures`": [dict(game.figures(seen, seat)) for seat in seen.all_seats],
        "`legal`": commands,
        "`label`": [game.label(seen, command) for command in commands],
        "`action`": [game.action(seen, viewer, command) for command in commands],
        "`question`": [game.question(seen, d.seat, d.kind) for d in game.awaited(position)],
        "`forms`": [_filled(game, form, legal) for form in forms],
        "`draw` or `area`": [
            _drawn(game, position, seen, viewer, commands, forms, compact)
            for compact in {False, game.optional_parts.compact_drawing is not None}
        ],
    }


def _drawn(
    game: AnyGame,
    setup: AnyPosition,
    seen: AnyPosition,
    viewer: int,
    commands: list[Message],
    forms: Any,
    compact: bool,
) -> object:
    picture = Picture.of(game, setup, seen, compact)
    cards = {key: at.describe(*at.arguments) for key, at in picture.canvas.places.items()}
    return picture.svg(picture.targets(game, seen, viewer, commands, forms)), cards


def _filled(game: AnyGame, form: Any, legal: list[Message | Wide]) -> Form:
    fill_form(filled := Form(), game, form, legal)
    return filled


def facts_can_be_told(table: Scenario, answer: Answer) -> None:
    game = table.game
    for rule, fact in zip(answer.rules, answer.facts, strict=True):
        expect(is_rule(game, rule), f"{shown(fact)} cites {rule}, which is not in the rulebook")
        seen = (game.redact(fact, viewer) for viewer in (SPECTATOR, *table.position.all_seats))
        for form in [fact, *(form for form in seen if form is not None and form is not fact)]:
            sentence = game.describe(table.position, form)
            expect(is_plain(sentence), f"{shown(form)} is not told in one line")
            for step in game.explain(table.position, form):
                expect(is_rule(game, step.rule), f"the working cites {step.rule}")


def table_can_be_shown(table: Scenario, rng: Random) -> None:
    game, seats = table.game, table.position.seats
    for position in (table.position, seen_by(game, table.position, rng.randint(SPECTATOR, seats))):
        expect(game.show(position), "`show` is empty")
        expect(len(game.standing(position)) == seats, "`standing` needs one number per seat")
        expect(game.figures(position, rng.randint(1, seats)), "`figures` is empty")
        canvas: Canvas = game.draw_board(position)
        game.draw(position, canvas)
        ElementTree.fromstring(canvas.svg())
    for decision in table.decisions:
        looks_to(game, table.position, decision.seat)
        if (answer := only_answer(game, table.position, decision)) is not None:
            seat, own = decision.seat, seen_by(game, table.position, decision.seat)
            answers = [
                c for c in legal_commands(game, own, seat) if not game.is_side_command(own, seat, c)
            ]
            expect(
                answers == [answer], "`has_public_answers` is true, but the seat has other answers"
            )
            is_costly = game.action(own, seat, answer).confirmation
            expect(not is_costly, f"{shown(answer)} needs confirming, so list it in `never_forced`")


def damaged_position_is_refused_or_playable(table: Scenario, rng: Random, words: list[str]) -> None:
    """Whatever `check` lets through is played, so it must not let through what breaks the rules."""
    check_position(table.game, table.position)
    for _ in range(6):
        trial = copy(table)
        trial.strict = False
        state = mutated(table.state, rng, words)
        trial.position = Position(table.position, state, table.position.resigned)
        try:
            check_position(table.game, trial.position)
        except Invalid:
            continue
        try:
            table_can_be_shown(trial, rng)
            play_at_random(trial, rng, commands=12)
        except Exception as error:
            error.add_note(f"`check` accepted this position, which cannot be played:\n{state}")
            raise


def play_at_random(table: Scenario, rng: Random, commands: int) -> None:
    for _ in range(commands):
        if table.result:
            return
        seat = rng.choice(table.decisions).seat
        command = rng.choice([*table.legal(seat), table.game.default(table.position, seat)])
        facts_can_be_told(table, table.play(seat, command))
