"""Recordings stacked into arrays, so that one NumPy call serves many."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.errors import UserError
from nnstudio.sdk.media import Recording
from nnstudio.sdk.text import Text

BLOCK_SAMPLES = 2**17
ROUNDING = 1e-13  # of a recording's level: what varies less is constant
SAME_RATE, FURTHEST_RATE = 0.002, 100


class Usual(NamedTuple):
    """What a column's recordings are like."""

    rate: float  # the commonest that is known, else 0
    length: int  # nine in ten have at least this many samples at that rate


def usual_of(cells: Iterable[object]) -> Usual:
    recordings = [cell for cell in cells if isinstance(cell, Recording)]
    rates = Counter(float(cell.rate) for cell in recordings if cell.rate)
    rate = min(rates, key=lambda each: (-rates[each], each), default=0.0)
    lengths = sorted(len(cell.samples) * (rate / cell.rate if cell.rate else 1) for cell in recordings)
    return Usual(rate, round(lengths[len(lengths) // 10]) if lengths else 0)


def batches(cells: Iterable[object], rate: float = 0.0, most: int = BLOCK_SAMPLES) -> Iterator[tuple[list[int], Array]]:
    """Places among the cells, and their recordings as (recordings, samples), `most` at a time. Blanks are left out.

    With a `rate`, recordings that are known to have another are resampled, so that a band is the same band in all.
    """
    alike: dict[tuple[int, float], list[tuple[int, Recording]]] = defaultdict(list)
    for place, cell in enumerate(cells):
        if isinstance(cell, Recording) and len(cell.samples):
            alike[len(cell.samples), cell.rate].append((place, cell))
    for (length, own), members in alike.items():
        factor = rate / own if rate and own else 1.0
        if not comparable(own, rate):
            message = Text(
                "“{name}” has {own} samples a second, too far from the usual {rate} to be compared with the others. "
                "Check its sampling rate.",
                name=members[0][1].name,
                own=own,
                rate=rate,
            )
            raise UserError(message)
        size = min(max(1, int(BLOCK_SAMPLES / (length * max(factor, 1)))), most)
        for start in range(0, len(members), size):
            block = members[start : start + size]
            X = np.array([cell.samples for _, cell in block], float)
            yield [place for place, _ in block], X if abs(factor - 1) < SAME_RATE else _resampled(X, factor)


def comparable(own: float, rate: float) -> bool:
    return not (own and rate) or 1 / FURTHEST_RATE <= rate / own <= FURTHEST_RATE


def centred(X: Array, trend: bool = False) -> Array:
    """Less each mean, or each straight line. What is left of a constant is exactly zero, not rounding noise."""
    rest = X - X.mean(axis=-1, keepdims=True)
    if trend:
        rest -= slopes(rest)[..., None] * _about_middle(X.shape[-1])
    rest[np.ptp(rest, axis=-1) <= ROUNDING * np.abs(X).max(axis=-1)] = 0
    return rest


def slopes(X: Array) -> Array:
    """Of the least-squares lines, per sample."""
    times = _about_middle(X.shape[-1])
    return np.asarray(X @ times / (times @ times or 1))


def ratio(above: Array, below: Array) -> Array:
    """Blank where it would divide by zero."""
    return np.asarray(above / np.where(below == 0, np.nan, below))


def shares(parts: Array) -> Array:
    return ratio(parts, parts.sum(axis=-1, keepdims=True))


def logarithms(parts: Array) -> Array:
    """To base 10. An empty part counts as 1e-12 of its row's sum, and an empty row is blank."""
    held = np.maximum(parts, 1e-12 * parts.sum(axis=-1, keepdims=True))
    return np.log10(np.where(held > 0, held, np.nan))


def _about_middle(length: int) -> Array:
    return np.arange(length) - (length - 1) / 2


def _resampled(X: Array, factor: float) -> Array:
    from scipy.signal import resample_poly

    step = Fraction(factor).limit_denominator(1000)
    # The filter's ripple would turn a large steady level into a tone, so the level goes round it.
    rest = resample_poly(centred(X), step.numerator, step.denominator, axis=1, padtype="edge")
    return np.asarray(rest + X.mean(axis=1, keepdims=True))
