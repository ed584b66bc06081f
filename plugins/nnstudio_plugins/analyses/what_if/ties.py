"""Sums of inputs that are the same in every training row, as when the parts of a mixture make 100%."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array

TIGHT, LEAST_SLACK = 0.02, 0.001  # deviations; the first leaves room for values that were rounded
ROUNDS = 100


@dataclass(frozen=True)
class Ties:
    weights: Array  # (ties, inputs), of the inputs in deviations
    centre: Array
    spread: Array
    slack: Array  # (ties,) how far a point may be off

    @classmethod
    def of(cls, rows: Array, numbers: Array) -> Self:
        """Among the columns of (rows, inputs) that `numbers` marks."""
        rows, count = np.nan_to_num(rows[~np.isnan(rows[:, numbers]).any(axis=1)]), len(numbers)
        if len(rows) < max(2 * numbers.sum(), 5):  # so few rows would show ties by chance
            return cls(np.empty((0, count)), np.zeros(count), np.ones(count), np.empty(0))
        varied = numbers & (np.ptp(rows, axis=0) > 0)
        centre, spread = rows.mean(axis=0), np.where(varied, rows.std(axis=0), 1)
        Z = (rows - centre) / spread
        variances, directions = np.linalg.eigh(Z[:, varied].T @ Z[:, varied] / len(Z))
        weights = directions.T[variances < TIGHT**2] @ np.eye(count)[varied]
        return cls(weights, centre, spread, np.maximum(1.25 * np.abs(Z @ weights.T).max(axis=0), LEAST_SLACK))

    def broken(self, points: Array) -> Array:
        """(points,) whether each breaks a tie."""
        return np.asarray((np.abs(self._gaps(points)) > self.slack).any(axis=1))

    def broken_among(self, point: Array) -> list[int]:
        """The positions of the tied inputs, if the point breaks a tie."""
        tied = np.linalg.norm(self.weights, axis=0) > TIGHT
        return [int(k) for k in np.flatnonzero(tied & self.broken(point[None]))]

    def restored(self, points: Array, low: Array, high: Array) -> Array:
        """Moved by turns onto the ties and into the bounds, which ends on both unless the bounds forbid it."""
        if not len(self.weights):
            return points
        # An input that has next to no part in a tie must not be flung about to mend it.
        left, sizes, right = np.linalg.svd(self.weights * (high > low), full_matrices=False)
        back = (left / np.where(sizes > TIGHT, sizes, np.inf)) @ right * self.spread
        for _ in range(ROUNDS):
            points, before = np.clip(points - self._gaps(points) @ back, low, high), points
            if (np.abs(points - before) / self.spread).max() < 1e-7:
                break
        return points

    def _gaps(self, points: Array) -> Array:
        return (points - self.centre) / self.spread @ self.weights.T
