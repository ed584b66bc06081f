"""Fiscal years and their periods."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array


@dataclass(frozen=True)
class Fiscal:
    """A year goes by the calendar year in which it begins. Period 0 is the first of the year 1970."""

    step: int  # months in a period
    start: int  # the month in which a year begins, from 1

    @property
    def per_year(self) -> int:
        return 12 // self.step

    def periods(self, times: Array) -> Array:
        return (times.astype("datetime64[M]").astype(np.int64) - self.start + 1) // self.step

    def months(self, periods: Array) -> Array:
        """The first of each period."""
        return (periods * self.step + self.start - 1).astype("datetime64[M]")

    def year(self, period: int) -> int:
        return 1970 + period // self.per_year

    def first(self, year: int) -> int:
        return (year - 1970) * self.per_year

    def name(self, year: int) -> str:
        return str(year) if self.start == 1 else f"{year}/{(year + 1) % 100:02}"

    def labels(self, year: int) -> list[str]:
        """Of the year's periods. Overrides are saved under these."""
        if self.step == 1:
            return [str(month) for month in self.months(self.first(year) + np.arange(12))]
        letter = {3: "Q", 6: "H", 12: "Y"}[self.step]
        return [f"{self.name(year)} {letter}{number + 1}" for number in range(self.per_year)]
