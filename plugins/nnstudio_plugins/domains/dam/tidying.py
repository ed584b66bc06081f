"""The table that a dam model learns from: daily loads, and each instrument that has readings enough."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Array, Label, Setup, State, Text, Tidied, UserError, kind_of
from nnstudio_plugins.domains.dam import record
from nnstudio_plugins.domains.dam.jumps import StepFinder, shift
from nnstudio_plugins.domains.dam.terms import YEAR, day_numbers

if TYPE_CHECKING:
    from pandas import DataFrame

FEWEST_READINGS, AMPLE_READINGS, AMPLE_YEARS = 30, 100, 3
MOST_INSTRUMENTS = 1000
MOST_NAMED = 6


def tidy_later(frame: DataFrame, learned: State) -> DataFrame:
    """Rows laid out as the training table was, as one row a day with the readings at their present zero."""
    daily = record.by_day(frame, learned["time"], record.sources_of(learned), learned["labels"])
    return _with_jumps(daily, learned["time"], learned["jumps"])


def tidy_first(frame: DataFrame, setup: Setup) -> Tidied:
    _check_columns(frame, setup)
    time, named, sources = str(setup.time), record.label_column(setup), record.find_sources(frame, setup)
    if len(sources) > MOST_INSTRUMENTS:
        message = Text(
            "One run takes at most {most} instruments, and this table names {count}. Check the instrument column.",
            most=MOST_INSTRUMENTS,
            count=len(sources),
        )
        raise UserError(message)
    daily, notes, warnings = record.by_day(frame, time, sources, named), _row_notes(frame, setup), list[Label]()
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
    names = _with_enough(daily[names], days, warnings)
    read = daily[names].notna().any(axis=1).to_numpy()
    datum = {"level": _zero_level(daily.loc[read, setup.roles["water_level"][0]], setup), "day": float(days[read][0])}
    roles = {role: columns for role, columns in setup.roles.items() if role != "instrument"}
    tidied = replace(setup, targets=tuple(names), series=(), roles=roles, domain=setup.domain | {"datum": datum})
    jumps = _sized(daily, tidied, warnings)
    kept = [asdict(source) for source in sources if source.name in names]
    learned = {"time": time, "labels": named, "sources": kept, "jumps": jumps}
    daily = daily.drop(columns=[source.name for source in sources if source.name not in names])
    ignored = _ignored(frame, daily, read, setup)
    return Tidied(_with_jumps(daily, time, jumps), tidied, learned, ignored, tuple(notes), tuple(warnings))


def some(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + ("…" if len(names) > MOST_NAMED else "")


def _check_columns(frame: DataFrame, setup: Setup) -> None:
    if setup.horizon:
        raise UserError(Text("A dam model predicts readings from the loads of the same day. Leave the horizon out."))
    if kind_of(frame[str(setup.time)]) != "date":
        raise UserError(Text("“{name}” must hold dates, such as 2024-12-31. Make its type Date.", name=setup.time))
    for name in setup.targets:
        if kind_of(frame[name]) != "number":
            raise UserError(Text("The readings in “{name}” must be numbers. Correct it, or leave it out.", name=name))
    if len(setup.series) + bool(setup.column("instrument")) > 1:
        raise UserError(Text("One column must name the instrument. Join its parts into one, or choose one of them."))
    if record.label_column(setup) is None:
        read = frame[frame[list(setup.targets)].notna().any(axis=1)]
        keys = [read[str(setup.time)].dt.normalize()]
        for key, column in read.items():
            # A long table whose instruments were averaged would give a confident, meaningless model.
            if kind_of(column) == "text" and (column.groupby(keys).nunique() > 1).mean() > 0.5:
                message = Text(
                    "Most days have readings for several values of “{name}”. If it names the instrument, give it "
                    "the role “Instrument name”. If not, delete it, and each day's readings will be averaged.",
                    name=key,
                )
                raise UserError(message)


def _row_notes(frame: DataFrame, setup: Setup) -> list[Label]:
    read, notes = frame[list(setup.targets)].notna().any(axis=1), list[Label]()
    for name in filter(None, [setup.time, record.label_column(setup)]):
        if (blank := read & frame[name].isna()).any():
            place = {"name": name, "count": blank.sum(), "row": int(blank.to_numpy().argmax()) + 1}
            notes.append(Text("Readings with no “{name}” are left out: {count}, the first is row {row}.", **place))
    if frame[read].assign(**{str(setup.time): frame[str(setup.time)].dt.normalize()}).duplicated(
        list(filter(None, [setup.time, record.label_column(setup)]))
    ).any():  # fmt: skip
        notes.append(Text("An instrument's readings of one day are averaged, and so are the loads."))
    return notes


def _with_enough(readings: DataFrame, days: Array, warnings: list[Label]) -> list[str]:
    counts = readings.count()
    years = {name: np.ptp(days[readings[name].notna()]) / YEAR if counts[name] else 0.0 for name in readings.columns}
    names = [name for name in readings.columns if counts[name] >= FEWEST_READINGS and years[name] >= 1]
    if not names:
        best = counts.idxmax() if len(counts) else "–"
        message = Text(
            "A dam model needs at least {fewest} readings of an instrument over a whole year, with the water level "
            "and air temperature of those days; three years are better. “{name}” has the most: {count} in "
            "{months} months.",
            fewest=FEWEST_READINGS,
            name=best,
            count=counts.get(best, 0),
            months=round(12 * years.get(str(best), 0)),
        )
        raise UserError(message)
    if few := [name for name in readings.columns if name not in names]:
        message = Text(
            "Left out, with fewer than {fewest} readings or under a year of them: {names}.",
            fewest=FEWEST_READINGS,
            names=some(few),
        )
        warnings.append(message)
    if stuck := [name for name in names if readings[name].nunique() == 1]:
        if stuck == names:
            raise UserError(
                Text("The readings never change, so there is nothing to learn: {names}.", names=some(stuck))
            )
        warnings.append(Text("Left out, because the reading never changes: {names}.", names=some(stuck)))
    names = [name for name in names if name not in stuck]
    if thin := [name for name in names if counts[name] < AMPLE_READINGS or years[name] < AMPLE_YEARS - 0.1]:
        message = Text(
            "With fewer than {count} readings or {years} years, drift and season are hard to tell apart. "
            "Treat these as provisional: {names}.",
            count=AMPLE_READINGS,
            years=AMPLE_YEARS,
            names=some(thin),
        )
        warnings.append(message)
    return names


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
        warnings.append(Text("Jumps are marked for instruments that this run lacks: {names}.", names=some(strays)))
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
