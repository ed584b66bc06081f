"""What a meter writes when it has no reading, or the machine stands still: 0, or a code such as -9999."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from nnstudio.sdk.application import Application
from nnstudio.sdk.arrays import Array
from nnstudio.sdk.columns import BLANK_CODES, names_of
from nnstudio.sdk.domain import Tidied
from nnstudio.sdk.picking import series_numbers
from nnstudio.sdk.plugin import State
from nnstudio.sdk.setup import Setup
from nnstudio.sdk.study import Study
from nnstudio.sdk.text import Text

if TYPE_CHECKING:
    from pandas import DataFrame

NEAR_ZERO = 0.1  # of the median. A series that comes this low can truly reach 0.


class Metered(Application):
    """An application whose target is read from a meter."""

    most_zeros: ClassVar[float] = 0.03  # of a series. More are its way of working, as a plant's idle Sundays are.

    def tidy(self, frame: DataFrame, setup: Setup, learned: State | None) -> Tidied:
        return _without_dropouts(frame, setup, learned, self.most_zeros)

    def portable(self, study: Study) -> None:
        return None


def _without_dropouts(frame: DataFrame, setup: Setup, learned: State | None, most_zeros: float) -> Tidied:
    """Only a target's zeros count, since 0 is an ordinary temperature."""
    names = [name for name in names_of(frame, "number") if name not in setup.keys]
    if learned is None:
        series = series_numbers(frame, setup)
        learned = {
            name: _usual(frame[name].to_numpy(float), series, most_zeros if name in setup.targets else -1)
            for name in names
        }
    blanked, warnings = {}, []
    for name in names:
        if not (usual := learned.get(name)):
            continue
        values, (low, high, zeros) = frame[name].to_numpy(float), usual
        reach = max(high - low, abs(low), abs(high))
        far = (values > high + reach) | (values < low - reach) | ((values < 0) & (low >= 0))
        if (out := (far & np.isin(np.abs(values), BLANK_CODES)) | ((values == 0) & (not zeros))).any():
            blanked[name] = frame[name].mask(out)
            message = Text(
                "Values of “{name}” such as {value} are taken to mean that there was no reading: {count} in all.",
                name=name,
                value=values[out][0],
                count=out.sum(),
            )
            warnings.append(message)
    return Tidied(frame.assign(**blanked), learned=learned, warnings=tuple(warnings))


def _usual(values: Array, series: Array, most_zeros: float) -> list[float]:
    """The lowest and highest true reading, and whether 0 is one."""
    known = ~np.isnan(values) & ~np.isin(np.abs(values), BLANK_CODES)
    if not known.any():
        return []
    zeros = any(_reaches_zero(values[known & (series == k)], most_zeros) for k in np.unique(series[known]))
    return [float(values[known].min()), float(values[known].max()), float(zeros)]


def _reaches_zero(values: Array, most_zeros: float) -> bool:
    others = values[values != 0]
    return bool(np.mean(values == 0) > most_zeros or others.min() < NEAR_ZERO * np.median(others))
