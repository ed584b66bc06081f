"""Tomorrow's electric load."""

import re
from typing import Any

import numpy as np

from nnstudio.sdk import Preset, Role, Setup, Text
from nnstudio.sdk.dropouts import Metered
from nnstudio_plugins.domains.day_ahead.days import NO_CALENDAR, TIME, DayAhead, Hours

ENERGY = r"w[·. ]?h|consumption|energy|电量|瓦时|[(（/]万?度"


def _each_hour(network: str) -> dict[str, Any]:
    return {
        "steps": ["ordered", *NO_CALENDAR], "target_steps": ["grubbs", "scale"], "model.rounds": [1],
        "model.logarithm": False, "model.model": {"id": network, "options": {"hidden": [8]}},
    }  # fmt: skip


class PowerLoad(DayAhead, Metered):
    id = "power-load"
    title = Text("Power load")
    summary = Text("Forecast tomorrow's electric load hour by hour, from the weather and the calendar.")
    group = Text("Energy")
    order = 24
    score = "mape"
    total = "energy"
    afterwards = r"负荷|功率|电量|电流|有功|无功|(?<![a-z])(load|demand|consumption)|^\d\d?[:：时点]"
    simulated_words = (Text("sunny"), Text("cloudy"), Text("rain"))
    guide = (
        Text("For a grid operator or a retailer who needs tomorrow's load curve, its peak and its energy."),
        Text(
            "Give a row for each hour, half or quarter hour with the load and, if you have it, the temperature. "
            "A year or more is best. Set the country for its holidays."
        ),
        Text(
            "The scores come from the weather that really came, so a wrong weather forecast adds to the error. "
            "It cannot foresee an outage or rationing."
        ),
    )
    roles = (
        TIME,
        Role(
            "target", Text("Load"), Text("The mean power in each period."), "MW", required=True,
            headers=("load", "demand", "power", "consumption", "负荷", "用电量", "功率"),
        ),
        Role(
            "temperature", Text("Temperature"), Text("Of the hour or of its day."), "°C",
            ("temperature", "temp", "气温", "温度"),
        ),
        Role(
            "weather", Text("Weather type"), Text("Such as sunny, cloudy or rain."), kind=None,
            headers=("weather", "conditions", "天气"),
        ),
    )  # fmt: skip
    presets = (
        Preset(
            "classic",
            Text("Classic GA-BP for each hour"),
            _each_hour("ga-bp"),
            Text("After Grubbs' test, a 3-8-1 GA-BP for each hour, on yesterday's load, temperature and weather type."),
        ),
        Preset("bp", Text("Plain BP for each hour"), _each_hour("bp"), Text("The same, from random start weights.")),
    )
    comparison = ("classic", "bp")

    def tab_options(self, setup: Setup) -> dict[str, dict[str, Any]]:
        """Energy in each period is added up as it is; only power is multiplied by the hours."""
        energy = any(re.search(ENERGY, name, re.I) for name in setup.targets)
        return {"like-days": {"total": "sum"}} if energy else super().tab_options(setup)

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        hours = Hours.simulated(rng, 200)
        sky = rng.choice(3, 200, p=[0.5, 0.3, 0.2]).repeat(24)
        season = 15 - 11 * np.cos(np.linspace(-0.3, 3.1, len(sky)))
        temperature = season + (9 - 2.5 * sky) * (hours.peak(15, 4) - 0.4) + hours.swings(2.5, 60)
        weather = 0.022 * np.maximum(temperature - 22, 0) + 0.011 * np.maximum(12 - temperature, 0)
        load = 2400 * hours.demand() * (1 + weather + 0.012 * sky * hours.peak(13, 4) + hours.swings(0.012, 8))
        return {
            "time": hours.times, "target": load.round(), "temperature": temperature.round(1),
            "weather": np.array(self.simulated_words)[sky],
        }  # fmt: skip
