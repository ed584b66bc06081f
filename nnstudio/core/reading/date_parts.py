"""Dates that are spread over several columns."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from nnstudio.core.reading.date_numbers import from_parts, lasting
from nnstudio.core.reading.date_words import HOUR, month_number, read_clock
from nnstudio.core.reading.findings import Findings, listed
from nnstudio.core.reading.labels import label_key
from nnstudio.sdk import Array, Kind, Text, fresh_name, kind_of, names_of

_CLOCK_NAME = re.compile(r"(?:time|timeofday|hour|uhrzeit|zeit|heure|hora|时间|时刻|时点|时段)(?:\(.*\))?|column\d+")
_PARTS = {
    "year": ("year", "yr", "yyyy", "年", "年份", "年度"),
    "quarter": ("quarter", "qtr", "季", "季度"),
    "month": ("month", "mon", "mo", "月", "月份", "月度"),
    "day": ("day", "dd", "日"),
    "hour": ("hour", "hr", "hh", "时", "小时"),
    "minute": ("minute", "分", "分钟"),
}


def join_dates(frame: pd.DataFrame, kinds: Mapping[str, Kind], findings: Findings) -> pd.DataFrame:
    dates = names_of(frame, "date")
    return _with_clock(frame, dates, kinds, findings) if dates else _with_date(frame, findings)


def _with_clock(frame: pd.DataFrame, dates: list[str], kinds: Mapping[str, Kind], findings: Findings) -> pd.DataFrame:
    """A column of days takes in the column of times of day, which has no other use. A span counts by its start."""
    for name in names_of(frame, "text"):
        if name in kinds or not _CLOCK_NAME.fullmatch(label_key(name)):
            continue
        column, place = frame[name], list(frame).index(name)
        date = min(dates, key=lambda other: abs(list(frame).index(other) - place + 0.5))
        days = frame[date].to_numpy()
        if (days != days.astype("datetime64[D]"))[~np.isnat(days)].any() or len(column.cat.categories) > 86_401:
            continue
        clocks = np.array([read_clock(re.split("[-–—~～至]", word)[0])[0] for word in column.cat.categories], float)
        if len(clocks) and not np.isnan(clocks).any():
            findings.note(Text("The times in “{time}” were joined to the dates in “{date}”.", time=name, date=date))
            frame = frame.drop(columns=name)
            frame[date] = days + lasting(np.append(clocks, 0)[column.cat.codes.to_numpy()])
            break
    return frame


def _with_date(frame: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Year and month, or year and quarter, give a new column. They stay, as they are inputs in their own right."""
    keys = {label_key(str(name)): str(name) for name in reversed(frame.columns)}
    found = {part: keys[key] for part, words in _PARTS.items() for key in reversed(words) if key in keys}
    if "year" not in found or not found.keys() & {"month", "quarter"}:
        return frame
    parts = {part: _numbers(frame[name]) for part, name in found.items()}
    used = ["year", "month" if "month" in parts else "quarter"]
    month = parts["month"] if "month" in parts else 3 * parts["quarter"] - 2
    dates = from_parts(parts["year"], month)
    if not _complete(dates, frame[[found[part] for part in used]]):
        return frame
    for part in ("day", "hour", "minute") if "month" in parts else ():
        if part not in parts:
            break
        if part == "day":
            finer = from_parts(parts["year"], month, parts["day"])
        else:
            top, unit = (24, HOUR) if part == "hour" else (59, HOUR / 60)
            finer = dates + lasting(np.where((parts[part] >= 0) & (parts[part] <= top), parts[part] * unit, np.nan))
        if not _complete(finer, frame[[found[each] for each in (*used, part)]]):
            break
        dates, used = finer, [*used, part]
    name = fresh_name("Date" if found["year"].isascii() else "日期", frame.columns)
    message = Text("The column “{date}” was made from {parts}.", date=name, parts=listed([found[p] for p in used]))
    findings.note(message)
    if "day" not in used:
        findings.periods[name] = 1 if "month" in used else 3
    frame = frame.copy(deep=False)
    frame.insert(list(frame).index(found["year"]), name, dates)
    return frame


def _complete(dates: Array, parts: pd.DataFrame) -> bool:
    """Whether every row that has all its parts gave a date."""
    whole = parts.notna().all(axis=1).to_numpy()
    return bool(whole.any() and not np.isnat(dates[whole]).any())


def _numbers(column: "pd.Series[Any]") -> Array:
    if kind_of(column) == "number":
        return column.to_numpy(float)
    return np.array([*map(month_number, column.cat.categories), np.nan])[column.cat.codes.to_numpy()]
