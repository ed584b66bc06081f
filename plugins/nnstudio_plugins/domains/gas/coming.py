"""The coming hours, gas days and months, for the nomination tab and its sheet."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Study
from nnstudio.sdk.picking import series_names
from nnstudio.sdk.scenarios import Change
from nnstudio_plugins.domains.gas.curve import around_the_year, day_of_year
from nnstudio_plugins.domains.gas.gas_days import gas_day
from nnstudio_plugins.domains.gas.tab import PARTS, by_gas_day, per_day, temperature_of
from nnstudio_plugins.domains.gas.tidying import FEWEST_DAYS, TEMPERATURES

if TYPE_CHECKING:
    from pandas import DataFrame

UNEXPLAINED = 0.1  # the most of a driver's variance that the temperature may leave, for it to follow that
NORMAL_DAYS = 10  # on either side of a date, over which its usual weather is averaged


def coming(study: Study, colder: float) -> DataFrame:
    """The forecast, with a column `<load>_colder` for each load before its last, the flags."""
    names = [name for role in TEMPERATURES if (name := study.setup.column(role))]
    ahead, changes = study.forecast(), [Change(column=name, how="add", amount=-colder) for name in names]
    cold = study.forecast(future=_with_followers(study, ahead, colder, names), changes=changes)
    for load in study.setup.targets:
        ahead.insert(ahead.shape[1] - 1, f"{load}_colder", cold[f"{load}_predicted"])
    return ahead


def _with_followers(study: Study, ahead: DataFrame, colder: float, temperatures: list[str]) -> DataFrame | None:
    """The future drivers, if some only restate the temperature and must move with it, as degree days do."""
    temperature, moved = temperature_of(study), {}
    others = [name for name in study.drivers if name not in temperatures and ahead[name].dtype.kind == "f"]
    for name in others if temperature in ahead else ():
        past, values = study.history()[[temperature, name]].dropna().to_numpy(float).T
        if len(past) < FEWEST_DAYS:
            continue
        knots, now = np.quantile(past, np.linspace(0.1, 0.9, 9)), ahead[temperature].to_numpy()
        known, warm, cold = (
            np.column_stack([np.ones(len(each)), each, np.maximum(each[:, None] - knots, 0)])
            for each in (past, now, now - colder)
        )
        weights = np.linalg.lstsq(known, values)[0]
        if np.var(values - known @ weights) < UNEXPLAINED * np.var(values):
            moved[name] = ahead[name] + np.nan_to_num((cold - warm) @ weights)
    return study.future().assign(**moved) if moved else None


def coming_days(study: Study, ahead: DataFrame, load: str) -> DataFrame:
    """Whole gas days. The hours of the first that are already past count as they were read."""
    from pandas import concat

    if per_day(study) == 1:
        return ahead
    time, columns = str(study.setup.time), [f"{load}_{part}" for part in (*PARTS, "colder")]
    history, start = study.history(), study.setup.domain["gas_day_start"]
    times, first = history[time].to_numpy(), ahead[time].to_numpy().min()
    past = history[(gas_day(times, start) == gas_day(first, start)) & (times < first)]
    past = past.assign(**dict.fromkeys(columns, past[load])).reindex(columns=ahead.columns)
    return by_gas_day(concat([past, ahead], ignore_index=True).sort_values(time, kind="stable"), study, columns)


def to_months_end(study: Study, ahead: DataFrame) -> DataFrame:
    """The forecast carried on to the end of its last month, with the weather that is usual for each date."""
    assert study.clock
    time, hours = str(study.setup.time), study.setup.domain["gas_day_start"] * (per_day(study) > 1)
    times = ahead[time].to_numpy()
    end = (gas_day(times.max(), hours).astype("datetime64[M]") + 1).astype("datetime64[us]") + np.timedelta64(
        hours, "h"
    )
    horizon = int(np.ptp(study.clock.periods(np.array([times.min(), end]))))
    future, history = study.future(horizon), study.history().dropna(subset=time)
    theirs, ours = series_names(history, study.setup), series_names(future, study.setup)
    given = future[study.setup.keys].merge(ahead, how="left")
    for name in study.drivers:
        if future[name].dtype.kind != "f":
            future[name] = given[name].astype(object).fillna(history[name].mode().get(0))
            continue
        usual = np.full(len(future), np.nan)
        for series in np.unique(ours):
            past = history[theirs == series]
            normal = around_the_year(past[name].to_numpy(float), day_of_year(past[time].to_numpy()), NORMAL_DAYS)
            normal = np.where(np.isnan(normal), past[name][-30 * per_day(study) :].mean(), normal)
            usual[ours == series] = normal[day_of_year(future[time].to_numpy()[ours == series])]
        future[name] = np.where(
            given[time] <= times.max(), given[name], future[name].where(future[name].notna(), usual)
        )
    return study.forecast(horizon, future=future)


def monthly_totals(study: Study, past: DataFrame, ahead: DataFrame, load: str) -> DataFrame:
    """Of one series, by month: `actual`, `forecast`, `total`, `missing` days, and the total a year `before`."""
    import pandas as pd

    time, hours = str(study.setup.time), study.setup.domain["gas_day_start"] * (per_day(study) > 1)
    read = past[past[time] < ahead[time].min()].groupby(time)[load].mean()
    both = pd.concat([read, ahead.set_index(time)[f"{load}_predicted"]]).dropna()
    assert study.clock
    periods = study.clock.periods(both.index.to_numpy())
    every = np.arange(periods[0], periods[-1] + 1)
    values, times = np.interp(every, periods, both.to_numpy(float)), study.clock.times(every)
    later = every >= study.clock.periods(ahead[time].to_numpy()).min()
    rows = {"actual": values * ~later, "forecast": values * later, "total": values}
    rows["missing"] = ~np.isin(every, periods) / per_day(study)
    days = pd.DatetimeIndex(gas_day(times, hours))
    months = pd.DataFrame(rows).groupby(days.to_period("M")).sum()
    months = months[int(days[0].day > 1 and len(months) > 1) :]  # the history began within it
    return months.assign(before=months["total"].shift(12))
