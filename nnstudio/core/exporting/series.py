"""Forecasting with NumPy alone, as `forecasting.ahead` does. The Python export carries this code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnstudio.core.exporting.cells import Column, blank_cells, count_rows, read_columns, row_keys, some_rows
from nnstudio.core.exporting.grid import Grid, flat, held, layers, on_grid, put_plans
from nnstudio.core.exporting.rows import Around, Stage, continued, in_blocks, with_formulas, with_lookbacks
from nnstudio.core.forecasting.bands import margins, sizes_of
from nnstudio.core.forecasting.lattice import lead_start
from nnstudio.core.forecasting.panels import first_needed, floors_after
from nnstudio.core.recipe import LONGEST_HORIZON
from nnstudio.core.run import Timeline
from nnstudio.sdk import Array, Forecaster, Panel, Setup, State, Text, UserError
from nnstudio.sdk.portable import Arrays
from nnstudio.sdk.text import key_text

Given = Mapping[Any, Any]


@dataclass(frozen=True)
class ForecastModel:
    known: tuple[Column, ...]
    needed: tuple[str, ...]  # in a history
    drivers: dict[str, float]  # the share of each one's future values from which its blanks are an error
    band_names: dict[str, tuple[str, str]]
    setup: Setup
    timeline: Timeline
    repeats: str
    formula_columns: Stage | None
    tidies: bool  # the domain mends a history in ways that cannot be exported
    domain: Around | None
    lookbacks: tuple[Stage, ...]
    steps: Stage
    inputs: tuple[str, ...]  # what the steps give
    target_steps: Stage
    inverse_steps: Stage
    forecaster: Forecaster
    state: State
    memory: int | None
    past: Arrays  # tidied
    plans: Arrays  # the future drivers that the project held
    horizon: int

    def forecast(
        self, horizon: int | None = None, history: Given | None = None, future: Given | None = None, as_is: bool = False
    ) -> Arrays:
        if history is not None and self.tidies and not as_is:
            message = Text(
                "NN Studio checks and mends this kind of history, which this file cannot do. If yours has one sound "
                "row for each period and series, with no totals or running sums, pass as_is=True."
            )
            raise UserError(message)
        past, count = self._history(history), self.horizon if horizon is None else horizon
        return self._within_domain(self._future(future, ()), lambda rows: self._ahead(past, rows, count))

    def predict(self, columns: Given, bands: bool = False) -> Arrays:
        results = self._within_domain(self._future(columns, self.setup.keys), self._predicted)
        return results if bands else {name: results[name] for name in self.setup.targets}

    def _within_domain(self, rows: Arrays, work: Stage) -> Arrays:
        return self.domain(rows, work) if self.domain and self.setup.time in rows else work(rows)

    def _predicted(self, rows: Arrays) -> Arrays:
        clock, time, series = self.timeline.clock, str(self.setup.time), self.setup.series
        history = self._history(None)
        steps = clock.periods(rows[time]) - self._actual_periods(history).max()
        if (early := (steps < 1) | blank_cells(rows[time])).any():
            message = Text(
                "Row {row} is not for a time after the history. To go on from other actuals, call forecast.",
                row=int(early.argmax()) + 1,
            )
            raise UserError(message)
        held = clock.holds(rows[time])
        ahead = self._ahead(history, rows, horizon := int(steps[held].max(initial=1)))
        firsts = {key: row - horizon + 1 for row, key in enumerate(row_keys(ahead, series))}
        keys = zip(row_keys(rows, series), steps, strict=True)
        places = [firsts[key] + step - 1 if key in firsts else -1 for key, step in keys]
        found = np.where(held, places, -1).astype(int)
        return {name: np.append(ahead[name], np.nan)[found] for name in ahead if name not in self.setup.keys}

    def _history(self, history: Given | None) -> Arrays:
        setup, rows = self.setup, self.past
        if history is not None:
            given = with_formulas(read_columns(history, self.known, self.needed), self.formula_columns, self.known)
            times = given[str(setup.time)][self._actual(given)]
            wanted = set(row_keys(given, setup.series))
            kept = np.array([key in wanted for key in row_keys(rows, setup.series)])
            if len(times):  # a forecast from an earlier day must not see what came after it
                kept &= rows[str(setup.time)] <= times.max()
            by_month = self.timeline.clock.unit == "month"
            rows = continued(some_rows(rows, kept), self._actual(rows)[kept], given, setup, by_month)
        rows = some_rows(rows, self.timeline.clock.holds(rows[str(setup.time)]))
        if not self._actual(rows).any():
            raise UserError(Text("There is no history to forecast from. Give the latest rows as history."))
        return some_rows(rows, ~np.any([blank_cells(rows[name]) for name in setup.keys], axis=0))

    def _future(self, future: Given | None, needed: Sequence[str]) -> Arrays:
        known = [each for each in self.known if each.name not in self.setup.targets]
        return self.plans if future is None else read_columns(future, known, needed)

    def _actual(self, rows: Arrays) -> Array:
        values = [rows[name] for name in self.setup.targets if name in rows]
        return ~np.isnan(np.reshape(values, (-1, count_rows(rows)))).all(axis=0) & ~blank_cells(
            rows[str(self.setup.time)]
        )

    def _actual_periods(self, rows: Arrays) -> Array:
        return self.timeline.clock.periods(rows[str(self.setup.time)][self._actual(rows)])

    def _ahead(self, history: Arrays, future: Arrays, horizon: int) -> Arrays:
        setup, timeline, periods = self.setup, self.timeline, self._actual_periods(history)
        if not 1 <= horizon <= LONGEST_HORIZON:
            raise UserError(Text("The horizon must be from 1 to {most} periods.", most=LONGEST_HORIZON))
        blanks = [blank_cells(history[name]) for name in (*timeline.drivers, *timeline.companions) if name in history]
        fed = history[str(setup.time)][~np.reshape(blanks, (-1, count_rows(history))).astype(bool).all(axis=0)]
        start = lead_start(periods.min(), timeline.clock.periods(fed))
        grid = on_grid(history, setup, timeline, start, int(periods.max()) + 1 + horizon, self.repeats)
        recent, coming = max(setup.horizon or 0, *timeline.clock.seasons[:1], 3), slice(-horizon, None)
        Y = layers(grid, setup.targets, grid[str(setup.time)].shape)
        alive = ~np.isnan(Y[:, -horizon - recent : -horizon]).all(axis=(1, 2))
        grid, Y = some_rows(grid, alive), Y[alive]
        put_plans(grid, future, setup, timeline, horizon)
        rows = flat(grid, coming)
        if missing := [name for name, most in self.drivers.items() if 0 < blank_cells(rows[name]).mean() >= most]:
            raise UserError(Text("The forecast needs future values of {names}.", names=str(missing)))
        for name, values in with_formulas(rows, self.formula_columns, self.known).items():
            grid[name][:, coming] = values.reshape(-1, horizon)
        keys = tuple(tuple(map(key_text, key)) for key in row_keys(flat(grid, slice(0, 1)), setup.series))
        floors = np.where(timeline.never_negative, floors_after(Y)[-1], -np.inf)
        predicted = np.maximum(self._values(grid, Y, keys, horizon), floors)
        widths, result = self._widths(predicted, Y, keys, horizon), {name: rows[name] for name in setup.keys}
        for k, (name, (lower, upper)) in enumerate(self.band_names.items()):
            values, width = predicted[:, k], widths[:, k]
            result |= {name: values, lower: np.maximum(values - width, floors[k]), upper: values + width}
        return result

    def _values(self, grid: Grid, Y: Array, keys: tuple[tuple[str, ...], ...], horizon: int) -> Array:
        """(series * horizon, targets)"""
        timeline, time, targets, shape = self.timeline, str(self.setup.time), self.setup.targets, Y.shape[:2]
        rows = flat(grid | {name: held(grid[name]) for name in timeline.drivers})
        names = [*timeline.drivers, *timeline.constants, *[time] * (timeline.clock.unit != "number")]
        X = with_lookbacks(rows, names, self.lookbacks, self.setup)
        X = in_blocks(self.steps, X) if self.inputs else {}
        own = np.where(np.isnan(Y), np.nan, layers(in_blocks(self.target_steps, rows), targets, shape))
        others, known = layers(rows, timeline.companions, shape), shape[1] - horizon
        start = first_needed(Y[:, :known], self.memory)
        panel = Panel(
            np.concatenate([own, others], axis=2)[:, start:known], layers(X, self.inputs, shape)[:, start:],
            grid[time][0, start:], horizon, timeline.clock, keys, targets, timeline.companions, self.inputs,
            others[:, known:],
        )  # fmt: skip
        with np.errstate(all="ignore"):
            values = np.asarray(self.forecaster.forecast(self.state, panel)).reshape(len(keys) * horizon, -1)
        found = in_blocks(self.inverse_steps, {name: values[:, k] for k, name in enumerate(targets)})
        values = np.where(np.isnan(Y).all(axis=1, keepdims=True), np.nan, layers(found, targets, (len(keys), horizon)))
        return values.reshape(-1, len(targets))

    def _widths(self, predicted: Array, Y: Array, keys: tuple[tuple[str, ...], ...], horizon: int) -> Array:
        bands = self.timeline.bands
        assert bands
        sizes = sizes_of(bands, keys, Y, self.timeline.clock.seasons)
        return margins(bands, predicted, np.tile(np.arange(1, horizon + 1), len(keys)), *sizes.repeat(horizon, axis=1))
