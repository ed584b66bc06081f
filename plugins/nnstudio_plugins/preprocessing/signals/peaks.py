"""Peak and timing features."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Text, option
from nnstudio.sdk.signals.batches import Usual, centred
from nnstudio.sdk.signals.beats import LANDMARKS, MAIN, average_beat, beat_times
from nnstudio.sdk.signals.units import units_of
from nnstudio.sdk.steps import columns_option
from nnstudio_plugins.preprocessing.signals.measuring import Features, Measuring


class Peaks(Measuring):
    id = "peaks"
    title = Text("Peaks and timing")
    summary = Text("Finds what repeats, such as a pulse, and measures its period, its regularity and its waves.")
    order = 4  # before windowing, which would shrink the first and last beats
    at_once = 32  # each has its own beats, so they are taken one by one

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        prominence: float = option(
            0.5,
            Text("Smallest main peak"),
            Text("As a share of the usual one. Raise it if lesser waves are counted as beats."),
            gt=0,
            le=1,
        )
        shape: bool = option(
            True,
            Text("Shape of a beat"),
            Text("Add the heights and times of the main peak, tidal wave, dicrotic notch and dicrotic wave."),
        )

    def fewest(self, usual: Usual) -> int:
        return 8

    def measure(self, X: Array, usual: Usual) -> Features:
        units = units_of(usual.rate)
        names = [f"period, {units.time_unit}", "period variation", "beat-to-beat change"]
        if self.options.shape:
            names += ["beat area", "beat width"]
            for mark in LANDMARKS:
                names += [f"{mark} time, {units.time_unit}", f"{mark} {'height' if mark == MAIN else 'over main peak'}"]
        values = np.full((len(X), len(names)), np.nan)
        for samples, row in zip(centred(X), values, strict=True):
            times = beat_times(samples, self.options.prominence)
            row[:3] = _rhythm(np.diff(times) * units.time)
            if self.options.shape:
                row[3:] = _shape(samples, times, units.time)
        return dict(zip(names, values.T, strict=True))


def _rhythm(gaps: Array) -> tuple[float, float, float]:
    """The period, and as shares of it the deviation of the gaps (SDNN) and of their changes (RMSSD)."""
    period = float(np.median(gaps)) if len(gaps) else np.nan
    if len(gaps) < 2:
        return period, np.nan, np.nan
    return period, gaps.std(ddof=1) / period, np.sqrt(np.mean(np.diff(gaps) ** 2)) / period


def _shape(samples: Array, times: Array, unit: float) -> list[float] | float:
    """The area, and the share of the period spent above two thirds of the main peak; then each time and height."""
    if not (beat := average_beat(samples, times)):
        return np.nan
    top = beat.heights[beat.marks[MAIN]]
    values = [beat.heights.mean() / top, np.mean(beat.heights > 2 / 3 * top)]
    for mark in LANDMARKS:
        at = beat.marks.get(mark)
        values += [beat.times[at] * unit, top if mark == MAIN else beat.heights[at] / top] if at else [np.nan] * 2
    return values
