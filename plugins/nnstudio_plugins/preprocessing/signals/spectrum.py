"""The power spectrum, in bands."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from nnstudio import sdk
from nnstudio.sdk import Array, Text, UserError, option, show
from nnstudio.sdk.signals.batches import Usual, logarithms, ratio, shares
from nnstudio.sdk.signals.spectra import Window, band_powers, envelope, power_spectrum
from nnstudio.sdk.signals.units import units_of
from nnstudio.sdk.steps import columns_option
from nnstudio_plugins.preprocessing.signals.measuring import (
    WINDOWS,
    Features,
    Measuring,
    by_band,
    log_option,
    normalise_option,
    scaled,
)


class SpectrumBands(Measuring):
    id = "spectrum-bands"
    title = Text("Power spectrum bands")
    summary = Text("Measures the power in frequency bands, the main frequency, and the ratio of low to high.")
    order = 7

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        bands: int = option(16, Text("Frequency bands"), Text("How many, up to half the sampling rate."), ge=2, le=512)
        spacing: Literal["even", "log"] = option(
            "even",
            Text("Band widths"),
            Text("Narrow low bands suit slow signals, such as pulses and pressures."),
            labels={"even": Text("Equal"), "log": Text("Narrower at low frequencies")},
        )
        split: float | None = option(
            None,
            Text("Ratio at frequency"),
            Text("Adds the energy below this frequency over that above. In Hz, or cycles per day for slow logs."),
            labels={"": Text("No ratio")},
            gt=0,
        )
        envelope: bool = option(
            False, Text("Of the envelope"), Text("Measure how often knocks repeat, as is usual for bearings and gears.")
        )
        normalise: bool = normalise_option(False)
        log: bool = log_option(True)
        edges: list[Annotated[float, Field(ge=0)]] = option(
            [],
            Text("Own band edges"),
            Text("Such as 0, 5, 10, 20, in the place of the bands above. In Hz, or cycles per day for slow logs."),
            advanced=True,
            max_length=513,
        )
        window: Window = option(
            "tukey",
            Text("Window"),
            Text("Fading the ends keeps strong frequencies from leaking into other bands."),
            labels=WINDOWS,
            advanced=True,
        )

        @field_validator("edges")
        @classmethod
        def _rising(cls, edges: list[float]) -> list[float]:
            if len(set(edges)) == 1:
                raise ValueError("A band needs two different edges")
            return sorted(set(edges))

    def fewest(self, usual: Usual) -> int:
        return 8

    def measure(self, X: Array, usual: Usual) -> Features:
        options, units, length = self.options, units_of(usual.rate), X.shape[1]
        power, edges = power_spectrum(envelope(X) if options.envelope else X, options.window), self._edges(usual)
        features = by_band("power", scaled(band_powers(power, length, edges), options), edges, usual)
        weights, frequencies = shares(power), np.fft.rfftfreq(length) * units.frequency
        mean, main = weights @ frequencies, frequencies[1 + power[:, 1:].argmax(axis=1)]
        features |= {
            f"main frequency, {units.frequency_unit}": np.where(np.isnan(mean), np.nan, main),
            f"mean frequency, {units.frequency_unit}": mean,
            f"bandwidth, {units.frequency_unit}": np.sqrt((weights * (frequencies - mean[:, None]) ** 2).sum(axis=1)),
        }
        if options.split:
            sides = band_powers(power, length, np.array([0, self._per_sample(options.split, usual), 0.5]))
            what = f"below over above {show(options.split)} {units.frequency_unit}"
            features[what] = np.subtract(*logarithms(sides).T) if options.log else ratio(*sides.T)
        return {f"envelope {what}" if options.envelope else what: values for what, values in features.items()}

    def _edges(self, usual: Usual) -> Array:
        if edges := self.options.edges:
            # The last may be a rounded or generous top, so long as its band holds something.
            top = min(edges[-1] / units_of(usual.rate).frequency, 0.5)
            return np.array([*(self._per_sample(edge, usual) for edge in edges[:-1]), top])
        if self.options.spacing == "log":
            return np.append(0, np.geomspace(4 / max(usual.length, 16), 0.5, self.options.bands + 1)[1:])
        return np.linspace(0, 0.5, self.options.bands + 1)

    def _per_sample(self, frequency: float, usual: Usual) -> float:
        units = units_of(usual.rate)
        if frequency < units.frequency / 2:
            return frequency / units.frequency
        if not usual.rate:
            message = Text(
                "“{step}” is set to the frequency {frequency}, but the recordings have no sampling rate. "
                "Give the rate when you open the data.",
                step=self.title,
                frequency=frequency,
            )
            raise UserError(message)
        message = Text(
            "“{step}” is set to the frequency {frequency}, but these recordings reach only {top}, half their sampling "
            "rate. Choose a lower frequency, or check the rate.",
            step=self.title,
            frequency=frequency,
            top=units.frequency / 2,
        )
        raise UserError(message)
