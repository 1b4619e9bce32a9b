"""What players read: templates with named values, put into each reader's words.

    say("{who} {:rolls|roll} {faces}.", who=Who(2), faces=listing([4, 2]))

reads "Seat 2 rolls 4 and 2.", "Bo rolls 4 and 2." or "You roll 4 and 2.", or the same in another
language. `{name:a|b}` picks a form by a value: for a seat, `b` is for "you", and for a number or a
list it is the plural. Without a name, the value is the one before. In a form, `#` stands for it.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, Self

_PLACEHOLDER = re.compile(r"\{(\w*)(?::([^{}]*))?\}")
_SEATS = re.compile(
    r"\b(?:[Ss]eats (?P<many>\d+(?:, \d+)* and \d+)"
    r"|[Ss]eat (?P<one>\d+(?:(?:, \d+)* (?:or|then) \d+)?))\b"
)


@dataclass(frozen=True, eq=False)
class Language:
    tag: str = "en"
    messages: Mapping[str, str] = field(default_factory=dict)
    """Translations, by their English."""
    plural: Callable[[int], int] = lambda number: int(number != 1)
    """Which of a word's forms goes with a number."""
    thousands: str = ","

    def __reduce__(self) -> Any:
        return "ENGLISH"  # A language that was loaded says how to load it again.


ENGLISH = Language()


class Reader(NamedTuple):
    language: Language = ENGLISH
    seat: int = 0
    """The seat that is "you", or 0."""
    names: tuple[str, ...] | None = ()
    """In seat order. None while something is drawn once for all readers of a language."""
    renames: bool = False
    """Whether "seat 2" is also replaced in plain strings, which is all that a plug-in may give."""

    def anyone(self) -> "Reader":
        """Stands for all the readers of its language. Naming a seat for it raises NeedsNames."""
        return Reader(self.language, 0, None, self.renames)


class NeedsNames(BaseException):
    """A seat was named while drawing for all readers. No game may take it for an error."""


class Who(NamedTuple):
    """A seat as a value of a template: "you", a player's name, or "seat 2"."""

    seat: int


class Verbatim(str):
    """Text that is never translated, such as what a user typed."""

    __slots__ = ()


class Amount(int):
    """A figure that charts can plot, and that players read with its unit."""

    template: str

    @classmethod
    def of(cls, number: int, template: str) -> Self:
        """The template has one value, `amount`."""
        amount = cls(number)
        amount.template = template
        return amount


_reader = ContextVar("reader", default=Reader())  # noqa: B039
current_reader = _reader.get


class reading:
    """Within it, words are put for this reader."""

    __slots__ = ("_reader", "_token")

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def __enter__(self) -> None:
        self._token = _reader.set(self._reader)

    def __exit__(self, *_: object) -> None:
        _reader.reset(self._token)


class Text(str):
    """A string in the present reader's words, which remembers how to be put into another's."""

    template: str
    values: Mapping[str, Any]
    reader: Reader

    @classmethod
    def of(cls, template: str, values: Mapping[str, Any], is_sentence: bool = True) -> Self:
        reader = _reader.get()
        text = cls(_filled(template, values, reader, is_sentence, is_nested=False))
        text.template, text.values, text.reader = template, values, reader
        return text

    def within_sentence(self, starts: bool) -> str:
        """For its own reader. It is kept, since amounts and names are used over and over."""
        kept: dict[bool, str] = self.__dict__.setdefault("kept", {})
        if starts not in kept:
            kept[starts] = _filled(self.template, self.values, self.reader, starts)
        return kept[starts]

    def __reduce__(self) -> tuple[type[Verbatim], tuple[str]]:
        return Verbatim, (str(self),)


class _Items(NamedTuple):
    items: tuple[Any, ...]
    between: str
    before_last: str


def say(template: str, /, **values: object) -> str:
    """A value is a number, a `Who`, another text, or a plain string such as a name on the board."""
    return Text.of(template, values) if values else _fixed(template, _reader.get().language)


@lru_cache(maxsize=4096)
def _fixed(template: str, language: Language) -> Text:
    with reading(Reader(language, names=None)):
        return Text.of(template, {})


def template(words: str) -> str:
    """Marks a template for the catalogs, where it is kept in a table and filled in later."""
    return words


def tell(text: str) -> str:
    """In the present reader's words. A plain string is translated if a catalog has it."""
    reader = _reader.get()
    if isinstance(text, Text):
        own = text.reader
        is_same = (
            own is reader
            or (own.language is reader.language and own.names is None)
            or own == reader
        )
        return text if is_same else Text.of(text.template, text.values)
    if isinstance(text, Verbatim):
        return text
    return Verbatim(
        _plain(text, reader) if reader.renames else reader.language.messages.get(text, text)
    )


def count(number: int, noun: str, plural: str = "") -> str:
    """`count(1, "coin")` is "1 coin", and `count(2, "die", "dice")` is "2 dice"."""
    return _counted(number, noun, plural or noun + "s", _reader.get().language)


@lru_cache(maxsize=4096, typed=True)
def _counted(number: int, noun: str, plural: str, language: Language) -> Text:
    with reading(Reader(language, names=None)):
        return Text.of(f"{{number:# {noun}|# {plural}}}", {"number": number})


