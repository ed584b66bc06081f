"""The real cepstrum."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Text, option
from nnstudio.sdk.signals.batches import Usual, logarithms
from nnstudio.sdk.signals.spectra import power_spectrum
from nnstudio.sdk.signals.units import units_of
from nnstudio.sdk.steps import columns_option
from nnstudio_plugins.preprocessing.signals.measuring import Features, Measuring


class Cepstrum(Measuring):
    id = "cepstrum"
    title = Text("Cepstrum")
    summary = Text("Describes the outline of the spectrum in a few numbers, and finds the strongest echo or repeat.")
    order = 8

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        coefficients: int = option(
            12, Text("Coefficients"), Text("More follow finer detail. Echoes are sought beyond them."), ge=1, le=256
        )

    def fewest(self, usual: Usual) -> int:
        return int(2 * self.options.coefficients + 4)

    def measure(self, X: Array, usual: Usual) -> Features:
        count, length, units = self.options.coefficients, X.shape[1], units_of(usual.rate)
        power = power_spectrum(X)
        power[:, 0] = power[:, 1]  # the hole that the mean leaves would shift every coefficient
        cepstrum = np.fft.irfft(logarithms(power) * (np.log(10) / 2), length)[:, : length // 2]
        delay = count + 1 + np.abs(cepstrum[:, count + 1 :]).argmax(axis=1)
        strength = 2 * cepstrum[np.arange(len(X)), delay]  # an echo of strength a leaves a peak of a / 2
        return {f"cepstrum {n}": cepstrum[:, n] for n in range(1, count + 1)} | {
            f"echo delay, {units.time_unit}": np.where(np.isnan(strength), np.nan, delay * units.time),
            "echo strength": strength,
        }
