"""What the model of one hour sees: the series as it was a day or more before, and the inputs up to that hour.

Day and hour stand for any season and its phases, such as a week and its days.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array, Panel

WEEK = 7
BENDS = (0.1, 0.35, 0.65, 0.85, 0.96)  # the quantiles of an input at which its effect may bend
ROWS_PER_BEND, FEWEST_ROUNDS = 30, 21
SOFTNESS = 2.0  # in standard deviations: departures beyond this are drawn in, so that a spike cannot rule the fit


@dataclass(frozen=True)
class Layout:
    """A look is a lag and a span: the mean of `span` values, the latest of which is `lag` periods back."""

    season: int
    looks: list[list[int]]  # at the target and the companions; no lag is under a season
    input_looks: list[list[int]]
    bends: list[list[float]]  # an input, and a value above which it has a further slope
    footing: int  # the span of the mean from which the target is measured; with 0 it is taken as it is
    weekdays: bool
    soft: float  # the size of a large departure from the footing; 0 leaves all as they are

    @classmethod
    def plain(cls, season: int, rounds: list[int]) -> Self:
        return cls(season, [[count * season, 1] for count in rounds], [[0, 1]], [], 0, False, 0.0)

    @classmethod
    def suggested(cls, panel: Panel, season: int, z: Array, calendar: list[bool]) -> Self:
        if panel.periods < FEWEST_ROUNDS * season:
            # Little can be learned, so the footing is the same hour of yesterday, and the models only correct it.
            return cls(season, [[season, season]], [[0, 1], [season, 1]], [], 1, False, 0.0)
        weekdays = WEEK * season in panel.seasons
        rounds = WEEK if weekdays else 4
        short, part = max(season // 8, 1), max(season // 3, 1)
        looks = {(count * season, span) for count in (1, 2, rounds) for span in (1, season)}
        looks |= {(season, short), (season, part), *((count * season, 1) for count in range(1, rounds))}
        looks |= {(count * WEEK * season, 1) for count in (2, 3) if weekdays and panel.periods > 10 * count * season}
        input_looks = {(0, 1), (0, short), (0, part), (0, season), (season, 1), (season, season), (rounds * season, 1)}
        count = min(panel.shape.rows // season // ROWS_PER_BEND, len(BENDS))
        shares = np.take(BENDS, np.linspace(0, len(BENDS) - 1, count + 2)[1:-1].round().astype(int))
        bends = [
            [column, float(value)]
            for column, values in enumerate(np.moveaxis(panel.X, 2, 0))
            if not calendar[column] and len(np.unique(values)) > 2 * len(BENDS)
            for value in np.unique(np.quantile(values, BENDS if count == len(BENDS) else shares))
        ]
        swing = float(
            np.std(z[:, season:, 0] - z[:, :-season, 0], where=~np.isnan(z[:, season:, 0] - z[:, :-season, 0]))
        )
        return cls(
            season, [list(look) for look in sorted(looks)], [list(look) for look in sorted(input_looks)], bends,
            rounds * season, weekdays, SOFTNESS * float(np.nan_to_num(swing)),
        )  # fmt: skip

    @property
    def reach(self) -> int:
        """How many periods must come before a row's own."""
        return max(lag + span - 1 for lag, span in [*self.looks, *self.input_looks, [self.season, self.footing]])

    def rows(self, z: Array, X: Array, periods: Array) -> tuple[Array, Array]:
        """(cases, count, inputs) and (cases, count) footings, for the periods of `z` and `X` after the first `reach`.

        `periods` (cases, count) are their numbers on the clock.
        """
        count = periods.shape[1]
        footing = looked(z, [[self.season, self.footing]], count)[0] if self.footing else np.zeros(z[:, -count:].shape)
        own = [self.softened(values - footing) for values in looked(z, self.looks, count)]
        bent = [np.maximum(X[..., [int(column)]] - value, 0) for column, value in self.bends]
        parts = [*own, *looked(np.concatenate([X, *bent], axis=2), self.input_looks, count)]
        if self.weekdays:
            days = (periods // self.season % WEEK)[..., None] == np.arange(WEEK)
            parts += [days, days * own[0][..., :1]]  # yesterday says less about a Monday than about a Wednesday
        return np.concatenate(parts, axis=2), footing[..., 0]

    def softened(self, departures: Array) -> Array:
        return self.soft * np.arcsinh(departures / self.soft) if self.soft else departures

    def hardened(self, values: Array) -> Array:
        return self.soft * np.sinh(np.clip(values / self.soft, -4, 4)) if self.soft else values


def looked(values: Array, looks: list[list[int]], count: int) -> list[Array]:
    """Each look at (cases, periods, columns), from each of the last `count` periods."""
    totals = np.concatenate([np.zeros_like(values[:, :1]), values.cumsum(axis=1)], axis=1)
    ends = [(totals.shape[1] - lag, span) for lag, span in looks]
    return [(totals[:, end - count : end] - totals[:, end - span - count : end - span]) / span for end, span in ends]


def mended(z: Array, season: int) -> Array:
    """(cases, periods, columns) with each gap taken from the same phase of the round before, or else of the next."""
    z = z.copy()
    starts = range(season, z.shape[1], season) if np.isnan(z).any() else range(0)
    for start in starts:
        now = z[:, start : start + season]
        now[:] = np.where(np.isnan(now), z[:, start - season : start - season + now.shape[1]], now)
    for start in reversed(starts):
        later = z[:, start : start + season]
        now = z[:, start - season : start - season + later.shape[1]]
        now[:] = np.where(np.isnan(now), later, now)
    return z
