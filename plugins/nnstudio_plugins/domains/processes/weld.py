"""The shape of a weld bead from the welding settings."""

from typing import Any, ClassVar

import numpy as np

from nnstudio.sdk import Application, Role, Text
from nnstudio.sdk.application import Measure, classic_bp, trials

SETTINGS = (
    Measure(
        "current",
        Text("Current"),
        Text("The welding current."),
        "A",
        ("welding current", "电流"),
        together=True,
        usual=(140, 280),
        digits=0,
    ),
    Measure(
        "voltage",
        Text("Voltage"),
        Text("The arc voltage."),
        "V",
        ("arc voltage", "tension", "电压"),
        together=True,
        usual=(20, 30),
    ),
    Measure(
        "speed",
        Text("Travel speed"),
        Text("Of the torch along the joint."),
        "mm/s",
        ("welding speed", "weld velocity", "焊接速度"),
        together=True,
        usual=(4, 10),
    ),
    Measure(
        "feed",
        Text("Wire feed"),
        Text("The speed of the wire."),
        "m/min",
        ("wire speed", "送丝速度"),
        together=True,
        usual=(4, 9),
    ),
)


class WeldBead(Application):
    id = "weld-bead"
    title = Text("Weld bead shape")
    summary = Text("Predict a bead's width, height and depth, and watch its cross-section as you move the settings.")
    group = Text("Engineering")
    order = 30
    guide = (
        Text("Use it to choose settings for a bead of the size that you need, with fewer trial welds."),
        Text(
            "It needs a row for each measured bead, from ten or more different settings. Repeats are tested together."
        ),
        Text("It holds for one material, wire and gas. It cannot tell you of pores, cracks or strength."),
    )
    roles = (
        Role(
            "target",
            Text("Bead sizes"),
            Text("The width, and the height above the plate or the depth below it, or both."),
            "mm",
            (
                *(f"{part} {size}" for part in ("bead", "weld") for size in ("width", "height", "depth")),
                *(part + size for part in ("焊缝", "焊道", "熔池", "熔") for size in "宽高深"),
                "reinforcement",
                "penetration",
                "余高",
            ),
            required=True,
            many=True,
        ),
        *SETTINGS,
    )
    afterwards = "深宽比|宽深比|宽高比|成形系数|稀释率|熔合比|dilution|aspect ratio"
    tabs = ("bead", "optimise")
    defaults: ClassVar[dict[str, Any]] = {"model": "ls-svm"}
    presets = (
        classic_bp("classic", Text("Classic BP"), Text("One network of ten hidden units for all the sizes."), 10),
    )
    comparison = ("classic",)

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        values = trials(SETTINGS, 41, rng)
        current, voltage, speed, feed = values.values()
        heat = current * voltage / speed / 1000  # kJ/mm
        width = 9.5 * heat**0.45 * (voltage / 25) ** 0.6
        metal = np.pi * 0.6**2 * feed * 1000 / 60 / speed  # mm² of a 1.2 mm wire
        sizes = {
            Text("Bead width (mm)"): width,
            Text("Bead height (mm)"): 1.2 * metal / width,
            Text("Penetration (mm)"): 2.6 * (current / 200) ** 1.3 * (speed / 7) ** -0.35,
        }
        return values | {"target": {name: (v * rng.normal(1, 0.025, len(v))).round(2) for name, v in sizes.items()}}
