"""Gaps, repeated stamps and summer time: dealt with where that is safe, and always reported."""

from __future__ import annotations

from typing import Any

import numpy as np
from pandas import DataFrame, DatetimeIndex, Series

from nnstudio.core.roles import FEW_REPEATS
from nnstudio.sdk import Array, Clock, Setup, Text, UserError, names_of
from nnstudio.sdk.clock import HOUR
from nnstudio.sdk.forecaster import neighbours
from nnstudio.sdk.text import key_text

LEAST_FILLED = 0.3


def check_spacing(times: Array, clock: Clock, name: str) -> None:
    periods = np.unique(clock.periods(np.unique(times)))
    if len(periods) >= LEAST_FILLED * (periods[-1] - periods[0] + 1):
        return
    widest = np.diff(periods).argmax()
    before, after = clock.times(periods[widest : widest + 2])
    message = Text(
        "The times in “{name}” are too uneven to forecast: the widest gap is from {before} to {after}. "
        "Correct a stray date, or give one row for each hour, day, week, month or year.",
        name=name,
        before=key_text(before),
        after=key_text(after),
    )
    raise UserError(message)


def placed(history: DataFrame, setup: Setup, clock: Clock, notes: list[str]) -> DataFrame:
    """The rows that belong to a series and a period."""
    time = str(setup.time)
    history = history.dropna(subset=setup.keys)
    inside = clock.holds(history[time].to_numpy())
    if (lost := ~inside & history[list(setup.targets)].notna().any(axis=1)).any():
        message = Text(
            "Actual values on days or at hours that training never had are left out: {count}, such as {time}. "
            "To use them, add them to the table and train again.",
            count=lost.sum(),
            time=key_text(history[time][lost].iloc[0]),
        )
        notes.append(message)
    return history[inside]


def once_each(
    frame: DataFrame, cells: Array, times: Series[Any], setup: Setup, how: str, notes: list[str]
) -> tuple[DataFrame, Array]:
    """One row for each cell of the lattice, and those cells."""
    if len(np.unique(cells)) == len(cells):
        return frame, cells
    again = Series(cells).duplicated().to_numpy()
    copies = frame.set_axis(range(frame.shape[1]), axis=1).assign(cell=cells).duplicated().to_numpy()
    differing, first = again & ~copies, (again & ~copies if (again & ~copies).any() else again).argmax()
    values = {"count": again.sum(), "time": key_text(times.iloc[first]), "row": frame.index[int(first)] + 1}
    if how == "auto" and differing.sum() > max(FEW_REPEATS * len(cells), 1):
        if not DataFrame({"cell": cells, "time": times.to_numpy()}).duplicated().any():
            message = Text(
                "The times are unevenly spaced: {count} rows fall in the same period as another, such as {time} in "
                "row {row}. Give one row for each period, or set “Rows with the same time” to average them.",
                **values,
            )
            raise UserError(message)
        message = Text(
            "{count} rows have the same time as another, such as {time} in row {row}. Say which column tells the "
            "series apart, or set “Rows with the same time” to add them up or average them.",
            **values,
        )
        raise UserError(message)
    groups = frame.groupby(cells)
    result, numbers = groups.last(), names_of(frame, "number")
    if how != "last":
        result[numbers] = groups[numbers].mean()
    if how == "sum":
        summed = [name for name in setup.targets if name in frame]
        result[summed] = groups[summed].sum(min_count=1)
        notes.append(Text("Rows with the same time were added up: {count}, such as {time} in row {row}.", **values))
    elif not differing.any():
        notes.append(Text("Rows that repeat another were counted once: {count}, such as row {row}.", **values))
    elif how == "last":
        notes.append(Text("Of rows with the same time the last was taken: {count}, such as {time}.", **values))
    elif clock_changes(times.to_numpy()[again]).all():
        notes += doubled_note(times.to_numpy()[again])
    else:
        notes.append(Text("Rows with the same time were averaged: {count}, such as {time} in row {row}.", **values))
    distinct, firsts = np.unique(cells, return_index=True)
    return result.set_axis(frame.index[firsts]), distinct


def gap_notes(Y: Array, times: Array, clock: Clock) -> list[str]:
    before, after = neighbours(Y)
    gaps = (np.isnan(Y) & (before >= 0) & (after < len(times))).any(axis=2)
    skipped = skipped_hours(Y, times, clock).any(axis=2)
    notes = skipped_note(times[skipped.any(axis=0)])
    if (gaps := gaps & ~skipped).any():
        message = Text(
            "Values that are missing from the history: {count}, the first at {time}. They are bridged, and not scored.",
            count=gaps.sum(),
            time=key_text(times[gaps.any(axis=0)][0]),
        )
        notes.append(message)
    return list(notes)


def skipped_hours(Y: Array, times: Array, clock: Clock) -> Array:
    """Like `Y`: the gaps that summer time leaves. One on a Sunday night is such only if it lasts just that hour."""
    if clock.unit not in ("microsecond", "timetable") or clock.step > HOUR:
        return np.zeros(Y.shape, bool)
    before, after = neighbours(Y)
    hour = (before >= 0) & (after < len(times)) & ((after - before - 1) * clock.step == HOUR)
    return np.asarray(hour & clock_changes(times)[:, None])


def skipped_note(times: Array) -> list[str]:
    return [
        Text("The hour that is skipped when summer time begins was bridged, as on {time}.", time=t) for t in times[:1]
    ]


def doubled_note(times: Array) -> list[str]:
    return [
        Text("The hour that comes twice when summer time ends was averaged, as on {time}.", time=t) for t in times[:1]
    ]


def clock_changes(times: Array) -> Array:
    """Whether each is in the small hours of a Sunday in spring or autumn."""
    if times.dtype.kind != "M":
        return np.zeros(len(times), bool)
    index = DatetimeIndex(times)
    return np.asarray((index.day_of_week == 6) & index.hour.isin([1, 2, 3]) & index.month.isin([3, 4, 9, 10, 11]))
