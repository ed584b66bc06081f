"""The card for an engineer who must say whether today's reading is normal."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from nnstudio import sdk
from nnstudio.sdk import Conclusion, Domain, Example, Preset, Role, Setup, State, Study, Text, Tidied, kept, option
from nnstudio.sdk.portable import Portable
from nnstudio_plugins.domains.dam.conclusion import conclude
from nnstudio_plugins.domains.dam.example import blank_sheet, example
from nnstudio_plugins.domains.dam.finishing import finish
from nnstudio_plugins.domains.dam.guessing import likely_roles
from nnstudio_plugins.domains.dam.jumps import Jump
from nnstudio_plugins.domains.dam.portable import portable_readings
from nnstudio_plugins.domains.dam.terms import DOMAIN
from nnstudio_plugins.domains.dam.tidying import tidy_first, tidy_later

if TYPE_CHECKING:
    from pandas import DataFrame

MEANS = {"steps.dam-terms.form": "means"}
MIN_MAX = {"steps.scale.method": "minmax", "target_steps.scale.method": "minmax"}
HST = Preset(
    "hst",
    Text("HST regression"),
    {"model": "stepwise", "steps.dam-terms.form": "season"},
    Text("Hydrostatic-season-time: powers of the depth, yearly waves and time, by stepwise regression."),
)
HTT = Preset(
    "htt",
    Text("HTT regression"),
    {"model": "stepwise", **MEANS},
    Text("As HST, with mean air temperatures over 1 to 90 days, or the concrete thermometers, for the waves."),
)
BP = Preset(
    "classic",
    Text("Classic BP"),
    {"model": "bp", "model.hidden": [10], "model.trainer": "lm", **MEANS, **MIN_MAX},
    Text("The published network: the terms of HTT into 10 hidden units, trained by Levenberg-Marquardt."),
)
GRNN = Preset(
    "grnn",
    Text("Classic GRNN"),
    {"model": "grnn", **MEANS, **MIN_MAX},
    Text("The published general regression network, on the terms of HTT."),
)


class DamDeformation(Domain):
    id = DOMAIN
    title = Text("Dam deformation")
    summary = Text(
        "Tell whether each instrument's reading is normal for the water level, the weather and the dam's age."
    )
    group = Text("Engineering")
    order = 2
    guide = (
        Text(
            "It learns how each pendulum, joint meter or piezometer answers to water and temperature, sets a warning "
            "band from its errors on later years, and judges new readings as normal, watch or alarm."
        ),
        Text(
            "Give a row for each day with the water level and air temperature, and a column for each instrument, "
            "blank where it was not read. A list of date, instrument and reading serves too. An instrument needs "
            "30 readings over a year; three years or more are better."
        ),
        Text(
            "It says that the dam behaves as it did, not that it is safe. It cannot tell a faulty sensor from real "
            "movement, and knows nothing of loads beyond those it has seen."
        ),
    )
    roles = (
        Role(
            "target",
            Text("Readings"),
            Text("A column for each instrument, or the one column of readings in a long list."),
            headers=("reading", "value", "displacement", "deformation", "pendulum", "测值", "位移", "变形", "读数"),
            required=True,
            many=True,
        ),
        Role(
            "time",
            Text("Date"),
            Text("The day of each row. A time of day does no harm."),
            headers=("date", "time", "datetime", "timestamp", "日期", "时间", "观测日期", "观测时间"),
            kind="date",
            required=True,
        ),
        Role(
            "water_level",
            Text("Water level"),
            Text("The reservoir's level, daily if you have it."),
            "m",
            ("water level", "reservoir level", "upstream level", "level", "库水位", "上游水位", "水位"),
            required=True,
        ),
        Role(
            "air_temperature",
            Text("Air temperature"),
            Text("The day's mean at or near the dam, daily if you have it."),
            "°C",
            ("air temperature", "air temp", "temperature", "air", "气温", "平均气温", "温度"),
            required=True,
        ),
        Role(
            "rainfall",
            Text("Rainfall"),
            Text("The day's total. It matters to seepage and piezometers."),
            "mm",
            ("rainfall", "rain", "precipitation", "降雨量", "降水量", "雨量", "降雨"),
        ),
        Role(
            "thermometers",
            Text("Concrete thermometers"),
            Text("Temperatures inside the dam, if any are measured."),
            "°C",
            ("concrete temp", "thermometer", "混凝土温度", "坝体温度", "温度计"),
            many=True,
        ),
        Role(
            "instrument",
            Text("Instrument name"),
            Text("Only for a long list: the column that says whose reading each row holds."),
            headers=("instrument", "sensor", "point", "测点", "测点编号", "仪器", "仪器编号"),
            kind=None,
            input=False,
        ),
    )
    presets = (HST, HTT, BP, GRNN)
    comparison = tuple(preset.id for preset in presets)
    yardsticks = (HST, HTT)
    headings = (Text("{name}_state"), Text("{name}_reason"))
    without_tabs = ("optimise", "scenarios", "over-time", "grades", "segments")

    class Options(sdk.Options):
        dam_type: Literal["gravity", "arch"] = option(
            "gravity",
            Text("Dam type"),
            Text(
                "The classic formulas take the depth to the third power for a gravity dam, and the fourth for an arch."
            ),
            labels={"gravity": Text("Gravity"), "arch": Text("Arch")},
        )
        base_elevation: float | None = option(
            None,
            Text("Base elevation"),
            Text("The depth is counted from this level, and lower water does not count. Empty: the lowest level."),
        )
        positive: Literal["unstated", "downstream", "upstream"] = option(
            "unstated",
            Text("Positive readings"),
            Text("The way that a rising displacement points. It words the drift, and checks the response to water."),
            labels={"unstated": Text("Not stated"), "downstream": Text("Downstream"), "upstream": Text("Upstream")},
        )
        jumps: list[Jump] = kept([])

    def settings(self) -> dict[str, Any]:
        return {
            "task": "regression",
            "model": "dam",
            "steps": ["dam-terms", "fill", "encode", "scale"],
            "steps.fill.mark": False,
            "validation.method": "kfold",
            "validation.folds": 3,
        }

    def example(self) -> Example:
        return example()

    def blank_sheet(self) -> DataFrame:
        return blank_sheet()

    def likely_roles(self, frame: DataFrame, setup: Setup) -> dict[str, tuple[str, ...]]:
        return likely_roles(frame, setup)

    def tidy(self, frame: DataFrame, setup: Setup, learned: State | None) -> Tidied:
        return tidy_first(frame, setup) if learned is None else Tidied(tidy_later(frame, learned))

    def portable(self, study: Study) -> Portable:
        return portable_readings(study)

    def conclude(self, study: Study) -> Conclusion:
        return conclude(study)

    def finish(self, added: DataFrame, given: DataFrame, study: Study) -> DataFrame:
        return finish(added, given, study)
