"""Plain checks of a sensor, which hold whatever measures the model was given."""

from collections.abc import Iterable

import numpy as np

from nnstudio.sdk import Array, Recording, Text
from nnstudio.sdk.signals.batches import batches, centred

LEAST_STUCK = 0.1  # of a recording; a shorter flat stretch is no sign of anything
USUAL = (0.02, 0.98)
FACTOR = 2.0  # by which a recording may go beyond what was usual in training


def vital_signs(cells: Iterable[Recording | None], rate: float) -> Array:
    """(recordings, 4): the mean, the deviation, the share that its longest flat stretch takes, and its length."""
    cells = list(cells)
    signs = np.full((len(cells), 4), np.nan)
    for rows, X in batches(cells):
        places = np.arange(X.shape[1])
        changes = np.maximum.accumulate(places * (np.diff(X, prepend=np.nan) != 0), axis=1)
        flat = ((places - changes).max(axis=1) + 1) / X.shape[1]
        signs[rows, :3] = np.column_stack([X.mean(axis=1), centred(X).std(axis=1), flat])
    signs[:, 3] = [
        len(cell.samples) * (rate / cell.rate if rate and cell.rate else 1) if isinstance(cell, Recording) else np.nan
        for cell in cells
    ]
    return signs


def ranges_of(signs: Array, labels: Array) -> Array:
    """(2, 4): the lowest and highest that are usual in any class. One dead recording must not excuse all later ones."""
    known = ~np.isnan(signs).any(axis=1)
    ends = np.array([np.quantile(signs[known & (labels == k)], USUAL, axis=0) for k in np.unique(labels[known])])
    return np.array([ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)])


def doubts(name: str, signs: Array, ranges: Array) -> dict[str, Array]:
    """By reason, the plainest first: how far each recording goes, where 1 is the limit."""
    (level, size, flat, length), (low, high) = signs.T, ranges
    with np.errstate(all="ignore"):
        found = {
            Text("{name} is too short", name=name): low[3] / length / FACTOR,
            Text("{name} is flat for too long, as if the sensor were stuck or off", name=name): (
                flat / max(FACTOR * high[2], LEAST_STUCK)
                if FACTOR * high[2] < 1
                else flat / ((1 + high[2]) / 2)  # training had long flat stretches too
            ),
            Text("{name} is much weaker than in training: check the gain and the unit", name=name): (
                low[1] / size / FACTOR
            ),
            Text("{name} is much stronger than in training: check the gain and the unit", name=name): (
                size / high[1] / FACTOR
            ),
            Text("{name} is at another level than in training: check the zero and the unit", name=name): (
                np.maximum(level - high[0], low[0] - level) / (high[0] - low[0] + high[1])
            ),
        }
    return {reason: np.nan_to_num(values, nan=0, posinf=np.inf) for reason, values in found.items()}
