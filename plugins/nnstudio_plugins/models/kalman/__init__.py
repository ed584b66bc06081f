"""Kalman filters: one of the whole series, or one for each wavelet band."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Panel, Shape, State, Text, View, hookimpl, option
from nnstudio.sdk.stretches import ManyOrigins
from nnstudio_plugins.models.kalman.filter import loadings, projected, run_filter
from nnstudio_plugins.models.kalman.likelihood import likeliest
from nnstudio_plugins.models.kalman.pictures import pictures
from nnstudio_plugins.models.kalman.wavelets import bands

LONGEST_SEASON, SHORTEST_BLOCK = 400, 500
MOST_LAWS, MOST_FITTED = 8, 16  # targets that get variances of their own; series from which those are found


class Kalman(ManyOrigins):
    id = "kalman"
    title = Text("Kalman filter")
    summary = Text("Tracks a series' level, trend and season as they drift, and steps over gaps. It uses no inputs.")
    order = 73
    uses_inputs = False
    block = 100_000

    class Options(sdk.Options):
        trend: bool | None = option(
            None, Text("Trend"), Text("Yes: a local trend. No: a local level. Automatic takes the likelier.")
        )
        season: bool | None = option(
            None, Text("Season"), Text("The daily, weekly or yearly pattern, if the history goes round it twice.")
        )
        logarithm: bool | None = option(
            None,
            Text("Filter the logarithm"),
            Text("Suits swings that grow with the level. It is never taken of a zero or a negative value."),
            advanced=True,
        )

    @property
    def levels(self) -> int:
        """Of wavelet details."""
        return 0

    def seconds(self, shape: Shape, ctx: Context) -> float:
        return 1e-3 * min(shape.periods, 1500) * min(len(shape.outputs), MOST_LAWS) * (self.levels + 1)

    def fit(self, panel: Panel, ctx: Context) -> State:
        year, count = panel.clock.per_year, len(panel.targets)
        cycles = [season for season in panel.seasons if season <= min(panel.periods / 2, LONGEST_SEASON)]
        cycles = cycles * (self.options.season is not False)
        lengths = [float(year if season == round(year) else season) for season in cycles]
        seasons = [lengths[:k] for k in range(len(lengths) + 1)][-1 if self.options.season else 0 :]
        block, filters = max(SHORTEST_BLOCK, 2 * max(cycles, default=0)), []
        groups = [[target] for target in range(count)] if count <= MOST_LAWS else [list(range(count))]
        for index, targets in enumerate(groups):
            Y, periods = _series(panel, targets)[:, -2 * block :], _periods(panel)[-2 * block :]
            filters.append({"targets": targets} | self._fit(Y, periods, seasons, ctx))
            ctx.report((index + 1) / len(groups))
        return {"block": block, "filters": filters}

    def _fit(self, Y: Array, periods: Array, seasons: list[list[float]], ctx: Context) -> State:
        options, positive = self.options, ~(Y <= 0).any(axis=1)
        logs = [False, True] if options.logarithm is None else [options.logarithm]
        logs = logs if positive.mean() > 0.5 else [False]
        Y = Y[(np.fmax.reduce(Y, axis=1) > np.fmin.reduce(Y, axis=1)) & (positive | (not any(logs)))]
        Y = Y[:: len(Y) // (MOST_FITTED + 1) + 1]
        forms = np.array([np.log(Y) if log else Y for log in logs])
        jacobians = -np.nan_to_num(forms) * np.array(logs)[:, None, None]
        trends = [False, True] if options.trend is None else [options.trend]
        found = likeliest(forms, jacobians, periods, seasons, trends, False, ctx)
        filters = [found]
        if self.levels:
            *details, smooth = bands(forms[[found["form"]]], self.levels)
            same, own = np.zeros(smooth.shape), [found["seasons"]]
            # A detail fades toward a mean of its own, for which the slope serves.
            filters = [likeliest(detail, same, periods, own, [True], True, ctx) for detail in details]
            filters.append(likeliest(smooth, same, periods, own, trends, False, ctx))
        return {"log": logs[found["form"]], "bands": filters}

    def forecasts(self, state: State, panel: Panel, origins: Array) -> Array:
        values = np.empty((len(panel.Y), len(origins), panel.horizon, len(panel.targets)))
        for fitted in state["filters"]:
            Y = _series(panel, fitted["targets"])
            found = np.empty((len(Y), len(origins), panel.horizon))
            # The filter starts afresh one to two blocks back, at periods that are fixed in the calendar. So a long
            # history costs no more than a short one, and a backtest gives just what each forecast would have.
            periods, block = _periods(panel), state["block"]
            starts = np.maximum(((periods[0] + origins) // block - 1) * block - periods[0], 0)
            for start in np.unique(starts):
                own = origins[starts == start] - start
                used = slice(start, start + own.max())
                found[:, starts == start] = self._ahead(fitted, Y[:, used], periods[used], own, panel.horizon)
            by_target = found.reshape(len(panel.Y), -1, *found.shape[1:])
            values[..., fitted["targets"]] = np.moveaxis(by_target, 1, -1)
        return values

    def _ahead(self, fitted: State, Y: Array, periods: Array, origins: Array, horizon: int) -> Array:
        """(series, origins, horizon). Once a series has had a value with no logarithm, it is filtered as it is."""
        coming = periods[0] + origins[:, None] + np.arange(horizon)

        def summed(values: Array) -> Array:
            parts = []
            for band, own in zip(bands(values, self.levels), fitted["bands"], strict=True):
                states = run_filter(band, loadings(periods, own["seasons"]), own["law"][None], origins).states[0]
                parts.append(projected(states, loadings(coming, own["seasons"]), own["law"]))
            return np.sum(parts, axis=0)

        if not fitted["log"]:
            return summed(Y)
        logged = np.exp(np.minimum(summed(np.log(np.where(Y > 0, Y, np.nan))), 600))
        plain = np.logical_or.accumulate(Y <= 0, axis=1)[:, origins - 1, None]
        return np.where(plain, summed(Y), logged) if plain.any() else logged

    def memory(self, state: State) -> int:
        return 2 * int(state["block"])

    def views(self, state: State, panel: Panel) -> list[View]:
        return pictures(state, panel, _periods(panel)[-self.memory(state) :], self.forecast(state, panel))


class WaveletKalman(Kalman):
    id = "wavelet-kalman"
    title = Text("Wavelet-Kalman filter")
    summary = Text("Splits a series into quick and slow swings, filters each, and adds them up. It uses no inputs.")
    order = 74

    class Options(Kalman.Options):
        levels: int = option(
            2,
            Text("Wavelet levels"),
            Text("How many bands of swings are split off: over 2 periods, over 4, over 8 and so on."),
            ge=1,
            le=6,
        )

    @property
    def levels(self) -> int:
        return int(self.options.levels)

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        if shape.periods >= (fewest := 2 * 2**self.levels):
            return None
        return Text(
            "These wavelet bands need {fewest} periods to learn from, and there are {count}. "
            "Use fewer levels, or the plain Kalman filter.",
            fewest=fewest,
            count=shape.periods,
        )


def _series(panel: Panel, targets: list[int]) -> Array:
    """(series * targets, periods)"""
    return panel.Y[..., targets].swapaxes(1, 2).reshape(-1, panel.periods)


def _periods(panel: Panel) -> Array:
    return panel.clock.periods(panel.times[:1]) + np.arange(panel.periods)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Kalman, WaveletKalman]
