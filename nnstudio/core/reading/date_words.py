"""One date or time as people write it."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from math import nan

ORDERS = ("day-first", "month-first", "year-first")
HOUR = 3_600_000_000  # microseconds
DAY = 24 * HOUR

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_NUMERALS = {numeral: number for number, numeral in enumerate("一二三四", 1)}
_WEEKDAY = re.compile(r"\(?(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?|(?:星期|周)[一二三四五六日天])\)?")
_Y, _M, _D = r"(?P<year>\d{4})", r"(?P<month>\d\d?)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME, _SHORT = r"(?P<name>[a-z]{3,9})\.?", r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_Y}(?P<mark>[-/.]){_M}(?P=mark){_D}",
        rf"{_SHORT} ?年 ?{_M} ?月(?:份| ?{_D} ?[日号]?)?",
        rf"{_Y}(?:[-/]|-?m){_M}",
        rf"{_M}[-/]{_Y}",
        rf"{_Y} ?年度?",
        rf"{_Y}[-/ ]?q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[-/ ]?{_Y}",
        rf"(?P<quarter>[1-4])q[-/ ]?{_Y}",
        rf"{_Y} ?年? ?第?(?P<quarter>[1-4一二三四])季度?",
        rf"{_D}[-/ .]*{_NAME}[-/, ]*{_SHORT}",
        rf"{_NAME}[-/ ]{_D}[-/, ]+{_SHORT}",
        rf"{_NAME}[-/, ]*{_Y}",
        rf"{_NAME}-(?P<year>\d\d)",  # Excel's mmm-yy. With a space, "Sep 30" is a day.
        rf"{_Y}[-/ ]{_NAME}(?:[-/ ]{_D})?",
    )
]
_IN_ANY_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_COMPACT = re.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)")
_PERIOD_NUMBER = re.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>\.?(?:0[1-9]|1[0-2])|\.[1-9])?")
YEAR_POINT_MONTH = re.compile(r"(?:19|20)\d\d\.(?:0?[1-9]|1[0-2])")
_CLOCK_START = re.compile(r"(?:[上下]午 ?)?(?<![0-9])[0-9]{1,2}(?:[:：时点]|(?<= \d\d)\.\d\d\.\d\d$)")
_CLOCK = re.compile(
    r"(?P<half>[上下]午)? ?(?P<hour>\d\d?)(?:[:.时点](?P<minute>[0-5]?\d)分?|[时点])"
    r"(?:[:.]?(?P<second>[0-5]\d(?:[.,]\d+)?)秒?)? ?(?:(?P<latin>[ap])\.?m\.?)?"
    r" ?(?P<utc>z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hour>[01]?\d)(?::?(?P<zone_minute>[0-5]\d))?)?"
)


def read_moment(word: str) -> tuple[float, ...]:
    """Days since 1970 under each of ORDERS, microseconds into the day, and the zone's lead on UTC; NaN for none."""
    if len(word) > 60:
        return (nan,) * 5
    clock = _CLOCK_START.search(word)
    if not clock:
        return (*_read_day(word), 0.0, nan)
    return _read_day(word[: clock.start()].removesuffix("T")) + read_clock(word[clock.start() :])


def is_date(word: str) -> bool:
    *days, clock, _ = read_moment(word)
    return clock == clock and any(day == day for day in days)


def months_in(words: Iterable[str]) -> int | None:
    """12, 3 or 1 if all the dates are written as years, as quarters or as months."""
    found = set()
    for text in map(_tidy, words):
        match = next(filter(None, (form.fullmatch(text) for form in (_PERIOD_NUMBER, *_FORMS))), None)
        parts = {part for part, value in match.groupdict().items() if value} if match else {"day"}
        if "day" in parts:
            return None
        found.add(3 if "quarter" in parts else 12 if parts == {"year"} else 1)
    return min(found, default=None)


def months_with_points(words: Iterable[str]) -> dict[str, str]:
    """Words such as 2021.03, respelled as 2021-03. Without a .01 to .10 among them, they could be quarters."""
    parts = {word: word.split(".") for word in words if YEAR_POINT_MONTH.fullmatch(word)}
    months = {month for _, month in parts.values()}
    if not any("0" in month for month in months):
        return {}
    shortened = {} if "10" in months else {"1": "10"}  # Excel shows 2021.10 as 2021.1
    return {word: f"{year}-{shortened.get(month, month):0>2}" for word, (year, month) in parts.items()}


@lru_cache(maxsize=100_000)
def read_clock(word: str) -> tuple[float, float]:
    """A time of day and its zone's lead on UTC, both in microseconds."""
    found = _CLOCK.fullmatch(_tidy(word))
    if not found:
        return nan, nan
    hour, half = int(found["hour"]), found["half"] or found["latin"]
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half in ("下午", "p"))
    seconds = hour * 3600 + int(found["minute"] or 0) * 60 + float((found["second"] or "0").replace(",", "."))
    zone = 0.0 if found["utc"] else nan
    if found["sign"]:
        zone = (int(found["zone_hour"]) * 60 + int(found["zone_minute"] or 0)) * int(f"{found['sign']}60000000")
    return (round(seconds * 1e6), zone) if seconds <= 86_400 else (nan, nan)


def month_number(word: str) -> float:
    """3 for March, Mar, 3月 or 03; also the number in 2021年, Q3, 第三季度, 5日 or 8时."""
    found = re.fullmatch(r"[q第]?(\d{1,4}|[一二三四])(?:年|月份?|季度?|日|时)?", _tidy(word))
    return _NUMERALS.get(found[1]) or int(found[1]) if found else _MONTHS.get(_tidy(word).rstrip("."), nan)


def _tidy(word: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", word).lower().split()).strip("'\"‘’, ")


@lru_cache(maxsize=100_000)
def _read_day(word: str) -> tuple[float, float, float]:
    text = _WEEKDAY.sub("", _tidy(word)).strip(", ")
    if found := _IN_ANY_ORDER.fullmatch(text):
        first, second, third = found[1], found[3], found[4]
        year_first = _days(first, int(second), int(third)) if len(first) == len(third) == 2 else nan
        return _days(third, int(second), int(first)), _days(third, int(first), int(second)), year_first
    for form in (*_FORMS, _COMPACT):
        if found := form.fullmatch(text):
            parts = found.groupdict()
            if quarter := parts.get("quarter"):
                month = 3 * int(month_number(quarter)) - 2
            else:
                month = _MONTHS.get(parts["name"], 0) if "name" in parts else int(parts.get("month", 1))
            days = _days(parts["year"], month, int(parts.get("day") or 1))
            return days, days, days
    return nan, nan, nan


def _days(year: str, month: int, day: int) -> float:
    # Two-digit years turn over at 2050, so that the same file gives the same dates whenever it is read.
    full = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 50 else 1900)
    try:
        # Codes such as 1001-01 and 3000/12 are not dates.
        return (date(full, month, day) - date(1970, 1, 1)).days if 1600 <= full <= 2300 or full == 9999 else nan
    except ValueError:
        return nan
