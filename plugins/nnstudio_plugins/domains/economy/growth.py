"""Several indicators of one economy, forecast together."""

from typing import Any

import numpy as np

from nnstudio.sdk import Preset, Role, Text
from nnstudio.sdk.application import classic_bp
from nnstudio_plugins.domains.economy.yearly import GDP_HEADERS, YEAR, Region, YearlyForecast


class EconomicGrowth(YearlyForecast):
    id = "economic-growth"
    title = Text("Economic growth")
    summary = Text("Forecast GDP, consumption, investment and other indicators, with their growth rates.")
    order = 20
    guide = (
        Text("For a planner who needs the next few years of several indicators, and how fast each will grow."),
        Text("Give a row for each year or quarter, 12 or more, and a column for each indicator. Use constant prices."),
        Text("It carries on the recent pace. It cannot foresee a recession or a change of policy."),
    )
    roles = (
        YEAR,
        Role(
            "target", Text("Indicators"), Text("Each figure to forecast."), required=True, many=True,
            headers=(*GDP_HEADERS, "consumption", "real cons", "investment", "real inv", "fiscal revenue",
                     "消费", "投资", "财政收入"),
        ),
    )  # fmt: skip
    presets = (
        classic_bp(
            "classic",
            Text("Classic BP on growth rates"),
            Text("Growth rates, then min-max scaling, then a BP network on the last three of each."),
            10,
            {"forecast.form": "growth", "forecast.lags": [1, 2, 3], "forecast.strategy": "recursive"},
        ),
        Preset("grey-bp", Text("Grey-BP"), {"model": "grey-bp"}, Text("A grey curve, corrected by a small network.")),
    )
    comparison = ("classic", "grey-bp")

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        region = Region.simulated(rng, 30, self.new_rows)
        indicators = {
            Text("GDP (billion)"): region.amount(120, 1, 0),
            Text("Consumption (billion)"): region.amount(68, 0.92),
            Text("Investment (billion)"): region.amount(34, 1.15, 0.03),
            Text("Fiscal revenue (billion)"): region.amount(13, 1.2, 0.02),
        }
        return {"time": region.years, "target": indicators}
