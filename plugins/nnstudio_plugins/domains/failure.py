"""The trend of a sign of wear, and the life that is left."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Example, Preset, Role, Setup, Text, hookimpl, option
from nnstudio.sdk.dropouts import Metered

MACHINES = {"svm": Text("SVR"), "ls-svm": Text("LS-SVM")}
SEARCHES = {
    "grid": Text("grid search"), "genetic": Text("genetic search"), "pso": Text("particle swarm"),
    "fish-swarm": Text("fish swarm"), "fish-bee": Text("fish swarm and bee colony"),
}  # fmt: skip
ON_LAGS = {"forecast.lags": [1, 2, 3, 4], "forecast.form": "level", "forecast.strategy": "recursive"}
TUNED = tuple(
    Preset(
        f"{model}-{search}",
        Text("{model}, by {search}", model=machine, search=method),
        {"model": model, "tuning.search": search, **ON_LAGS},
        Text("The next value from the last four, with the penalty and the kernel's width found by this search."),
    )
    for model, machine in MACHINES.items()
    for search, method in SEARCHES.items()
)


class FailurePrediction(Metered):
    id = "failure-prediction"
    title = Text("Remaining life")
    summary = Text("Follow a sign of wear, such as vibration, and see when it will reach its limit.")
    group = Text("Engineering")
    order = 27
    score = "mae"
    new_rows = 10
    most_zeros = 0.6  # a machine that stands still is no less worn
    tabs = ("time-left",)
    without_tabs = ("like-days",)
    guide = (
        Text("For a maintenance engineer who must say how long a machine can go on, and plan by the earliest date."),
        Text(
            "Give readings at even steps since the last repair, 30 or more, and type the limit. "
            "Several machines can share a table, with a column that names each."
        ),
        Text("It carries on a trend that has already begun. It cannot foresee a sudden break, nor a change of duty."),
    )
    roles = (
        Role(
            "time", Text("Running time"), Text("Hours, cycles or dates."), "h", kind=None, required=True,
            headers=("time", "hours", "cycle", "date", "运行时间", "时间", "日期", "循环"),
        ),
        Role(
            "target", Text("Vibration"), Text("Or any reading that drifts as the part wears."), "mm/s", required=True,
            headers=("vibration", "rms", "wear", "capacity", "crack", "振动", "磨损", "容量", "退化"),
        ),
        Role(
            "series", Text("Machine"), Text("Only if there are several."), kind=None,
            headers=("machine", "unit", "asset", "设备", "机组"),
        ),
    )  # fmt: skip
    defaults: ClassVar[Mapping[str, Any]] = {
        "task": "forecasting",
        "horizon": 10,
        "model": {"id": "kalman", "options": {"trend": True}},
        "forecast.known": [],
    }
    presets = TUNED
    comparison = tuple(preset.id for preset in TUNED)

    class Options(sdk.Options):
        limit: float | None = option(
            None, Text("Limit"), Text("The reading at which the part counts as failed."), labels={"": Text("None")}
        )

    def tab_options(self, setup: Setup) -> dict[str, dict[str, Any]]:
        return {"time-left": {"limit": setup.domain.get("limit")}}

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        wear = np.cumsum(rng.gamma(4, np.linspace(0.004, 0.009, 130) / 4))
        return {"time": 24 * np.arange(1, 131), "target": (2.1 * np.exp(wear) * rng.normal(1, 0.012, 130)).round(3)}

    def example(self) -> Example:
        example = super().example()
        return replace(example, settings=example.settings | {"domain.limit": 7.1})


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [FailurePrediction]
