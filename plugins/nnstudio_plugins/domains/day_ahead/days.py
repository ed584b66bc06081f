"""What the day-ahead applications share: the time column, the country, and simulated days."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Application, Array, Role, Setup, Text

TIME = Role(
    "time", Text("Time"), Text("The date and the time at which each period begins."), kind="date", required=True,
    headers=("time", "datetime", "timestamp", "date", "时间", "时刻", "日期"),
)  # fmt: skip
NO_CALENDAR = ["fill", "encode", "scale"]


class DayAhead(Application):
    new_rows = 24
    tabs = ("like-days",)
    without_tabs = ("time-left",)
    total: ClassVar[str]  # how the Like days tab sums a day up
    defaults: ClassVar[Mapping[str, Any]] = {
        "task": "forecasting",
        "model": "each-phase",
        "steps": ["holidays", "calendar", *NO_CALENDAR],
    }

    class Options(sdk.HolidayOptions):
        pass

    def tab_options(self, setup: Setup) -> dict[str, dict[str, Any]]:
        return {"like-days": {"total": self.total}}


@dataclass(frozen=True)
class Hours:
    rng: np.random.Generator
    times: Array

    @classmethod
    def simulated(cls, rng: np.random.Generator, days: int) -> Self:
        """They end with a Wednesday."""
        return cls(rng, np.datetime64("2024-07-18T00", "us") + np.arange(-24 * days, 0) * np.timedelta64(1, "h"))

    @property
    def workday(self) -> Array:
        return np.is_busday(self.times.astype("datetime64[D]"))

    def peak(self, hour: float, width: float) -> Array:
        """A bell about one hour of each day, with a height of 1."""
        return np.exp(-0.5 * (((np.arange(len(self.times)) - hour + 12) % 24 - 12) / width) ** 2)

    def swings(self, size: float, hours: float) -> Array:
        """Noise with a standard deviation of `size`, which takes about so many hours to fade."""
        weights = np.exp(-np.arange(int(5 * hours) + 1) / hours)
        noise = self.rng.normal(0, size / np.linalg.norm(weights), len(self.times) + len(weights) - 1)
        return np.convolve(noise, weights, "valid")

    def demand(self) -> Array:
        """Of a power system in mild weather, around 1."""
        working = np.where(self.workday, 1, 0.55)
        return 0.72 + 0.3 * working * self.peak(11, 3.2) + (0.16 + 0.1 * working) * self.peak(19, 2.4)
