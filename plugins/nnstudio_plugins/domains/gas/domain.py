"""The card for a gas dispatcher."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from nnstudio import sdk
from nnstudio.sdk import Domain, Example, Preset, Role, Setup, State, Study, Text, Tidied, kind_of, option
from nnstudio.sdk.portable import Portable
from nnstudio_plugins.domains.gas.example import example
from nnstudio_plugins.domains.gas.portable import with_sound_weather
from nnstudio_plugins.domains.gas.tidying import TEMPERATURES, tidy
from nnstudio_plugins.domains.gas.weather import DOMAIN

if TYPE_CHECKING:
    from pandas import DataFrame

MIN_MAX = {"id": "scale", "options": {"method": "minmax"}}
CLASSIC = Preset(
    "classic",
    Text("Classic GA-BP (adapted)"),
    {
        "steps": ["grubbs", "calendar", "fill", "encode", MIN_MAX],
        "target_steps": ["grubbs", MIN_MAX],
        "model": "ga-bp",
        "model.hidden": [8],
        "forecast.lags": [1],
        "forecast.input_lags": "0",
        "forecast.form": "level",
        "forecast.strategy": "recursive",
    },
    Text(
        "Adapted from a published set-up for electric load: yesterday's load, the temperature and the weather type "
        "go into a GA-BP network with 8 hidden units, after Grubbs' test and min-max scaling."
    ),
)
LINEAR = Preset(
    "regression",
    Text("Degree-day regression"),
    {"model": "ridge"},
    Text("The same weather and calendar inputs in a linear model, as many gas companies use."),
)


def _named(*words: str) -> list[str]:
    """Such as “min temp” and “temperature min”."""
    return [header for word in words for t in ("temp", "temperature") for header in (f"{word} {t}", f"{t} {word}")]


class GasLoad(Domain):
    id = DOMAIN
    title = Text("Gas load")
    summary = Text("Forecast tomorrow's and next week's gas from the weather and the calendar, and nominate it.")
    group = Text("Energy")
    order = 4
    score = "mape"
    without_tabs = ("time-left",)
    guide = (
        Text("For a dispatcher who nominates gas by the day or the hour, for one network or several."),
        Text(
            "Give a row for each day or hour with the gas used and the mean temperature, in °C or °F; two winters "
            "or more are best. The lowest and highest temperature, the wind and the kind of weather help. "
            "Set the country for its holidays."
        ),
        Text(
            "Each day, add the latest readings and the weather forecast on the Use page, and save the nomination "
            "sheet. There is no need to train again more than once a month."
        ),
        Text(
            "The scores and bands come from the weather that really came, so a wrong weather forecast adds to the "
            "error. It cannot foresee a curtailment, an outage or a large new customer."
        ),
        Text("To tell from a regulator's outlet pressure whether its valve is sound, use “Gas regulator faults”."),
    )
    roles = (
        Role(
            "target", Text("Gas load"), Text("The gas used in each day or hour, in any unit."), required=True,
            headers=("load", "gas load", "demand", "sendout", "consumption", "deliveries", "offtake", "gas", "volume",
                     "负荷", "用气量", "供气量", "销气量", "耗气量", "输气量", "气量"),
        ),
        Role(
            "time", Text("Date"), Text("The day, or the time at which the hour begins."), kind="date", required=True,
            headers=("date", "gas day", "time", "day", "日期", "时间"),
        ),
        Role(
            "temperature", Text("Temperature"), Text("The mean of the day or hour, in °C or °F."), required=True,
            headers=("temperature", "temp", "t", "tavg", "tmean", *_named("mean", "avg", "average"),
                     "平均气温", "平均温度", "日均温", "气温", "温度"),
        ),
        Role(
            "temperature_min", Text("Lowest temperature"), Text("The day's lowest, in the same unit."),
            headers=("tmin", "low", *_named("min", "minimum", "lowest", "low"), "最低气温", "最低温度", "最低温"),
        ),
        Role(
            "temperature_max", Text("Highest temperature"), Text("The day's highest, in the same unit."),
            headers=("tmax", "high", *_named("max", "maximum", "highest", "high"), "最高气温", "最高温度", "最高温"),
        ),
        Role(
            "wind", Text("Wind"), Text("Its speed or force, as a number or as in “NW 3-4”."), kind=None,
            headers=("wind", "wind speed", "wind force", "gust", "风速", "风力", "风级"),
        ),
        Role(
            "weather", Text("Weather type"), Text("Such as sunny, overcast or light snow."), kind=None,
            headers=("weather", "weather type", "conditions", "sky", "天气", "天气类型", "天气状况"),
        ),
    )  # fmt: skip
    presets = (CLASSIC, LINEAR)
    comparison = (CLASSIC.id, LINEAR.id)

    class Options(sdk.HolidayOptions):
        period: Literal["given", "day"] = option(
            "given",
            Text("Hourly readings"),
            Text("Whether to forecast each hour, or the total of each gas day. Daily readings stay as they are."),
            labels={"given": Text("Forecast each hour"), "day": Text("Sum to gas days")},
        )
        gas_day_start: int = option(
            0,
            Text("Gas day starts at (hour)"),
            Text("Such as 8 in China or 6 in Europe. For hourly readings."),
            ge=0,
            le=23,
        )
        screen: bool = option(
            True,
            Text("Set bad readings aside"),
            Text("Zeros, stuck meters and jumps that the weather does not explain are listed, and not used."),
            advanced=True,
        )
        days_off: list[str] = option(
            [],
            Text("Extra holidays"),
            Text("Such as 2027-03-01, or 12-24 for every year."),
            advanced=True,
            max_length=5000,
        )
        workdays: list[str] = option(
            [],
            Text("Extra workdays"),
            Text("Holidays and weekend days that are worked."),
            advanced=True,
            max_length=5000,
        )

    def settings(self) -> dict[str, Any]:
        steps = ["effective-temperature", "degree-days", "holidays", "calendar", "fill", "encode", "scale"]
        # The test should take in a whole winter.
        return {"task": "forecasting", "steps": steps, "validation.test_share": 0.3, "validation.folds": 3}

    def choices(self, frame: DataFrame, setup: Setup) -> dict[str, Any]:
        """Daily readings have no use for the options about hours."""
        times = frame[setup.time].dropna() if setup.time and setup.time in frame else None
        daily = times is not None and kind_of(times) == "date" and times.dt.hour.nunique() <= 1
        return {"period": [], "gas_day_start": []} if daily else {}

    def example(self) -> Example:
        return example()

    def tidy(self, frame: DataFrame, setup: Setup, learned: State | None) -> Tidied:
        return tidy(frame, setup, learned)

    def portable(self, study: Study) -> Portable:
        return Portable(with_sound_weather, names=[study.setup.column(role) for role in (*TEMPERATURES, "wind")])
