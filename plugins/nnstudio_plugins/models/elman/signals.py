"""What the network gets and gives in each period. Both are changes, so a trend goes on past the known range."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array, Panel, Text
from nnstudio.sdk.forms import mean_of

LONGEST_SEASON, FEWEST_CYCLES = 400, 3


@dataclass(frozen=True)
class Signals:
    spans: list[int]  # the inputs are how far each series lies above its value this many periods before the last
    amounts: Array  # for each of the panel's inputs, whether it stays above zero, so that its change can be a rate
    kept: Array  # the inputs that vary
    centre: Array
    unit: Array
    limits: Array  # (2, kept inputs) as seen in training
    drift: Array  # (columns,) the mean change
    spread: Array
    reach: Array  # (2, columns) of the changes

    @classmethod
    def of(cls, z: Array, panel: Panel) -> Self:
        """`z` is the panel's Y in the form that is modelled."""
        seasons = [each for each in panel.seasons if each <= min(panel.periods / FEWEST_CYCLES, LONGEST_SEASON)][:2]
        spans = sorted({1, *(season - less for season in seasons for less in (1, 0))})
        some = slice(None, None, z[..., 0].size // 200_000 + 1)
        amounts = np.asarray((panel.X > 0).all(axis=(0, 1)))
        raw = raw_inputs(z[some], panel.X[some], np.arange(1, panel.periods), spans, amounts)
        raw, changes = raw.reshape(-1, raw.shape[2]), np.diff(z, axis=1).reshape(-1, z.shape[2])
        (centre, unit), (drift, spread) = _moments(raw), _moments(changes)
        kept = np.flatnonzero((unit > 1e-9 * np.abs(centre) + 1e-12) | (np.arange(len(unit)) == 0))
        limits = np.nan_to_num([np.fmin.reduce(raw), np.fmax.reduce(raw)])[:, kept]
        reach = np.nan_to_num([np.fmin.reduce(changes), np.fmax.reduce(changes)])
        return cls(spans, amounts, kept, centre[kept], unit[kept], limits, drift, spread, reach)

    def inputs(self, z: Array, X: Array, periods: Array) -> Array:
        """(rows, periods, inputs) for those periods, from the ones before. What is not known counts as its mean."""
        raw = np.clip(raw_inputs(z, X, periods, self.spans, self.amounts)[..., self.kept], *self.limits)
        return np.nan_to_num((raw - self.centre) / self.unit)

    def outputs(self, changes: Array) -> Array:
        return np.asarray((changes - self.drift) / self.spread)

    def changes(self, outputs: Array) -> Array:
        """Fed its own forecasts, a network can run away, so none is larger than those that were seen."""
        return np.clip(outputs * self.spread + self.drift, *self.reach)

    def names(self, panel: Panel) -> list[str]:
        names = [
            *(
                Text("{name}, change over {count}", name=name, count=span)
                for span in self.spans
                for name in (*panel.targets, *panel.companions)
            ),
            *panel.inputs,
            *(Text("{name}, change", name=name) for name in panel.inputs),
        ]
        return [names[k] for k in self.kept]


def raw_inputs(z: Array, X: Array, periods: Array, spans: list[int], amounts: Array) -> Array:
    def earlier(back: int) -> Array:
        return np.where((periods >= back)[:, None], z.take(periods - back, axis=1, mode="clip"), np.nan)

    last, now, before = earlier(1), X[:, periods], X[:, periods - 1]
    changes = (now - before) / np.where(amounts, np.abs(now) + np.abs(before) + 1e-300, 1)
    return np.concatenate([*(last - earlier(1 + span) for span in spans), now, changes], axis=2)


def noise_share(X: Array, Y: Array) -> float:
    """The share of the target's changes that a straight line leaves unexplained. Both are (..., columns)."""
    counted = ~np.isnan(Y[..., 0])
    X, y = X[counted], Y[counted, 0]
    if len(y) < 2 * X.shape[1]:
        return 1.0
    errors = y - X @ np.linalg.lstsq(X, y)[0]
    return float(np.clip(errors @ errors / (len(y) - X.shape[1]), 0.01, 1))


def _moments(values: Array) -> tuple[Array, Array]:
    mean = np.nan_to_num(mean_of(values, axis=0))
    return mean, np.maximum(np.sqrt(np.nan_to_num(mean_of((values - mean) ** 2, axis=0))), 1e-12)
