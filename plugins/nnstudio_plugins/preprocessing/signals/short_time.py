"""Steps that look at short stretches of a recording: the short-time Fourier transform and the bispectrum."""

from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Text, option
from nnstudio.sdk.signals.batches import Usual, logarithms, ratio
from nnstudio.sdk.signals.spectra import areas, band_powers, power_spectrum, stretch_length, stretches, transforms
from nnstudio.sdk.signals.units import units_of
from nnstudio.sdk.steps import columns_option
from nnstudio_plugins.preprocessing.signals.measuring import (
    Features,
    Measuring,
    by_band,
    log_option,
    normalise_option,
    scaled,
)


def _length_option() -> Any:
    tip = Text("In samples. Longer ones tell closer frequencies apart. Empty: chosen to suit the recordings.")
    return option(None, Text("Length of a stretch"), tip, advanced=True, ge=8, le=65_536)


def _bands_option() -> Any:
    return option(8, Text("Frequency bands"), Text("How many frequency bands, of equal width."), ge=1, le=64)


class ShortTimeFourier(Measuring):
    id = "short-time-fourier"
    title = Text("Short-time Fourier")
    summary = Text("Measures each frequency band in each part of a recording, and how much it comes and goes.")
    order = 7

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        bands: int = _bands_option()
        parts: int = option(
            4, Text("Parts"), Text("Equal spans of time. Choose 1 if recordings start at any moment."), ge=1, le=32
        )
        normalise: bool = normalise_option(False)
        log: bool = log_option(True)
        length: int | None = _length_option()

    def fewest(self, usual: Usual) -> int:
        return int(max(self.options.parts + 1, 3) * (self.options.length or stretch_length(usual.length)) // 2)

    def measure(self, X: Array, usual: Usual) -> Features:
        options = self.options
        length = options.length or stretch_length(usual.length)
        hop, edges = length // 2, np.linspace(0, 0.5, options.bands + 1)
        power = band_powers(power_spectrum(stretches(X, length, hop), "hann"), length, edges).swapaxes(1, 2)
        # Each stretch stands for the time around its middle, and the first and last for the ends too.
        spans = np.r_[0, (length + hop) / 2 + hop * np.arange(power.shape[2] - 1), X.shape[1]] / X.shape[1]
        parts = options.parts * areas(power, spans, np.linspace(0, 1, options.parts + 1))
        values, features = scaled(parts.reshape(len(X), -1), options).reshape(parts.shape), Features()
        for part in range(options.parts):
            features |= by_band(f"part {part + 1}, band", values[..., part], edges, usual)
        sizes = np.sqrt(power)
        return features | by_band("swing", ratio(sizes.std(axis=2), sizes.mean(axis=2)), edges, usual)


class Bispectrum(Measuring):
    """The diagonal slice B(f, f), the mean of X(f)² X*(2f) over half-overlapping stretches."""

    id = "bispectrum"
    title = Text("Bispectrum slice")
    summary = Text("Measures how far each frequency keeps in step with its double, as in a distorted wave.")
    order = 8

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        bands: int = _bands_option()
        log: bool = log_option(True)
        length: int | None = _length_option()

    def fewest(self, usual: Usual) -> int:
        return 3 * self._length(usual)  # five stretches: with fewer, anything looks coupled

    def measure(self, X: Array, usual: Usual) -> Features:
        length, units = self._length(usual), units_of(usual.rate)
        lines = transforms(stretches(X, length, length // 2), "hann")
        lines /= np.sqrt(np.mean(np.abs(lines) ** 2, axis=(1, 2), keepdims=True))
        double = lines[..., ::2]
        square = lines[..., : double.shape[2]] ** 2
        size = np.abs(np.mean(square * double.conj(), axis=1))
        # The squared bicoherence: 1 if the phases are locked, and near 0 if they are unrelated.
        coupling = size**2 / (np.mean(np.abs(square) ** 2, axis=1) * np.mean(np.abs(double) ** 2, axis=1))
        edges, peak = np.linspace(0, 0.25, self.options.bands + 1), 1 + size[:, 1:].argmax(axis=1)
        cells = np.r_[0, (np.arange(size.shape[1] - 1) + 0.5) / length, 0.25]
        bands, at_peak = areas(size, cells, edges), coupling[np.arange(len(X)), peak]
        return by_band("bispectrum", logarithms(bands) if self.options.log else bands, edges, usual) | {
            f"bispectrum peak, {units.frequency_unit}": np.where(at_peak >= 0, peak / length * units.frequency, np.nan),
            "phase coupling": at_peak,
        }

    def _length(self, usual: Usual) -> int:
        return int(self.options.length or 2 ** np.clip(np.log2(max(usual.length, 1) / 6) // 1, 3, 9))
