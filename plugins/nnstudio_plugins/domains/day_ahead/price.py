"""Tomorrow's electricity prices."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from nnstudio.sdk import Preset, Role, Text
from nnstudio_plugins.domains.day_ahead.days import TIME, DayAhead, Hours

ON_LAGS = {"forecast.lags": [1, 2, 24, 25, 48, 168], "forecast.form": "level", "forecast.strategy": "recursive"}


class PowerPrice(DayAhead):
    id = "power-price"
    title = Text("Power price")
    summary = Text("Forecast the day-ahead market's price for each hour of tomorrow.")
    group = Text("Energy")
    order = 25
    score = "mae"
    total = "mean"
    afterwards = r"实时|实际|日内|价差|成交|出清|real.?time|actual|intraday|imbalance|^\d\d?[:：时点]"
    guide = (
        Text("For a trader or a plant that bids a day ahead, and needs tomorrow's dear and cheap hours."),
        Text(
            "Give a row for each hour or quarter hour with the price; half a year or more is best. Published "
            "forecasts of the load and of wind and sun help most. Set the country for its holidays."
        ),
        Text(
            "It cannot foresee a spike from a failed plant or line. Prices near zero make MAPE useless, so go by MAE."
        ),
    )
    roles = (
        TIME,
        Role(
            "target", Text("Price"), Text("It may be negative."), Text("per MWh"), required=True,
            headers=("price", "spot", "lmp", "电价", "价格", "出清价"),
        ),
        Role(
            "load", Text("Load forecast"), Text("As it was published before the auction."), "MW",
            ("load", "demand", "负荷"),
        ),
        Role(
            "renewables", Text("Wind and solar forecast"), Text("As it was published before the auction."), "MW",
            ("wind", "solar", "renewable", "风电", "光伏", "新能源"), many=True,
        ),
    )  # fmt: skip
    defaults: ClassVar[Mapping[str, Any]] = {
        **DayAhead.defaults,
        "model": {"id": "each-phase", "options": {"logarithm": False}},
    }
    presets = (
        Preset(
            "classic",
            Text("Classic multi-ELM"),
            {"model": "multi-elm", **ON_LAGS},
            Text("Seven extreme learning machines on earlier prices, fused by weights that favour the best."),
        ),
        Preset("elm", Text("One ELM"), {"model": "elm", **ON_LAGS}, Text("A single machine, on the same inputs.")),
        Preset("bp", Text("BP network"), {"model": "bp", **ON_LAGS}, Text("Ten hidden units, on the same inputs.")),
    )
    comparison = ("classic", "elm", "bp")

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        hours = Hours.simulated(rng, 150)
        load = 52_000 * hours.demand() * (1 + hours.swings(0.02, 24))
        green = 11_000 * np.exp(hours.swings(0.5, 30)) + 15_000 * hours.peak(13, 2.6) * (1 + hours.swings(0.2, 20))
        left = (load - green) / 10_000
        price = 14 * left + 0.25 * (left - 2.5) ** 3 + 18 + hours.swings(5, 200) + hours.swings(3, 4)
        price += rng.exponential(25, len(left)) * (rng.random(len(left)) < 0.02) * (left > 3.5)
        return {"time": hours.times, "target": price.round(2), "load": load.round(), "renewables": green.round()}
