"""Plots of the table itself."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from nnstudio.core.summary import bar_counts
from nnstudio.sdk import Array, Grid, HeatMap, Note, Plot, Series, Text, View, kind_of, names_of, percent
from nnstudio.sdk.media import MEDIA

MOST_CORRELATED = 30
CORRELATION_ROWS = 50_000


def histogram(frame: pd.DataFrame, name: str) -> View:
    column = frame[name]
    if kind_of(column) in MEDIA:
        return Note(Text("“{name}” holds recordings or pictures, which have no histogram.", name=name))
    if kind_of(column) == "text":
        counts = column.value_counts().head(1000)
        rows = tuple((str(label), int(count), percent(count / len(column))) for label, count in counts.items())
        return Grid(name, (Text("Value"), Text("Rows"), Text("Share")), rows)
    values = _numbers(column)
    if not np.isfinite(values).any():
        return Note(Text("“{name}” is empty.", name=name))
    bars = Series("bars", Text("Rows"), *bar_counts(values[np.isfinite(values)], 40))
    return Plot(name, name, Text("Rows"), (bars,), dates=kind_of(column) == "date")


def over_time(frame: pd.DataFrame, time: str | None, name: str) -> View:
    """Against the row number if there is no time column."""
    x = np.arange(1.0, len(frame) + 1) if time is None else _numbers(frame[time])
    order = np.argsort(x, kind="stable")[: np.isfinite(x).sum()]
    x, y = x[order], _numbers(frame[name])[order]
    # A line would hide readings that stand between blanks, and zigzag through the several series of one time.
    dots = 2 * np.isnan(y).sum() > len(y) or 2 * (np.diff(x) == 0).sum() >= len(x) - 1
    read = ~np.isnan(y)
    line = Series("points", name, x[read], y[read], order[read]) if dots else Series("line", name, x, y, order)
    return Plot(name, time or Text("Row"), name, (line,), dates=time is not None and kind_of(frame[time]) == "date")


def scatter(frame: pd.DataFrame, across: str, up: str) -> View:
    x, y = _numbers(frame[across]), _numbers(frame[up])
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    points = Series("points", Text("Rows"), x[rows], y[rows], rows)
    return Plot(up, across, up, (points,), dates=kind_of(frame[across]) == "date")


def correlations(frame: pd.DataFrame, targets: tuple[str, ...]) -> View:
    """With many columns, the targets and those most correlated with the first of them."""
    numbers = frame[names_of(frame, "number")].iloc[:: len(frame) // CORRELATION_ROWS + 1]
    if numbers.shape[1] < 2:
        return Note(Text("Correlations need at least two columns of numbers."))
    title: str = Text("Correlations")
    with np.errstate(all="ignore"):
        if numbers.shape[1] > MOST_CORRELATED:
            lead = next((name for name in targets if name in numbers), numbers.columns[-1])
            numbers = numbers[numbers.corrwith(numbers[lead]).abs().fillna(0).nlargest(MOST_CORRELATED).index]
            title = Text("The {count} columns most correlated with {name}", count=MOST_CORRELATED, name=lead)
        values = numbers.corr().to_numpy().round(2) + 0.0
    names = tuple(numbers.columns)
    return HeatMap(title, "", "", names, names, values, np.nan_to_num(values))


def _numbers(column: pd.Series[Any]) -> Array:
    if kind_of(column) == "date":
        return (column.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")
    values = column.to_numpy(float)
    return np.where(np.isfinite(values), values, np.nan)
