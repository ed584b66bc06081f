"""The table that a dam model learns from: daily loads, and each instrument that has readings enough."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Array, Label, Setup, State, Text, Tidied, UserError
from nnstudio_plugins.domains.dam import checks, record
from nnstudio_plugins.domains.dam.jumps import StepFinder, shift
from nnstudio_plugins.domains.dam.terms import day_numbers

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_INSTRUMENTS = 1000


def tidy_later(frame: DataFrame, learned: State) -> DataFrame:
    """Rows laid out as the training table was, as one row a day with the readings at their present zero."""
    daily = record.by_day(frame, learned["time"], record.sources_of(learned), learned["labels"], learned["usual"])
    return _with_jumps(daily, learned["time"], learned["jumps"])


def tidy_first(frame: DataFrame, setup: Setup) -> Tidied:
    checks.check_columns(frame, setup)
    checks.check_dates(frame, setup)
    time, named, sources = str(setup.time), record.label_column(setup), record.find_sources(frame, setup)
    if len(sources) > MOST_INSTRUMENTS:
        message = Text(
            "One run takes at most {most} instruments, and this table names {count}. Check the instrument column.",
            most=MOST_INSTRUMENTS,
            count=len(sources),
        )
        raise UserError(message)
    warnings: list[Label] = []
    usual = checks.usual_values(frame, setup, sources, warnings)
    daily, notes = record.by_day(frame, time, sources, named, usual), checks.row_notes(frame, setup)
    names, days = [source.name for source in sources], day_numbers(daily[time].to_numpy())
    if (lost := record.without_loads(daily, setup) & daily[names].notna().any(axis=1).to_numpy()).any():
        daily.loc[lost, names] = np.nan
        message = Text(
            "Days whose readings are left out because the water level or air temperature is missing: {count}, "
            "the first is {date}.",
            count=lost.sum(),
            date=daily[time][lost].iloc[0],
        )
        warnings.append(message)
    names = checks.with_enough(daily[names], days, warnings)
    read = daily[names].notna().any(axis=1).to_numpy()
    datum = {"level": _zero_level(daily.loc[read, setup.roles["water_level"][0]], setup), "day": float(days[read][0])}
    roles = {role: columns for role, columns in setup.roles.items() if role != "instrument"}
    tidied = replace(setup, targets=tuple(names), series=(), roles=roles, domain=setup.domain | {"datum": datum})
    jumps = _sized(daily, tidied, warnings)
    notes += [
        Text(
            "“{name}” is marked as jumping by {size} on {date}. Its earlier readings are moved by as much.",
            name=jump["instrument"],
            size=jump["size"],
            date=str(jump["date"]),
        )
        for jump in jumps
    ]
    kept = [asdict(source) for source in sources if source.name in names]
    learned = {"time": time, "labels": named, "sources": kept, "jumps": jumps, "usual": usual}
    daily = daily.drop(columns=[source.name for source in sources if source.name not in names])
    ignored = _ignored(frame, daily, read, setup)
    return Tidied(_with_jumps(daily, time, jumps), tidied, learned, ignored, tuple(notes), tuple(warnings))


def _zero_level(levels: Any, setup: Setup) -> float:
    base = setup.domain["base_elevation"]
    if base is not None and base >= levels.median():
        message = Text(
            "The base elevation, {base}, is above the usual water level, {level}. Give both from the same datum.",
            base=base,
            level=levels.median(),
        )
        raise UserError(message)
    return float(np.floor(np.nan_to_num(levels.min())) if base is None else base)


def _sized(daily: DataFrame, setup: Setup, warnings: list[Label]) -> list[dict[str, Any]]:
    """The marked jumps, each with its size."""
    marked = [jump for jump in setup.domain["jumps"] if jump["instrument"] in setup.targets]
    if strays := [jump["instrument"] for jump in setup.domain["jumps"] if jump not in marked]:
        warnings.append(
            Text("Jumps are marked for instruments that this run lacks: {names}.", names=checks.some(strays))
        )
    jumps = [jump for jump in marked if jump["size"] is not None]
    for name in dict.fromkeys(jump["instrument"] for jump in marked if jump["size"] is None):
        own = [jump for jump in marked if jump["instrument"] == name and jump["size"] is None]
        jumps += StepFinder(daily, setup).sized(own, _with_jumps(daily, str(setup.time), jumps)[name].to_numpy())
    return jumps


def _with_jumps(daily: DataFrame, time: str, jumps: list[dict[str, Any]]) -> DataFrame:
    days = day_numbers(daily[time].to_numpy())
    return daily.assign(**{name: daily[name] + shift(jumps, name, days) for name in {j["instrument"] for j in jumps}})


def _ignored(frame: DataFrame, daily: DataFrame, read: Array, setup: Setup) -> dict[str, Label]:
    # Another instrument would move with the dam, and so explain away the very thing that is to be noticed.
    known = {*setup.targets, *setup.keys}.union(*setup.roles.values())
    ignored: dict[str, Label] = {
        name: Text("“{name}” is left out because only the loads may explain a reading.", name=name)
        for name in frame.columns
        if name not in known
    }
    for name in (*setup.roles.get("thermometers", ()), *setup.roles.get("rainfall", ())):
        if np.mean(record.days_since(daily, str(setup.time), name)[read] > record.STALE_DAYS["air_temperature"]) > 0.1:
            ignored[name] = Text("“{name}” is left out because it is missing for much of the record.", name=name)
    return ignored
