"""Whatever a player of a shipped game reads is in the catalogs."""

import re
from random import Random

import pytest

from turnlog.engine import Refusal, tell
from turnlog.engine.words import Reader, reading
from turnlog.match.describing import describe_game
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import Play
from turnlog.match.narration import tell_latest
from turnlog.match.views import fill_own_view
from turnlog.registry import installed_games
from turnlog.registry.languages import Languages
from turnlog.testing.front_end import EVERYTHING, played_states
from turnlog.v1.log_pb2 import Body
from turnlog.v1.match_pb2 import View

GAMES = list(installed_games())


class Noting(dict):
    """A catalog that notes the words which it is asked for in vain."""

    def __init__(self, messages):
        super().__init__(messages)
        self.missing = set()

    def get(self, english, default):
        if english not in self and re.search("[a-z]{2}", english):
            self.missing.add(english)
        return super().get(english, default)


def tables_of(game):
    seats = game.seats[0]
    return [(game.seats[-1], list(game.variants(game.seats[-1]))[-1])] + [
        (seats, options) for options in [None, *game.variants(seats)]
    ]


def shipped(tables):
    return [(seats, options) for seats, options in tables if not (options and has_board(options))]


def has_board(options):
    return any(field.name == "board" for field, _ in options.ListFields())


def words_in(view):
    cards = [each.card for each in (*view.questions, *view.actions, *view.scene.places)]
    facts = [fact for each in (*cards, *view.panels) for fact in each.facts]
    svg = view.scene.backdrop + "".join(part.svg for part in view.scene.parts)
    return [
        view.table,
        *(question.text for question in view.questions),
        *(text for action in view.actions for text in (action.label, action.confirmation)),
        *(text for card in cards for text in (card.title, card.text)),
        *(text for fact in facts for text in (fact.label, fact.value)),
        *(form.title for form in view.forms),
        *(field.label for form in view.forms for field in form.fields),
        *(c.label for form in view.forms for field in form.fields for c in field.choices),
        *re.findall(r">([^<]+)<", svg),
    ]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_a_match_in_chinese_has_no_english(game):
    chinese = Languages().find("zh-CN")
    catalog = Noting(chinese.messages)
    language = type(chinese)(chinese.tag, catalog, chinese.plural)
    display, read = EVERYTHING._replace(language=language, seat_names=("甲", "乙")), set()
    with reading(Reader(language)):
        described = describe_game(game)
    read |= {described.name, described.summary, *described.how_to_play}
    read |= {text for field in described.options_form for text in (field.label, field.help)}
    for seed, (seats, options) in enumerate(shipped(tables_of(game))):
        for state in played_states(game, seats, options, seed, 400 if seed < 2 else 120):
            viewer = next((decision.seat for decision in state.header.awaited), 1)
            with reading(display.reader(game, 1)):
                for sentence in tell_latest(state, 1, state.entry.body.events):
                    read |= {sentence.text, *(step.text for step in sentence.working)}
                read |= set(refusals_at(state, viewer))
            if state.seq % 3 == 0 or state.is_over:
                shown = display._replace(compact=state.seq % 2 == 0)
                read |= set(words_in(fill_own_view(View(), state, viewer, True, shown)))

    assert catalog.missing == set()
    assert {text for text in read if re.search("[a-z]{3}", text)} == set()


def refusals_at(state, seat):
    game = state.config.game
    kind = Random(state.seq).choice(list(envelopes(game).command_fields))
    play = Play(game, state.position, Body(), lambda n, sides: 1)
    try:
        if not state.is_over:
            play.command(seat, kind(), state.decisions)
    except Refusal as refusal:
        yield tell(refusal.message)


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_a_player_is_you_or_has_a_name_and_is_never_it(game):
    names = tuple(f"Ana{'abcdefgh'[seat]}" for seat in range(8))
    display, read = EVERYTHING._replace(seat_names=names), set()
    for state in played_states(game, game.seats[0] + 1, None, 1, 300):
        with reading(display.reader(game, 1)):
            read |= {each.text for each in tell_latest(state, 1, state.entry.body.events)}
        if state.seq % 3 == 0:
            read |= set(words_in(fill_own_view(View(), state, 1, True, display)))

    wrong = re.compile(
        r"[Ss]eats? \d|Anaa|\bAna[b-h] [^.]*\b(its|itself)\b|\b[Yy]ou (is|has|\w+[^sa]s)\b"
    )
    assert {text for text in read if wrong.search(text)} == set()
    assert any(text.startswith("You ") for text in read)


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_a_match_that_is_over_asks_nobody_to_move(game):
    *_, ended = played_states(game, game.seats[0], None, 1, 7)

    view = fill_own_view(View(), ended, 1, True, EVERYTHING)

    assert [*view.questions, *view.actions, *view.scene.targets] == []
    asking = re.compile(r"\bto (roll|move|drive|play|decide|choose)\b|\bturn to\b|[Ww]aiting")
    assert [text for text in words_in(view)[:1] + drawn_words(view) if asking.search(text)] == []


def drawn_words(view):
    return re.findall(r">([^<]+)<", "".join(part.svg for part in view.scene.parts))


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_each_game_says_how_to_play_has_a_compact_scene_and_a_form_for_its_options(game):
    described = describe_game(game)
    asked = {field.path[1] for field in described.options_form}
    simple = {
        field.json_name
        for field in game.messages.Options.DESCRIPTOR.fields
        if not field.is_repeated and field.message_type is None
    }

    assert len(described.how_to_play) > 1
    assert game.optional_parts.compact_drawing is not None
    assert game.rulebook.form
    assert asked >= simple
