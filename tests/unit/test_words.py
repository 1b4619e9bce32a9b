"""Templates, put into each reader's words."""

import pickle

import pytest

from turnlog.engine import Refusal, Verbatim, Who, count, listing, quoted, say, sentences, tell
from turnlog.engine.columns import wrapped
from turnlog.engine.words import Language, Reader, reading

ROLLS = "{who} {:rolls|roll} {faces}."
RUSSIAN = Language(
    "ru",
    {"{number:# coin|# coins}": "{number:# монета|# монеты|# монет}", "Cafe": "Кафе"},
    lambda n: 0 if n % 10 == 1 else 1 if 2 <= n % 10 <= 4 else 2,
    " ",
)


def read(text, **reader):
    with reading(Reader(**reader)):
        return tell(text)


@pytest.mark.parametrize(
    ("reader", "words"),
    [
        ({}, "Seat 2 rolls 4 and 2."),
        ({"names": ("Ana", "bo")}, "bo rolls 4 and 2."),
        ({"names": ("Ana", "bo"), "seat": 2}, "You roll 4 and 2."),
        ({"names": ("Ana",), "seat": 1}, "Seat 2 rolls 4 and 2."),
    ],
)
def test_a_seat_is_you_or_a_name_or_a_number(reader, words):
    assert read(say(ROLLS, who=Who(2), faces=listing([4, 2])), **reader) == words


@pytest.mark.parametrize("name", ["Seat 1", "{faces}", "#", "Cafe", "you", "a|b"])
def test_a_name_stays_as_it_was_typed(name):
    text = say("{who:#'s|your} turn. {who} {:rolls|roll} for {other}.", who=Who(2), other=Who(1))

    words = read(text, names=("Ana", name), language=RUSSIAN, renames=True)

    assert words == f"{name}'s turn. {name} rolls for Ana."


def test_only_what_begins_a_sentence_gets_a_capital():
    text = sentences(
        say("It is {who:#'s|your} turn.", who=Who(1)), say("{who:#'s|your} go.", who=Who(1))
    )

    assert (text, read(text, seat=1)) == (
        "It is seat 1's turn. Seat 1's go.",
        "It is your turn. Your go.",
    )


@pytest.mark.parametrize(
    ("seats", "reader", "words"),
    [
        ([1, 2, 3], {}, "Seats 1, 2 and 3 win."),
        ([1, 2], {"seat": 2, "names": ("Ana",)}, "Ana and you win."),
        ([2], {"seat": 2}, "You win."),
        ([2], {}, "Seat 2 wins."),
    ],
)
def test_a_verb_agrees_with_a_list(seats, reader, words):
    assert read(say("{who} {:wins|win}.", who=listing(map(Who, seats))), **reader) == words


def test_a_language_has_its_own_plurals_thousands_and_names_for_the_board():
    told = [read(count(n, "coin"), language=RUSSIAN) for n in (21, 3, 1005)]

    assert told == ["21 монета", "3 монеты", "1 005 монет"]
    assert read(say("{a} {b}", a="Cafe", b=Verbatim("Cafe")), language=RUSSIAN) == "Кафе Cafe"


def test_a_refusal_without_values_is_no_template_and_one_with_them_takes_any_text():
    assert Refusal("X-1", "Send {this}.").message == "Send {this}."
    refusal = Refusal("X-1", "There is no {card}.", card=quoted("{card}"))
    assert pickle.loads(pickle.dumps(refusal)).message == "There is no '{card}'."


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Seat 1 pays seat 2 $40.", "Ana pays Seat 1 $40."),
        ("Seats 1, 2 and 3 share the win.", "Ana, Seat 1 and seat 3 share the win."),
        ("Seat 3 takes seat 1's block.", "Seat 3 takes Ana's block."),
        ("Seat 1 gives seat 12 3 coins.", "Ana gives seat 12 3 coins."),
        ("All planes home: seat 2 then 1.", "All planes home: Seat 1 then Ana."),
    ],
)
def test_in_a_plug_ins_plain_string_a_name_replaces_its_seat_once(text, named):
    assert read(text, names=("Ana", "Seat 1", ""), renames=True) == named


def test_lines_break_between_words_or_between_chinese_characters():
    assert wrapped("Fruit and Vegetable Market", 11, 2) == ["Fruit and", "Vegetable …"]
    assert wrapped("轮到你了，请掷骰子。", 8) == ["轮到你", "了，请掷", "骰子。"]  # noqa: RUF001
