"""Which days are worked: a country's rules, with the user's own days on top."""

import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Self

import numpy as np

from nnstudio.sdk import Array, Text, UserError
from nnstudio.sdk.text import current_language

LUNAR_NEW_YEAR = ("CN", "HK", "MO", "TW", "SG", "MY", "VN", "KR")
OTHER_NAMES = {
    "中国": "CN",
    "中國": "CN",
    "香港": "HK",
    "澳门": "MO",
    "台湾": "TW",
    "台灣": "TW",
    "美国": "US",
    "英国": "GB",
}


@dataclass(frozen=True)
class Year:
    names: dict[date, str]  # of its holidays
    make_up: frozenset[date]  # weekend days that are worked
    weekend: Array  # (days,) true or false. Some countries have moved theirs, even in the middle of a year.


@dataclass(frozen=True)
class Days:
    """Every day of some whole years."""

    dates: Array
    names: dict[date, str]
    holiday: Array  # (days,) true or false, as are the rest
    weekend: Array
    off: Array
    own: Array  # the user has set it


@dataclass(frozen=True)
class Almanac:
    country: str = ""
    subdivision: str = ""
    days_off: Sequence[str] = ()  # as typed
    workdays: Sequence[str] = ()

    @classmethod
    def of(cls, own: dict[str, object], domain: dict[str, object]) -> Self:
        """From a step's options and, where those say nothing, the domain's of the same names."""
        place = own if own.get("country") else domain | {name: value for name, value in own.items() if value}
        days_off, workdays = ([*_list(domain.get(name)), *_list(own.get(name))] for name in ("days_off", "workdays"))
        country = country_code(str(place.get("country") or ""))
        return cls(country, _subdivision_code(country, str(place.get("subdivision") or "")), days_off, workdays)

    def days(self, first_year: int, last_year: int) -> Days:
        numbers = range(first_year, last_year + 1)
        years = [_year(self.country, self.subdivision, year, current_language()) for year in numbers]
        dates = np.arange(f"{first_year}-01-01", f"{last_year + 1}-01-01", dtype="datetime64[D]")
        names = {day: name for year in years for day, name in year.names.items()}

        def among(days: Iterable[date]) -> Array:
            return np.isin(dates.astype(int), np.array(list(days), "datetime64[D]").astype(int))

        resting, working = (among(typed_days(texts, numbers)) for texts in (self.days_off, self.workdays))
        holiday = (among(names) | resting) & ~working
        weekend = np.concatenate([year.weekend for year in years])
        make_up = among(day for year in years for day in year.make_up) | working
        return Days(dates, names, holiday, weekend, holiday | (weekend & ~make_up), resting | working)


def weekday(dates: Array) -> Array:
    """Monday is 0."""
    return (dates.astype("datetime64[D]").astype(int) + 3) % 7


def days_from_spring_festival(dates: Array) -> Array:
    """Negative before the nearest one."""
    years = np.unique(dates.astype("datetime64[Y]")).astype(int) + 1970
    found = [day for year in range(years[0], years[-1] + 2) if (day := _spring_festival(year))]
    festivals = np.array(found or [date.min], "datetime64[D]")
    return (dates - festivals[np.searchsorted(festivals[:-1] + np.diff(festivals) // 2, dates)]).astype(int)


def typed_days(texts: Sequence[str], years: Iterable[int]) -> list[date]:
    """From 2027-03-01, 2027/3/1 or 2027年3月1日. With no year, as in 12-24, it is that day in each of `years`."""
    found = []
    for text in texts:
        match = re.fullmatch(r"(?:(\d{4})[-/.年])?(\d\d?)[-/.月](\d\d?)日?", text.strip())
        try:
            day = date(int(match[1] or 2000), int(match[2]), int(match[3])) if match else date.fromisoformat(text)
        except ValueError:
            message = Text("“{text}” is not a day. Write it as 2027-03-01, or as 03-01 for every year.", text=text)
            raise UserError(message) from None
        for year in years if match and not match[1] else [day.year]:
            with suppress(ValueError):  # 29 February
                found.append(day.replace(year=year))
    return found


def country_code(name: str) -> str:
    if not (key := _key(OTHER_NAMES.get(name.strip(), name))):
        return ""
    from holidays.registry import COUNTRIES

    for names in COUNTRIES.values():
        if key in map(_key, names):
            return names[1]
    raise UserError(Text("No holidays are known for “{name}”. Give a country's code, such as CN, US or DE.", name=name))


def _subdivision_code(country: str, name: str) -> str:
    if not name.strip():
        return ""
    if not country:
        raise UserError(Text("Say which country “{name}” is in.", name=name))
    from holidays import country_holidays

    rules = country_holidays(country)
    codes = {code: code for code in rules.subdivisions} | rules.subdivisions_aliases
    if found := [code for alias, code in codes.items() if _key(name) in (_key(alias), _key(country + alias))]:
        return found[0]
    message = Text(
        "{country} has no holidays of its own for “{name}”. Leave it empty, or give one of: {known}.",
        country=country,
        name=name,
        known=", ".join(rules.subdivisions) or "–",
    )
    raise UserError(message)


@cache
def _year(country: str, subdivision: str, year: int, language: str) -> Year:
    dates = np.arange(f"{year}-01-01", f"{year + 1}-01-01", dtype="datetime64[D]")
    if not country:
        return Year({}, frozenset(), weekday(dates) >= 5)
    from holidays import country_holidays

    # With no language, the names would depend on the computer's.
    plain = country_holidays(country)
    spoken = next((each for each in (language, "en_US") if each in plain.supported_languages), plain.default_language)
    with warnings.catch_warnings(action="ignore"):  # an export asks for years in which India's lunar dates are unknown
        rules = country_holidays(country, subdivision or None, year, language=spoken)
    return Year(dict(rules), frozenset(rules.weekend_workdays), np.array(list(map(rules.is_weekend, dates.tolist()))))


@cache
def _spring_festival(year: int) -> date | None:
    from holidays import country_holidays

    return min(country_holidays("CN", years=year, language="zh_CN").get_named("春节", "exact"), default=None)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _list(value: object) -> list[str]:
    return list(value) if isinstance(value, list) else []
