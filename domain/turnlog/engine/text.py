"""Small helpers for sentences."""

from collections.abc import Iterable

# Not printable to Python, but part of ordinary writing: French, Japanese, Persian and emoji.
_HARMLESS = dict.fromkeys(map(ord, "\u00a0\u202f\u3000\u200c\u200d"))


def count(number: int, noun: str, plural: str = "") -> str:
    """`count(1, "coin")` is "1 coin", and `count(2, "die", "dice")` is "2 dice"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def count_range(low: int, high: int, noun: str) -> str:
    """`count_range(2, 4, "seat")` is "2 to 4 seats", and from 4 to 4 it is "4 seats"."""
    return count(low, noun) if low == high else f"{low:,} to {count(high, noun)}"


def listing(items: Iterable[object], last: str = "and") -> str:
    """`listing([1, 2, 3])` is "1, 2 and 3"."""
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def is_plain(text: str) -> bool:
    """Whether it is one line that cannot steer a terminal or reorder the text around it."""
    return text.isprintable() or text.translate(_HARMLESS).isprintable()


def quoted(text: str) -> str:
    """A caller's text, cut short and with control characters escaped, for use in a message."""
    return repr(text if len(text) <= 64 else text[:61] + "...")
