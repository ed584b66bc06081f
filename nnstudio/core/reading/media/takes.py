"""Recordings as a file gives them, and what is done to their samples: filling gaps and changing the rate."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from nnstudio.sdk import Array

RECORDING, PICTURE, CLASS = "Recording", "Picture", "Class"
LONGEST_GAP, MOST_MISSING = 0.05, 0.25  # shares of a row's samples that may be filled in
DAY = 86_400


@dataclass(frozen=True)
class Take:
    """One recording on all its channels, before it is cut. NaN is a gap. One with no channels could not be read."""

    name: str
    channels: dict[str, Array]
    rate: float = 0.0
    others: dict[str, Any] = field(default_factory=dict)  # the row's ordinary cells
    source: str = ""  # if it is itself a part of something longer
    start: int = 0
    clock: str = ""  # which of `others` is the time of its first sample

    @property
    def length(self) -> int:
        return max(map(len, self.channels.values()), default=0)


def trimmed(samples: Array) -> Array:
    """Without the blanks that pad a short recording to the size of its table."""
    if len(samples) and np.isnan(samples[-1]):
        return samples[: np.flatnonzero(~np.isnan(samples)).max(initial=-1) + 1]
    return samples


def mended(samples: Array) -> Array | None:
    """With short gaps filled along a straight line, or None if too much is missing."""
    missing = np.isnan(samples)
    if not missing.any():
        return samples if len(samples) > 1 else None
    longest = np.diff(np.flatnonzero(~missing), prepend=-1, append=len(samples)).max() - 1
    if longest > max(LONGEST_GAP * len(samples), 3) or missing.mean() > MOST_MISSING:
        return None
    return _filled(samples, missing)


def same_rate(one: float, other: float) -> bool:
    """Rates that were worked out from rounded times differ a little."""
    return abs(one - other) <= 1e-3 * other


def resampled(take: Take, rate: float) -> Take:
    from scipy.signal import resample_poly

    ratio = Fraction(rate / take.rate)
    ratio = ratio.limit_denominator(1000) if ratio > 1 else 1 / (1 / ratio).limit_denominator(1000)

    def changed(samples: Array) -> Array:
        missing = np.isnan(samples)
        if np.count_nonzero(~missing) < 2:
            return samples[:0]
        # The filter's ripple is in proportion to the level, which can be far larger than the signal.
        level = np.nanmean(samples)
        new = resample_poly(_filled(samples, missing) - level, *ratio.as_integer_ratio(), padtype="edge") + level
        return np.where(
            missing[(np.arange(len(new)) / float(ratio)).astype(int).clip(max=len(missing) - 1)], np.nan, new
        )

    channels = {name: changed(samples) for name, samples in take.channels.items()}
    return replace(take, channels=channels, rate=rate, start=round(take.start * ratio))


def _filled(samples: Array, missing: Array) -> Array:
    return np.interp(np.arange(len(samples)), np.flatnonzero(~missing), samples[~missing])
