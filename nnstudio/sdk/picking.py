"""Controls by which an analysis shows one target, or one series, of many."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.options import option
from nnstudio.sdk.setup import Setup
from nnstudio.sdk.study import Study
from nnstudio.sdk.text import Text, key_text

if TYPE_CHECKING:
    from pandas import DataFrame

# The groups in which the standard analyses share a tab.
ERRORS, INPUTS, MODEL = Text("Errors"), Text("Inputs"), Text("Model")


def target_option() -> Any:
    return option(None, Text("Target"), Text("Which target to show."))


def target_choices(study: Study, at_once: int = 1) -> list[tuple[str, str]]:
    """None if there are few enough to show all at once."""
    return [(name, name) for name in study.result.scores] * (len(study.result.scores) > at_once)


def shown_targets(study: Study, chosen: str | None, at_once: int = 1) -> list[str]:
    names = list(study.result.scores)
    return names if len(names) <= at_once else [chosen if chosen and chosen in names else names[0]]


def series_option() -> Any:
    return option(None, Text("Series"), Text("Which series to show."))


def series_names(rows: DataFrame, setup: Setup) -> Array:
    """(rows,) each one's series in words, such as “Surgery / Drugs”; empty if there is only one."""
    if not setup.series:
        return np.full(len(rows), "", object)
    numbers = series_numbers(rows, setup)
    first = np.unique(numbers, return_index=True)[1]
    parts = [rows[name].iloc[first].astype(object).map(key_text) for name in setup.series]
    return np.array([" / ".join(key) for key in zip(*parts, strict=True)], object)[numbers]


def series_numbers(rows: DataFrame, setup: Setup) -> Array:
    """(rows,) each one's series, numbered in the order of their first rows."""
    if not setup.series:
        return np.zeros(len(rows), int)
    return rows.groupby(list(setup.series), observed=True, dropna=False, sort=False).ngroup().to_numpy()


def series_choices(study: Study) -> list[tuple[str, str]]:
    held = study.result.held_out
    names = [" / ".join(key) for key in held.series_keys] if held else []
    return [(name, name) for name in names] * (len(names) > 1)
