"""The unseen accounts by their predicted risk, weighted to the true default rate."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array, HeldOut, State, Study
from nnstudio.sdk.risk import bad_position, calibrated, chance, log_odds


@dataclass(frozen=True)
class Tested:
    odds: Array  # (levels,) log odds of a default
    counts: Array  # (levels, 2) good and bad accounts
    weights: Array  # (2,) how many applicants a good and a bad account stand for

    @classmethod
    def of(cls, odds: Array, bad: Array, weights: Array) -> Self:
        """A level for each distinct risk, the riskiest first."""
        levels, which = np.unique(-odds, return_inverse=True)
        return cls(-levels, np.bincount(2 * which + bad, minlength=2 * len(levels)).reshape(-1, 2), weights)

    def grouped(self, groups: Array, count: int) -> Self:
        """A level for each group, at its mean predicted risk. That of an empty one is NaN."""
        counts = np.column_stack([np.bincount(groups, each, count) for each in self.counts.T]).astype(int)
        with np.errstate(all="ignore"):
            mean = np.bincount(groups, self.sizes * chance(self.odds), count) / (counts @ self.weights)
            return type(self)(np.log(mean / (1 - mean)), counts, self.weights)

    def tenths(self) -> Array:
        """Each level's tenth of the applicants, from 0 for the riskiest. Ties may leave fewer than ten."""
        middles = (np.cumsum(self.sizes) - self.sizes / 2) / self.sizes.sum()
        return np.unique((10 * middles).astype(int), return_inverse=True)[1]

    def by_tenth(self) -> Self:
        tenths = self.tenths()
        return self.grouped(tenths, tenths.max() + 1)

    @property
    def weighted(self) -> Array:
        return self.counts * self.weights

    @property
    def sizes(self) -> Array:
        return self.counts @ self.weights

    @property
    def shares(self) -> Array:
        return self.sizes / self.sizes.sum()

    @property
    def rate(self) -> float:
        return float(self.weighted[:, 1].sum() / self.sizes.sum())

    @property
    def predicted(self) -> Array:
        return chance(self.odds)

    @property
    def observed(self) -> Array:
        with np.errstate(invalid="ignore"):
            return self.weighted[:, 1] / self.sizes

    @property
    def caught(self) -> Array:
        return caught(self.counts)

    def limits(self) -> Array:
        """(2, levels) Wilson's 95% interval for each observed rate."""
        size, bad, z = self.counts.sum(axis=1), self.counts[:, 1], 1.96
        with np.errstate(invalid="ignore"):
            reach = z * np.sqrt(bad * (size - bad) / size + z**2 / 4)
        ends = np.clip((bad + z**2 / 2 + np.outer([-1, 1], reach)) / (size + z**2), 0, 1)
        return ends * self.weights[1] / (ends * self.weights[1] + (1 - ends) * self.weights[0])

    def calibration_error(self) -> float:
        tenths = self.by_tenth()
        return float(np.abs(tenths.predicted - tenths.observed) @ tenths.shares)


def caught(counts: Array) -> Array:
    """(levels + 1, 2) the shares of the good and of the bad accounts down to each level, from none."""
    return np.vstack([[0, 0], np.cumsum(counts, axis=0)]) / counts.sum(axis=0)


def tested(study: Study) -> Tested:
    """A copy without data has only their histogram."""
    held, kept = study.result.held_out, study.concluded["tested"]
    if held is None:
        return Tested(**kept)
    return Tested.of(*held_out_odds(study, held, study.concluded), kept["weights"])


def default_odds(study: Study, probabilities: Array) -> Array:
    """The log odds of a default, from (rows, 2) probabilities."""
    return log_odds(probabilities[:, bad_position(study.setup)])


def held_out_odds(study: Study, held: HeldOut, concluded: State) -> tuple[Array, Array]:
    """Each unseen account's calibrated log odds of a default, and whether it went bad."""
    return default_odds(study, calibrated(held.predicted, concluded)), held.actual[:, bad_position(study.setup)] > 0
