from datetime import datetime, timedelta

import pytest

from turnlog.cli.arguments.when import period_around, zone_named
from turnlog.engine import Invalid

PARIS = zone_named("Europe/Paris")
NOW = datetime(2025, 3, 18, 10, 0, tzinfo=PARIS)  # A Tuesday.


def period(text):
    start, end = period_around(text, timedelta(), NOW)
    return start.astimezone(PARIS).strftime("%Y-%m-%d %H:%M"), end - start


@pytest.mark.parametrize(
    "text",
    [
        "2025-03-14 21:30",
        "2025-03-14T20:30:00Z",
        "2025-03-14T21:30:00.000+01:00",
        "2025/03/14 21:30",
        "14/03/2025 21:30",
        "14.03.2025 21.30",
        "3/14/2025 9:30 PM",
        "3/14/25 9.30pm",
        "14 March 9:30pm",
        "March 14th, 2025 at 9:30 p.m.",
        "  around 14 mar 21h30 ",
        "Fri, 14 Mar 2025 20:30:00 GMT",
        "14 March 4:30pm EDT",
        "14 March 22:30 UTC+2",
        "friday 21:30",
        "last Friday evening 9:30",
        "1741984200",
        "1741984200000",
    ],
)
def test_one_moment_in_many_spellings(text):
    assert period(text) == ("2025-03-14 21:30", timedelta())


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("now", "2025-03-18 10:00"),
        ("2 hours ago", "2025-03-18 08:00"),
        ("an hour ago", "2025-03-18 09:00"),
        ("half an hour ago", "2025-03-18 09:30"),
        ("yesterday 9pm", "2025-03-17 21:00"),
        ("Yesterday evening", "2025-03-17 19:30"),
        ("last night at 11", "2025-03-17 23:00"),
        ("last night at 1am", "2025-03-18 01:00"),
        ("this morning", "2025-03-18 09:00"),
        ("9:15", "2025-03-18 09:15"),
        ("9pm", "2025-03-17 21:00"),
        ("24 December 18:00", "2024-12-24 18:00"),
        ("2025-01-02 08:00", "2025-01-02 08:00"),
    ],
)
def test_what_is_left_out_means_the_latest_gone_by(text, moment):
    assert period(text) == (moment, timedelta())


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2025-03-14", "2025-03-14"),
        ("20250314", "2025-03-14"),
        ("14.03.2025", "2025-03-14"),
        ("14/3", "2025-03-14"),
        ("March 2", "2025-03-02"),
        ("yesterday", "2025-03-17"),
        ("25th", "2025-02-25"),
        ("Tuesday", "2025-03-18"),
        ("last tuesday", "2025-03-11"),
    ],
)
def test_a_day_without_a_time_means_all_of_it(text, day):
    assert period(text) == (f"{day} 00:00", timedelta(days=1))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2025", "could be day and month, or month and day"),
        ("3.4.25 14:00", "could be day and month"),
        ("14 March 9pm CST", "not a clear time zone"),
        ("the other day", "is not a time"),
        ("last week", "is not a time"),
        ("March 2025", "is not a time"),
        ("", "is not a time"),
        ("2025-02-30", "is not a time"),
        ("0001-01-01", "is not a time"),
        ("9" * 40, "is not a time"),
    ],
)
def test_what_is_unclear_is_not_guessed(text, cause):
    with pytest.raises(Invalid, match=cause):
        period(text)
