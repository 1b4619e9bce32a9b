"""Reads a record. It checks the file's shape; `verify` checks what the file says."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from typing import Any, TypeVar

from google.protobuf.message import DecodeError

from turnlog.audit.records.record import (
    FORMAT,
    VERSION,
    Inclusion,
    Line,
    Record,
    Seal,
)
from turnlog.audit.transparency.succession import Succession
from turnlog.engine import Invalid, require
from turnlog.engine.errors import Unsupported
from turnlog.engine.words import Verbatim, say
from turnlog.match.model.entry import Entry
from turnlog.match.model.erasable import Text, TextKind
from turnlog.match.model.times import LATEST_TIME, timestamp
from turnlog.match.sight import REFEREE
from turnlog.v1.log_pb2 import Receipt, Signature
from turnlog.v1.verdict_pb2 import FAULT_KIND_CUT_OFF, FAULT_KIND_DAMAGED, Fault

T = TypeVar("T")

"""The last millisecond of the year 9999."""

MOST_ITEMS = 1000
"""In a list of the last line. Each item may cost a signature's check."""

LONGEST_LINE = 4 * 1024 * 1024
"""In characters. Parsing can take 25 times the memory of the text."""
_STEP = LONGEST_LINE // 8
_TOO_LONG = f"the next line is longer than {LONGEST_LINE:,} characters"

_KINDS: dict[type, str] = {int: "a whole number", str: "text", list: "a list"}
_SPACE = re.compile(r"[\s\ufeff]*")


class _CutOff(Exception):
    pass


def read_record(data: bytes | str) -> Record:
    """Takes the bytes of an export, or the text of a saved file.

    Raises Invalid if this is no record at all. Later damage is noted in `Record.damage`.
    """
    text = data if isinstance(data, str) else data.decode(errors="replace")
    require(text and not text.isspace(), "", "is empty, so it is not a turnlog record")
    objects = _objects(text)
    record, lines = _opening(objects), list[Line]()
    record.lines = lines
    try:
        for item in objects:
            require(record.seal is None, "", "something follows the signed last line")
            require(isinstance(item, dict), "", "a line is not a JSON object")
            if "receipt" in item:
                record.seal = _seal(item)
            else:
                lines.append(_line(item, record.viewer))
        if record.seal is None:
            raise _CutOff
    except _CutOff:
        if record.seal is None:
            message = say(
                "The file is cut off after entry {seq}: it has no signed end.",
                seq=Verbatim(len(record.lines)),
            )
            record.damage = Fault(kind=FAULT_KIND_CUT_OFF, message=message)
        else:
            record.damage = Fault(
                kind=FAULT_KIND_DAMAGED, message=say("Text follows the last line.")
            )
    except ValueError as error:
        why = error if isinstance(error, Invalid) else "the next line cannot be read"
        message = say(
            "The file is damaged after entry {seq}: {why}.",
            seq=Verbatim(len(record.lines)),
            why=Verbatim(why),
        )
        record.damage = Fault(kind=FAULT_KIND_DAMAGED, message=message)
    if record.damage is not None:
        record.damage.seq = len(record.lines) + 1
    return record


def _opening(objects: Iterator[Any]) -> Record:
    try:
        first = next(objects)
    except (ValueError, _CutOff, StopIteration):
        first = None
    if not isinstance(first, dict) or first.get("format") != FORMAT:
        raise Invalid("", "is not a turnlog record. `turnlog export` writes one.")
    version = _get(first, "version", int)
    if not 1 <= version <= VERSION:
        raise Unsupported(
            f"The record has format version {version}, and this release reads versions up to "
            f"{VERSION}. Upgrade turnlog."
        )
    viewer = _number(first, "viewer", 1000) if "viewer" in first else REFEREE
    return Record(_get(first, "match_id", str), _get(first, "game", str), viewer)


def _objects(text: str) -> Iterator[Any]:
    """Each JSON value. No value holds a line break, so one that mail has wrapped is rejoined."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    joined, offset = text.replace("\n", "").replace("\r", ""), 0
    # The parser sees only a window on the text, which moves on in steps.
    start, window = 0, joined[: LONGEST_LINE + _STEP]
    while (offset := _SPACE.match(joined, offset).end()) < len(joined):  # type: ignore[union-attr]
        if offset - start > _STEP:
            start, window = offset, joined[offset : offset + LONGEST_LINE + _STEP]
        try:
            item, end = decoder.raw_decode(window, offset - start)
            require(start + end - offset <= LONGEST_LINE, "", _TOO_LONG)
            offset = start + end
        except json.JSONDecodeError as error:
            is_open = error.pos >= LONGEST_LINE or error.msg.startswith("Unterminated")
            require(not is_open or start + len(window) == len(joined), "", _TOO_LONG)
            if joined.startswith("{", offset) and not joined.rstrip().endswith("}"):
                raise _CutOff from None
            raise Invalid("", "the next line is not JSON") from None
        except RecursionError:
            raise Invalid("", "the next line is nested too deeply") from None
        yield item


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Two readers could disagree on which of two equal keys counts."""
    item = dict(pairs)
    require(len(item) == len(pairs), "", "a line has the same key twice")
    return item


