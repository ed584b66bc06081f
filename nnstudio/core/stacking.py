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
    # A ledger of daily entries may go on in the middle of a month.
    by_month = by_month and not all(_within_months(each[str(setup.time)].to_numpy()) for each in (past, actuals))
    numbers = [name for name, column in actuals.items() if column.dtype.kind == "f" and column.hasnans]
    if lacking := [name for name in past.columns if name not in actuals or name in numbers]:
        old, new = _keys(past, setup, by_month), _keys(actuals, setup, by_month)
        sure = ~old.duplicated(keep=False) & past.filter(items=setup.targets).notna().any(axis=1).to_numpy()
        places = np.where(new.duplicated(keep=False), -1, old[sure].get_indexer(new))
        known = past.loc[sure, lacking].reset_index(drop=True).reindex(places).set_axis(actuals.index)
        actuals = actuals.assign(
            **{name: actuals[name].fillna(known[name]) if name in numbers else known[name] for name in lacking}
        )
    return merged([past, actuals], setup, by_month)


def latest(frame: DataFrame, time: str) -> DataFrame:
    """What a run keeps of its table, so that the rows that continue it need no overlap."""
    return frame[frame[time] >= np.unique(frame[time].dropna())[-KEPT_TIMES:][0]].reset_index(drop=True)


def _keys(frame: DataFrame, setup: Setup, by_month: bool) -> Index:
    times = frame[str(setup.time)].to_numpy()
    times = times.astype("datetime64[M]").astype(np.int64) if by_month else times
    return MultiIndex.from_arrays([times, *(frame[name] for name in setup.series)]) if setup.series else Index(times)


def _within_months(times: Array) -> bool:
    """Whether there are usually several dates to a month."""
    return len(np.unique(times)) > 1.5 * len(np.unique(times.astype("datetime64[M]")))
