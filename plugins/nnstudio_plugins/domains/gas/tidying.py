"""A dispatcher's table made fit to learn from."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import (
    Clock,
    Grid,
    Label,
    Plot,
    Series,
    Setup,
    State,
    Text,
    Tidied,
    UserError,
    View,
    kind_of,
    seconds,
)
from nnstudio.sdk.clock import DAY
from nnstudio.sdk.picking import series_names, series_numbers
from nnstudio.sdk.text import key_texts
from nnstudio_plugins.domains.gas.echoes import echoes
from nnstudio_plugins.domains.gas.gas_days import summed
from nnstudio_plugins.domains.gas.portable import without_codes
from nnstudio_plugins.domains.gas.readings import FAULTS, faults

if TYPE_CHECKING:
    from pandas import DataFrame

TEMPERATURES = ("temperature", "temperature_min", "temperature_max")
FEWEST_DAYS, RECENT_DAYS, MOST_LISTED = 28, 14, 1000


def tidy(frame: DataFrame, setup: Setup, learned: State | None) -> Tidied:
    time, training = str(setup.time), learned is None
    loads = [name for name in setup.targets if name in frame and kind_of(frame[name]) == "number"]
    learned, warnings = _survey(frame, setup, loads) if learned is None else (learned, [])
    undated, notes = frame[frame[time].isna()], list[Label]()
    frame = frame.dropna(subset=time).sort_values(time, kind="stable")
    frame = _with_sound_weather(frame, setup, loads, learned["extremes_only"])
    given = frame = _without_unread(frame, setup, loads)
    bad = _bad_readings(frame, setup, loads) if setup.domain["screen"] and loads and len(frame) else None
    if bad is not None and len(bad):
        frame = _without(frame, bad, setup, training)
        recent = bad[training | (bad["time"] > frame[time].max() - np.timedelta64(RECENT_DAYS, "D"))]
        (notes if training else warnings).extend(_about(recent))
    if learned["per_day"] > 1 and frame[time].dt.normalize().nunique() < frame[time].nunique():
        frame, start = summed(frame, setup, loads, learned["per_day"]), f"{setup.domain['gas_day_start']:02d}:00"
        notes.append(Text("The readings were summed to gas days that begin at {start}.", start=start))
    elif len(undated):
        from pandas import concat

        frame = concat([frame, undated])  # for the engine to report
    views = _pictures(given, bad, setup) if training and bad is not None and len(bad) else ()
    ignored = echoes(given, setup, loads) if training else {}
    return Tidied(frame, learned=learned, ignored=ignored, notes=tuple(notes), warnings=tuple(warnings), views=views)


def _survey(frame: DataFrame, setup: Setup, loads: list[str]) -> tuple[State, list[Label]]:
    time, temperature, warnings = str(setup.time), str(setup.column("temperature")), list[Label]()
    if kind_of(frame[time]) != "date":
        raise UserError(Text("“{name}” must hold dates, such as 2026-01-31, to give weekdays and seasons.", name=time))
    times = np.unique(frame[time][frame[list(setup.targets)].notna().any(axis=1)].dropna().to_numpy())
    days = round(np.ptp(times) / np.timedelta64(1, "D")) + 1 if len(times) else 0
    if days < FEWEST_DAYS:
        message = Text(
            "A gas forecast needs at least {fewest} days of load, and two winters are best. This table has {count}.",
            fewest=FEWEST_DAYS,
            count=days,
        )
        raise UserError(message)
    if days < 365:
        warnings.append(
            Text("With under a year of history, forecasts for a season that it has not seen may be far off.")
        )
    if not setup.domain["country"]:
        warnings.append(
            Text("Public holidays are taken as ordinary days. To allow for them, fill in “Country” on the Data page.")
        )
    for name in loads if not setup.series else ():
        steps = np.diff(frame.sort_values(time)[name].dropna().to_numpy())
        if len(steps) >= FEWEST_DAYS - 1 and (steps >= 0).mean() > 0.98 and (steps > 0).mean() > 0.5:
            message = Text(
                "“{name}” only ever rises, like a meter's running total. Give the gas used in each day or hour.",
                name=name,
            )
            raise UserError(message)
    clock = Clock.of(times)
    if clock.per_year < 250:
        message = Text("Gas load needs a row for each day or hour. For weeks or months, start from “Any table”.")
        raise UserError(message)
    hourly = clock.unit == "microsecond" and clock.step < DAY and setup.domain["period"] == "day"
    marked = re.search(r"°\s*F|℉|\bdeg\s*F|[(\[_ ]F[)\]]?$|fahrenheit|华氏", temperature, re.IGNORECASE)
    extremes_only = not frame[temperature].count()
    means = _with_sound_weather(frame, setup, loads, extremes_only)[temperature]
    if not means.count():
        message = Text("“{name}” is empty. Fill in the mean temperature, or the lowest and highest.", name=temperature)
        raise UserError(message)
    unit = "°F" if marked or means.quantile(0.95) > 48 else "°C"
    per_day = round(DAY / clock.step) if hourly else 1
    return {"per_day": per_day, "degrees": unit, "extremes_only": extremes_only}, warnings


def _with_sound_weather(frame: DataFrame, setup: Setup, loads: list[str], extremes_only: bool) -> DataFrame:
    """A past day's mean is near its extremes' mean. If the history had nothing else, that holds for coming days too."""
    mean, low, high = names = [name if (name := setup.column(role)) in frame else None for role in TEMPERATURES]
    for name in filter(None, [*names, setup.column("wind")]):
        if name in frame and kind_of(frame[name]) == "number":
            frame = frame.assign(**{name: without_codes(frame[name].to_numpy())})
    if extremes_only and low and high:
        return frame.assign(**{str(setup.column("temperature")): (frame[low] + frame[high]) / 2})
    if mean and low and high and loads and frame[mean].hasnans:
        between = ((frame[low] + frame[high]) / 2).where(frame[loads].notna().any(axis=1))
        frame = frame.assign(**{mean: frame[mean].fillna(between)})
    return frame


def _without_unread(frame: DataFrame, setup: Setup, loads: list[str]) -> DataFrame:
    """A sheet for the whole month shows a load of 0, and no temperature, on the days that are still to come."""
    if (temperature := setup.column("temperature")) not in frame:
        return frame
    read = frame[loads].abs().gt(0).any(axis=1) | (frame[loads].notna().any(axis=1) & frame[temperature].notna())
    unread = frame[str(setup.time)] > frame[str(setup.time)][read].max()
    return frame.assign(**{name: frame[name].mask(unread) for name in loads})


def _bad_readings(frame: DataFrame, setup: Setup, loads: list[str]) -> DataFrame:
    """A row for each, with its `position` in the frame."""
    from pandas import DataFrame, concat

    times, temperature = frame[str(setup.time)].to_numpy(), frame[str(setup.column("temperature"))].to_numpy()
    series, found = series_numbers(frame, setup), []
    for name in loads:
        load = frame[name].to_numpy(float)
        fault, expected = faults(load, temperature, series, times)
        at = np.flatnonzero(fault)
        columns = {"position": at, "time": times[at], "read": load[at], "expected": expected[at], "fault": fault[at]}
        found.append(DataFrame({"name": name, **columns}))
    return concat(found, ignore_index=True) if len(found) > 1 else found[0]


def _without(frame: DataFrame, bad: DataFrame, setup: Setup, training: bool) -> DataFrame:
    """Bad readings become gaps. But a forecast begins after the last value, so the very latest are estimated."""
    series = series_numbers(frame, setup)
    for name, own in bad.groupby("name"):
        load, at = frame[str(name)].to_numpy(float, copy=True), own["position"].to_numpy()
        load[at] = np.nan
        last = np.full(series.max() + 1, -1)
        last[series[~np.isnan(load)]] = np.flatnonzero(~np.isnan(load))
        estimated = (at > last[series[at]]) & (not training)
        load[at[estimated]] = own["expected"].to_numpy()[estimated]
        frame = frame.assign(**{str(name): load, estimated_name(str(name)): np.isin(np.arange(len(load)), at) * 1.0})
    return frame


def estimated_name(load: str) -> str:
    """Of the column that is above 0 where the load is not as it was read. It is there only if some are not."""
    return f"{load} (not as read)"


def _about(bad: DataFrame) -> list[Label]:
    if bad.empty:
        return []
    latest = bad.iloc[int(bad["time"].argmax())]
    message = Text(
        "Meter readings that look wrong and are not used: {count}. The latest is {value} on {time}, where about "
        "{expected} was expected. If they are right, turn off “Set bad readings aside” and train again.",
        count=len(bad),
        value=latest["read"],
        time=latest["time"],
        expected=latest["expected"],
    )
    return [message]


def _pictures(frame: DataFrame, bad: DataFrame, setup: Setup) -> tuple[View, ...]:
    names, at = series_names(frame, setup), bad["position"].to_numpy()
    listed = bad.assign(row=frame.index[at], series=names[at])[-MOST_LISTED:]
    rows = tuple(
        (time, each["series"] or each["name"], each["read"], each["expected"], FAULTS[each["fault"]])
        for time, each in zip(key_texts(listed["time"]), listed.to_dict("records"), strict=True)
    )
    header = (Text("Time"), Text("Meter"), Text("Reading"), Text("Expected"), Text("Why"))
    grid = Grid(
        Text("Bad meter readings, which are neither learned nor scored"), header, rows, links=tuple(listed["row"])
    )
    name, series = listed["name"].iloc[-1], listed["series"].iloc[-1]
    own, shown = frame[names == series], listed[(listed["name"] == name) & (listed["series"] == series)]
    lines = (
        Series("line", series or Text("As read"), seconds(own[str(setup.time)]), own[name].to_numpy(float)),
        Series("marks", Text("Set aside"), seconds(shown["time"]), shown["read"].to_numpy(), shown["row"].to_numpy()),
    )
    return Plot(Text("Meter readings"), str(setup.time), name, lines, dates=True, wide=True), grid
