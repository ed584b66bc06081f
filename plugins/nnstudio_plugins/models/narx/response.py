"""The plain part of a series: its seasons, and a curve on each input. The model learns what this leaves.

It is fitted to departures from a moving average, so that two things that merely both grow are not taken as linked.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nnstudio.sdk import Array, Context, Panel
from nnstudio_plugins.models.narx.robust import robust_fit
from nnstudio_plugins.models.narx.suggest import stepwise

MOST_CELLS, FEWEST_SERIES, LONGEST_PROFILE = 30_000, 4, 336
MOST_HARMONICS, SURE_HARMONICS = 8, 3  # the rest must earn their place
FIRST_PERSISTENCE, MOST_PERSISTENCE = 0.5, 0.9
LENIENCY = 0.4  # the ridge penalty follows, so a doubtful term does little harm


@dataclass(frozen=True)
class Response:
    profile: int  # each phase of this season has a term of its own
    harmonics: int  # of the year
    floors: Array  # (inputs,) above 0 for those that are taken as logarithms: the least that they count as
    column: Array  # (curves,) the input of each
    lag: Array
    knot: Array  # the term is max(input, knot)
    weights: Array  # (profile + 2 * harmonics + curves, columns)

    @classmethod
    def none(cls, panel: Panel) -> Self:
        nothing = np.empty(0, int)
        return cls(0, 0, np.zeros(len(panel.inputs)), nothing, nothing, nothing, np.empty((0, panel.Y.shape[2])))

    @classmethod
    def of(cls, panel: Panel, z: Array, logs: bool, ctx: Context) -> Self:
        """`z` is `panel.Y` in its form."""
        periods, rows, year = panel.periods, panel.shape.rows, panel.clock.per_year
        profile = max(
            (m for m in panel.seasons if m <= LONGEST_PROFILE and 2 * m <= periods and (m <= 24 or m != round(year))),
            default=0,
        )
        harmonics = min(MOST_HARMONICS, int(year / 8)) if periods >= 1.5 * year > 0 and profile != round(year) else 0
        window = round(year) if harmonics else max(profile, min(periods // 4, 4 * profile), 3)
        taken = logs & trending(panel) & (panel.X > 0).all(axis=(0, 1))
        column, lag, knot = _candidates(panel, taken, rows)
        # An autumn's temperatures fall and stay above zero, but the first frost must not have an endless logarithm.
        floors = np.where(taken, panel.X.min(axis=(0, 1)) / 2, 0)
        every, seasonal = cls(profile, harmonics, floors, column, lag, knot, np.empty(0)), profile + 2 * harmonics
        straight = np.flatnonzero((lag == 0) & np.isinf(knot) & (rows >= 8 * len(panel.inputs)))
        given = [*range(profile + 2 * min(harmonics, SURE_HARMONICS)), *(seasonal + straight)]
        sample, z = _sample(panel, z)
        curves = every.curves(sample)
        terms = np.concatenate([np.broadcast_to(every.seasons(sample), (*curves.shape[:2], seasonal)), curves], axis=2)
        weights = _fitted(terms, z, len(panel.targets), given, window, ctx)
        used = weights[seasonal:].any(axis=1)
        weights = np.vstack([weights[:seasonal], weights[seasonal:][used]])
        return cls(profile, harmonics, floors, column[used], lag[used], knot[used], weights)

    def seasons(self, panel: Panel) -> Array:
        """(times, profile + 2 * harmonics)"""
        periods = panel.clock.periods(panel.times)[:, None]
        angles = 2 * np.pi * periods * (np.arange(2 * self.harmonics) // 2 + 1) / (panel.clock.per_year or 1)
        waves = np.sin(angles + np.arange(2 * self.harmonics) % 2 * np.pi / 2)
        return np.hstack([periods % max(self.profile, 1) == np.arange(self.profile), waves])

    def curves(self, panel: Panel) -> Array:
        """(series, times, curves)"""
        X = np.log(np.maximum(panel.X, self.floors), out=panel.X.astype(float), where=self.floors > 0)
        return np.maximum(X[:, np.maximum(np.arange(X.shape[1])[:, None] - self.lag, 0), self.column], self.knot)

    def __call__(self, panel: Panel) -> Array:
        """(series, times, columns)"""
        seasonal = self.profile + 2 * self.harmonics
        return self.seasons(panel) @ self.weights[:seasonal] + self.curves(panel) @ self.weights[seasonal:]


def trending(panel: Panel) -> Array:
    """(inputs,) those that mostly tell the time, and so will leave the range that a network has seen."""
    X = panel.X[:, : panel.periods]
    X, time = X - X.mean(axis=1, keepdims=True), np.arange(panel.periods) - (panel.periods - 1) / 2
    along = (np.einsum("spi,p->si", X, time) ** 2).sum(axis=0) / (time @ time)
    return np.asarray(along > 0.6 * (X**2).sum(axis=(0, 1)))


def graded(panel: Panel, index: int) -> bool:
    """Whether an input is a measurement, rather than a mark or a wave of the calendar."""
    values = panel.X[..., index].ravel()
    return not _is_wave(panel.inputs[index]) and len(np.unique(values[:: len(values) // 5000 + 1])) > 12


def _is_wave(name: str) -> bool:
    return name.endswith((" sin)", " cos)"))


def _candidates(panel: Panel, logs: Array, rows: int) -> tuple[Array, Array, Array]:
    """Each input at its own and some earlier periods, straight and with bends."""
    lags = sorted({0, 1, 2, 3, *panel.seasons[:1]} if rows > 200 else {0, 1} if rows > 20 else {0})
    drifts, sample, found = trending(panel), panel.X.reshape(-1, max(len(logs), 1)), []
    for index in range(len(logs)):
        values = sample[:: len(sample) // 5000 + 1, index]
        if _is_wave(panel.inputs[index]) or not np.ptp(sample[:, index]):
            continue  # the seasons have terms of their own
        bent = rows > 200 and not drifts[index] and graded(panel, index)
        bends = np.unique(np.quantile(values, [0.1, 0.3, 0.5, 0.7, 0.9])) if bent else ()
        found += [(index, lag, knot) for lag in lags for knot in (-np.inf, *(bends if lag < 2 else ()))]
    column, lag, knot = np.array(found, float).reshape(-1, 3).T
    return column.astype(int), lag.astype(int), knot


def _sample(panel: Panel, z: Array) -> tuple[Panel, Array]:
    """Of a large panel, the latest periods of some series: every candidate term in every cell would fill the memory."""
    counts = np.count_nonzero(~np.isnan(z[..., 0]), axis=1)
    some = np.flatnonzero(counts) if counts.any() else np.zeros(1, int)
    some = some[:: max(len(some) // max(MOST_CELLS // panel.periods, FEWEST_SERIES), 1)]
    latest = slice(-max(2 * MOST_CELLS // len(some), 2), None)
    return replace(panel, X=panel.X[some, latest], times=panel.times[latest]), z[some, latest]


def _fitted(terms: Array, z: Array, targets: int, given: list[int], window: int, ctx: Context) -> Array:
    """(terms, columns) weights, with zeros for the terms that are not worth having.

    Errors hang together from period to period. Taking out the share that persists (Cochrane and Orcutt, 1949) keeps
    a slow drift from being put down to the inputs.
    """
    width, periods, present = terms.shape[2], int(z.shape[1]), np.asarray(~np.isnan(z[..., :targets]).all(axis=2))
    both = _departures(np.concatenate([np.where(present[..., None], terms, np.nan), z], axis=2), window)
    series, times = np.nonzero(present)
    now, before = both[series, times], both[series, times - 1] * (times > 0)[:, None]
    half_life = max(3 * window, periods // 4)
    recency, persistence = 0.5 ** ((periods - times) / half_life), FIRST_PERSISTENCE
    weights = np.zeros((width, z.shape[2]))
    for _ in range(2 if len(now) > 1 else 0):
        H, Y = np.hsplit(now - persistence * before, [width])
        chosen = stepwise(H, Y[:, :targets], given, ctx, leniency=LENIENCY)
        weights[:], weights[chosen] = 0, robust_fit(H[:, chosen], Y, recency, ctx)[:-1]
        error, earlier = ((each[:, width:] - each[:, :width] @ weights)[:, :targets].ravel() for each in (now, before))
        persistence = float(np.clip(error @ earlier / (earlier @ earlier + 1e-100), 0, MOST_PERSISTENCE))
    return weights


def _departures(values: Array, window: int) -> Array:
    """(series, periods, ...) less their centred moving average; zero in gaps."""
    from scipy.ndimage import uniform_filter1d

    known = ~np.isnan(values)
    values = np.where(known, values, 0)
    sums, counts = (uniform_filter1d(each, window, axis=1, mode="constant") for each in (values, known * 1.0))
    return (values - sums / np.maximum(counts, 1e-9)) * known
