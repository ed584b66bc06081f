"""A boiler's efficiency and losses, and the settings that improve them."""

import re
from typing import Any

import numpy as np

from nnstudio.sdk import Application, Preset, Role, Setup, Text
from nnstudio.sdk.application import MIN_MAX, Measure, trials

CONDITIONS = (
    Measure("load", Text("Load"), Text("The unit's output."), "MW", ("负荷",), usual=(180, 330), digits=0),
    Measure(
        "heating_value",
        Text("Heating value"),
        Text("Of the coal as fired."),
        "MJ/kg",
        ("calorific value", "发热量"),
        usual=(19, 24),
    ),
    Measure("volatiles", Text("Volatile matter"), Text("In the coal."), "%", ("挥发分",), usual=(20, 34)),
    Measure(
        "ambient",
        Text("Air temperature"),
        Text("At the fans' inlet."),
        "°C",
        ("ambient temperature", "AT", "环境温度"),
        usual=(0, 32),
    ),
)
CONTROLS = (
    Measure(
        "oxygen", Text("Flue oxygen"), Text("At the furnace's outlet."), "%", ("O2", "oxygen", "氧量"), usual=(2, 6)
    ),
    Measure("primary", Text("Primary air"), Text("Its speed at the burners."), "m/s", ("一次风",), usual=(22, 32)),
    Measure(
        "secondary", Text("Secondary air"), Text("The dampers' opening."), "%", ("二次风",), usual=(30, 90), digits=0
    ),
    Measure(
        "overfire",
        Text("Over-fire air"),
        Text("The dampers' opening."),
        "%",
        ("OFA", "燃尽风"),
        usual=(0, 100),
        digits=0,
    ),
    Measure("tilt", Text("Burner tilt"), Text("Upward from level."), "°", ("摆角",), usual=(-15, 15), digits=0),
)
OTHERS = Role(
    "conditions",
    Text("Other conditions"),
    Text("Further inputs that an operator cannot choose. The search holds them still."),
    headers=("AP", "AH", "humidity", "moisture", "ash content", "湿度", "水分", "灰分"),
    kind=None,
    many=True,
)
LOSSES = r"carbon|loss|emission|(?<![a-z])(nox?|co|so2)(?![a-z])|碳|可燃物|氮氧|损失|排放|排烟|煤耗"


class BoilerCombustion(Application):
    id = "boiler-combustion"
    title = Text("Boiler combustion")
    summary = Text("Find the air settings that give the best efficiency, or the least unburnt carbon, at a given load.")
    group = Text("Energy")
    order = 42
    guide = (
        Text("Use it to propose settings for a trial. On Best settings, type the present load and coal."),
        Text("It needs a row for each steady test, or a log with its times, in which the settings really varied."),
        Text("It knows nothing of slagging, flame stability or metal temperatures. Keep within your plant's limits."),
    )
    roles = (
        Role(
            "target",
            Text("Results"),
            Text("Such as efficiency, unburnt carbon or NOx."),
            headers=(
                *("efficiency", "unburnt carbon", "carbon in ash", "NOx", "CO", "效率", "含碳量", "可燃物"),
                *("氮氧化物", "排放", "煤耗", "热损失", "排烟温度", "NOx浓度", "CO浓度"),
            ),
            required=True,
            many=True,
        ),
        Role(
            "time",
            Text("Time"),
            Text("Of a log's rows, so that the test is on the latest."),
            headers=("date", "时间"),
            kind=None,
        ),
        *CONDITIONS,
        OTHERS,
        *CONTROLS,
    )
    tabs = ("optimise", "profiler")
    presets = (
        Preset(
            "classic",
            Text("Classic GA-RBF"),
            MIN_MAX | {"model": "rbf", "model.weights": "search"},
            Text("An RBF network whose output weights are found by a genetic algorithm."),
        ),
        Preset(
            "rbf",
            Text("RBF by least squares"),
            MIN_MAX | {"model": "rbf"},
            Text("The same network without the search."),
        ),
    )
    comparison = ("classic", "rbf")

    def tab_options(self, setup: Setup) -> dict[str, dict[str, Any]]:
        given = [name for role in (*CONDITIONS, OTHERS) for name in setup.roles.get(role.id, ())]
        goals = {name: "min" if re.search(LOSSES, name, re.I) else "max" for name in setup.targets}
        return {"optimise": {"given": given, "goals": goals, "search": "genetic"}}

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        """More air burns the carbon out, but carries more heat up the stack."""
        values = trials((*CONDITIONS, *CONTROLS), 125, rng)
        load, heating, volatiles, ambient, oxygen, primary, secondary, overfire, tilt = values.values()
        mixing = ((primary - 18 - 0.33 * volatiles) / 5) ** 2 + ((secondary - load / 4.2) / 35) ** 2
        carbon = 1 + 9 * np.exp(-oxygen / 1.8) + 0.7 * mixing + 0.008 * overfire + 0.06 * (34 - volatiles) + 0.02 * tilt
        stack = 3.6 + 0.42 * oxygen + 0.004 * (load - 250) - 0.02 * ambient + 0.012 * tilt
        efficiency = 99 - stack - 11 * carbon / heating
        results = {Text("Efficiency (%)"): efficiency, Text("Unburnt carbon (%)"): carbon}
        return values | {"target": {name: (v + rng.normal(0, 0.07, len(v))).round(2) for name, v in results.items()}}
