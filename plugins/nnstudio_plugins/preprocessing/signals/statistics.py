"""Plain statistics of a recording."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Text, option
from nnstudio.sdk.signals.batches import Usual, centred, ratio, slopes
from nnstudio.sdk.signals.units import units_of
from nnstudio.sdk.steps import columns_option
from nnstudio_plugins.preprocessing.signals.measuring import Features, Measuring


class SignalStatistics(Measuring):
    id = "signal-statistics"
    title = Text("Recording statistics")
    summary = Text("Measures each recording's mean, RMS, range, slope, skewness, kurtosis and crest factor.")
    order = 4

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        level: bool = option(
            True,
            Text("Include the level"),
            Text("Add the mean, RMS, lowest and highest values. Turn it off if the sensor's zero drifts."),
        )

    def fewest(self, usual: Usual) -> int:
        return 4

    def measure(self, X: Array, usual: Usual) -> Features:
        rest, units = centred(X), units_of(usual.rate)
        peak = np.abs(rest).max(axis=1)
        # Of unit size, so that fourth powers neither overflow nor vanish.
        shape = ratio(rest, peak[:, None])
        squares = shape * shape
        variance = squares.mean(axis=1)
        mean, deviation = X.mean(axis=1), np.where(peak > 0, peak * np.sqrt(variance), 0)
        level = {"mean": mean, "RMS": np.hypot(mean, deviation), "lowest": X.min(axis=1), "highest": X.max(axis=1)}
        return (level if self.options.level else {}) | {
            "deviation": deviation,
            "range": np.ptp(rest, axis=1),
            f"slope per {units.time_unit.replace('samples', 'sample')}": slopes(rest) / units.time,
            "skewness": (squares * shape).mean(axis=1) / variance**1.5,
            "kurtosis": (squares * squares).mean(axis=1) / variance**2,
            "crest factor": 1 / np.sqrt(variance),
        }
