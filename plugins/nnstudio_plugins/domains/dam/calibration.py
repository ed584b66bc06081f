"""One instrument's regression and committee, blended as its own later readings advise."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array
from nnstudio_plugins.domains.dam.basis import FIRST_MEMBER, RETURN_DAYS, DriftBasis
from nnstudio_plugins.domains.dam.evidence import evidence_weights, whitened
from nnstudio_plugins.domains.dam.scatter import half_width, spikes
from nnstudio_plugins.domains.dam.terms import YEAR

CUTS = (0.5, 0.65, 0.8)  # shares of the readings, after each of which the next years are predicted
AHEAD = 3 * YEAR
SHARES = np.linspace(0, 1, 5)
TRUST = 10.0  # a blend whose error is a tenth higher than the best one's counts 1/e as much
FEWEST_TO_VALIDATE = 20
FAR = 200 * YEAR


@dataclass(frozen=True)
class Calibration:
    weights: Array  # of the load basis
    knots: Array  # days; the last lies far ahead, so that the drift goes on in a straight line
    drift: Array  # at the knots
    network_share: float
    trend_share: float  # of the drift's last rate, that is carried on
    margin: float | None  # of the band, by its forward predictions
    spikes: int


def calibrate(loads: Array, groups: Array, days: Array, y: Array, network_share: float | None) -> Calibration:
    """`loads` is (readings, columns) of the load basis, in time order. With no `network_share` given, it is chosen."""
    count = len(y)
    for _ in range(4):
        problem = _Problem(loads, groups, days, y)
        products = problem.white.T @ problem.white
        regression, committee = problem.members(products, len(y))
        sound = ~spikes(problem.y - problem.basis @ committee)
        if sound.all():
            break
        loads, days, y = loads[sound], days[sound], y[sound]
    blends = SHARES if network_share is None else np.array([network_share])
    blend, trend, margin = problem.validate(blends)
    weights = (blend * committee + (1 - blend) * regression) * problem.spread
    drift, own = problem.drift, weights[: problem.split]
    later = drift.knots[-1] + np.array([RETURN_DAYS, FAR])
    rest, growth = drift.onward(own, drift.knots[-1], later)
    knots, values = np.append(drift.knots, later), problem.centre + np.append(drift.shapes @ own, rest + trend * growth)
    return Calibration(weights[problem.split :], knots, values, blend, trend, margin, count - len(problem.y))


class _Problem:
    def __init__(self, loads: Array, groups: Array, days: Array, y: Array) -> None:
        self.days, self.drift = days, DriftBasis.over(days)
        self.centre, self.spread = y.mean(), y.std() or 1.0
        self.y, self.split = (y - self.centre) / self.spread, len(self.drift.groups)
        columns = np.column_stack([self.drift(days), loads, self.y])
        self.basis, self.groups = columns[:, :-1], np.append(self.drift.groups, groups)
        self.white = whitened(columns, days)

    def members(self, products: Array, rows: int) -> tuple[Array, Array]:
        """The weights of the regression, and the average of those of the committee's networks."""
        linear, found = self.groups < FIRST_MEMBER, []
        for member in range(FIRST_MEMBER - 1, self.groups.max() + 1):
            used = linear | (self.groups == member)
            found.append(weights := np.zeros(len(used)))
            both = np.append(used, True)
            weights[used] = evidence_weights(products[both][:, both], self.groups[used], rows)
        return found[0], np.mean(found[1:], axis=0)

    def validate(self, blends: Array) -> tuple[float, float, float | None]:
        """The network's share, the share of the trend to carry on, and the band that their errors give."""
        if len(self.y) < FEWEST_TO_VALIDATE:
            return float(blends.mean()), 0.0, None
        trials = [self._ahead(int(cut * len(self.y))) for cut in CUTS]

        def errors(trial: Array, blend: float, trend: float) -> Array:
            return trial[1] - np.outer([1 - blend, blend], [1, trend]).ravel() @ trial[2:]

        losses = np.mean(
            [[[np.log(np.abs(errors(t, b, s)).mean() + 1e-9) for s in SHARES] for b in blends] for t in trials], axis=0
        )
        odds = np.exp(-TRUST * (losses - losses.min()))
        blend, trend = odds.sum(axis=1) @ blends / odds.sum(), odds.sum(axis=0) @ SHARES / odds.sum()
        every = np.hstack(trials)
        return float(blend), float(trend), self.spread * half_width(errors(every, blend, trend), every[0])

    def _ahead(self, rows: int) -> Array:
        """(6, later readings): days, readings, and the prediction and trend of the regression and the committee."""
        last, split = self.days[rows - 1], self.split
        later = slice(rows, max(np.searchsorted(self.days, last + AHEAD), rows + 1))
        lines = [self.days[later], self.y[later]]
        for weights in self.members(self.white[:rows].T @ self.white[:rows], rows):
            rest, growth = self.drift.onward(weights[:split], last, self.days[later])
            lines += [self.basis[later, split:] @ weights[split:] + rest, growth]
        return np.array(lines)
