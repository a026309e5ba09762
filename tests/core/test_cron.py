"""What a cron expression means, and in which time zone."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirlink.core import cron
from mirlink.core.errors import InputError


def firings(expression, zone, start, count):
    moments = [datetime.fromisoformat(start)]
    for _ in range(count):
        moments.append(cron.next_after(expression, zone, moments[-1]))
    return [f"{moment:%m-%d %H:%M}" for moment in moments[1:]]


@pytest.mark.parametrize(
    ("expression", "zone", "start", "expected"),
    [
        ("0 3 * * 0", "UTC", "2027-01-01T00:00Z", ["01-03 03:00", "01-10 03:00"]),  # Sundays
        ("0 3 * * 7", "UTC", "2027-01-01T00:00Z", ["01-03 03:00"]),
        ("0 3 * * mon-tue", "UTC", "2027-01-01T00:00Z", ["01-04 03:00", "01-05 03:00"]),
        ("0 0 13 * 5", "UTC", "2027-01-02T00:00Z", ["01-08 00:00", "01-13 00:00", "01-15 00:00"]),
        ("@monthly", "Asia/Tokyo", "2027-01-02T00:00Z", ["01-31 15:00"]),
        # When Berlin's clocks go back, 02:30 comes twice; when they go forward, never.
        ("30 2 * * *", "Europe/Berlin", "2027-10-30T12:00Z", ["10-31 00:30", "11-01 01:30"]),
        ("30 2 * * *", "Europe/Berlin", "2027-10-31T01:10Z", ["11-01 01:30"]),
        ("30 2 * * *", "Europe/Berlin", "2027-03-27T12:00Z", ["03-28 01:00", "03-29 00:30"]),
    ],
)
def test_an_expression_means_what_it_means_in_cron(expression, zone, start, expected):
    assert firings(expression, zone, start, len(expected)) == expected


@settings(max_examples=40)
@given(st.none() | st.integers(1, 31), st.none() | st.integers(0, 7), st.integers(0, 400))
def test_days_and_weekdays_against_a_calendar(day, weekday, offset):
    start = datetime(2027, 1, 1, 12, tzinfo=UTC) + timedelta(offset)

    def fires(date):
        asked = {date.day == day} if day else set()
        asked |= set() if weekday is None else {date.isoweekday() % 7 == weekday % 7}
        return not asked or any(asked)

    expression = f"0 12 {day or '*'} * {'*' if weekday is None else weekday}"
    days = (start + timedelta(n) for n in range(1, 100))
    assert cron.next_after(expression, "UTC", start) == next(filter(fires, days))


@pytest.mark.parametrize("expression", ["", "* * * *", "0 0 3 * * *", "61 * * * *", "0 0 30 2 *"])
def test_a_wrong_expression_is_refused(expression):
    with pytest.raises(InputError, match="no usable cron expression"):
        cron.next_after(expression, "UTC", datetime.now(UTC))


@pytest.mark.parametrize(
    ("variable", "zone"),
    [
        ("Asia/Tokyo", "Asia/Tokyo"),
        (":Europe/Oslo", "Europe/Oslo"),
        ("CET", "CET"),
        ("UTC0", "UTC"),
    ],
)
def test_the_machines_zone_is_the_one_that_tz_names(monkeypatch, variable, zone):
    monkeypatch.setenv("TZ", variable)
    assert cron.local_timezone() == zone


@pytest.mark.parametrize("rule", ["CET-1CEST", "CET-1CEST,M3.5.0,M10.5.0/3", "UTC+3", "Mars/Base"])
def test_a_zone_with_no_name_is_not_taken_for_another(monkeypatch, rule):
    monkeypatch.setenv("TZ", rule)
    with pytest.raises(InputError, match="timezone='Europe/Berlin'"):
        cron.local_timezone()
