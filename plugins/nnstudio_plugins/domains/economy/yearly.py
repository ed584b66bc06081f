"""What the yearly applications share: the year column, and a simulated region's economy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from nnstudio.sdk import Application, Array, Role, Text

YEAR = Role(
    "time", Text("Year or date"), Text("The year, or the date of the quarter or month."), kind=None, required=True,
    headers=("date", "year", "period", "年份", "年度", "年", "时间", "日期"),
)  # fmt: skip
GDP_HEADERS = ("gdp", "real gdp", "gross domestic product", "国内生产总值", "地区生产总值", "生产总值")
GDP = Role("gdp", Text("GDP"), Text("At constant prices, if you have them."), Text("billion"), GDP_HEADERS)
POPULATION = Role(
    "population", Text("Population"), Text("The residents at the year's end."), Text("thousand"),
    ("population", "pop", "总人口", "常住人口", "人口"),
)  # fmt: skip
LAST_YEAR = 2024


class YearlyForecast(Application):
    group = Text("Economy")
    score = "mape"
    new_rows = 3
    # Nobody knows next year's indicators, so the test must not either. Plans for them can still be typed.
    defaults: ClassVar[Mapping[str, Any]] = {"task": "forecasting", "model": "drivers-first", "forecast.known": []}


@dataclass(frozen=True)
class Region:
    """Growth that slows over the years, with a business cycle."""

    rng: np.random.Generator
    years: Array
    output: Array  # the logarithm of GDP, from 0

    @classmethod
    def simulated(cls, rng: np.random.Generator, known: int, ahead: int) -> "Region":
        count = known + ahead
        cycle = np.convolve(rng.normal(0, 0.013, count), 0.6 ** np.arange(count))[:count]
        output = np.cumsum(np.linspace(0.10, 0.05, count) + cycle)
        return cls(rng, np.arange(count) + LAST_YEAR - known + 1, output - output[0])

    def amount(self, first: float, elasticity: float, wander: float = 0.015, digits: int = 1) -> Array:
        """An indicator that grows `elasticity` times as fast as GDP, and wanders by itself too."""
        return (first * np.exp(elasticity * self.output + self.wandering(wander))).round(digits)

    def wandering(self, size: float) -> Array:
        return self.rng.normal(0, size, len(self.years)).cumsum()
