"""Dates that are stored as numbers: 20210131, 202101, or Excel's count of days."""

import re
from collections.abc import Callable
from typing import Final

import numpy as np

from nnstudio.core.reading.date_words import DAY, HOUR
from nnstudio.sdk import Array

DATES: Final = "datetime64[us]"
_NAMED_DATE = re.compile(r"(?<![a-z])(?:date|datetime|timestamp|datum|fecha)(?![a-z])|(?-i:[a-z]Date\b)|日期", re.I)
_NAMED_ID = re.compile(r"(?<![a-z])(?:id|no|number|code)(?![a-z])|(?-i:[a-z]I[Dd]\b)|[号码]", re.I)
_NAMED_PERIOD = re.compile(
    r"(?<![a-z])(?:time|month|yearmonth|period|ym|yyyymm|day)(?![a-z])|时间|月份|年月|期间", re.I
)
_NAMED_MONTH = re.compile(r"(?<![a-z])(?:month|yearmonth|quarter|period|time)(?![a-z])|月|季度|期间|账期|时间", re.I)


def from_parts(year: Array, month: Array | int = 1, day: Array | int = 1) -> Array:
    """Dates from whole numbers; NaT where there is no such day."""
    parts = np.array(np.broadcast_arrays(year, month, day), float)
    valid = ((parts >= [[1800], [1], [1]]) & (parts <= [[2200], [12], [31]]) & (parts == np.floor(parts))).all(axis=0)
    years, months, days = np.where(valid, parts, 1).astype(np.int64)
    start = ((years - 1970) * 12 + months - 1).astype("datetime64[M]")
    dates = start + (days - 1).astype("timedelta64[D]")
    return np.where(valid & (dates.astype("datetime64[M]") == start), dates, np.datetime64("NaT", "D")).astype(DATES)


def lasting(microseconds: Array) -> Array:
    """NaN becomes NaT."""
    return np.round(microseconds).astype("timedelta64[us]")


def dates_from_numbers(numbers: Array) -> Array:
    """Under whichever way of counting reads the most of them."""
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    sample = numbers[:: len(numbers) // 1000 + 1]
    ways = (_year, _year_month, _year_month_day, _with_hour, _with_minute, _with_second, _excel, _unix)
    return max(ways, key=lambda way: np.count_nonzero(~np.isnat(way(sample))))(numbers)


def evident_dates(name: str, numbers: Array) -> Array | None:
    """The dates that a column of numbers plainly holds. Only 20210131 is plain without a telling column name."""
    ways: list[Callable[[Array], Array]] = [_year_month_day] if len(numbers) >= 3 and not _NAMED_ID.search(name) else []
    if _NAMED_DATE.search(name) or _NAMED_PERIOD.search(name):
        ways = [_year_month_day, _year_month, _with_hour, _with_minute, _with_second]
    if _NAMED_DATE.search(name):
        ways += [_recent_excel, _unix]
    elif _NAMED_MONTH.search(name):
        ways += [_recent_excel]
    present = ~np.isnan(numbers)
    if not present.any():
        return None
    first = numbers[present.argmax()]
    if not first >= 20_000:
        return None
    for way in ways:
        if not np.isnat(way(np.array([first]))[0]) and not np.isnat((dates := way(numbers))[present]).any():
            if way is _recent_excel and not _NAMED_DATE.search(name) and not _monthly(dates[present]):
                break
            return dates
    return None


def _monthly(dates: Array) -> bool:
    """Whether they fall on one day of several months, or on their last days, as amounts and durations never do."""
    days = np.unique(dates)
    shifted = (days, days + np.timedelta64(1, "D"))
    whole = (days == days.astype("datetime64[D]")).all()
    return bool(whole and len(days) >= 4 and any(len(np.unique(d - d.astype("datetime64[M]"))) == 1 for d in shifted))


def _year(numbers: Array) -> Array:
    return from_parts(numbers)


def _year_month(numbers: Array) -> Array:
    return from_parts(numbers // 100, numbers % 100)


def _year_month_day(numbers: Array) -> Array:
    return from_parts(numbers // 10_000, numbers // 100 % 100, numbers % 100)


def _with_hour(numbers: Array) -> Array:
    return _year_month_day(numbers // 100) + _last_two_digits(numbers, 25, HOUR)


def _with_minute(numbers: Array) -> Array:
    return _with_hour(numbers // 100) + _last_two_digits(numbers, 60, HOUR // 60)


def _with_second(numbers: Array) -> Array:
    return _with_minute(numbers // 100) + _last_two_digits(numbers, 60, HOUR // 3600)


def _last_two_digits(numbers: Array, below: int, unit: int) -> Array:
    return lasting(np.where(numbers % 100 < below, numbers % 100 * unit, np.nan))


def _excel(numbers: Array, first: int = 61) -> Array:
    # Before day 61 Excel counts a 29 February 1900 that never was. Its fractions are good to about a millisecond.
    days = np.where((numbers >= first) & (numbers < 73_051), numbers, np.nan)
    return np.datetime64("1899-12-30", "us") + lasting(np.round(days * (DAY / 1000)) * 1000)


def _recent_excel(numbers: Array) -> Array:
    return _excel(numbers, first=20_000)


def _unix(numbers: Array) -> Array:
    seconds = np.where(numbers > 1e11, numbers / 1000, numbers)
    return np.datetime64(0, "us") + lasting(np.where((seconds > 3e8) & (seconds < 4e9), seconds, np.nan) * 1e6)
