"""The scale on which series of every size and sign can be compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array
from nnstudio_plugins.models.pooled.robust import latest, mean, median


@dataclass(frozen=True)
class Units:
    """Logarithms for a series that keeps one sign. One with many zeros, or both signs, is divided by its size."""

    logged: Array  # (series, 1)
    size: Array  # (series, 1), with the series' sign

    @classmethod
    def of(cls, Y: Array, year: int) -> Self:
        recent = latest(Y, 2 * year)
        size = mean(np.abs(recent)) * np.where(median(recent) < 0, -1, 1)
        size = np.where(size == 0, 1, size)[:, None]
        odd, known = Y / size <= 0, np.count_nonzero(~np.isnan(recent), axis=1)
        # A month that is empty every year is a season, and not a slip of the ledger.
        yearly = (odd[:, year:] & odd[:, :-year])[:, -year:].any(axis=1)
        rare = np.count_nonzero(recent / size <= 0, axis=1) <= known / 6
        return cls((rare & ~yearly)[:, None], size)

    def forward(self, Y: Array) -> Array:
        shares = Y / self.size
        return np.where(self.logged, np.log(np.where(shares > 0, shares, np.nan)), shares)

    def back(self, z: Array) -> Array:
        return np.where(self.logged, np.exp(np.minimum(z, 50)), z) * self.size


def lifetimes(Y: Array, year: int) -> tuple[Array, Array]:
    """`Y` with blanks for the zeros before a series opened, and (series,) whether it has closed.

    Zeros at either end mean that if they last a quarter of a year, and twice as long as any run of them in between.
    """
    live, periods = np.nan_to_num(Y) != 0, np.arange(Y.shape[1])
    zeros = np.cumsum(Y == 0, axis=1)
    runs = zeros - np.maximum.accumulate(np.where(live, zeros, 0), axis=1)
    first, last = live.argmax(axis=1)[:, None], Y.shape[1] - 1 - live[:, ::-1].argmax(axis=1)[:, None]
    usual = np.where((periods > first) & (periods < last), runs, 0).max(axis=1)
    enough = np.maximum(max(year // 4, 2), 2 * usual + 1)
    late = (np.take_along_axis(zeros, first, axis=1)[:, 0] >= enough) & (live.sum(axis=1) > 1)
    # A single amount may be one that comes once a year.
    closed = runs[:, -1] >= np.where(live.sum(axis=1) > 1, enough, year)
    return np.where(late[:, None] & (periods < first), np.nan, Y), closed
