"""Series as a forecasting model sees them, and the contract of such a model."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.clock import Clock
from nnstudio.sdk.context import Context
from nnstudio.sdk.dataset import Shape, Task
from nnstudio.sdk.model import Learner
from nnstudio.sdk.options import Options, option
from nnstudio.sdk.plugin import State
from nnstudio.sdk.text import Text
from nnstudio.sdk.views import View


@dataclass(frozen=True)
class Panel:
    """Series on one regular grid of periods, in the user's units.

    To learn from, `X` and `times` are as long as `Y`. To forecast from, they go on for `horizon` periods more.
    """

    Y: Array  # (series, periods, targets + companions); NaN in gaps, and before and after each series' life
    X: Array  # (series, periods [+ horizon], inputs) those known in advance, after the steps but unscaled; no blanks
    times: Array  # (periods [+ horizon],)
    horizon: int
    clock: Clock
    keys: tuple[tuple[str, ...], ...]  # each series' values in the series columns; it may be one that `fit` never saw
    targets: tuple[str, ...]
    companions: tuple[str, ...] = ()  # the inputs that are not known in advance
    inputs: tuple[str, ...] = ()
    plans: Array | None = None  # (series, horizon, companions) what the user expects of them; NaN for no view

    @property
    def periods(self) -> int:
        return self.Y.shape[1]

    @property
    def shape(self) -> Shape:
        rows = int(np.count_nonzero(~np.isnan(self.Y[..., : len(self.targets)]).all(axis=2)))
        return Shape("forecasting", rows, (*self.companions, *self.inputs), self.targets, self.periods, self.horizon)

    @property
    def seasons(self) -> tuple[int, ...]:
        """The clock's, shortest first, that the history goes round at least once."""
        return tuple(season for season in self.clock.seasons if season <= self.periods)

    def origins(self, first: int, most: int, last: int | None = None) -> Array:
        """Evenly spread periods, from `first` on, from which to test forecasts."""
        last = self.periods - 1 if last is None else last
        return np.unique(np.linspace(first, last, min(last - first + 1, most)).round().astype(int))

    def outcomes(self, origins: Array) -> Array:
        """(series, origins, horizon, targets) what came after each origin; NaN past the end."""
        periods = origins[:, None] + np.arange(self.horizon)
        values = self.Y[..., : len(self.targets)].take(periods, axis=1, mode="clip")
        return np.where((periods < self.periods)[..., None], values, np.nan)

    def before(self, origin: int) -> Self:
        """The first `origin` periods, to learn from."""
        return replace(self, Y=self.Y[:, :origin], X=self.X[:, :origin], times=self.times[:origin], plans=None)

    def at(self, origin: int) -> Self:
        """What was known when period `origin` was about to begin, to forecast from. Inputs past the end repeat."""
        ahead = np.arange(origin + self.horizon)
        times = self.clock.times(self.clock.periods(self.times[:1]) + ahead)
        X = self.X[:, : len(ahead)] if len(ahead) <= self.X.shape[1] else self.X.take(ahead, axis=1, mode="clip")
        return replace(self, Y=self.Y[:, :origin], X=X, times=times, plans=None)


class Forecaster(Learner):
    """A model of whole series. Any regression Model forecasts too: the engine gives it lags, by the plugin `narx`."""

    tasks: ClassVar[tuple[Task, ...]] = ("forecasting",)
    uses_inputs: ClassVar[bool] = True  # if not, the user is not asked for their future values

    @abstractmethod
    def fit(self, panel: Panel, ctx: Context) -> State:
        """Learn from `panel` without changing it. Some of its series may be short, or wholly blank."""

    @abstractmethod
    def forecast(self, state: State, panel: Panel) -> Array:
        """(series, horizon, targets + companions) for the periods after `panel.Y`, with no refitting of what is slow.

        The history may be longer or shorter than in `fit`, and the horizon too. The result is NaN for a series with
        no values yet, and for companions if this model does not forecast them.
        """

    def backtest(self, state: State, panel: Panel, origins: Array, ctx: Context) -> Array:
        """(series, origins, horizon, targets): `forecast` from each origin. Replace it only to be quicker."""
        forecasts = []
        for origin in origins:
            ctx.check()
            forecasts.append(self.forecast(state, panel.at(origin))[..., : len(panel.targets)])
        return np.stack(forecasts, axis=1)

    def memory(self, state: State) -> int | None:
        """How many periods of history a forecast needs; None for all that there are."""
        return None

    def views(self, state: State, panel: Panel) -> list[View]:
        """Its own telling pictures, made once from the series that it was fitted on."""
        return []


class Lagging(Options):
    """How series become rows for a regression model."""

    lags: list[int] = option(
        [],
        Text("Lags of the target"),
        Text("How many periods back to look, such as 1, 2, 7. Empty: as suggested."),
        labels={"": Text("Automatic")},
    )
    input_lags: str = option(
        "",
        Text("Lags of the inputs"),
        Text(
            "Such as “0, 1” for all, or “Temperature: 0, 1; Price: 0”. Lag 0 is the period itself. Empty: as suggested."
        ),
        labels={"": Text("Automatic")},
        max_length=5000,
    )
    strategy: Literal["auto", "recursive", "direct"] = option(
        "auto",
        Text("Strategy"),
        Text("Recursive feeds each forecast back to make the next. Direct predicts every step from the known past."),
        labels={"auto": Text("Automatic"), "recursive": Text("Recursive"), "direct": Text("Direct")},
    )
    form: Literal["auto", "level", "log", "difference", "growth"] = option(
        "auto",
        Text("Predict the"),
        Text("With a difference or a growth rate, a trend goes on past the range that was seen."),
        labels={
            "auto": Text("Automatic"), "level": Text("Value itself"), "log": Text("Logarithm"),
            "difference": Text("Difference"), "growth": Text("Growth rate"),
        },
    )  # fmt: skip
    together: bool | None = option(
        None,
        Text("Targets see each other"),
        Text("Yes: each target is forecast from the lags of all. No: they are series that share one model."),
        advanced=True,
    )


def neighbours(Y: Array) -> tuple[Array, Array]:
    """Like `Y` (series, periods, ...): the latest period at or before each that has a value, or -1; and the first at
    or after it, or the number of periods.
    """
    count, known = Y.shape[1], ~np.isnan(Y)
    periods = np.arange(count).reshape(1, -1, *[1] * (Y.ndim - 2))
    before = np.maximum.accumulate(np.where(known, periods, -1), axis=1)
    return before, np.minimum.accumulate(np.where(known, periods, count)[:, ::-1], axis=1)[:, ::-1]


def bridged(Y: Array) -> Array:
    """`Y` (series, periods, ...) with a straight line across each gap, and its first and last values held."""
    if not np.isnan(Y).any():
        return Y
    before, after = neighbours(Y)
    before, after = np.where(before < 0, after, before), np.where(after == Y.shape[1], before, after)
    low, high = (np.take_along_axis(Y, np.clip(ends, 0, Y.shape[1] - 1), axis=1) for ends in (before, after))
    periods = np.arange(Y.shape[1]).reshape(1, -1, *[1] * (Y.ndim - 2))
    return low + (high - low) * (periods - before) / np.maximum(after - before, 1)
