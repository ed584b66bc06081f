"""Whether a column's dates stand for moments, for days, or for whole months, quarters or years."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from pandas import Series

from nnstudio.sdk import Array

GRAINS = ("M8[Y]", "M8[3M]", "M8[M]", "M8[D]", "M8[h]", "M8[us]")
DAYS = GRAINS.index("M8[D]")
MONTHS = (12, 3, 1)  # in each of the grains that are longer than a day
_HEADINGS = (r"\byear\b|年份|年度|^年$", r"\bquarter\b|季度", r"\bmonth\b|月份|月度|年月$|^月$")


def grain_of(dates: Series[Any], written: int | None) -> int:
    """A place in GRAINS. `written` is the months in a period, if the file gave no days, as in 2024-01.

    A period may be dated by its first or its last day. So may a holiday, but those seldom come one after the other.
    """
    values = np.unique(dates.dropna().to_numpy())
    fitting = [grain for grain in range(DAYS) if _at_an_end(values, GRAINS[grain])]
    regular = (grain for grain in fitting if _consecutive(values.astype(GRAINS[grain])))
    told = (grain for grain in fitting if MONTHS[grain] == written)
    named = (grain for grain in reversed(fitting) if re.search(_HEADINGS[grain], str(dates.name), re.I))
    exact = (grain for grain in range(DAYS, len(GRAINS)) if (values.astype(GRAINS[grain]) == values).all())
    return next(grain for clue in (regular, told, named, exact) for grain in clue)


def _at_an_end(values: Array, grain: str) -> bool:
    """Whether all begin their period, or all end it. Markets and banks close it on its last weekday."""
    periods, days = values.astype(grain), values.astype("M8[D]")
    last = np.busday_offset((periods + 1).astype("M8[D]") - 1, 0, "backward")
    return bool((periods == values).all() or ((days >= last).all() and len(np.unique(periods)) == len(values)))


def _consecutive(periods: Array) -> bool:
    steps = np.diff(periods.astype(np.int64))
    return bool(2 * np.count_nonzero(steps == 1) > len(steps))
