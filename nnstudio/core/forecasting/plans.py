"""The coming periods' rows, and the values that the user has planned for them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas import DataFrame, Index, MultiIndex

from nnstudio.core.forecasting.irregular import clock_changes, doubled_note, skipped_hours, skipped_note
from nnstudio.core.forecasting.lattice import Lattice
from nnstudio.core.run import RunRecord
from nnstudio.sdk import Array, Text, UserError, kind_of, names_of
from nnstudio.sdk.text import key_text


@dataclass(frozen=True, eq=False)
class Ahead:
    """A lattice whose last `horizon` periods are still to come."""

    lattice: Lattice
    notes: tuple[str, ...]

    @property
    def coming(self) -> Array:
        """The positions of those periods' rows."""
        lattice = self.lattice
        return np.flatnonzero(np.arange(len(lattice.frame)) % lattice.periods >= lattice.periods - lattice.horizon)

    def rows(self, run: RunRecord) -> DataFrame:
        assert run.timeline
        asked = [seen.name for seen in run.given if seen.name not in (*run.timeline.constants, *run.setup.keys)]
        return self.lattice.frame[[*run.setup.keys, *asked]].iloc[self.coming].reset_index(drop=True)


def with_plans(ahead: Ahead, future: DataFrame, run: RunRecord, origin: int) -> Ahead:
    """A future with no series columns holds for every series, and one with no times begins with the next period."""
    assert run.timeline
    rows, time, clock = ahead.rows(run), str(run.setup.time), run.timeline.clock
    series = [name for name in run.setup.series if name in future]
    names = [name for name in rows.columns if name in future and name not in run.setup.keys]
    if time in future:
        future = future.dropna(subset=[time])
        future = future[clock.holds(future[time].to_numpy())]
        periods = clock.periods(future[time].to_numpy())
    else:
        periods = origin + (
            future.groupby(series, observed=True).cumcount().to_numpy() if series else np.arange(len(future))
        )
    given, wanted = _places(periods, future, series), _places(clock.periods(rows[time].to_numpy()), rows, series)
    notes = ahead.notes
    if given.has_duplicates:
        copies = future[[*series, *names]].assign(**{time: periods}).duplicated().to_numpy()
        again = clock.times(periods[given.duplicated() & ~copies & given.isin(wanted)])
        if len(wrong := again[~clock_changes(again)]):
            moment = key_text(wrong[0])
            raise UserError(Text("The future drivers have two different rows for {time}. Keep one.", time=moment))
        notes += tuple(doubled_note(again))
        means = future[names_of(future[names], "number")].groupby(given.factorize()[0]).transform("mean")
        future = future.assign(**{str(name): column.to_numpy() for name, column in means.items()})
        future, given = future[~given.duplicated()], given.drop_duplicates()
    found = given.get_indexer(wanted)
    plans = {name: future[name].array.take(found, allow_fill=True) for name in names}
    return Ahead(replace(ahead.lattice, frame=put(ahead.lattice.frame, ahead.coming, plans)), notes)


def over_skipped_hour(ahead: Ahead, drivers: tuple[str, ...]) -> Ahead:
    """No weather forecast has a row for the hour that summer time skips, so the hour before stands in."""
    lattice = ahead.lattice
    if not drivers or not clock_changes(lattice.times[-lattice.horizon :]).any():
        return ahead
    frame = lattice.frame[list(drivers)]
    given = np.where(frame.notna().any(axis=1), 0, np.nan).reshape(len(lattice.keys), -1, 1)
    skipped = ahead.coming[skipped_hours(given, lattice.times, lattice.clock).ravel()[ahead.coming]]
    held = put(lattice.frame, skipped, frame.ffill().iloc[skipped])
    return Ahead(replace(lattice, frame=held), (*ahead.notes, *skipped_note(lattice.times[skipped % lattice.periods])))


def _places(periods: Array, rows: DataFrame, series: list[str]) -> Index:
    return MultiIndex.from_arrays([periods, *(rows[name] for name in series)]) if series else Index(periods)


def put(frame: DataFrame, positions: Array, values: Any) -> DataFrame:
    """`frame` with the `values` (columns, by name) that are not blank in these rows."""
    result = frame.copy(deep=False)
    for name, given in values.items():
        known, numbers = ~np.asarray(given.isna()), frame[name].dtype.kind == given.dtype.kind == "f"
        if known.any():
            column = frame[name].to_numpy(float if numbers else object, copy=True)
            column[positions[known]] = np.asarray(given, float if numbers else object)[known]
            result[name] = (
                column if numbers else pd.array(column, "category" if kind_of(given) == "text" else given.dtype)
            )
    return result
