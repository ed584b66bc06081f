"""Putting later rows after earlier ones."""

from collections.abc import Sequence

import numpy as np
from pandas import DataFrame, Index, MultiIndex, concat

from nnstudio.sdk import Array, Setup

KEPT_TIMES = 20_000


def stacked(frames: Sequence[DataFrame]) -> DataFrame:
    """Numbered from 0, with blanks where one lacks a column, and with text still as categories."""
    if len(frames) == 1:
        return frames[0].reset_index(drop=True)
    result = concat(frames, ignore_index=True)
    for name, dtype in result.dtypes.items():
        if dtype.kind not in "fiM":
            result[name] = result[name].astype("category")
    return result


def merged(parts: Sequence[DataFrame], setup: Setup, by_month: bool = False) -> DataFrame:
    """A later part's rows take the place of earlier ones with the same time and series, and come last."""
    result = parts[0]
    for part in parts[1:]:
        staying = ~_keys(result, setup, by_month).isin(_keys(part, setup, by_month))
        needed = staying.any() or not set(result.columns) <= set(part.columns)
        result = stacked([result[staying], part] if needed else [part])
    return result


def continued(past: DataFrame, actuals: DataFrame, setup: Setup, by_month: bool) -> DataFrame:
    """New actuals win where they overlap, but their blanks and missing columns erase no number that was known."""
    numbers = [name for name, column in actuals.items() if column.dtype.kind == "f" and column.hasnans]
    by_month = by_month and whole_months(past[str(setup.time)].to_numpy(), actuals[str(setup.time)].to_numpy())
    if lacking := [name for name in past.columns if name not in actuals or name in numbers]:
        known = _as_known(past, actuals, setup, by_month)
        actuals = actuals.assign(
            **{name: actuals[name].fillna(known[name]) if name in numbers else known[name] for name in lacking}
        )
    return merged([past, actuals], setup, by_month)


def contradicting(past: DataFrame, actuals: DataFrame, setup: Setup, by_month: bool) -> DataFrame:
    """The rows of the actuals whose targets were known to be otherwise."""
    known, names = _as_known(past, actuals, setup, by_month), [n for n in setup.targets if n in past and n in actuals]
    return actuals[((actuals[names] - known[names]).abs() > 1e-9 * known[names].abs()).any(axis=1)]


def whole_months(past: Array, new: Array) -> bool:
    """Whether rows with the `new` times replace the months that they lie in.

    After daily entries they are more such entries, unless each is on a month's first day, or each on its last.
    """
    days = np.unique(new[~np.isnan(new)].astype("datetime64[D]"))
    months = days.astype("datetime64[M]")
    totals = len(days) > 1 and bool((days == months).all() or (days + 1 == months + 1).all())
    return totals or len(np.unique(past)) <= 1.5 * len(np.unique(past.astype("datetime64[M]")))


def earlier_places(keys: Array, actual: Array) -> Array:
    """For each new row, the past one whose numbers stand where it has none, or -1 if that is not plain.

    `keys` number the times and series of the past rows and then the new. `actual` marks the past rows with a target.
    Rows that share a key are paired in their order, if there are as many on both sides.
    """
    old, new = np.split(keys, [len(actual)])
    alike = np.bincount(old, minlength=len(keys)) == np.bincount(new, minlength=len(keys))
    earlier, later = (order[alike[each[order]]] for each in (old, new) for order in [np.argsort(each, kind="stable")])
    places = np.full(len(new), -1)
    places[later] = np.where(actual[earlier], earlier, -1)
    return places


def latest(frame: DataFrame, time: str) -> DataFrame:
    """What a run keeps of its table, so that the rows that continue it need no overlap."""
    return frame[frame[time] >= np.unique(frame[time].dropna())[-KEPT_TIMES:][0]].reset_index(drop=True)


def _as_known(past: DataFrame, actuals: DataFrame, setup: Setup, by_month: bool) -> DataFrame:
    """The past row that each of the actuals repeats, or blanks."""
    keys = _keys(past, setup, by_month).append(_keys(actuals, setup, by_month)).factorize(use_na_sentinel=False)[0]
    places = earlier_places(keys, past.filter(items=setup.targets).notna().any(axis=1).to_numpy())
    return past.reset_index(drop=True).reindex(places).set_axis(actuals.index)


def _keys(frame: DataFrame, setup: Setup, by_month: bool) -> Index:
    times = frame[str(setup.time)].to_numpy()
    times = times.astype("datetime64[M]").astype(np.int64) if by_month else times
    return MultiIndex.from_arrays([times, *(frame[name] for name in setup.series)]) if setup.series else Index(times)
