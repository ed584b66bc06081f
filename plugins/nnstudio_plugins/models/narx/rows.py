"""A row of inputs for each forecast, made only of what is known at its origin."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array, Panel
from nnstudio.sdk.forecaster import bridged, neighbours
from nnstudio.sdk.text import Text

# What is taken of an input: its value at a lag, its change since the origin, or its mean over so many periods before.
VALUE, CHANGE, MEAN = range(3)
LONGEST_MEDIAN = 30  # a holiday would sway the mean of so few periods


@dataclass(frozen=True)
class Known:
    """A panel in the model's form. `rest` is what the response leaves of the history."""

    rest: Array  # (series, periods, columns)
    response: Array  # (series, times, columns)
    X: Array  # (series, times, inputs)

    def windows(self, series: Array, origins: Array, length: int) -> Array:
        """(cases, length, columns) up to each origin. Gaps are bridged within each, so from no later value."""
        periods = origins[:, None] + np.arange(-length, 0)
        windows = self.rest[series[:, None], np.maximum(periods, 0)]
        windows[periods < 0] = np.nan
        if (gappy := np.isnan(windows).any(axis=(1, 2))).any():
            latest = neighbours(self.rest)[0][series[gappy], origins[gappy] - 1]
            last = self.rest[series[gappy, None], latest, np.arange(latest.shape[1])]
            mended = bridged(windows[gappy])
            windows[gappy] = np.where(np.isnan(mended), np.where(latest < 0, np.nan, last)[:, None], mended)
        return windows


@dataclass(frozen=True)
class Layout:
    lags: list[list[int]]  # a column, a lag, and the season with which a direct forecast keeps it in step, or 0
    means: list[list[int]]  # a column, how many of its values are averaged, and how far apart they are
    inputs: list[list[int]]  # an input, its lag, and what is taken of it
    anchor: int  # all is taken relative to the mean of this many last periods; with 0, as it is
    steps: int  # ahead that the model predicts at once; 1 if it is recursive
    response: bool  # the model is also told how the response moves

    @property
    def length(self) -> int:
        return max([self.anchor, 1, *(lag for _, lag, _ in self.lags), *(n * gap for _, n, gap in self.means)])

    def followed(self, targets: int) -> list[int]:
        """The columns that the model must forecast: the targets, and the companions that its rows are made of."""
        return sorted({*range(targets), *(each[0] for each in (*self.lags, *self.means))})

    def names(self, panel: Panel) -> list[str]:
        columns = (*panel.targets, *panel.companions)
        names = [f"{columns[column]} (t-{lag})" for column, lag, _ in self.lags]
        names += [f"{columns[column]} (t-{count * gap}…t-{gap})" for column, count, gap in self.means]
        if self.steps > 1:
            names += [*(f"{name} (t-1) / √h" for name in panel.targets), "h", "1 / h"]
        names += [f"Δ f({name})" for name in panel.targets if self.response]
        for index, lag, how in self.inputs:
            when = f" (t-{lag}…t-1)" if how == MEAN else f" (t-{lag})" if lag else ""
            change = "Δ " * (how == CHANGE)
            names.append(Text("{change}{name}{when}", change=change, name=panel.inputs[index], when=when))
        return names

    def rows(
        self, known: Known, windows: Array, series: Array, origins: Array, steps: Array, targets: int
    ) -> tuple[Array, Array]:
        """(cases, inputs), and (cases, columns) the anchors that the model's outputs are added to."""
        cases, end, length = np.arange(len(windows)), known.X.shape[1] - 1, windows.shape[1]
        times, before = np.minimum(origins + steps - 1, end), np.minimum(origins - 1, end)
        anchors = windows[:, length - self.anchor :].mean(axis=1) if self.anchor else np.zeros_like(windows[:, 0])
        parts = []
        for column, lag, season in self.lags:
            ahead = (steps - 1) - season * np.maximum(-((lag - steps) // season), 0) if season else 0
            parts.append(windows[cases, length - lag + ahead, column] - anchors[:, column])
        for column, count, gap in self.means:
            places = length - gap * np.arange(1, count + 1) + ((steps - 1) % gap)[:, None]
            average = np.median if self.response and (gap > 1 or count <= LONGEST_MEDIAN) else np.mean
            parts.append(average(windows[cases[:, None], places, column], axis=1) - anchors[:, column])
        if self.steps > 1:  # the last value counts for less at each step, which even a linear model must be able to say
            parts += [*((windows[:, -1, :targets] - anchors[:, :targets]).T / np.sqrt(steps)), steps, 1 / steps]
        if self.response:
            parts += [*(known.response[series, times, :targets] - known.response[series, before, :targets]).T]
        return np.nan_to_num(np.column_stack([*parts, self._inputs(known.X, series[:, None], times, before)])), anchors

    def _inputs(self, X: Array, series: Array, times: Array, before: Array) -> Array:
        index, lag, how = np.array(self.inputs, int).reshape(-1, 3).T
        values, changes = X[series, np.maximum(times[:, None] - lag, 0), index], how == CHANGE
        values[:, changes] -= X[series, np.maximum(before[:, None] - lag[changes], 0), index[changes]]
        for k in np.flatnonzero(how == MEAN):
            values[:, k] = X[series, np.maximum(before[:, None] - np.arange(lag[k]), 0), index[k]].mean(axis=1)
        return values
