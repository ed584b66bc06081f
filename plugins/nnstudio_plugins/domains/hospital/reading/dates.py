"""The ways in which a ledger says when."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Clock, Setup, Text, UserError, fresh_name, kind_of
from nnstudio_plugins.domains.hospital.words import is_total

if TYPE_CHECKING:
    from pandas import DataFrame

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
CHINESE_MONTHS = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")


def dated(frame: DataFrame, setup: Setup, start: int) -> tuple[DataFrame, Setup]:
    """With dates for years and, if the months or quarters run across, a row for each."""
    from pandas import concat

    time = str(setup.time)
    if kind_of(frame[time]) == "date":
        return frame, setup
    if not (frame[time].dropna().between(1900, 2200) & (frame[time].dropna() % 1 == 0)).all():
        message = Text(
            "A budget needs to know each row's month or quarter, but “{name}” holds plain numbers. "
            "Choose a column of dates, such as 2025-09.",
            name=time,
        )
        raise UserError(message)
    frame = frame.dropna(subset=[time])
    first = (frame[time].to_numpy(int) - 1970) * 12 + start - 1
    across = {name: _month_of_year(name, start) for name in setup.targets if not is_total(name)}
    if len(across) < 4 or None in across.values():
        return frame.assign(**{time: _dates(first)}), setup
    amount = fresh_name("Amount", [*setup.keys])
    rest = frame.drop(columns=list(across), errors="ignore")
    parts = [
        rest.assign(**{time: _dates(first + (month or 0))}).assign(**{amount: frame[name]})[frame[name].notna()]
        for name, month in across.items()
        if name in frame
    ]
    return concat(parts) if parts else rest.assign(**{time: _dates(first)}), replace(setup, targets=(amount,))


def step_of(times: Array, name: str) -> int:
    """Months in a period. Days and weeks are added up to months."""
    months = np.unique(times.astype("datetime64[M]"))
    step = int(Clock.of(months.astype("datetime64[us]")).step) if len(months) > 1 else 1
    if step not in (1, 3, 6, 12):
        message = Text(
            "The dates in “{name}” are {count} months apart. Give months or quarters.", name=name, count=step
        )
        raise UserError(message)
    return step


def unfinished(times: Array) -> Array:
    """Of a ledger that is kept by the day: the rows of a last month that has not run as far as the others did."""
    days = np.unique(times.astype("datetime64[D]"))
    months, starts = np.unique(days.astype("datetime64[M]"), return_index=True)
    if len(days) < 1.5 * len(months) or len(months) < 3:
        return np.zeros(len(times), bool)
    left = ((months + 1).astype("datetime64[D]") - days[np.append(starts[1:], len(days)) - 1]).astype(int)
    return (times >= months[-1]) & (left[-1] > left[:-1].max() + 2)


def abnormal(spans: list[str], months: Array) -> Array:
    """Whether each month lies in one of the spans that the user typed."""
    found, counts = np.zeros(len(months), bool), months.astype(np.int64)
    for span in spans:
        ends = []
        for year, quarter, number in re.findall(r"(\d{4})(?:[-/.年\s]*([Qq])?(\d\d?)(?!\d))?", span):
            length = 3 if quarter else 1 if number else 12
            first = (int(number or 1) - 1) * length
            ends += [(int(year) - 1970) * 12 + first + k for k in (0, length - 1)] if 0 <= first < 12 else [0] * 5
        if (
            len(ends) not in (2, 4)
            or ends[0] > ends[-1]
            or (re.search(r"\d\d?\s*(-|~|to|至|到)\s*\d\d?\D*$", span[5:]) and len(ends) == 2)
        ):
            message = Text(
                "“{text}” is not a period to leave out. Write 2022-12, 2020 Q2, 2020, or 2020-02 to 2020-05.", text=span
            )
            raise UserError(message)
        found |= (counts >= ends[0]) & (counts <= ends[-1])
    return found


def _month_of_year(name: str, start: int) -> int | None:
    """From 0, for a heading such as Jan, 3月 or Q2."""
    name = name.strip().lower()
    if found := re.fullmatch(r"q([1-4])|第?([1-4一二三四])季度", name):
        return 3 * ("1234一二三四".index(found[1] or found[2]) % 4)
    for index, (english, chinese) in enumerate(zip(MONTHS, CHINESE_MONTHS, strict=True)):
        if re.fullmatch(rf"{english}[a-z]{{0,6}}\.?|(0?{index + 1}|{chinese})月份?", name):
            return (index + 1 - start) % 12
    return None


def _dates(months: Array) -> Array:
    return months.astype("datetime64[M]").astype("datetime64[us]")
