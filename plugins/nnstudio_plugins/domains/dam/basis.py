"""The columns from which an instrument's readings are built up: load terms, hidden units and drift."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array
from nnstudio.sdk.neural import Network
from nnstudio_plugins.domains.dam.terms import FAMILIES, POWERS, YEAR, family

STEEPNESS = (0.5, 0.7, 1.0)  # of the hidden units of each member of the committee
UNITS = 60
KNOT_DAYS, MOST_KNOTS = YEAR / 2, 80
RETURN_DAYS = 90.0
SWELLING_DAYS = 6 * YEAR  # in a shorter record, a bend is more often chance
CONSTANT, TREND, SETTLING, SWELLING, WANDER, FIRST_LOAD = range(6)  # groups of weights that share a decay
FIRST_MEMBER = FIRST_LOAD + len(FAMILIES) + 1


@dataclass(frozen=True)
class LoadBasis:
    """One network's layers below its output, which all instruments share. The hidden units are drawn, not trained.

    They never see the age, so that the drift stays a separate term, nor the season, which stands in for temperature.
    """

    hidden: Array  # (units, inputs + 1), the bias last
    direct: Array  # (terms, inputs + 1): picks and standardises the terms that go straight to the output
    groups: Array  # (terms + units,)

    @classmethod
    def drawn(cls, X: Array, names: Sequence[str], members: int, rng: np.random.Generator) -> Self:
        families = np.array([family(name) for name in names])
        spread = np.where(X.std(axis=0) > 1e-9, X.std(axis=0), np.inf)
        standard = np.column_stack([np.diag(1 / spread), -X.mean(axis=0) / spread])
        seen = ~np.isin(families, ["age", "season", "rain"]) & ~np.isin(names, POWERS[1:])
        stress = np.where(np.array(names) == POWERS[0], 2, 1)[seen] / np.sqrt(max(seen.sum(), 1))
        steepness = np.repeat(np.resize(STEEPNESS, members), UNITS)[:, None]
        hidden = (rng.normal(size=(len(steepness), seen.sum())) * stress * steepness) @ standard[seen]
        hidden[:, -1] += rng.normal(0, 0.7, len(hidden))
        loads = families != "age"
        kinds = FIRST_LOAD + np.unique(families[loads], return_inverse=True)[1]
        return cls(hidden, standard[loads], np.append(kinds, FIRST_MEMBER + np.arange(len(hidden)) // UNITS))

    def __call__(self, X: Array) -> Array:
        """(rows, terms + units)"""
        X = np.column_stack([X, np.ones(len(X))])
        return np.hstack([X @ self.direct.T, np.tanh(X @ self.hidden.T)])

    def network(self, weights: Array) -> tuple[Network, Array]:
        """The plain network that gives `self(X) @ weights.T`, for weights of (instruments, terms + units)."""
        terms, inputs = len(self.direct), self.direct.shape[1] - 1
        output = np.hstack([weights[:, terms:], weights[:, :terms] @ self.direct])
        network = Network(inputs, (len(self.hidden),), len(weights), direct=True)
        return network, np.append(self.hidden, output)


@dataclass(frozen=True)
class DriftBasis:
    """With a knot each half year: a constant, a trend, curves that settle and swell, and a random walk."""

    knots: Array  # days
    shapes: Array  # (knots, columns): each column's value at the knots
    groups: Array

    @classmethod
    def over(cls, days: Array) -> Self:
        span = max(days[-1] - days[0], 1)
        count = min(int(span / KNOT_DAYS) + 2, MOST_KNOTS)
        ages = np.linspace(0, span, count)
        settling = np.log1p(ages / YEAR) / np.log1p(span / YEAR)
        smooth = [np.ones(count), ages / span, settling, (ages / span) ** 2 * (span >= SWELLING_DAYS)]
        shapes = np.column_stack([*smooth, np.tri(count, count - 1, -1)])
        return cls(days[0] + ages, shapes, np.minimum(np.arange(shapes.shape[1]), WANDER))

    def __call__(self, days: Array) -> Array:
        return np.column_stack([np.interp(days, self.knots, shape) for shape in self.shapes.T])

    def onward(self, weights: Array, day: float, later: Array) -> tuple[Array, Array]:
        """On `later` days, from the readings up to `day`: where the drift rests, and what its last steady rate adds.

        The walk has no rate to carry on. It returns to its last year's mean, since one odd season may have pulled it.
        """
        smooth, walk = self.shapes[:, :WANDER] @ weights[:WANDER], self.shapes[:, WANDER:] @ weights[WANDER:]
        last_year = np.interp(np.linspace(day - YEAR, day, 25), self.knots, walk)
        rest = np.interp(day, self.knots, smooth) + np.interp(
            later - day, [0, RETURN_DAYS], [last_year[-1], last_year.mean()]
        )
        rates = np.diff(smooth) / np.diff(self.knots)
        return rest, rates[self.knots[1:-1].searchsorted(day)] * (later - day)
