"""Rows that are in a table more than once. A model that has learned one copy would be flattered by the other."""

from __future__ import annotations

from typing import Any

import numpy as np
from pandas import DataFrame, Series, factorize

from nnstudio.sdk import Array, media_names, names_of

NEARLY_ALL = 0.95
OFTEN = 0.1  # of the different rows
FEWEST_DISTINCT, MANY_VALUES = 10, 100


def copy_numbers(inputs: DataFrame, targets: DataFrame) -> Series[Any] | None:
    """The same number, in a series with no name, for the copies of a row. None if few repeat, or only by chance."""
    if targets.empty or media_names(inputs):
        return None
    settings = np.zeros(len(inputs), np.int64)
    for _, column in inputs.items():
        settings = _parted(settings, column)
        if (1 + OFTEN) * (settings.max() + 1) > len(inputs):
            return None
    if (np.bincount(settings) > 1).mean() < OFTEN:
        return None
    rows = settings
    for _, column in targets.items():
        rows = _parted(rows, column)
    distinct = rows.max() + 1
    # Rows of a few codes come again by chance, and so do those whose inputs also come with other answers.
    values = max((each[name].nunique() for each in (inputs, targets) for name in names_of(each, "number")), default=0)
    by_chance = values <= min(distinct / 2, MANY_VALUES) or settings.max() + 1 < NEARLY_ALL * distinct
    return None if by_chance or distinct < FEWEST_DISTINCT else Series(settings)


def _parted(groups: Array, column: Series[Any]) -> Array:
    return factorize(groups * len(groups) + column.factorize(use_na_sentinel=False)[0])[0]
