"""The units in which a recording's times and frequencies read best."""

from dataclasses import dataclass

from nnstudio.sdk.text import Text, show


@dataclass(frozen=True)
class Units:
    time: float  # of one sample
    frequency: float  # of one cycle per sample
    time_unit: str  # as in the names of columns, which are not translated
    frequency_unit: str
    time_axis: Text
    frequency_axis: Text

    def band(self, low: float, high: float) -> str:
        return f"{show(low * self.frequency)}–{show(high * self.frequency)} {self.frequency_unit}"


def units_of(rate: float) -> Units:
    """Seconds and hertz; under one sample a second, hours and cycles per day; with no rate, samples."""
    if not rate:
        return Units(1, 1, "samples", "per sample", Text("Sample"), Text("Frequency (cycles per sample)"))
    if rate < 1:
        hours, daily = 1 / (3600 * rate), 86400 * rate
        return Units(hours, daily, "h", "per day", Text("Time (hours)"), Text("Frequency (cycles per day)"))
    return Units(1 / rate, rate, "s", "Hz", Text("Time (s)"), Text("Frequency (Hz)"))
