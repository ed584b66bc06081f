"""The step that tells a model which days are holidays."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Clock, Context, Preprocessor, State, Text, UserError, fresh_name, names_of, option
from nnstudio.sdk.clock import DAY
from nnstudio.sdk.formula import Columns, split
from nnstudio_plugins.preprocessing.holidays.almanac import LUNAR_NEW_YEAR, Almanac, days_from_spring_festival
from nnstudio_plugins.preprocessing.holidays.formula import by_day

if TYPE_CHECKING:
    from pandas import DataFrame

FIRST_DAY, LAST_DAY = np.datetime64("1900-01-01"), np.datetime64("2200-01-01")
FESTIVAL_KNOTS = (
    -21,
    -10,
    -3,
    1,
    6,
    15,
    28,
)  # days; work winds down before it and starts again by the Lantern Festival


class Holidays(Preprocessor):
    id = "holidays"
    title = Text("Holidays")
    summary = Text("Marks a country's holidays and the days around them, make-up workdays and Spring Festival.")
    order = 9  # the calendar step uses the dates up
    phrases = (
        Text("holiday"), Text("day off"), Text("weekend holiday"), Text("make-up workday"), Text("before a holiday"),
        Text("after a holiday"), Text("bridge day"), Text("year's end"), Text("Spring Festival {count} days"),
    )  # fmt: skip

    class Options(sdk.HolidayOptions):
        days_off: list[str] = option(
            [], Text("Extra holidays"), Text("Such as 2027-03-01, or 12-24 for every year."), max_length=5000
        )
        workdays: list[str] = option(
            [], Text("Extra workdays"), Text("Holidays and weekend days that are worked."), max_length=5000
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        almanac, dates = Almanac.of(dict(self.options), ctx.setup.domain), {}
        names = [name for name in names_of(columns, "date") if columns[name].count()]
        if (self.options.country or self.options.days_off or self.options.workdays) and not names:
            message = Text("The holidays step needs dates. Put it before the calendar step, and keep a date column.")
            raise UserError(message)
        for name in names:
            ctx.check()
            times = np.unique(columns[name].dropna().to_numpy())
            span = _span(times)
            varying = [part for part, values in _parts(almanac, times, span).items() if np.ptp(values) > 1e-9]
            months = np.clip(times[[0, -1]], FIRST_DAY, LAST_DAY).astype("datetime64[M]")
            dates[name] = {"span": list(span), "parts": varying, "months": [str(month) for month in months]}
        return {"almanac": asdict(almanac), "dates": dates}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        import pandas as pd

        almanac, added = Almanac(**state["almanac"]), {}
        for name, seen in state["dates"].items():
            known = columns[name].notna().to_numpy()
            parts = _parts(almanac, columns[name].to_numpy()[known], seen["span"]) if known.any() else {}
            for part in seen["parts"]:
                values = added[fresh_name(f"{name} ({part})", columns.columns)] = np.zeros(len(columns))
                values[known] = parts.get(part, 0)
        return pd.concat([columns, pd.DataFrame(added, columns.index)], axis=1)

    def formula(self, state: State, columns: Columns) -> Columns:
        almanac, dates, result = Almanac(**state["almanac"]), np.arange(FIRST_DAY, LAST_DAY + 1), dict(columns)
        for name, seen in state["dates"].items():
            if seen["parts"]:
                parts = _parts(almanac, dates, seen["span"])
                values = by_day(columns[name], dates, np.column_stack([parts[part] for part in seen["parts"]]))
                result |= split(values, [fresh_name(f"{name} ({part})", columns) for part in seen["parts"]])
        return result


def _span(times: Array) -> tuple[int, str]:
    """How long a row lasts, as a number of days ("D") or months ("M")."""
    clock = Clock.of(times) if len(times) > 1 else None
    if clock and clock.unit == "month":
        return int(clock.step), "M"
    return 7 if clock and clock.step == 7 * DAY else 1, "D"


def _parts(almanac: Almanac, times: Array, span: tuple[int, str]) -> dict[str, Array]:
    """For a week, month or quarter, each is the average over its days."""
    count, unit = span
    starts = np.clip(times.astype("datetime64[D]"), FIRST_DAY, LAST_DAY).astype(f"datetime64[{unit}]")
    if unit == "M" and 12 % count == 0:
        starts -= starts.astype(int) % count
    starts, ends = starts.astype("datetime64[D]"), (starts + count).astype("datetime64[D]")
    days = almanac.days((starts.min() - 7).item().year, (ends.max() + 7).item().year)
    holiday, off = days.holiday, days.off
    daily = {"holiday": holiday & ~days.weekend}
    if unit == "M":
        daily["day off"] = off
    elif count == 1:
        before, after = np.roll(holiday, -1) & ~off, np.roll(holiday, 1) & ~off
        daily |= {
            "weekend holiday": holiday & days.weekend,
            "make-up workday": days.weekend & ~off,
            "before a holiday": before,
            "after a holiday": after,
            "bridge day": (before | after) & np.roll(off, 1) & np.roll(off, -1),
        }
    if almanac.country in LUNAR_NEW_YEAR:
        daily |= _around_spring_festival(days.dates, unit)
    elif almanac.country and unit == "D":
        to_new_year = (days.dates - (days.dates + 180).astype("datetime64[Y]")).astype(int)
        daily["year's end"] = (to_new_year >= -8) & (to_new_year <= 1) & ~off
    first, last = ((each - days.dates[0]).astype(int) for each in (starts, ends))
    sums = {part: np.append(0, np.cumsum(values)) for part, values in daily.items()}
    return {part: ((total[last] - total[first]) / (last - first)).round(9) for part, total in sums.items()}


def _around_spring_festival(dates: Array, unit: str) -> dict[str, Array]:
    """The days from it, as overlapping peaks that add up to any shape of slump. Months can tell only one."""
    distance = days_from_spring_festival(dates)
    knots = (-14, 3, 21) if unit == "M" else FESTIVAL_KNOTS
    return {
        f"Spring Festival {knots[k]:+d} days": np.interp(distance, knots[k - 1 : k + 2], [0, 1, 0])
        for k in range(1, len(knots) - 1)
    }
