"""Pollution, from trade indicators that are themselves forecast first."""

from typing import Any

import numpy as np

from nnstudio.sdk import Preset, Role, Text
from nnstudio_plugins.domains.economy.yearly import GDP, YEAR, Region, YearlyForecast

NETWORK = {"id": "bp", "options": {"hidden": [20]}}
BILLION = Text("billion")


class TradeEnvironment(YearlyForecast):
    id = "trade-environment"
    title = Text("Trade and the environment")
    summary = Text("Forecast emissions from exports, imports, foreign investment and output.")
    order = 22
    guide = (
        Text("For an analyst who asks where emissions are heading as trade grows, and what another path would do."),
        Text(
            "Give a row for each year, 12 or more, with the emissions and any trade indicators. "
            "Their future values are forecast first, unless you type your own."
        ),
        Text("It shows what has moved together, not what causes what. It cannot foresee a new rule or technology."),
    )
    roles = (
        YEAR,
        Role(
            "target", Text("Emissions"), Text("Of one pollutant or several."), Text("thousand t"), required=True,
            many=True, headers=("emissions", "pollution", "co2", "so2", "waste", "排放", "污染", "废水", "废气"),
        ),
        Role("exports", Text("Exports"), Text("Their value in the year."), BILLION, ("export", "出口")),
        Role("imports", Text("Imports"), Text("Their value in the year."), BILLION, ("import", "进口")),
        Role(
            "investment", Text("Foreign investment"), Text("The direct investment that came in."), BILLION,
            ("fdi", "foreign direct investment", "外商直接投资", "外资"),
        ),
        GDP,
    )  # fmt: skip
    presets = (
        Preset(
            "classic",
            Text("Classic two-stage BP"),
            {"model.driver_model": NETWORK, "model.model": NETWORK, "model.form": "level"},
            Text("A 3-20-1 network forecasts each driver from its last three values; a 4-20-1 one gives the outcome."),
        ),
    )
    comparison = ("classic",)

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        region = Region.simulated(rng, 26, self.new_rows)
        exports, gdp = region.amount(45, 1.25, 0.04), region.amount(300, 1, 0)
        cleaner = np.exp(-0.03 * np.arange(len(gdp)) + region.wandering(0.01))
        return {
            "time": region.years, "target": (820 * (exports / 45) ** 0.35 * (gdp / 300) ** 0.45 * cleaner).round(),
            "exports": exports, "imports": region.amount(38, 1.15, 0.04),
            "investment": region.amount(6, 0.8, 0.07, 2), "gdp": gdp,
        }  # fmt: skip
