"""From water level, weather and date to the terms of a dam model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Lookback, Reach, Setup, Text, option
from nnstudio.sdk.portable import Arrays, Portable

if TYPE_CHECKING:
    from pandas import DataFrame

DOMAIN = "dam-deformation"
Form = Literal["delays", "season", "means"]
YEAR = 365.25
POWERS = ("H", "H²", "H³", "H⁴")
LEVEL_HALF_LIVES, AIR_HALF_LIVES, RAIN_HALF_LIVES = (4, 20, 100), (2, 5, 12, 25, 60), (2, 10, 40)
AIR_SPANS, RAIN_SPANS = (1, 15, 30, 60, 90), (1, 15, 30)
LONGEST_SHARE = 31.0  # the days that one value may stand for in an average
MEMORY_DAYS = 90
AGE = "t"

# A term's name begins with its symbol, which is how models and tabs tell the parts of a displacement apart.
FAMILIES = {
    **dict.fromkeys(POWERS, "depth"), "ΔH": "earlier depth", "T": "air", "Tc": "concrete", "sin": "season",
    "cos": "season", "R": "rain", AGE: "age", "ln(1+t)": "age",
}  # fmt: skip


def family(term: str) -> str:
    return FAMILIES.get(term.partition(" ")[0], "other")


class LoadTerms(Lookback):
    id = "dam-terms"
    title = Text("Water, temperature and time terms")
    summary = Text("Works out the powers of the depth, the averages of earlier days and the age.")
    domains = (DOMAIN,)
    order = 1
    phrases = (
        Text("ΔH {days} d"), Text("T fading {days} d"), Text("R fading {days} d"), Text("T {days} d"),
        Text("R {days} d"),
    )  # fmt: skip

    class Options(sdk.Options):
        form: Form = option(
            "delays",
            Text("Temperature as"),
            Text("How the slow warming and cooling of the concrete is described."),
            labels={
                "delays": Text("Fading averages, and the season"),
                "season": Text("The season alone (HST)"),
                "means": Text("Means over 1 to 90 days, or thermometers (HTT)"),
            },
        )

    def portable(self, setup: Setup) -> Portable:
        return Portable(terms, form=self.options.form, **site(setup))

    def derive(self, columns: DataFrame, setup: Setup) -> DataFrame:
        return self.portable(setup).on(columns)

    def reach(self) -> Reach:
        return Reach(days=0 if self.options.form == "season" else MEMORY_DAYS)


def site(setup: Setup) -> dict[str, Any]:
    """The arguments of `terms`, from a setup that the domain has tidied."""
    return {
        "time": setup.time,
        "roles": {role: list(names) for role, names in setup.roles.items()},
        "arch": setup.domain["dam_type"] == "arch",
        "base": setup.domain["base_elevation"],
        **setup.domain["datum"],
    }


def terms(
    columns: Arrays,
    form: str,
    time: str,
    roles: dict[str, list[str]],
    arch: bool,
    base: float | None,
    level: float,
    day: float,
) -> Arrays:
    """For rows in time order. Depth is counted from `level` and age from `day`. A blank takes the last value."""
    days = day_numbers(columns[time])
    depth = columns[roles["water_level"][0]] - level
    if base is not None:
        depth = np.maximum(depth, 0)  # a reservoir below the base does not press on the dam
    air, today = columns[roles["air_temperature"][0]], carried(depth)
    concrete = {f"Tc {name}": carried(columns[name]) for name in roles.get("thermometers", []) if name in columns}
    rains = [columns[name] for name in roles.get("rainfall", []) if name in columns]
    made = {name: today ** (k + 1) for k, name in enumerate(POWERS[: 4 if arch or form == "delays" else 3])}
    if form == "delays":
        made |= {f"ΔH {life} d": fading_mean(depth, days, life) - today for life in LEVEL_HALF_LIVES}
        made |= {f"T fading {life} d": fading_mean(air, days, life) for life in AIR_HALF_LIVES} | concrete
        made |= {f"R fading {life} d": fading_mean(rain, days, life) for rain in rains for life in RAIN_HALF_LIVES}
    if form == "means":
        made |= concrete or {f"T {span} d": recent_mean(air, days, span) for span in AIR_SPANS}
        made |= {f"R {span} d": recent_mean(rain, days, span) for rain in rains for span in RAIN_SPANS}
    else:
        dates = columns[time].astype("datetime64[D]")
        season = 2 * np.pi * (days - day_numbers(dates.astype("datetime64[Y]")) + 1) / YEAR
        made |= {"sin s": np.sin(season), "cos s": np.cos(season), "sin 2s": np.sin(2 * season)}
        made["cos 2s"] = np.cos(2 * season)
    made[AGE] = np.maximum(days - day, 0) / 100
    if form != "delays":
        made["ln(1+t)"] = np.log1p(made[AGE])
    used = {time}.union(*roles.values())
    return made | {f"X {name}": values for name, values in columns.items() if name not in used}


def day_numbers(times: Array) -> Array:
    """Whole days since 1970, and NaN for no date."""
    return (times.astype("datetime64[D]") - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


def carried(values: Array) -> Array:
    """Each blank takes the last value before it."""
    return values[np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))]


def fading_mean(values: Array, days: Array, half_life: float) -> Array:
    """The exponential average of the values so far, at any spacing."""
    known, result = ~np.isnan(values + days), np.full(len(values), np.nan)
    if known.any():
        # As logarithms, the running sums of weights that double with each half-life cannot overflow.
        weights = np.log(shares(days[known])) + (days[known] - days[known][0]) * np.log(2) / half_life
        floor = values[known].min() - 1
        sums = np.logaddexp.accumulate(weights + np.log(values[known] - floor))
        result[known] = floor + np.exp(sums - np.logaddexp.accumulate(weights))
    return carried(result)


def recent_mean(values: Array, days: Array, span: float) -> Array:
    """The mean over the last `span` days, today included."""
    known, result = ~np.isnan(values + days), np.full(len(values), np.nan)
    if known.any():
        weights, first = shares(days[known]), np.searchsorted(days[known], days[known] - span, "right")
        sums, totals = (np.append(0, np.cumsum(each)) for each in (weights * values[known], weights))
        result[known] = (sums[1:] - sums[first]) / (totals[1:] - totals[first])
    return carried(result)


def shares(days: Array) -> Array:
    """The days that each value stands for, so that weekly and daily stretches of one record weigh alike."""
    return np.clip(np.diff(days, prepend=days[0]), 1, LONGEST_SHARE)
