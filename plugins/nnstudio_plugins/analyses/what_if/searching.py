"""Searching the inputs for the best predicted outputs."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from nnstudio.sdk import Array, Search, Study
from nnstudio.sdk.search import minimise
from nnstudio_plugins.analyses.what_if.space import Space

POLISH_ROUNDS, POLISH_POINTS = 14, 80
MOST_REACH = (
    2.5  # deviations: with many inputs rows lie far apart, and a search would spend all that room on one effect
)
BROKEN = 1e3  # the least that breaking a limit costs; costs are otherwise in spreads of an output
IMPOSSIBLE = 1e7  # a mixture that does not add up is worse than any broken limit

Cost = Callable[[Array], Array]  # of (points, outputs)


@dataclass
class Hunt:
    """Keeps every point that it tries, since a point that is poor for one goal may be the best for the next."""

    study: Study
    space: Space
    low: Array  # equal to `high` for an input that is fixed
    high: Array
    least: Array  # (outputs,) their limits
    most: Array
    near: bool
    points: Array = field(init=False)
    outputs: Array = field(init=False)
    spread: Array = field(init=False)
    reach: float = field(init=False)

    def __post_init__(self) -> None:
        self.reach = min(self.space.reach, MOST_REACH)
        if len(self.space.sample):
            # If the bounds keep every case far, the search still needs room, or it would only seek the nearest row.
            forced = self.space.nearest(self._bounded(self.space.sample))[1].min()
            self.reach = float(np.hypot(self.reach, forced)) if forced > self.reach else self.reach
        # The training rows themselves are a sound start, and show how much each output varies.
        self.points = self._allowed(np.vstack([self.space.typical, self.space.sample, self.low, self.high]))
        self.outputs = self.space.outputs(self.points, self.study)
        self.spread = np.maximum(self.outputs.std(axis=0), 1e-12 * (1 + np.abs(self.outputs).max(axis=0)))

    def best(self, cost: Cost, search: Search, trials: int, rounds: int = POLISH_ROUNDS) -> int:
        """The position among `points` of the cheapest that was found: by the search, then by ever smaller steps."""
        free, rng = np.flatnonzero(self.high > self.low), self.study.ctx.rng()
        half = np.where(self.space.whole, 0.499, 0)[free]  # so that the two end values are as likely as the rest

        def evaluate(unit: Array) -> Array:
            points = np.tile(self.low, (len(unit), 1))
            points[:, free] = self.low[free] - half + unit * ((self.high - self.low)[free] + 2 * half)
            return self._costs(cost, *self._try(points))

        if len(free):
            minimise(search, evaluate, len(free), trials, self.study.ctx.silent())
        costs = self._costs(cost, self.points, self.outputs)
        for size in np.geomspace(0.2, 0.002, rounds if len(free) else 0):
            shape = POLISH_POINTS, len(self.low)
            steps = rng.normal(size=shape) * (rng.random(shape) < rng.uniform(0.1, 1, (POLISH_POINTS, 1)))
            sizes = np.where(
                self.space.text, self.high, np.maximum(size * (self.high - self.low), 0.6 * self.space.whole)
            )
            costs = np.append(costs, self._costs(cost, *self._try(self.points[costs.argmin()] + steps * sizes)))
        return int(costs.argmin())

    def excess(self, outputs: Array) -> Array:
        """(points,) by how many spreads the limits are broken."""
        return (np.maximum(np.maximum(self.least - outputs, outputs - self.most), 0) / self.spread).sum(axis=1)

    def acceptable(self) -> Array:
        return np.flatnonzero(self._costs(lambda outputs: outputs[:, 0] * 0, self.points, self.outputs) < BROKEN)

    def _costs(self, cost: Cost, points: Array, outputs: Array) -> Array:
        excess = self.excess(outputs)
        # The arcsinh keeps the order of any costs, however large, and keeps them all below that of a broken limit.
        costs = np.where(excess > 0, 10 * BROKEN * (1 + np.arcsinh(excess)), np.arcsinh(cost(outputs)))
        costs = costs + IMPOSSIBLE * self.space.ties.broken(points)
        if self.near and len(self.space.sample):
            beyond = np.concatenate(
                [self.space.nearest(part)[1] for part in np.array_split(points, len(points) // 2000 + 1)]
            )
            beyond = beyond / self.reach - 1
            costs = costs + np.where(beyond > 1e-6, BROKEN * (2 + beyond), 0)
        return costs

    def _try(self, points: Array) -> tuple[Array, Array]:
        self.study.ctx.check()
        points = self._allowed(points)
        outputs = self.space.outputs(points, self.study)
        self.points, self.outputs = np.vstack([self.points, points]), np.vstack([self.outputs, outputs])
        return points, outputs

    def _allowed(self, points: Array) -> Array:
        """Within the bounds and, if it must stay near the data, drawn toward the nearest training row."""
        points = self._bounded(points)
        if not (self.near and len(self.space.sample)):
            return points
        rows, distances = self.space.nearest(points)
        anchors = self._bounded(self.space.sample[rows])
        # What the fixed inputs and bounds add to the distance cannot be taken back.
        forced = (((anchors - self.space.sample[rows]) / self.space.spread)[:, ~self.space.text] ** 2).sum(axis=1)
        room = np.sqrt(np.maximum(self.reach**2 - forced, 0) / np.maximum(distances**2 - forced, 1e-12))
        share = np.where(distances > self.reach, np.minimum(0.999 * room, 1), 1)[:, None]
        drawn = np.where(self.space.text, np.where(share < 1, anchors, points), anchors + share * (points - anchors))
        return self._bounded(drawn)

    def _bounded(self, points: Array) -> Array:
        points = self.space.ties.restored(np.clip(points, self.low, self.high), self.low, self.high)
        return np.clip(np.where(self.space.whole, np.round(points), points), self.low, self.high)


def undominated(costs: Array) -> Array:
    """The positions of the rows of (points, 2) that no other beats on both, in order of the first."""
    order = np.lexsort(costs.T[::-1])
    second = costs[order, 1]
    return order[second < np.minimum.accumulate(np.append(np.inf, second[:-1]))]
