"""Keeps users' text plain, in messages and on screens."""

import regex

from turnlog.engine.words import Verbatim, count, say

# These sets never change, so a character that is newer than this program is plain. The marks of
# direction are no more dangerous than a Hebrew letter, but embeddings, overrides and isolates are.
_CONTROLS = r"\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{NChar}\u202a-\u202e\u2066-\u206f\ufff9-\ufffb"
_CONTROL = regex.compile(f"[{_CONTROLS}]")
# Joiners, variation selectors and tags shape their neighbours. The rest would only hide in a quote.
_SHAPING = r"\p{Join_Control}\p{Variation_Selector}\p{Emoji_Component}"
_UNCLEAR = regex.compile(rf"(?V1)[{_CONTROLS}[\p{{DI}}\p{{Zs}}--[ {_SHAPING}]]]")


def count_range(low: int, high: int, noun: str) -> str:
    """`count_range(2, 4, "seat")` is "2 to 4 seats", and from 4 to 4 it is "4 seats"."""
    return (
        count(low, noun) if low == high else say("{low} to {high}", low=low, high=count(high, noun))
    )


def is_plain(text: str) -> bool:
    """Whether it is one line that cannot steer a terminal or reorder the text around it."""
    return text.isprintable() or not _CONTROL.search(text)


def one_line(text: object) -> str:
    """The text, with an escape in place of each character that is not plain."""
    return _CONTROL.sub(_escape, str(text))


def quoted(text: str) -> str:
    """A caller's text, cut short and with control characters escaped, for use in a message."""
    text = text if len(text) <= 64 else text[:61] + "..."
    if text.isascii():
        return Verbatim(repr(text))
    mark = '"' if "'" in text and '"' not in text else "'"
    inner = text.replace("\\", "\\\\").replace(mark, f"\\{mark}")
    return Verbatim(mark + _UNCLEAR.sub(_escape, inner) + mark)


def _escape(found: regex.Match[str]) -> str:
    return ascii(found[0])[1:-1]
