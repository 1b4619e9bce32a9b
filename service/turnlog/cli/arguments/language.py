"""The language in which a match is told."""

from argparse import ArgumentParser

from turnlog.cli.arguments import Args
from turnlog.engine import listing, quoted, require
from turnlog.engine.words import ENGLISH, Language
from turnlog.registry.languages import Languages


def add_locale(parser: ArgumentParser, default: str) -> None:
    about = f"the language, such as zh-Hans; default: {default}"
    parser.add_argument("--locale", metavar="TAG", help=about)


def language_of(args: Args, default: str | None = None) -> Language:
    languages = Languages()
    if not args.locale:
        return languages.find(default) if default else ENGLISH
    language = languages.find(args.locale)
    is_known = language is not ENGLISH or args.locale.lower().startswith("en")
    require(
        is_known, "--locale", f"must be {listing(languages.tags, 'or')}, not {quoted(args.locale)}"
    )
    return language
