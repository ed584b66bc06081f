"""Grubbs' test for outliers, which are mended in the training rows only."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Grid, Invertible, Note, State, Text, View, hookimpl, option
from nnstudio.sdk.formula import Columns
from nnstudio.sdk.steps import chosen, columns_option, is_graded, mapped

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_LISTED = 100


class Grubbs(Invertible):
    id = "grubbs"
    title = Text("Mend outliers (Grubbs' test)")
    summary = Text("Replaces wild values in the training rows, such as meter faults. New rows are left as they are.")
    order = 12

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        significance: float = option(
            0.05, Text("Significance"), Text("Lower values replace only the wildest readings."), ge=1e-9, le=0.5
        )
        method: Literal["interpolate", "clip"] = option(
            "interpolate",
            Text("Replace with"),
            Text("Interpolation suits rows in time order; otherwise take the nearest sound value."),
            labels={"interpolate": Text("A line between the rows around it"), "clip": Text("The nearest sound value")},
        )
        most: float = option(
            0.1, Text("Largest share"), Text("The most of a column that may be replaced."), advanced=True, gt=0, le=0.4
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        # Each series by itself: beside many small ones, all the values of a large one would look wild.
        series = np.zeros(len(columns), int) if ctx.series is None else ctx.series
        parts = np.split(np.argsort(series, kind="stable"), np.bincount(series).cumsum()[:-1])
        found = {}
        for name in chosen(columns, self.options.columns, "number"):
            before = columns[name].to_numpy(float)
            after = before.copy()
            for rows in parts:
                ctx.check()
                after[rows] = self._mended(before[rows], ctx)
            if len(wild := np.flatnonzero(np.abs(after - before) > 0)):
                found[name] = {"rows": wild, "before": before[wild], "after": after[wild]}
        return {"preview": found}

    def _mended(self, values: Array, ctx: Context) -> Array:
        known = np.sort(values[np.isfinite(values)])
        if not is_graded(known):
            return values
        low, high = _sound_range(known, self.options.significance, self.options.most, ctx)
        if low == high:  # as in a column of mostly zeros, where the others are its whole content
            return values
        mended = np.clip(values, low, high)
        if self.options.method == "interpolate":
            sound, wild = np.flatnonzero(mended == values), np.flatnonzero((mended != values) & ~np.isnan(values))
            mended[wild] = np.interp(wild, sound, values[sound])
        return mended

    def transform_training(self, state: State, columns: DataFrame) -> DataFrame:
        return mapped(columns, state["preview"], _replaced)

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        return columns

    def invert(self, state: State, columns: DataFrame) -> DataFrame:
        return columns

    def formula(self, state: State, columns: Columns) -> Columns:
        return columns

    def inverse_formula(self, state: State, columns: Columns) -> Columns:
        return columns

    def views(self, state: State) -> list[View]:
        found = state["preview"].items()
        if not (count := sum(len(wild["rows"]) for _, wild in found)):
            return [Note(Text("Grubbs' test found no outliers."))]
        header = (Text("Column"), Text("Training row"), Text("Was"), Text("Became"))
        every = (
            (name, str(row + 1), float(before), float(after))
            for name, wild in found
            for row, before, after in zip(wild["rows"], wild["before"], wild["after"], strict=True)
        )
        rows = tuple(islice(every, MOST_LISTED))
        views: list[View] = [Grid(Text("Values replaced: {count}", count=count), header, rows)]
        if count > len(rows):
            views.append(Note(Text("The first {count} are listed.", count=len(rows))))
        return views


def _replaced(values: Array, wild: State) -> Array:
    values = values.copy()
    values[wild["rows"]] = wild["after"]
    return values


def _sound_range(values: Array, significance: float, most: float, ctx: Context) -> tuple[float, float]:
    """The ends of what is left of sorted values, once the two-sided test stops rejecting the farthest from the mean."""
    from scipy.special import stdtrit

    middle, low, high = len(values) // 2, 0, len(values) - 1
    z = values - values[middle]
    z /= np.abs(z).max()
    # Sums run outwards from the median, so that a huge value leaves no rounding error behind once it is gone.
    powers = np.column_stack([z, z**2])
    sums = np.vstack([powers[:middle][::-1].cumsum(axis=0)[::-1], powers[middle:].cumsum(axis=0)])
    for _ in range(max(1, int(most * len(values)))):
        ctx.check()
        n = high - low + 1
        total, squares = sums[low] + sums[high]
        mean, deviation = total / n, np.sqrt(max(squares - total**2 / n, 0) / (n - 1))
        t = stdtrit(n - 2, significance / (2 * n))
        critical = (n - 1) / np.sqrt(n) * np.sqrt(t**2 / (n - 2 + t**2))
        if max(mean - z[low], z[high] - mean) <= critical * deviation:
            break
        low, high = (low + 1, high) if mean - z[low] > z[high] - mean else (low, high - 1)
    return float(values[low]), float(values[high])


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Grubbs]
