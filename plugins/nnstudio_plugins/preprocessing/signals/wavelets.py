"""Wavelet-packet and wavelet bands."""

from typing import Any, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Text, option
from nnstudio.sdk.signals.batches import Usual, centred
from nnstudio.sdk.signals.wavelets import fewest_samples, octave_bands, packet_energies
from nnstudio.sdk.steps import columns_option
from nnstudio_plugins.preprocessing.signals.measuring import (
    Features,
    Measuring,
    by_band,
    log_option,
    normalise_option,
    scaled,
)

Wavelet = Literal[
    "haar", "db2", "db3", "db4", "db5", "db6", "db8", "db10", "sym4", "sym5", "sym6", "sym8", "coif1", "coif3", "coif5"
]
USUAL_LEVELS = 5


def _wavelet_option() -> Any:
    return option("db4", Text("Wavelet"), Text("Named as in MATLAB. Higher numbers part the bands more sharply."))


def _centre_option() -> Any:
    tip = Text("Take away each recording's mean first. A steady level would swamp the lowest band.")
    return option(True, Text("Remove the level"), tip, advanced=True)


class PacketEnergies(Measuring):
    id = "packet-energies"
    title = Text("Wavelet-packet energies")
    summary = Text("Splits each recording into equal frequency bands, and measures the energy in each.")
    order = 6

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        wavelet: Wavelet = _wavelet_option()
        levels: int = option(3, Text("Levels"), Text("Each level doubles the bands: 3 levels give 8."), ge=1, le=8)
        normalise: bool = normalise_option(True)
        log: bool = log_option(False)
        centre: bool = _centre_option()

    def fewest(self, usual: Usual) -> int:
        return fewest_samples(self.options.wavelet, self.options.levels)

    def measure(self, X: Array, usual: Usual) -> Features:
        options = self.options
        energies = packet_energies(centred(X) if options.centre else X, options.wavelet, options.levels)
        return by_band("packet", scaled(energies, options), np.linspace(0, 0.5, 2**options.levels + 1), usual)


class WaveletBands(Measuring):
    id = "wavelet-bands"
    title = Text("Wavelet bands")
    summary = Text("Splits each recording into octaves, and measures the absolute sum and the energy of each.")
    order = 6

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        wavelet: Wavelet = _wavelet_option()
        levels: int | None = option(
            None, Text("Levels"), Text("Each adds a lower octave. Empty: 5, or as many as fit."), ge=1, le=12
        )
        measures: Literal["both", "sums", "energies"] = option(
            "both",
            Text("Measure"),
            Text("Absolute sums heed many small ripples, and energies a few large ones."),
            labels={"both": Text("Both"), "sums": Text("Absolute sums"), "energies": Text("Energies")},
        )
        normalise: bool = normalise_option(False)
        log: bool = log_option(False)
        centre: bool = _centre_option()

    def fewest(self, usual: Usual) -> int:
        return fewest_samples(self.options.wavelet, self._levels(usual))

    def measure(self, X: Array, usual: Usual) -> Features:
        options, levels = self.options, self._levels(usual)
        sums, energies = octave_bands(centred(X) if options.centre else X, options.wavelet, levels)
        edges, features = np.append(0, 0.5 ** np.arange(levels + 1, 0, -1)), Features()
        if options.measures != "energies":
            features |= by_band("wavelet sum", scaled(sums, options), edges, usual)
        if options.measures != "sums":
            features |= by_band("wavelet energy", scaled(energies, options), edges, usual)
        return features

    def _levels(self, usual: Usual) -> int:
        fitting = (n for n in range(USUAL_LEVELS, 1, -1) if fewest_samples(self.options.wavelet, n) <= usual.length)
        return int(self.options.levels or next(fitting, 1))
