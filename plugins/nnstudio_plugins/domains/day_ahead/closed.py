"""The hours when a station is shut. A record has no rows for them, and bridging that gap would invent passengers."""

from dataclasses import replace

import numpy as np

from nnstudio.sdk import Clock, Setup, Text, Tidied, kind_of
from nnstudio.sdk.clock import DAY
from nnstudio.sdk.picking import series_numbers

FEWEST_DAYS = 7


def with_closed_hours(tidied: Tidied, setup: Setup) -> Tidied:
    """With zeros at each time of day for which a station has never had a count."""
    from pandas import concat

    frame, time = tidied.frame, str(setup.time)
    targets = [name for name in setup.targets if name in frame]
    counted = frame.dropna(subset=setup.keys).dropna(subset=targets, how="all") if targets else frame[:0]
    if counted.empty or kind_of(frame[time]) != "date" or counted[time].dt.normalize().nunique() < FEWEST_DAYS:
        return tidied
    clock = Clock.of(counted[time].to_numpy())
    if clock.unit != "microsecond" or clock.step >= DAY or DAY % clock.step:
        return tidied
    each_day, added, counted = int(DAY / clock.step), [], counted.sort_values(time)
    for _, rows in counted.groupby(series_numbers(counted, setup)):
        periods = clock.periods(rows[time].to_numpy())
        days = np.unique(periods // each_day)  # a stray date must not bring years of nights with it
        shut = (days[:, None] * each_day + np.setdiff1d(np.arange(each_day), periods % each_day)).ravel()
        if len(days) >= FEWEST_DAYS and len(shut := shut[shut < periods[-1]]):
            before = rows.iloc[np.maximum(np.searchsorted(periods, shut) - 1, 0)]
            added.append(before.assign(**{time: clock.times(shut)}, **dict.fromkeys(targets, 0.0)))
    if not added:
        return tidied
    zeros = concat(added, ignore_index=True)
    zeros.index += frame.index.max() + 1  # they are numbered after the user's own rows
    both = concat([zeros, frame]).astype(frame.dtypes)
    replaced = both.duplicated(setup.keys) & both[targets].isna().all(axis=1)
    note = Text(
        "Times of day that never have a count, such as {time}, are taken as closed, with no passengers.",
        time=f"{zeros[time].iloc[0]:%H:%M}",
    )
    return replace(tidied, frame=both[~replaced].sort_values(time, kind="stable"), notes=(note,))
