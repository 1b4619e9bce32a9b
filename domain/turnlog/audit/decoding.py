"""Text from files as mail programs and Windows editors leave them."""

import codecs
import re

from turnlog.engine import Invalid

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Text that was copied from a chat or a ticket along with its code fence.
_FENCED = re.compile(r"```\w*\n(.*\n)```", re.DOTALL)


def decode(data: bytes, *, lenient: bool = False) -> str:
    """The text, with "\\n" for every kind of line ending. `lenient` replaces undecodable bytes."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\x00" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding, "replace" if lenient else "strict")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise Invalid(f"line {line}", "is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.lstrip("\ufeff").rstrip("\x1a")
    return fenced[1] if (fenced := _FENCED.fullmatch(text.strip())) else text
