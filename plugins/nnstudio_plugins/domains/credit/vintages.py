"""Accounts that are too young to judge: they look good only because they have had no time to go bad."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Array, kind_of

if TYPE_CHECKING:
    from pandas import Series

LONGEST_MONTHS = 36
CLEAR = 14.0  # twice the gain in log likelihood; chance passes it in under one table of a hundred


def month_numbers(column: Series[Any]) -> Array | None:
    """Months since 1970 began, with NaN for blanks. None for numbers, unless they are like 2024, 202412 or 20241231."""
    if kind_of(column) == "date":
        return (column.to_numpy().astype("datetime64[M]") - np.datetime64(0, "M")) / np.timedelta64(1, "M")
    for size in (1, 100, 10_000):
        if column.dropna().between(1900 * size, 2200 * size).all():
            year, rest = np.divmod(column.to_numpy(float), size)
            return 12 * (year - 1970) + (rest // (size // 100) - 1 if size > 1 else 0)
    return None


def months_to_mature(ages: Array, bad: Array) -> int:
    """The age in months below which the default rate clearly falls away toward the latest accounts; 0 if it does not.

    The rate is fitted as rising in a straight line with age and then level. At least half the accounts stay.
    """
    months = ages.astype(int)
    sizes, defaults = np.bincount(months), np.bincount(months, bad)
    age = np.arange(len(sizes))

    def likelihood(shape: Array) -> float:
        rate = np.clip(shape * defaults.sum() / (shape @ sizes), 1e-9, 1 - 1e-9)
        return float(defaults @ np.log(rate) + (sizes - defaults) @ np.log1p(-rate))

    fits = [
        (likelihood(np.clip((age + lead) / (mature + lead), 0.02, 1)), mature)
        for mature in range(1, min(LONGEST_MONTHS, len(sizes) - 1) + 1)
        if sizes[:mature].sum() <= len(months) / 2
        for lead in mature * np.array([-0.9, -0.5, -0.2, 0.05, 0.3, 0.7])
    ]
    best, mature = max(fits, default=(-np.inf, 0))
    return mature if 2 * (best - likelihood(np.ones(len(age)))) > CLEAR else 0
