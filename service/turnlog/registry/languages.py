"""Finds the gettext catalogs: turnlog's own, each plug-in's, and the operator's."""

import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from gettext import c2py
from io import BytesIO, StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from turnlog import engine
from turnlog.common.files import MIB, read_text
from turnlog.engine import Invalid, quoted
from turnlog.engine.words import ENGLISH, Language, placeholders
from turnlog.match.gameplay.versions import is_plugin
from turnlog.registry import installed_games

if TYPE_CHECKING:
    from babel.messages import Catalog

SHIPPED = Path(engine.__file__).parents[1] / "locales"
"""It has a folder for each language, with a catalog for each part of turnlog."""
MAX_TAG, MOST_PREFERRED = 35, 8


class Languages:
    def __init__(self, operators: Path | None = None) -> None:
        """`operators` is a folder of catalogs such as fr.po. They come before any other."""
        self._operators = operators
        self._tags = {tag.lower(): tag for tag, _ in _files(operators)} | {"en": "en"}

    @property
    def tags(self) -> list[str]:
        return sorted(self._tags.values())

    def check(self) -> None:
        """Raise Invalid for a catalog of the operator's that could not be used."""
        for path in sorted(self._operators.glob("*.po")) if self._operators else ():
            _load(path.stem.replace("_", "-"), self._operators)

    def find(self, *wanted: str) -> Language:
        """The first of them that there is, or else English. "zh-CN" finds "zh-Hans"."""
        for tag in filter(None, wanted[:MOST_PREFERRED]):
            for name in _nearest(tag[:MAX_TAG].strip().replace("_", "-")):
                if name in self._tags:
                    return _load(self._tags[name], self._operators)
        return ENGLISH

    def accepted(self, header: str) -> Language:
        """By an Accept-Language header, which browsers write with the favourite first."""
        return self.find(*(item.partition(";")[0] for item in header.split(",", MOST_PREFERRED)))


class _Loaded(Language):
    """It is sent to a history worker by name."""

    operators: Path | None

    def __reduce__(self) -> Any:
        return _load, (self.tag, self.operators)


def _files(operators: Path | None) -> Iterator[tuple[str, Path]]:
    yield from ((path.parent.name, path) for path in sorted(SHIPPED.glob("*/*.po")))
    modules = [sys.modules[type(game).__module__] for game in installed_games() if is_plugin(game)]
    folders = [Path(module.__file__ or "").with_name("locales") for module in modules]
    for folder in filter(None, (*folders, operators)):
        yield from ((path.stem.replace("_", "-"), path) for path in sorted(folder.glob("*.po")))


@lru_cache(maxsize=256)
def _nearest(tag: str) -> tuple[str, ...]:
    from babel.core import get_global, parse_locale

    try:
        language, territory, script, *_ = parse_locale(tag, sep="-")
    except ValueError:
        return ()
    likely = get_global("likely_subtags")
    usual = likely.get(f"{language}_{territory}") or likely.get(language) or language
    names = (
        tag,
        f"{language}-{script or parse_locale(usual)[2]}",
        f"{language}-{territory}",
        language,
    )
    return tuple(name.lower() for name in names)


@cache
def _load(tag: str, operators: Path | None) -> Language:
    from babel import UnknownLocaleError
    from babel.messages.plurals import get_plural
    from babel.numbers import get_group_symbol

    paths = [path for name, path in _files(operators) if name == tag]
    if not paths:
        return ENGLISH
    try:
        locale = tag.replace("-", "_")
        plural, thousands = c2py(get_plural(locale).plural_expr), get_group_symbol(locale)
    except (UnknownLocaleError, ValueError):
        raise Invalid(
            str(paths[-1]), "must be named for its language, as fr.po or pt-BR.po is"
        ) from None
    messages = {english: text for path in paths for english, text in translations_in(path).items()}
    language = _Loaded(tag, messages, plural, thousands)
    object.__setattr__(language, "operators", operators)
    return language


def read_catalog(path: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(StringIO(read_text(path, 16 * MIB)), abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        raise Invalid(str(path), f"is not a gettext catalog: {quoted(str(error))}") from None


def translations_in(path: Path) -> dict[str, str]:
    found = {}
    for message in read_catalog(path):
        english, text = message.id, message.string
        if (
            english
            and text
            and isinstance(english, str)
            and isinstance(text, str)
            and not message.fuzzy
        ):
            if unknown := placeholders(text) - placeholders(english):
                reason = f"has {{{min(unknown)}}}, which {quoted(english)} does not"
                raise Invalid(f"{path}, line {message.lineno}", reason)
            found[english] = text
    return found


def template() -> str:
    """A catalog with every message that the installed catalogs have, and no translations."""
    from babel.messages import Catalog
    from babel.messages.pofile import write_po

    blank, written = Catalog(project="turnlog", header_comment="", fuzzy=False), BytesIO()
    for _, path in _files(None):
        for message in read_catalog(path):
            if message.id:
                blank.add(message.id, auto_comments=[path.stem])
    write_po(written, blank, width=0, omit_header=True)
    return written.getvalue().decode()
