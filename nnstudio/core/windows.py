"""Splitting rows that are windows of longer recordings. Two windows of one recording are nearly copies."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pandas import DataFrame, Series

from nnstudio.sdk import Array, Recording, names_of
from nnstudio.sdk.dataset import hold_out

STRETCHES = 5


@dataclass(frozen=True, eq=False)
class Windows:
    """Each is (rows,)."""

    sources: Array  # a number for each recording
    starts: Array
    labels: Array  # the classes from 0, or all 0

    @classmethod
    def among(cls, inputs: DataFrame, labels: Array | None) -> Self | None:
        for name in names_of(inputs, "recording")[:1]:
            cells = [cell if isinstance(cell, Recording) and cell.source else None for cell in inputs[name]]
            sources = Series([cell.source if cell else row for row, cell in enumerate(cells)]).factorize()[0]
            if sources.max() + 1 < len(cells):
                starts = np.array([cell.start if cell else 0 for cell in cells])
                return cls(sources, starts, np.zeros(len(cells), int) if labels is None else labels)
        return None

    def take(self, rows: Array) -> Self:
        return type(self)(self.sources[rows], self.starts[rows], self.labels[rows])

    def scarce(self, fewest: int = 2) -> Array:
        """The rows of recordings that cannot be set aside whole, since they hold a class that has too few."""
        pairs = np.unique(np.column_stack([self.labels, self.sources]), axis=0)
        return np.isin(self.sources, pairs[np.bincount(pairs[:, 0])[pairs[:, 0]] < fewest, 1])

    def split(self, share: float, rng: np.random.Generator) -> tuple[Array, Array]:
        """Training and test rows. A scarce recording is cut by time, and the windows next to the cut are not used."""
        scarce = self.scarce()
        tested, rest = scarce & (self._progress() > 1 - share + 1e-9), np.flatnonzero(~scarce)
        for label in np.unique(self.labels[rest]):
            own = rest[self.labels[rest] == label]
            if np.ptp(self.sources[own]):
                held = own[hold_out(len(own), round(share * len(own)), None, self.sources[own], rng)]
                tested |= np.isin(self.sources, self.sources[held])
        order, gap = np.lexsort((self.starts, self.sources)), np.zeros(len(tested), bool)
        cut = (np.diff(self.sources[order]) == 0) & np.diff(tested[order])
        gap[np.where(tested[order[1:]], order[1:], order[:-1])[cut]] = True
        return np.flatnonzero(~tested), np.flatnonzero(tested & ~gap)

    def groups(self) -> Array:
        """What a model keeps together when it validates: recordings or, if those are scarce, stretches of them."""
        stretch = np.ceil(self._progress() * STRETCHES).astype(int) + self.labels * (STRETCHES + 1)
        parts = np.column_stack([self.sources, stretch * self.scarce(3)])
        return np.unique(parts, axis=0, return_inverse=True)[1]

    def _progress(self) -> Array:
        """The share of its recording's windows of its class that have ended when each one does."""
        return Series(self.starts).groupby([self.sources, self.labels]).rank(method="first", pct=True).to_numpy()