def listing(items: Iterable[object], last: str = "and") -> str:
    """`listing([1, 2, 3])` is "1, 2 and 3". With no word for `last`, it is "1, 2, 3"."""
    before_last = f"{{first}} {last} {{second}}" if last else "{first}, {second}"
    return Text.of(
        "{items}", {"items": _Items(tuple(items), "{first}, {second}", before_last)}, False
    )


def sentences(*texts: str) -> str:
    """One after another. Empty ones are left out."""
    between = "{first} {second}"
    return Text.of("{items}", {"items": _Items(tuple(filter(None, texts)), between, between)})


def placeholders(template: str) -> set[str]:
    return {name for _, name, _ in _parsed(template) if name}


@lru_cache(maxsize=8192)
def _parsed(template: str) -> tuple[tuple[str, str, tuple[str, ...]], ...]:
    """For each placeholder: the text before it, its name and its forms. Then the rest."""
    pieces, end, name = [], 0, ""
    for found in _PLACEHOLDER.finditer(template):
        name, forms = found[1] or name, () if found[2] is None else tuple(found[2].split("|"))
        pieces.append((template[end : found.start()], name, forms))
        end = found.end()
    return (*pieces, (template[end:], "", ()))


def _filled(
    template: str, values: Mapping[str, Any], reader: Reader, starts: bool, is_nested: bool = True
) -> str:
    """`starts` says whether it begins a sentence, and so gets a capital."""
    if template != "{items}":
        template = reader.language.messages.get(template, template)
    if not values:
        return _capital(template) if starts and is_nested else template
    text = ""
    for literal, name, forms in _parsed(template):
        text += _capital(literal) if starts and is_nested and not text else literal
        if name:
            at_start = text.endswith((". ", "! ", "? ")) if text else starts
            value = values[name]
            text += (
                _form(forms, value, reader, at_start) if forms else _word(value, reader, at_start)
            )
    return text


def _form(forms: tuple[str, ...], value: Any, reader: Reader, starts: bool) -> str:
    if isinstance(value, Text) and value.template == "{items}":
        items = value.values["items"].items
        is_you = len(items) == 1 and items[0] == Who(reader.seat)
        index = 1 if is_you else int(len(items) != 1)
    elif isinstance(value, Who):
        _names(reader)
        index = int(value.seat == reader.seat)
    else:
        index = reader.language.plural(abs(value))
    before, mark, after = forms[min(index, len(forms) - 1)].partition("#")
    shown = _word(value, reader, starts and not before) if mark else ""
    return (_capital(before) if starts else before) + shown + after


def _word(value: Any, reader: Reader, starts: bool) -> str:
    if isinstance(value, Text):
        if value.reader.names is None and value.reader.language is reader.language:
            return value.within_sentence(starts)
        return _filled(value.template, value.values, reader, starts)
    if isinstance(value, str):
        return value if isinstance(value, Verbatim) else reader.language.messages.get(value, value)
    if isinstance(value, int):
        return f"{value:,}".replace(",", reader.language.thousands)
    if isinstance(value, Who):
        seat, names = value.seat, _names(reader)
        if seat == reader.seat:
            return _filled("you", {}, reader, starts)
        name = "".join(names[seat - 1 : seat])
        return name or _filled("seat {number}", {"number": seat}, reader, starts)
    if isinstance(value, _Items):
        if {*map(type, value.items)} <= {str, int}:
            return _listed_plainly(value, reader.language)
        return _listed(value, reader, starts)
    return str(value)


@lru_cache(maxsize=4096)
def _listed_plainly(listed: _Items, language: Language) -> str:
    """Such as a seat's holdings, which are told again after every move."""
    return _listed(listed, Reader(language), False)


def _listed(listed: _Items, reader: Reader, starts: bool) -> str:
    items, is_prose = listed.items, listed.between == "{first} {second}"
    if (
        len(items) > 1
        and " and " in listed.before_last
        and all(_is_nameless(i, reader) for i in items)
    ):
        numbers = listed._replace(items=tuple(item.seat for item in items))
        return _filled("seats {numbers}", {"numbers": numbers}, reader, starts)
    words = [
        Verbatim(_word(item, reader, is_prose or (starts and not index)))
        for index, item in enumerate(items)
    ]
    text = words[0] if words else Verbatim("")
    for number, word in enumerate(words[1:], start=2):
        template = listed.before_last if number == len(words) else listed.between
        text = Verbatim(_filled(template, {"first": text, "second": word}, reader, False))
    return text


def _is_nameless(item: object, reader: Reader) -> bool:
    if not isinstance(item, Who):
        return False
    return not any(_names(reader)[item.seat - 1 : item.seat]) and item.seat != reader.seat


def _names(reader: Reader) -> tuple[str, ...]:
    if reader.names is None:
        raise NeedsNames
    return reader.names


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _plain(text: str, reader: Reader) -> str:
    text = reader.language.messages.get(text, text)
    if not (_SEATS.search(text) and any(names := _names(reader))):
        return text

    def name_of(number: re.Match[str]) -> str:
        seat = int(number[0])
        return names[seat - 1] if 1 <= seat <= len(names) and names[seat - 1] else f"seat {seat}"

    def named(phrase: re.Match[str]) -> str:
        words = re.sub(r"\d+", name_of, phrase["many"] or phrase["one"])
        return f"S{words[1:]}" if phrase[0][0] == "S" and words.startswith("seat ") else words

    return _SEATS.sub(named, text)
