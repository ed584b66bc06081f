"""Rows laid on a regular grid: every series in every period."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pandas import DataFrame, Index

from nnstudio.core.forecasting.irregular import check_spacing, gap_notes, once_each
from nnstudio.core.forecasting.timetable import with_timetable
from nnstudio.core.lookback import with_lookbacks
from nnstudio.core.reading import convert
from nnstudio.core.recipe import Recipe
from nnstudio.core.run import Timeline
from nnstudio.sdk import Array, Clock, Lookback, Setup, Text, UserError, kind_of
from nnstudio.sdk.picking import series_numbers

FEWEST_PERIODS = 6
MOST_CELLS = 20_000_000
SHORT_GAP = 3  # periods over which an input's last value is held
LONGEST_LEAD = 2000  # periods of inputs from before the first actual value


@dataclass(frozen=True, eq=False)
class Lattice:
    frame: DataFrame  # one series after another; the index is the row that each came from, or -1
    setup: Setup
    clock: Clock
    keys: tuple[tuple[str, ...], ...]
    periods: int
    horizon: int = 0
    inputs: DataFrame = None  # type: ignore[assignment]  # like `frame`: what the steps get

    @property
    def times(self) -> Array:
        return self.frame[str(self.setup.time)].to_numpy()[: self.periods]

    def values(self, names: tuple[str, ...]) -> Array:
        """(series, periods, names)"""
        columns = np.array([self.frame[name].to_numpy(float) for name in names])
        return columns.T.reshape(len(self.keys), self.periods, len(names))

    def cut(self, series: Array, start: int = 0) -> Self:
        """Some series, from one period on."""
        rows = (series[:, None] * self.periods + np.arange(start, self.periods)).ravel()
        keys, inputs = tuple(self.keys[s] for s in series), None if self.inputs is None else self.inputs.iloc[rows]
        return replace(self, frame=self.frame.iloc[rows], inputs=inputs, keys=keys, periods=self.periods - start)

    def with_inputs(self, timeline: Timeline, steps: list[Lookback]) -> Self:
        """Short gaps are bridged from the past alone, so that no later row changes an earlier input."""
        frame, drivers, time = self.frame.reset_index(drop=True), list(timeline.drivers), str(self.setup.time)
        if any(frame[name].hasnans for name in drivers):
            frame[drivers] = frame[drivers].groupby(frame.index // self.periods).ffill(limit=SHORT_GAP)
        names = [*drivers, *timeline.constants, *[time] * (self.clock.unit != "number")]
        return replace(self, inputs=with_lookbacks(frame, names, steps, self.setup))


def first_lattice(
    frame: DataFrame, setup: Setup, inputs: list[str], steps: list[Lookback], recipe: Recipe, notes: list[str]
) -> tuple[Lattice, Timeline]:
    """Of the training table, from its first actual value to its last. Earlier rows only feed the `steps`."""
    time, targets, options = str(setup.time), list(setup.targets), recipe.forecast
    for name in setup.keys:
        if (blank := frame[name].isna() & frame[targets].notna().any(axis=1)).any():
            values = {"name": name, "count": blank.sum(), "row": frame.index[int(blank.argmax())] + 1}
            notes.append(Text("Rows with no “{name}” do not train: {count}, the first is row {row}.", **values))
    frame = frame.dropna(subset=setup.keys)
    times = frame.loc[frame[targets].notna().any(axis=1), time].to_numpy()
    if (count := len(np.unique(times))) < FEWEST_PERIODS:
        message = Text(
            "A forecast needs values in at least {fewest} periods, and “{name}” has {count}. Add more history.",
            fewest=FEWEST_PERIODS,
            name=time,
            count=count,
        )
        raise UserError(message)
    # A domain's tabs count on whole days, and it has its own way with the hours when nothing is recorded.
    clock = Clock.of(times) if recipe.domain else with_timetable(Clock.of(times), times)
    check_spacing(times, clock, time)
    horizon, ends = setup.horizon or clock.usual_horizon, clock.periods(np.array([times.min(), times.max()]))
    if setup.horizon and horizon > (count := ends[1] - ends[0] + 1):
        message = Text(
            "A history of {count} {periods} is too short to forecast {horizon} ahead. Add more, or shorten that.",
            count=count,
            periods=clock.plural,
            horizon=horizon,
        )
        raise UserError(message)
    timeline = _timeline(frame, setup, clock, inputs, options.known, notes)
    fed = frame.loc[frame[list(timeline.drivers) if steps else []].notna().any(axis=1), time].to_numpy()
    start = lead_start(ends[0], clock.periods(fed))
    lattice = regular(frame, setup, timeline, start, ends[1] + 1, options.repeats, notes).with_inputs(timeline, steps)
    lattice = lattice.cut(np.flatnonzero(~np.isnan(lattice.values(setup.targets)).all(axis=(1, 2))), ends[0] - start)
    notes += gap_notes(lattice.values(setup.targets), lattice.times, clock)
    return replace(lattice, horizon=min(horizon, lattice.periods)), timeline


def lead_start(first_actual: int, with_inputs: Array) -> int:
    """The period from which to lay rows out, so that lags find the inputs from before the first actual value."""
    return int(with_inputs[with_inputs >= first_actual - LONGEST_LEAD].min(initial=first_actual))


def regular(
    frame: DataFrame, setup: Setup, timeline: Timeline, start: int, end: int, repeats: str, notes: list[str]
) -> Lattice:
    """The periods from `start` up to `end`, of every series in `frame`, whose times and series have no blanks."""
    time, clock, count = str(setup.time), timeline.clock, int(end - start)
    codes = series_numbers(frame, setup)
    firsts = np.unique(codes, return_index=True)[1]
    if len(firsts) * count * (len(setup.targets) + 1) > MOST_CELLS:
        message = Text(
            "{series} series over {count} {periods} are more than can be forecast at once. "
            "Look for a stray date in “{name}”, or split the table.",
            series=len(firsts),
            count=count,
            periods=clock.plural,
            name=time,
        )
        raise UserError(message)
    periods = clock.periods(frame[time].to_numpy()) - start
    inside = (periods >= 0) & (periods < count) & clock.holds(frame[time].to_numpy())
    moving = frame.drop(columns=[*setup.keys, *timeline.constants])
    moving, cells = once_each(
        moving[inside], (codes * count + periods)[inside], frame[time][inside], setup, repeats, notes
    )
    source = np.full(len(firsts) * count, -1)
    source[cells] = np.arange(len(cells))
    labels = frame[list(setup.series)].iloc[firsts].reset_index(drop=True)
    constants = frame[list(timeline.constants)].groupby(codes).last() if timeline.constants else labels[[]]
    each = np.repeat(np.arange(len(firsts)), count)
    columns = {time: np.tile(clock.times(np.arange(start, end)), len(firsts))}
    columns |= {name: column.array.take(each) for part in (labels, constants) for name, column in part.items()}  # type: ignore[misc]
    columns |= {name: column.array.take(source, allow_fill=True) for name, column in moving.items()}  # type: ignore[misc]
    index = Index(np.append(moving.index.to_numpy(), -1)[source])
    texts = [convert(column, "text")[0].astype(str) for _, column in labels.items()]
    keys = tuple(zip(*texts, strict=True)) if texts else ((),)
    return Lattice(DataFrame(columns, index, copy=False), setup, clock, keys, count)


def _timeline(
    frame: DataFrame, setup: Setup, clock: Clock, inputs: list[str], known: list[str] | None, notes: list[str]
) -> Timeline:
    counts = frame[inputs].groupby(series_numbers(frame, setup)).nunique(dropna=False).max()
    constants = tuple(name for name in inputs if counts[name] == 1)
    drivers = tuple(name for name in inputs if name not in constants and (known is None or name in known))
    others = [name for name in inputs if name not in constants and name not in drivers]
    companions = tuple(name for name in others if kind_of(frame[name]) == "number")
    notes += [
        Text("“{name}” is left out because it is neither a number nor known in advance.", name=name)
        for name in others
        if name not in companions
    ]
    return Timeline(clock, drivers, companions, constants, tuple(not (frame[name] < 0).any() for name in setup.targets))
