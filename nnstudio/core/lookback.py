"""Running the steps that look at earlier rows."""

from collections.abc import Iterator, Sequence

import numpy as np
from pandas import DataFrame

from nnstudio.core.registry import blame, registry
from nnstudio.core.stacking import stacked
from nnstudio.sdk import Array, Lookback, Setup, StepChoice, Text, UserError, kind_of
from nnstudio.sdk.picking import series_numbers

DAY = np.timedelta64(1, "D")


def lookbacks(choices: Sequence[StepChoice]) -> list[Lookback]:
    return [step for step in map(registry().create, choices) if isinstance(step, Lookback)]


def with_lookbacks(frame: DataFrame, inputs: list[str], steps: list[Lookback], setup: Setup) -> DataFrame:
    """The `inputs` of every row of `frame`, in its order, and what the steps make of them."""
    if not steps or frame.empty:
        return frame[inputs]
    if setup.time is None:
        message = Text("“{step}” looks at earlier rows, so it needs a time column. Choose one.", step=steps[0].title)
        raise UserError(message)
    return _derived(frame, inputs, steps, setup, list(_in_time_order(frame, setup)))


def _derived(
    frame: DataFrame, inputs: list[str], steps: list[Lookback], setup: Setup, places: list[Array]
) -> DataFrame:
    parts, spare = [], [] if setup.time in inputs else [str(setup.time)]
    for rows in places:
        columns = frame[inputs + spare].iloc[rows].reset_index(drop=True)
        for step in steps:
            with blame(step):
                columns = step.derive(columns, setup)
        parts.append(columns.drop(columns=spare, errors="ignore"))
    return stacked(parts).iloc[np.argsort(np.concatenate(places))].set_axis(frame.index)


def as_if_steady(frame: DataFrame, inputs: list[str], steps: list[Lookback], setup: Setup) -> DataFrame:
    """Like `with_lookbacks`, but each row stands alone, as though its inputs had always had those values."""
    if not steps or frame.empty:
        return frame[inputs]
    reaches = [step.reach() for step in steps]
    for step, reach in zip(steps, reaches, strict=True):
        if reach.beyond == "all":
            message = Text(
                "“{step}” takes in every earlier row, so a case cannot be tried by itself. Give the step a length.",
                step=step.title,
            )
            raise UserError(message)
    time, count = str(setup.time), sum(reach.rows for reach in reaches) + 1
    cases = frame.iloc[np.arange(len(frame)).repeat(count)].reset_index(drop=True)
    back = np.tile(np.arange(1 - count, 1), len(frame))
    cases[time] = cases[time] + back * DAY if time in cases else back
    # Where no case can reach the one before it, they go end to end through one call.
    alone = any(reach.days or reach.beyond != "nothing" for reach in reaches)
    places = np.split(np.arange(len(cases)), len(frame) if alone else 1)
    return _derived(cases, inputs, steps, setup, places)[count - 1 :: count].set_axis(frame.index)


def lacking_past(frame: DataFrame, steps: list[Lookback], setup: Setup) -> Array:
    """(rows,) whether too few of the earlier rows that the steps look at are there."""
    lacking = np.zeros(len(frame), bool)
    if not steps or setup.time is None:
        return lacking
    # Added up, since one step may look back at another's columns.
    count, days = sum(step.reach().rows for step in steps), sum(step.reach().days for step in steps)
    for rows in _in_time_order(frame, setup):
        lacking[rows] = _rows_since_break(frame[setup.time].to_numpy()[rows]) < count
        if kind_of(frame[setup.time]) == "date" and len(rows) > 1:
            elapsed = (frame[setup.time].to_numpy()[rows] - np.datetime64(0, "D")) / DAY
            gaps = np.diff(elapsed, prepend=-np.inf)
            usual = np.median(gaps[gaps > 0])
            reach = max(days, count * usual if np.isfinite(usual) else 0)
            since = elapsed - np.maximum.accumulate(np.where(gaps >= max(reach / 4, 3 * usual), elapsed, -np.inf))
            lacking[rows] |= since < days
        elif days:
            lacking[rows] = len(rows) == 1
    return lacking


def _rows_since_break(times: Array) -> Array:
    """Counted from the start, or from a gap far longer than any before it, so that weekends and the like are none."""
    rows, gaps = np.arange(len(times)), np.diff(times, prepend=times[:1]).astype(float)
    longest = np.append(0, np.maximum.accumulate(gaps)[:-1])
    return np.asarray(rows - np.maximum.accumulate(np.where((longest > 0) & (gaps > 1.5 * longest), rows, 0)))


def _in_time_order(frame: DataFrame, setup: Setup) -> Iterator[Array]:
    """The positions of each series' rows. Those with no time stand alone."""
    times = frame[str(setup.time)]
    order = np.argsort(times.to_numpy(), kind="stable")[: times.count()]
    if len(order) < len(frame):
        yield from np.flatnonzero(times.isna())[:, None]
    if setup.series and len(order):
        groups = series_numbers(frame.iloc[order], setup)
        ranked = np.argsort(groups, kind="stable")
        yield from np.split(order[ranked], np.cumsum(np.bincount(groups))[:-1])
    elif len(order):
        yield order
