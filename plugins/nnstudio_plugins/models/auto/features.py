"""The inputs as Auto's networks see them: far values drawn in, and each number also as a set of ramps."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from nnstudio.sdk import Array, Dataset

REACH = 4.0  # squashed values stay within this many spreads of the median
RAMP_HEIGHT = 0.7
SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Features:
    """A ramp rises from 0 to 1 between two quantiles of one input (Gorishniy, Rubachev and Babenko, 2022).

    Sums of ramps make steps and kinks, which smooth units learn badly and which are why trees often win on tables.
    """

    centre: Array  # (inputs,)
    spread: Array
    column: Array  # (ramps,) the input of each
    low: Array
    width: Array
    mean: Array  # (inputs + ramps,) taken off at the end

    @classmethod
    def of(cls, X: Array, most_ramps: int, ramps_in_all: int, hide_clocks: bool = False) -> Self:
        clocks = find_clocks(X) & hide_clocks
        X = np.sort(X[:: len(X) // SAMPLE_ROWS + 1], axis=0)
        least, low, median, high, most = X[np.round(np.array([0, 0.1, 0.5, 0.9, 1]) * (len(X) - 1)).astype(int)]
        distinct = 1 + np.count_nonzero(np.diff(X, axis=0), axis=0)
        deviation = X.std(axis=0)
        spread = np.maximum(np.where(high > low, (high - low) / 2.56, deviation), 0.2 * deviation)
        # Back to 0 and 1: standardised, a rare category would shout down the other inputs.
        spread = np.where(distinct <= 2, most - least, spread)
        spread[clocks], distinct[clocks] = np.inf, 0
        graded = np.flatnonzero(distinct > 2)
        each = min(most_ramps, ramps_in_all // max(len(graded), 1))
        places = np.round(np.linspace(0, len(X) - 1, each + 1)).astype(int)
        knots = {index: found for index in graded if len(found := np.unique(X[places, index])) > 2}
        column = np.repeat(np.array(list(knots), int), [len(found) - 1 for found in knots.values()])
        lows, widths = (
            np.concatenate([np.empty(0), *map(part, knots.values())]) for part in (lambda k: k[:-1], np.diff)
        )
        plain = cls(
            median, np.where(spread > 1e-9, spread, 1), column, lows, widths, np.zeros(X.shape[1] + len(column))
        )
        return replace(plain, mean=plain(X[:: len(X) // 2000 + 1]).mean(axis=0))

    @property
    def sources(self) -> Array:
        """(inputs + ramps,) the input that each feature comes from, and rises with."""
        return np.concatenate([np.arange(len(self.centre)), self.column])

    def __call__(self, X: Array) -> Array:
        """(..., inputs) to (..., inputs + ramps), in the precision of X."""
        return self.across(X.reshape(-1, X.shape[-1]), X.dtype).T.reshape(*X.shape[:-1], len(self.mean))

    def across(self, X: Array, dtype: DTypeLike) -> Array:
        """(rows, inputs) to (inputs + ramps, rows). Differences are taken in the precision of X, before rounding."""
        X = np.ascontiguousarray(X.T)
        centre, spread, low = (each.astype(X.dtype)[:, None] for each in (self.centre, self.spread, self.low))
        result = np.empty((len(self.mean), X.shape[1]), dtype)
        z = np.clip((X - centre) / spread, -1e6, 1e6)
        result[: len(X)] = z / np.sqrt(1 + (z / REACH) ** 2)
        ramps = np.subtract(X[self.column], low, out=result[len(X) :], casting="same_kind")
        ramps *= RAMP_HEIGHT / self.width.astype(dtype)[:, None]
        np.clip(ramps, 0, RAMP_HEIGHT, out=ramps)
        result -= self.mean.astype(dtype)[:, None]
        return result


def find_clocks(X: Array) -> Array:
    """(inputs,) which never fall from row to row. In time order, those tell the time."""
    return np.asarray((X[1:] >= X[:-1]).all(axis=0))


def linear_drift(data: Dataset) -> Array:
    """(inputs, outputs) the slopes of a straight-line fit on the clocks, and zero for the other inputs."""
    drift = np.zeros((data.X.shape[1], data.Y.shape[1]))
    if data.ordered and data.task == "regression" and (clocks := find_clocks(data.X)).any():
        step = len(data.X) // SAMPLE_ROWS + 1
        X = data.X[::step] - data.X[::step].mean(axis=0)
        drift[clocks] = np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ data.Y[::step])[clocks]
    return drift
