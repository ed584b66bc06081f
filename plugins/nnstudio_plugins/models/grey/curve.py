"""GM(1,1) and its two checks, for any number of stretches at once. Time is the last axis."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array
from nnstudio.sdk.forecaster import bridged

FEWEST_VALUES = 4
LARGEST_POWER = 30  # of e; a wild curve must still be a number, so that the backtest can show how wild


@dataclass(frozen=True)
class Stretch:
    values: Array  # (..., periods) with gaps bridged and `shift` added; 0 outside
    inside: Array  # from the first value that is known to the last
    shift: Array  # (..., 1)

    @classmethod
    def of(cls, given: Array, always_shift: bool = False) -> Self:
        """One with a zero or a negative value is raised by the least that passes the class-ratio test."""
        known = ~np.isnan(given)
        inside = np.logical_or.accumulate(known, axis=-1) & np.logical_or.accumulate(known[..., ::-1], -1)[..., ::-1]
        values = np.nan_to_num(bridged(given.reshape(-1, given.shape[-1])).reshape(given.shape))
        bound = ratio_bound(np.maximum(_total(inside), 1)) ** 0.999
        low, high = (pick(values[..., 1:], values[..., :-1]) for pick in (np.minimum, np.maximum))
        least = ((high - bound * low) / (bound - 1)).max(axis=-1, keepdims=True, initial=0)
        shift = np.where(always_shift | (values <= 0).any(axis=-1, keepdims=True), least, 0)
        return cls((values + shift) * inside, inside, shift)

    @property
    def count(self) -> Array:
        return _total(self.inside)

    @property
    def start(self) -> Array:
        return self.inside.argmax(axis=-1, keepdims=True)

    @property
    def later(self) -> Array:
        """The periods that have an equation: all but the first."""
        return self.inside & (np.arange(self.inside.shape[-1]) > self.start)

    @property
    def background(self) -> Array:
        """z: the mean of each running total and the one before."""
        return self.values.cumsum(axis=-1) - self.values / 2

    @property
    def actual(self) -> Array:
        return np.where(self.inside, self.values - self.shift, np.nan)

    def ratios(self) -> Array:
        """(..., periods) each value's predecessor over it; NaN where there is none."""
        return np.where(self.later, np.roll(self.values, 1, axis=-1) / self.values, np.nan)


def ratio_bound(count: Array) -> Array:
    """The class-ratio test passes if every ratio lies between this and its inverse."""
    return np.exp(2 / (count + 1))


def coefficients(stretch: Stretch) -> tuple[Array, Array]:
    """a and b, each (..., 1), of x + a z = b by least squares."""
    later, x, z = stretch.later, stretch.values, stretch.background
    mean_x, mean_z = (_total(each * later) / _total(later) for each in (x, z))
    z = (z - mean_z) * later
    a = -np.nan_to_num(_total(z * (x - mean_x)) / _total(z * z))
    return a, mean_x + a * mean_z


def curve(stretch: Stretch, ahead: int) -> Array:
    """(..., periods + ahead) the fit and then the forecast, in the user's units; NaN with too few values."""
    (a, b), first = coefficients(stretch), np.take_along_axis(stretch.values, stretch.start, axis=-1)
    k = np.arange(stretch.values.shape[-1] + ahead) - stretch.start
    values = (b - a * first) * np.where(a == 0, 1, np.expm1(a) / a) * np.exp(np.minimum(-a * k, LARGEST_POWER))
    return np.where(stretch.count >= FEWEST_VALUES, np.where(k > 0, values, first) - stretch.shift, np.nan)


def posterior_check(actual: Array, fitted: Array) -> tuple[float, float, int]:
    """Of one stretch with no blanks: the variance ratio C, the small-error probability P, and the grade, 1 to 4."""
    errors, spread = actual - fitted, float(actual.std())
    if spread <= 1e-12 * np.abs(actual).max():
        return 0.0, 1.0, 1
    C, P = float(errors.std() / spread), float(np.mean(np.abs(errors - errors.mean()) < 0.6745 * spread))
    return C, P, 1 + max(sum(limit < C for limit in (0.35, 0.5, 0.65)), sum(limit > P for limit in (0.95, 0.8, 0.7)))


def _total(values: Array) -> Array:
    return np.asarray(values.sum(axis=-1, keepdims=True))
