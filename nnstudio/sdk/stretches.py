"""For forecasters that work from a stretch of each series, from many origins at once; and pictures of one."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.context import Context
from nnstudio.sdk.forecaster import Forecaster, Panel, neighbours
from nnstudio.sdk.plugin import State
from nnstudio.sdk.text import Label, Text
from nnstudio.sdk.views import Plot, Series, View, seconds

MOST_PICTURED, MOST_LISTED = 2, 200
ACTUAL = Text("Actual")


class ManyOrigins(Forecaster):
    """A subclass writes `forecasts`, which serves both `forecast` and `backtest`."""

    block: ClassVar[int] = 4000  # forecasts at a time, so that memory is bounded and Cancel is quick

    @abstractmethod
    def forecasts(self, state: State, panel: Panel, origins: Array) -> Array:
        """(series, origins, horizon, targets [+ companions]). Where it is NaN, the latest value is carried on."""

    def forecast(self, state: State, panel: Panel) -> Array:
        values = self._completed(state, panel, np.array([panel.periods]))[:, 0]
        return np.pad(values, [(0, 0), (0, 0), (0, panel.Y.shape[2] - values.shape[2])], constant_values=np.nan)

    def backtest(self, state: State, panel: Panel, origins: Array, ctx: Context) -> Array:
        panel, parts = replace(panel, plans=None), []
        count = min(len(origins), len(origins) * panel.Y[:, 0].size // self.block + 1)
        for some in np.array_split(origins, count):
            ctx.check()
            parts.append(self._completed(state, panel, some)[..., : len(panel.targets)])
        return np.concatenate(parts, axis=1)

    def _completed(self, state: State, panel: Panel, origins: Array) -> Array:
        with np.errstate(all="ignore"):
            values = self.forecasts(state, panel, origins)
        if not np.isnan(values).any():
            return values
        Y = panel.Y[..., : values.shape[3]]
        latest = np.take_along_axis(Y, np.maximum(neighbours(Y)[0][:, origins - 1], 0), axis=1)
        return np.where(np.isnan(values), latest[:, :, None], values)


def values_around(panel: Panel, origins: Array, back: int, ahead: int = 0) -> Array:
    """(series, origins, back + ahead, targets + companions). From the origin on it is NaN, but for the user's plans."""
    periods = origins[:, None] + np.arange(-back, ahead)
    known = (periods >= 0) & (periods < origins[:, None])
    values = np.where(known[..., None], panel.Y.take(periods, axis=1, mode="clip"), np.nan)
    if ahead and panel.plans is not None:
        values[:, :, back:, len(panel.targets) :] = panel.plans[:, None]
    return values


def inputs_around(panel: Panel, origins: Array, back: int, ahead: int = 0) -> Array:
    """(series, origins, back + ahead, inputs). Past either end, they repeat."""
    return panel.X.take(origins[:, None] + np.arange(-back, ahead), axis=1, mode="clip")


def named_series(panel: Panel) -> list[tuple[int, int, Label]]:
    """The series, the target and the name of each that has values, the largest series first."""
    Y = panel.Y[..., : len(panel.targets)]
    return [
        (int(series), target, " / ".join([*panel.keys[series], name]))
        for series in np.argsort(-np.nansum(np.abs(Y[..., 0]), axis=1), kind="stable")
        for target, name in enumerate(panel.targets)
        if not np.isnan(Y[series, :, target]).all()
    ]


def latest_plot(title: Label, y_label: Label, panel: Panel, back: int, lines: dict[Label, Array]) -> Plot:
    """The lines begin `back` periods before the panel's end, and may go on past it. ACTUAL is drawn as points."""
    first, drawn = panel.clock.periods(panel.times[:1]) + panel.periods - back, []
    for name, values in lines.items():
        periods = np.flatnonzero(~np.isnan(values))
        x = seconds(panel.clock.times(first + periods))
        drawn.append(Series("points" if name is ACTUAL else "line", name, x, values[periods]))
    return Plot(title, Text("Time"), y_label, tuple(drawn), dates=panel.clock.unit != "number")


def one_ahead_plots(panel: Panel, back: int, rivals: dict[Label, Callable[[Panel, Array], Array]]) -> list[View]:
    """The latest values of the largest series, beside what each rival's `forecasts` gave one period before."""
    origins, plots = np.arange(max(panel.periods - back, 1), panel.periods), list[View]()
    for series, target, name in named_series(panel)[:MOST_PICTURED]:
        one = replace(panel, Y=panel.Y[[series]], X=panel.X[[series]], keys=(panel.keys[series],), horizon=1)
        with np.errstate(all="ignore"):
            lines = {title: forecasts(one, origins)[0, :, 0, target] for title, forecasts in rivals.items()}
        title = Text("{name}, one period ahead (on the rows learned from)", name=name)
        plots.append(latest_plot(title, name, panel, len(origins), {ACTUAL: one.Y[0, origins, target], **lines}))
    return plots
