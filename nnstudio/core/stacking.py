"""Putting later rows after earlier ones."""

from collections.abc import Sequence

import numpy as np
from pandas import DataFrame, Index, MultiIndex, concat

from nnstudio.sdk import Setup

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

    def keys(frame: DataFrame) -> Index:
        times = frame[str(setup.time)].to_numpy()
        times = times.astype("datetime64[M]").astype(np.int64) if by_month else times
        return (
            MultiIndex.from_arrays([times, *(frame[name] for name in setup.series)]) if setup.series else Index(times)
        )

    result = parts[0]
    for part in parts[1:]:
        staying = ~keys(result).isin(keys(part))
        needed = staying.any() or not set(result.columns) <= set(part.columns)
        result = stacked([result[staying], part] if needed else [part])
    return result


def latest(frame: DataFrame, time: str) -> DataFrame:
    """What a run keeps of its table, so that the rows that continue it need no overlap."""
    return frame[frame[time] >= np.unique(frame[time].dropna())[-KEPT_TIMES:][0]].reset_index(drop=True)
