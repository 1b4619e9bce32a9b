"""A rough time, as support staff type it or paste it from a player's message."""

import re
from argparse import ArgumentTypeError
from datetime import datetime, time, timedelta, tzinfo
from typing import Any

from dateutil import parser, tz
from dateutil.relativedelta import relativedelta

from turnlog.cli.arguments import length_of_time
from turnlog.engine import Invalid, quoted

PLACE = "--around"
DAYS_BACK = {"today": 0, "tonight": 0, "this": 0, "yesterday": 1, "last night": 1}
PARTS_OF_DAY = {
    "morning": "9:00", "noon": "12:00", "midday": "12:00", "afternoon": "15:00",
    "evening": "19:30", "tonight": "21:30", "night": "22:00", "midnight": "0:00",
}  # fmt: skip
# Only abbreviations with one usual meaning. CST, IST and BST have several.
ZONE_HOURS = {
    "UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9,
    "AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip

_FILLER = re.compile(r"\b(around|about|roughly|o'?clock)\b|~", re.IGNORECASE)
_NUMERIC_DATE = re.compile(
    r"(?<![0-9:./-])([0-9]{1,2})[./-]([0-9]{1,2})(?![0-9:]| ?[ap]\.?m)", re.IGNORECASE
)
_DOTTED_TIME = re.compile(r"(?i)(?<![0-9./-])([01]?[0-9]|2[0-3])[.h]([0-5][0-9])(?= ?[ap]\.?m|$)")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)", re.IGNORECASE)


def zone_named(name: str | None) -> tzinfo:
    zone = tz.gettz(name) if name else tz.tzlocal()
    if zone is None:
        raise Invalid("--timezone", f"{quoted(name or '')} is not a zone, such as Europe/Paris")
    return zone


def period_around(text: str, margin: timedelta, now: datetime) -> tuple[datetime, datetime]:
    """The margin on each side of a time, or of a whole day if no time of day is given."""
    words = " ".join(_FILLER.sub(" ", text).split())
    try:
        if moment := _relative(words.lower(), now):
            return moment - margin, moment + margin
        start, whole_day = _absolute(words, now)
        return start - margin, start + timedelta(days=whole_day) + margin
    except Invalid:
        raise
    except (ValueError, OverflowError, ArgumentTypeError):
        examples = '"2025-03-14 21:30", "14 March 9pm", "yesterday evening" or "2 hours ago"'
        raise Invalid(PLACE, f"{quoted(text)} is not a time. Try {examples}.") from None


def _relative(words: str, now: datetime) -> datetime | None:
    if words in ("now", "just now"):
        return now
    if words.endswith(" ago"):
        length = re.sub(r"^half an? hour", "30m", words.removesuffix(" ago"))
        return now - timedelta(milliseconds=length_of_time(re.sub(r"^an? ", "1 ", length)))
    if re.fullmatch(r"[0-9]{10}|[0-9]{13}", words):
        return datetime.fromtimestamp(int(words[:10]), now.tzinfo)
    return None


def _absolute(words: str, now: datetime) -> tuple[datetime, bool]:
    day, lower = now.date(), words.lower()
    named_day = next((name for name in DAYS_BACK if re.search(rf"\b{name}\b", lower)), "")
    day -= timedelta(days=DAYS_BACK.get(named_day, 0))
    part = next((name for name in PARTS_OF_DAY if re.search(rf"\b{name}\b", lower)), "")
    rest = re.sub(rf"(?i)\b({'|'.join([*DAYS_BACK, *PARTS_OF_DAY])}|last|in the)\b", " ", words)
    rest = _DOTTED_TIME.sub(r"\1:\2", rest.strip())
    # dateutil reads "UTC+2" the POSIX way, as two hours behind. People mean ahead.
    rest = re.sub(r"(?i)\b(?:UTC|GMT) ?([+-])([0-9])\b", r"\g<1>0\2", rest)
    rest = re.sub(r"(?i)\b(?:UTC|GMT) ?(?=[+-])", "", rest).strip(" ,")
    rest = re.sub(r"^(?:at )?([0-9]{1,2})$", r"\1:00", rest) if named_day or part else rest
    if not (rest or named_day or part):
        raise ValueError(words)

    day_first = _is_day_first(rest)
    at_midnight, at_one = (
        _parse(rest, datetime.combine(day, time(hour), now.tzinfo), day_first) for hour in (0, 1)
    )
    moment, whole_day = at_midnight, at_midnight != at_one
    if part and whole_day:
        moment, whole_day = _parse(PARTS_OF_DAY[part], moment, False), False
    elif part in ("afternoon", "evening", "tonight", "night") and moment.hour < 12:
        small_hours = "night" in part and moment.hour < 5
        moment += timedelta(hours=24 if small_hours else 12)
    return _in_the_past(moment, rest, bool(named_day), "last" in lower, now), whole_day


def _is_day_first(words: str) -> bool:
    found = _NUMERIC_DATE.search(words)
    if found is None:
        return False
    first, second = int(found[1]), int(found[2])
    if first != second and first <= 12 and second <= 12:
        raise Invalid(
            PLACE,
            f"{quoted(found[0])} could be day and month, or month and day. "
            "Name the month, or write the date as YYYY-MM-DD.",
        )
    return first > 12


def _parse(words: str, default: datetime, day_first: bool) -> datetime:
    def zone(name: str | None, offset: int | None) -> Any:
        if offset is None and name and name not in ZONE_HOURS:
            raise Invalid(PLACE, f"{quoted(name)} is not a clear time zone. Use --timezone.")
        if offset is None and not name:
            return default.tzinfo
        return tz.tzoffset(name, ZONE_HOURS[name or ""] * 3600 if offset is None else offset)

    return (
        parser.parse(words, default=default, dayfirst=day_first, tzinfos=zone) if words else default
    )


def _in_the_past(
    moment: datetime, words: str, day_is_named: bool, says_last: bool, now: datetime
) -> datetime:
    """Where the day or the year is left out, a complaint means the latest one gone by."""
    other_day = (now - relativedelta(months=5)).replace(day=now.day % 28 + 1)
    elsewhen = _parse(words, other_day, _is_day_first(words))
    has_month, has_day = elsewhen.month == moment.month, elsewhen.day == moment.day
    if moment.year < 1970 or (has_month and not has_day and not day_is_named):
        raise ValueError(words)
    if day_is_named or re.search(r"[0-9]{4}|[0-9]+[./-][0-9]+[./-][0-9]+", words):
        return moment
    if has_month:
        return moment - relativedelta(years=moment.date() > now.date() + timedelta(days=1))
    if _WEEKDAY.search(words):
        is_ahead = moment.date() > now.date()
        return moment - timedelta(weeks=is_ahead or (says_last and moment.date() == now.date()))
    if has_day:
        return moment - relativedelta(months=moment.date() > now.date())
    return moment - timedelta(days=moment > now + timedelta(hours=1))
