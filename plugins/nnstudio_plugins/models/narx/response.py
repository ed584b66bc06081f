"""The plain part of a series: its seasons, and a curve on each input. The model learns what this leaves.

It is fitted to departures from a moving average, so that two things that merely both grow are not taken as linked.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array, Context, Panel, kernels
from nnstudio_plugins.models.narx.suggest import stepwise

MOST_CELLS, LONGEST_PROFILE = 30_000, 336
PERSISTENCE = 0.5  # errors hang together from period to period; taking this much out makes the fit nearly efficient


@dataclass(frozen=True)
class Response:
    profile: int  # each phase of this season has a term of its own
    harmonics: int  # of the year
    logs: Array  # (inputs,) which are taken as logarithms
    column: Array  # (terms,) the input of each
    lag: Array
    knot: Array  # the term is max(input, knot)
    weights: Array  # (profile + 2 * harmonics + terms, columns)

    @classmethod
    def none(cls, panel: Panel) -> Self:
        nothing = np.empty(0, int)
        return cls(0, 0, np.zeros(len(panel.inputs), bool), nothing, nothing, nothing, np.empty((0, panel.Y.shape[2])))

    @classmethod
    def of(cls, panel: Panel, z: Array, logs: bool, ctx: Context) -> Self:
        periods, rows, year = panel.periods, panel.shape.rows, panel.clock.per_year
        profile = max(
            (m for m in panel.seasons if m <= LONGEST_PROFILE and 2 * m <= periods and (m <= 24 or m != round(year))),
            default=0,
        )
        harmonics = min(4, int(year / 12)) if periods >= 1.5 * year > 0 and profile != round(year) else 0
        window = round(year) if harmonics else max(profile, min(periods // 4, 4 * profile), 3)
        taken = logs & trending(panel) & (panel.X > 0).all(axis=(0, 1))
        cells = np.flatnonzero(~np.isnan(z[..., : len(panel.targets)]).all(axis=2).ravel())
        cells = cells[np.argsort(cells % periods, kind="stable")][-MOST_CELLS:]
        wanted = np.nan_to_num(_departures(z, window).reshape(-1, z.shape[2])[cells])

        def design(response: Self) -> Array:
            terms = np.where(np.isnan(z[..., :1]), np.nan, response.terms(panel))
            return np.nan_to_num(_departures(terms, window).reshape(len(z) * periods, -1)[cells])

        column, lag, knot = _candidates(panel, taken, rows)
        every = design(cls(profile, harmonics, taken, column, lag, knot, np.empty(0)))
        seasonal = profile + 2 * harmonics
        given = np.flatnonzero((lag == 0) & np.isinf(knot)) if rows >= 8 * len(panel.inputs) else np.empty(0, int)
        chosen = stepwise(every, wanted[:, : len(panel.targets)], [*range(seasonal), *(seasonal + given)], ctx)
        H, terms = every[:, chosen], np.array(chosen[seasonal:], int) - seasonal
        spread = np.where(H.std(axis=0) > 1e-9, H.std(axis=0), np.inf)
        weights = np.zeros((len(chosen), z.shape[2]))
        if np.isfinite(spread).any():
            ridge = kernels.Ridge.of(lambda X: X, H / spread, wanted, ctx)
            weights = ridge.weights(ridge.automatic_penalty())[:-1] / spread[:, None]
        return cls(profile, harmonics, taken, column[terms], lag[terms], knot[terms], weights)

    def terms(self, panel: Panel) -> Array:
        """(series, times, terms)"""
        periods, (series, count, _) = panel.clock.periods(panel.times), panel.X.shape
        angles = 2 * np.pi * periods[:, None] * np.arange(1, self.harmonics + 1) / (panel.clock.per_year or 1)
        phases = periods[:, None] % max(self.profile, 1) == np.arange(self.profile)
        seasonal = np.hstack([phases, np.sin(angles), np.cos(angles)])
        X = np.where(self.logs, np.log(np.maximum(panel.X, 1e-300)), panel.X)
        curves = np.maximum(X[:, np.maximum(np.arange(count)[:, None] - self.lag, 0), self.column], self.knot)
        return np.concatenate([np.broadcast_to(seasonal, (series, *seasonal.shape)), curves], axis=2)

    def __call__(self, panel: Panel) -> Array:
        """(series, times, columns)"""
        return self.terms(panel) @ self.weights


def trending(panel: Panel) -> Array:
    """(inputs,) those that mostly tell the time, and so will leave the range that a network has seen."""
    X = panel.X[:, : panel.periods]
    X, time = X - X.mean(axis=1, keepdims=True), np.arange(panel.periods) - (panel.periods - 1) / 2
    along = (np.einsum("spi,p->si", X, time) ** 2).sum(axis=0) / (time @ time)
    return np.asarray(along > 0.6 * (X**2).sum(axis=(0, 1)))


def _candidates(panel: Panel, logs: Array, rows: int) -> tuple[Array, Array, Array]:
    """Each input at its own and some earlier periods, straight and with bends."""
    lags = sorted({0, 1, 2, 3, *panel.seasons[:1]} if rows > 200 else {0, 1} if rows > 20 else {0})
    drifts, sample, found = trending(panel), panel.X.reshape(-1, max(len(logs), 1)), []
    for index in range(len(logs)):
        values = sample[:: len(sample) // 5000 + 1, index]
        graded, wave = len(np.unique(values)) > 12, panel.inputs[index].endswith((" sin)", " cos)"))
        if wave or not np.ptp(values):  # the seasons have terms of their own
            continue
        bends = (
            np.unique(np.quantile(values, [0.1, 0.3, 0.5, 0.7, 0.9]))
            if graded and rows > 200 and not drifts[index]
            else ()
        )
        found += [(index, lag, knot) for lag in lags for knot in (-np.inf, *(bends if lag < 2 else ()))]
    column, lag, knot = np.array(found, float).reshape(-1, 3).T
    return column.astype(int), lag.astype(int), knot


def _departures(values: Array, window: int) -> Array:
    """(series, periods, ...) less their centred moving average, and less a share of the period before."""
    from scipy.ndimage import uniform_filter1d

    known = ~np.isnan(values)
    sums, counts = (uniform_filter1d(v, window, axis=1, mode="constant") for v in (np.nan_to_num(values), known * 1.0))
    rest = values - sums / np.maximum(counts, 1e-9)
    rest[:, 1:] -= PERSISTENCE * np.nan_to_num(rest[:, :-1])
    return rest
