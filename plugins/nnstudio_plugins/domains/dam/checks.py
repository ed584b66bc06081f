"""What a monitoring record must have, and what to tell the user about the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Label, Setup, Text, UserError, kind_of
from nnstudio_plugins.domains.dam import record
from nnstudio_plugins.domains.dam.terms import YEAR, day_numbers

if TYPE_CHECKING:
    from pandas import DataFrame

FEWEST_READINGS, AMPLE_READINGS, AMPLE_YEARS = 30, 100, 3
MOST_NAMED = 6
MOST_STRAYS, STRAY_YEARS = 2, 2  # so few reading days, so far before or after all the others, have a wrong date
USUAL_RAIN = (0.0, 250.0)  # mm. Most days are dry, so a record's own quantiles would make slips of its storms.


def some(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + ("…" if len(names) > MOST_NAMED else "")


def check_columns(frame: DataFrame, setup: Setup) -> None:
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


def check_dates(frame: DataFrame, setup: Setup) -> None:
    """A mistyped year would stretch the drift. In the future, it would also make every new reading seem an old one."""
    dates = frame[str(setup.time)].where(frame[list(setup.targets)].notna().any(axis=1))
    days = day_numbers(dates.to_numpy())
    rounds = np.unique(days[~np.isnan(days)])
    if len(rounds) < FEWEST_READINGS:
        return
    gaps = np.diff(rounds)
    stretches = np.split(rounds, np.flatnonzero(gaps > max(STRAY_YEARS * YEAR, 10 * np.median(gaps))) + 1)
    for stretch in (stretches[0], stretches[-1]):
        if len(stretch) <= MOST_STRAYS:
            row = int(np.argmax(days == stretch[0]))
            message = Text(
                "Row {row} has a reading on {date}, years away from the others. Correct the date, or exclude the row.",
                row=row + 1,
                date=dates.iloc[row],
            )
            raise UserError(message)


def usual_values(frame: DataFrame, setup: Setup, sources: list[record.Source], warnings: list[Label]) -> record.Usual:
    needed = [setup.roles[role][0] for role in record.STALE_DAYS]
    rains, usual, lost = setup.roles.get("rainfall", ()), record.Usual(), dict[float, dict[str, int]]()
    loads = {name: frame[name].to_numpy(float) for name in (*needed, *setup.roles.get("thermometers", ()), *rains)}
    held = record.rows_of(sources, frame, record.label_column(setup))
    readings = {source.name: frame[source.column].to_numpy(float)[rows] for source, rows in held.items()}
    for name, column in (loads | readings).items():
        values = column[~np.isnan(column)]
        if len(plain := values[~record.is_code(values)]):
            usual[name] = list(USUAL_RAIN) if name in rains else np.quantile(plain, [0.05, 0.95]).tolist()
            if len(codes := values[np.isnan(record.sound(values, usual[name], name in readings))]):
                lost.setdefault(codes[0], {})[name] = len(codes)
        elif name in needed:
            raise UserError(Text("“{name}” holds no measurements. Fill it in, or choose another column.", name=name))
    for code, counts in list(lost.items())[:MOST_NAMED]:
        message = Text(
            "Values such as {code} in “{name}” are taken for blanks: {count}.",
            code=code,
            name=some(list(counts)),
            count=sum(counts.values()),
        )
        warnings.append(message)
    return usual


def row_notes(frame: DataFrame, setup: Setup) -> list[Label]:
    read, notes = frame[list(setup.targets)].notna().any(axis=1), list[Label]()
    keys = [name for name in (setup.time, record.label_column(setup)) if name]
    for name in keys:
        if (blank := read & frame[name].isna()).any():
            place = {"name": name, "count": blank.sum(), "row": int(blank.to_numpy().argmax()) + 1}
            notes.append(Text("Readings with no “{name}” are left out: {count}, the first is row {row}.", **place))
    if frame.loc[read, keys].assign(**{keys[0]: frame.loc[read, keys[0]].dt.normalize()}).duplicated().any():
        notes.append(Text("An instrument's readings of one day are averaged, and so are the loads."))
    return notes


def with_enough(readings: DataFrame, days: Array, warnings: list[Label]) -> list[str]:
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