def _line(item: dict[str, Any], viewer: int) -> Line:
    is_open = viewer == REFEREE
    header, body = _bytes(item, "header"), _bytes(item, "body") if is_open else b""
    try:
        entry = Entry(header, body)
    except DecodeError:
        raise Invalid("", "the next entry's header cannot be read") from None
    require(0 <= entry.time <= LATEST_TIME, "header", "has an impossible time")
    texts = [_text(entry.seq, t) for t in (_get(item, "texts", list) if "texts" in item else ())]
    if "caller" in item:
        texts.append(_salted(entry.seq, TextKind.CALLER, item["caller"]))
    seen = None if is_open else _bytes(item, "sight")
    return Line(entry, _get(item, "seq", int), _hex(_get(item, "hash", str)), seen, texts)


def _text(seq: int, item: object) -> Text:
    kind = _get(item, "kind", str)
    is_known = kind in (TextKind.PLAYER_ID, TextKind.LABEL, TextKind.NOTE)
    require(is_known, "texts", "has an unknown kind")
    return _salted(seq, TextKind(kind), item)


def _salted(seq: int, kind: TextKind, item: object) -> Text:
    return Text(seq, kind, _get(item, "text", str), _bytes(item, "salt"))


def _seal(item: dict[str, Any]) -> Seal:
    inclusion = _inclusion(item["inclusion"]) if "inclusion" in item else None
    witnessed = [_inclusion(proof) for proof in _short_list(item, "witnessed")]
    successions = [
        Succession.from_bytes(_bytes({"successions": each}, "successions"))
        for each in _short_list(item, "successions")
    ]
    sights = _bytes(item, "sights_signature") if "sights_signature" in item else b""
    receipt, key = receipt_from_json(item["receipt"]), _bytes(item, "public_key")
    return Seal(receipt, key, sights, inclusion, witnessed, successions)


def _inclusion(proof: object) -> Inclusion:
    hashes = [_hex(digest) for digest in _get(proof, "hashes", list)]
    return Inclusion(_number(proof, "leaf_index"), hashes, _get(proof, "checkpoint", str))


def _short_list(item: dict[str, Any], name: str) -> list[Any]:
    items = _get(item, name, list) if name in item else []
    require(len(items) <= MOST_ITEMS, "", f'"{name}" has more than {MOST_ITEMS:,} items')
    return items


def receipt_from_json(item: object) -> Receipt:
    signature = Signature(
        time=timestamp(_number(item, "time", LATEST_TIME)),
        key_id=_get(item, "key_id", str),
        value=_bytes(item, "signature"),
    )
    return Receipt(
        match_id=_get(item, "match_id", str),
        seq=_number(item, "seq"),
        hash=_hex(_get(item, "hash", str)),
        signature=signature,
    )


def _get(item: object, name: str, kind: type[T]) -> T:
    value = item.get(name) if isinstance(item, dict) else None
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, kind) or isinstance(value, bool):
        raise Invalid("", f'"{name}" is missing, or is not {_KINDS[kind]}')
    if isinstance(value, str):
        is_text = value.isascii() or not re.search("[\ud800-\udfff]", value)
        require(is_text, "", f'"{name}" is not valid text')
    return value


def _number(item: object, name: str, most: int = 2**62) -> int:
    number = _get(item, name, int)
    require(0 <= number <= most, "", f'"{name}" is out of range')
    return number


def _bytes(item: object, name: str) -> bytes:
    text = _get(item, name, str)
    try:
        return b64decode(text.replace(" ", ""), validate=True)
    except ValueError:
        raise Invalid("", f'"{name}" is not base64') from None


def _hex(text: object) -> bytes:
    digits = text.replace(" ", "") if isinstance(text, str) else ""
    require(re.fullmatch("[0-9a-fA-F]{64}", digits), "", "a hash is not 64 hexadecimal digits")
    return bytes.fromhex(digits)
