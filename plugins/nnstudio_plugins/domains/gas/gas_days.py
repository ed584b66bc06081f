"""Hourly rows summed to gas days."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Setup, kind_of

if TYPE_CHECKING:
    from pandas import DataFrame

LEAST_SHARE = 0.9  # of a day's readings, for the rest to be made up


def gas_day(times: Array, start: int) -> Array:
    """Each is dated by the day on which it begins."""
    return (times - np.timedelta64(start, "h")).astype("datetime64[D]").astype("datetime64[us]")


def summed(frame: DataFrame, setup: Setup, loads: Sequence[str], per_day: int) -> DataFrame:
    """A row for each gas day and series, from rows in time order. A day that lacks many of its hours is blank."""
    time, start = str(setup.time), setup.domain["gas_day_start"]
    frame = frame.drop_duplicates()
    times = frame[time].to_numpy()
    rows = frame.assign(**{time: gas_day(times, start)})
    groups = rows.groupby(setup.keys, observed=True, sort=False, dropna=False)
    numbers = [str(name) for name in frame if kind_of(frame[name]) == "number" and name not in setup.keys]
    days, counts = groups.last(), groups[numbers].count()
    days[numbers] = groups[numbers].mean()
    for role, extreme in (("temperature_min", "min"), ("temperature_max", "max")):
        if (name := setup.column(role)) in numbers:
            days[name] = groups[name].agg(extreme)
    last = np.zeros(len(days), int)
    last[groups.ngroup().to_numpy()] = np.arange(len(rows))
    dates, size = rows[time].to_numpy()[last], groups.size().to_numpy()
    ended = gas_day(times[last] + np.timedelta64(86_400 // per_day, "s"), start) > dates
    whole = (size >= LEAST_SHARE * per_day) & (ended | (dates < dates.max()))
    length = np.where(_clocks_change(dates, start) & (abs(size - per_day) == per_day / 24), size, per_day)
    for name in loads:
        days[name] = (days[name] * length).where(whole & (counts[name] >= LEAST_SHARE * per_day))
    # The weather of a few hours is not that of the day. Forecasts often come for every third hour, and those will do.
    first = np.unique(groups.ngroup().to_numpy(), return_index=True)[1]
    covered = times[last] - times[first] >= np.timedelta64(17, "h")
    days = days.where(np.broadcast_to(covered[:, None], days.shape))
    return days.reset_index().set_axis(frame.index[last])[list(frame.columns)]


def _clocks_change(days: Array, start: int) -> Array:
    """Whether each gas day holds the small hours of a Sunday in spring or autumn, and so may have 23 or 25 hours."""
    from pandas import DatetimeIndex

    night = DatetimeIndex(days + np.timedelta64(int(start > 2), "D"))
    return np.asarray((night.day_of_week == 6) & night.month.isin([3, 4, 9, 10, 11]))
