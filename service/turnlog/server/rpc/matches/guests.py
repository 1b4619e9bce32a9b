"""The names that guests choose for themselves."""

from functools import cache
from unicodedata import normalize

import regex

from turnlog.engine import Refusal, is_plain, require
from turnlog.referee.unit_of_work import Change, UnitOfWork
from turnlog.server.rpc import checks

PREFIX = "guest:"
"""Goes before a guest's name, so that nobody can join as one of a service's players."""
TAG_DIGITS = 8
"""Of the invitation's id. They follow the name, so that two guests of one name are two players."""

_GUEST = regex.compile(rf"{PREFIX}(.*?)(?:#[0-9a-f]{{{TAG_DIGITS}}})?", regex.DOTALL)
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_SPACES = regex.compile(r"[\s\N{BRAILLE PATTERN BLANK}\U0001D159]+")
_HAS_A_BASE = regex.compile(r"[^\s\p{Mark}\p{Format}]")


def guest_id(name: str, invitation_id: str) -> str:
    checks.require_text(name, "player_id", checks.MAX_ID - len(PREFIX + "#") - TAG_DIGITS)
    require(is_plain(name), "player_id", "must hold no control characters")
    is_blank = name and not _HAS_A_BASE.search(_visible(name))
    require(not is_blank, "player_id", "is blank. Type a name that the others can read.")
    return PREFIX + (f"{name}#" if name else "") + invitation_id[:TAG_DIGITS]


def unless_taken(name: str, join: Change) -> Change:
    """Joins, unless the name reads as that of somebody at the table."""

    def run(work: UnitOfWork) -> None:
        taken = [_name_in(player_id) for player_id in work.player_ids()]
        # What the pages call a seat that has no name.
        taken += [f"{word} {seat.seat}" for seat in work.head.seats for word in ("Bot", "Seat")]
        if any(_read_alike(name, other) for other in taken):
            raise Refusal("GEN-8", "That reads like a name at this table. Choose another name.")
        join(work)

    return run


def _name_in(player_id: str) -> str:
    return str(guest[1]) if (guest := _GUEST.fullmatch(player_id)) else player_id


def _read_alike(one: str, other: str) -> bool:
    """Capitals are tried apart from shapes: "Ian" reads as "ian" and as "lan", but not as "Lan"."""
    one, other = _visible(one), _visible(other)
    return _shape(one) == _shape(other) or _shape(one.casefold()) == _shape(other.casefold())


def _visible(name: str) -> str:
    return _SPACES.sub(" ", normalize("NFKD", _INVISIBLE.sub("", name))).strip()


def _shape(name: str) -> str:
    """The skeleton of Unicode's standard on confusable text, UTS 39."""
    return normalize("NFKD", "".join(map(_prototypes().get, name, name)))


@cache
def _prototypes() -> dict[str, str]:
    """The library links each character with its prototype both ways, so that has the most links."""
    from confusable_homoglyphs.confusables import confusables_data

    def bare(text: str) -> str:
        return text.strip("\N{LEFT-TO-RIGHT MARK}")

    links = {bare(key): [bare(each["c"]) for each in to] for key, to in confusables_data.items()}
    return {
        key: max([key, *to], key=lambda each: (len(links.get(each, ())), each))
        for key, to in links.items()
    }
