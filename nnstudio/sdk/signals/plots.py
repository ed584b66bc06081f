"""One recording over time: its waveform and its time-frequency picture."""

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.media import Recording
from nnstudio.sdk.signals.spectra import band_powers, power_spectrum, stretch_length, stretches
from nnstudio.sdk.signals.units import units_of
from nnstudio.sdk.text import Label, Text
from nnstudio.sdk.views import Field, Note, Plot, Series, View

MOST_STRETCHES, MOST_BANDS = 240, 128
FEWEST_SAMPLES = 16
DEPTH = 45  # decibels below the strongest, where the picture's scale ends


def trace(samples: Array, rate: float, name: Label = "", colour: int = 0) -> Series:
    return Series("line", name, np.arange(len(samples)) * units_of(rate).time, samples, colour=colour)


def waveform(title: Label, rate: float, *series: Series) -> Plot:
    return Plot(title, units_of(rate).time_axis, Text("Value"), series)


def time_frequency(title: Label, cell: Recording) -> View:
    """Power in decibels below the strongest."""
    X, units = cell.samples[None], units_of(cell.rate)
    if X.size < FEWEST_SAMPLES:
        return nothing_in(cell)
    length = stretch_length(X.size)
    hop = max(length // 8, -(-(X.size - length) // MOST_STRETCHES))
    edges = np.linspace(0, 0.5, min(length // 2, MOST_BANDS) + 1)
    power = band_powers(power_spectrum(stretches(X, length, hop)[0], "hann"), length, edges).T
    if not 0 < power.max() < np.inf:
        return nothing_in(cell)
    decibels = 10 * np.log10(np.maximum(power / power.max(), 10 ** (-DEPTH / 10)))
    times = (hop * np.arange(power.shape[1]) + length / 2) * units.time
    frequencies = (edges[1:] + edges[:-1]) / 2 * units.frequency
    field = Field(times, frequencies, decibels, np.zeros(power.shape, bool), smooth=True)
    return Plot(Text("{title} (dB)", title=title), units.time_axis, units.frequency_axis, (), field=field)


def nothing_in(cell: Recording) -> Note:
    return Note(Text("“{name}” is constant or too short, so it has no frequencies to show.", name=cell.name), "info")
