"""The temperature of a load in a microwave cavity."""

from typing import Any

import numpy as np

from nnstudio.sdk import Application, Role, Setup, Text
from nnstudio.sdk.application import Measure, classic_bp, trials

START = Measure(
    "start",
    Text("Start temperature"),
    Text("Of the load, before heating."),
    "°C",
    ("initial temperature", "初始温度"),
    together=True,
    filled_down=True,
    usual=(15, 45),
)
REFLECTED = Measure(
    "reflected",
    Text("Reflected power"),
    Text("What the load sends back."),
    "W",
    ("反射功率",),
    usual=(60, 320),
    digits=0,
)
RUNS, READINGS = 20, 8


class MicrowaveHeating(Application):
    id = "microwave-heating"
    title = Text("Microwave heating")
    summary = Text("Estimate a load's temperature from reflected power and time, and find how long to heat it.")
    group = Text("Engineering")
    order = 31
    guide = (
        Text("Use it where a probe cannot stay in the load. On Best settings, type a temperature to get the time."),
        Text("It needs readings from several heating runs. Each run is tested as a whole."),
        Text("It holds for one material, mass and cavity. It cannot see hot spots, and is no safety device."),
    )
    roles = (
        Role(
            "target",
            Text("Sample temperature"),
            Text("As measured in the load."),
            "°C",
            ("temperature", "final temperature", "温度", "物料温度"),
            required=True,
        ),
        Role(
            "run",
            Text("Heating run"),
            Text("The name or number of the heating run."),
            headers=(
                "run",
                "run number",
                "trial number",
                "batch number",
                "实验编号",
                "试验编号",
                "实验号",
                "试验号",
                "批次",
            ),
            kind=None,
            input=False,
            together=True,
            filled_down=True,
        ),
        Role("duration", Text("Heating time"), Text("Since the power came on."), "s", ("time", "时间", "加热时间")),
        REFLECTED,
        START,
    )
    tabs = ("profiler", "optimise")
    presets = (
        classic_bp(
            "classic",
            Text("Classic BP with size search"),
            Text("Ten hidden sizes are tried on validation rows."),
            10,
            {"model.find_size": True},
        ),
    )
    comparison = ("classic",)

    def tab_options(self, setup: Setup) -> dict[str, dict[str, Any]]:
        given = [*setup.roles.get(START.id, ()), *setup.roles.get(REFLECTED.id, ())]
        return {"optimise": {"goal": "value", "value": 100, "given": given}}

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        """A 700 W source heats a load that loses heat in step with its rise."""
        values = {id: each.repeat(READINGS) for id, each in trials((START, REFLECTED), RUNS, rng).items()}
        seconds = np.tile(30.0 * np.arange(1, READINGS + 1), RUNS)
        rise = 0.32 * (700 - values["reflected"]) * (1 - np.exp(-seconds / 170)) * (1 + 0.004 * (values["start"] - 25))
        return values | {
            "run": np.arange(1, RUNS + 1).repeat(READINGS),
            "duration": seconds,
            "reflected": (values["reflected"] + rng.normal(0, 4, len(rise))).round(),
            "target": (values["start"] + rise + rng.normal(0, 1, len(rise))).round(1),
        }
