"""Predicting rows with NumPy alone, as `prediction` does. The Python export carries this code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnstudio.core.exporting.cells import (
    Column,
    blank_cells,
    blanks_like,
    count_rows,
    read_columns,
    row_keys,
    some_rows,
    stack_rows,
)
from nnstudio.core.stacking import earlier_places, whole_months
from nnstudio.sdk import Array, Setup
from nnstudio.sdk.portable import Arrays

Stage = Callable[[Arrays], Arrays]
Around = Callable[[Arrays, Stage], Arrays]  # a domain's own work, before and after it has the rows predicted
BLOCK_ROWS = 512


@dataclass(frozen=True)
class RowModel:
    """Each row's prediction comes from that row alone."""

    inputs: tuple[Column, ...]
    band_names: tuple[str, ...]
    formula: Stage

    def predict(self, columns: Mapping[Any, Any], bands: bool = False) -> Arrays:
        results = in_blocks(self.formula, read_columns(columns, self.inputs, [each.name for each in self.inputs]))
        return {name: values for name, values in results.items() if bands or name not in self.band_names}


@dataclass(frozen=True)
class TimeModel:
    """A row's prediction may depend on the rows before it: those given with it, and those that the run kept."""

    known: tuple[Column, ...]
    needed: tuple[str, ...]
    used: tuple[str, ...]
    never_blank: tuple[str, ...]
    band_names: tuple[str, ...]
    given_setup: Setup
    setup: Setup  # after the domain has tidied the rows
    formula_columns: Stage | None
    domain: Around | None
    lookbacks: tuple[Stage, ...]
    formula: Stage
    lost_name: str  # of the formula's further column: the share of the inputs that are blank and never were before
    past: Arrays

    def predict(self, columns: Mapping[Any, Any], bands: bool = False) -> Arrays:
        given = with_formulas(read_columns(columns, self.known, self.needed), self.formula_columns, self.known)
        rows = merged(self.past, given, self.given_setup)
        results = self.domain(rows, self._predicted) if self.domain else self._predicted(rows)
        results = some_rows(results, slice(count_rows(rows) - count_rows(given), None))
        return {name: values for name, values in results.items() if bands or name not in self.band_names}

    def _predicted(self, rows: Arrays) -> Arrays:
        inputs = with_lookbacks(rows, self.used, self.lookbacks, self.setup)
        lost = sum((blank_cells(rows[name]) for name in self.never_blank), np.zeros(count_rows(rows)))
        return in_blocks(self.formula, inputs | {self.lost_name: lost / len(self.used)})


def in_blocks(formula: Stage, columns: Arrays) -> Arrays:
    starts = range(0, max(count_rows(columns), 1), BLOCK_ROWS)
    with np.errstate(all="ignore"):
        return stack_rows([formula(some_rows(columns, slice(start, start + BLOCK_ROWS))) for start in starts])


def with_formulas(columns: Arrays, formulas: Stage | None, known: Sequence[Column]) -> Arrays:
    made = in_blocks(formulas, columns) if formulas else {}
    for name in (column.name for column in known if column.kind == "date" and column.name in made):
        made[name] = (made[name] * 86_400e6).round().astype("timedelta64[us]") + np.datetime64(0, "us")
    return columns | made


def merged(past: Arrays, given: Arrays, setup: Setup, by_month: bool = False) -> Arrays:
    """The given rows take the place of kept ones with the same time and series, and come last."""
    if not past:
        return given
    replaced = set(_keys(given, setup, by_month))
    staying = np.array([key not in replaced for key in _keys(past, setup, by_month)], bool)
    return stack_rows([some_rows(past, staying), given])


def continued(past: Arrays, actual: Array, given: Arrays, setup: Setup, by_month: bool) -> Arrays:
    """As `stacking.continued`. `actual` marks the past rows that have a target."""
    by_month = by_month and whole_months(past[str(setup.time)], given[str(setup.time)])
    numbers = dict[Any, int]()
    keys = [numbers.setdefault(key, len(numbers)) for rows in (past, given) for key in _keys(rows, setup, by_month)]
    places = earlier_places(np.array(keys, int), actual)
    known = {name: np.append(values, blanks_like(values, 1))[places] for name, values in past.items()}
    numeric = [name for name in known if name in given and given[name].dtype.kind == "f"]
    mended = {name: np.where(np.isnan(given[name]), known[name], given[name]) for name in numeric}
    return merged(past, known | given | mended, setup, by_month)


def _keys(rows: Arrays, setup: Setup, by_month: bool) -> list[tuple[Any, ...]]:
    time = str(setup.time)
    return row_keys(rows | {time: rows[time].astype("datetime64[M]")} if by_month else rows, setup.keys)


def with_lookbacks(rows: Arrays, names: Sequence[str], steps: Sequence[Stage], setup: Setup) -> Arrays:
    """The named columns and what the steps make of them, one series at a time. A row with no time stands alone."""
    if not steps or not count_rows(rows):
        return {name: rows[name] for name in names}
    time, keys, groups = str(setup.time), row_keys(rows, setup.series), dict[Any, list[int]]()
    timeless = blank_cells(rows[time])
    for row in np.argsort(rows[time], kind="stable").tolist():
        groups.setdefault(row if timeless[row] else keys[row], []).append(row)
    parts = []
    for places in groups.values():
        columns = {name: rows[name][places] for name in (*names, time)}
        for step in steps:
            with np.errstate(all="ignore"):
                columns = step(columns)
        parts.append({name: values for name, values in columns.items() if name != time or time in names})
    return some_rows(stack_rows(parts), np.argsort(np.concatenate(list(groups.values()))))
