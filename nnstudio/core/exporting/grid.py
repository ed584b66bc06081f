"""Rows on a regular grid with NumPy alone, as `forecasting.lattice` does. The Python export carries this code."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio.core.exporting.cells import blank_cells, blanks_like, count_rows, row_keys, some_rows
from nnstudio.core.forecasting.lattice import MOST_CELLS, SHORT_GAP
from nnstudio.core.roles import FEW_REPEATS
from nnstudio.core.run import Timeline
from nnstudio.sdk import Array, Setup, Text, UserError
from nnstudio.sdk.portable import Arrays

# Each column is (series, periods).
Grid = dict[str, Array]


def on_grid(rows: Arrays, setup: Setup, timeline: Timeline, start: int, end: int, repeats: str) -> Grid:
    """The periods from `start` up to `end`, of every series in `rows`, whose times and series have no blanks."""
    time, count, numbers = str(setup.time), end - start, dict[Any, int]()
    series = np.array([numbers.setdefault(key, len(numbers)) for key in row_keys(rows, setup.series)])
    if len(numbers) * count > MOST_CELLS:
        raise UserError(Text("The history is too long to forecast. Look for a stray date in “{name}”.", name=time))
    periods = timeline.clock.periods(rows[time]) - start
    inside = (periods >= 0) & (periods < count)
    fixed, cells = (*setup.series, *timeline.constants), (series * count + periods)[inside]
    moving = some_rows({name: values for name, values in rows.items() if name not in (time, *fixed)}, inside)
    different = len(set(zip(cells.tolist(), row_keys(moving, list(moving)), strict=True))) - len(set(cells.tolist()))
    if repeats == "auto" and different > max(FEW_REPEATS * len(cells), 1):
        raise UserError(Text("The history has several rows for the same time. Give one row for each."))
    grid = {time: np.tile(timeline.clock.times(np.arange(start, end)), (len(numbers), 1))}
    grid |= {name: gathered(rows[name], series, len(numbers), "last")[:, None].repeat(count, axis=1) for name in fixed}
    for name, values in moving.items():
        how = "last" if repeats == "last" else "sum" if repeats == "sum" and name in setup.targets else "mean"
        grid[name] = gathered(values, cells, len(numbers) * count, how).reshape(-1, count)
    return grid


def gathered(values: Array, cells: Array, count: int, how: str) -> Array:
    """(count,) the last, the sum or the mean of the values that fall in each cell."""
    known, result = ~blank_cells(values), blanks_like(values, count)
    result[cells[known]] = values[known]
    if how == "last" or values.dtype.kind != "f":
        return result
    sums, counts = (np.bincount(cells[known], weights, count) for weights in (values[known], None))
    return np.where(counts > 1, sums / (np.maximum(counts, 1) if how == "mean" else 1), result)


def flat(grid: Grid, periods: slice = slice(None)) -> Arrays:
    """As rows, one series after another."""
    return {name: values[:, periods].ravel() for name, values in grid.items()}


def layers(columns: Arrays, names: Sequence[str], shape: tuple[int, ...]) -> Array:
    """(series, periods, names)"""
    return np.array([columns[name].reshape(shape) for name in names], float).reshape(-1, *shape).transpose(1, 2, 0)


def held(values: Array) -> Array:
    """(series, periods) with the last value held over the start of each gap."""
    periods = np.arange(values.shape[1])
    latest = np.maximum.accumulate(np.where(blank_cells(values.ravel()).reshape(values.shape), 0, periods), axis=1)
    return np.take_along_axis(values, np.where(periods - latest <= SHORT_GAP, latest, periods), axis=1)


def put_plans(grid: Grid, future: Arrays, setup: Setup, timeline: Timeline, horizon: int) -> None:
    """A future with no series columns holds for every series, and one with no times begins with the next period."""
    time, clock, series = str(setup.time), timeline.clock, [name for name in setup.series if name in future]
    first = int(clock.periods(grid[time][0, -horizon:])[0])
    future = some_rows(future, ~blank_cells(future[time]) & clock.holds(future[time])) if time in future else future
    names = [name for name in future if name in grid and name not in (*setup.keys, *timeline.constants)]
    steps = clock.periods(future[time]) - first if time in future else np.zeros(count_rows(future), int)
    plans, counts = dict[Any, Any](), dict[Any, int]()
    for row, (key, values) in enumerate(zip(row_keys(future, series), row_keys(future, names), strict=True)):
        counts[key] = counts.get(key, -1) + 1
        step = int(steps[row]) if time in future else counts[key]
        if plans.setdefault((key, step), (row, values))[1] != values and 0 <= step < horizon:
            raise UserError(
                Text("The future drivers have two different rows for one time: see row {row}.", row=row + 1)
            )
    for index, key in enumerate(row_keys(flat(grid, slice(0, 1)), series)):
        for step in range(horizon):
            row, values = plans.get((key, step), (0, [None] * len(names)))
            for name in (name for name, value in zip(names, values, strict=True) if value is not None):
                grid[name][index, step - horizon] = future[name][row]
