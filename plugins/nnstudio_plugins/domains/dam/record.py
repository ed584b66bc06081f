"""A monitoring record as people keep it, wide or long and at any hour, brought to one row a day."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Setup, State
from nnstudio.sdk.columns import BLANK_CODES, label_key
from nnstudio.sdk.portable import Arrays
from nnstudio.sdk.text import key_text
from nnstudio_plugins.domains.dam.terms import MEMORY_DAYS, carried, day_numbers

if TYPE_CHECKING:
    from pandas import DataFrame

SLIP = 5  # a load so many times too large or too small has lost its decimal point, or is a code of some other kind
STALE_DAYS = {"water_level": 10, "air_temperature": 35}  # after which the last value no longer stands in for a blank

Usual = dict[str, list[float]]  # by load or instrument: the values between which it mostly lies


@dataclass(frozen=True)
class Source:
    """Where an instrument's readings are: a column and, in a long table, the rows that carry its label."""

    name: str
    column: str
    label: str | None = None


def label_column(setup: Setup) -> str | None:
    return setup.column("instrument") or next(iter(setup.series), None)


def labels(frame: DataFrame, column: str) -> Array:
    """(rows,) as text, empty where there is none."""
    codes, values = frame[column].factorize()
    return np.array([*(key_text(value).strip() for value in values), ""], object)[codes]


def find_sources(frame: DataFrame, setup: Setup) -> list[Source]:
    if (named := label_column(setup)) is None:
        return [Source(name, name) for name in setup.targets]
    written, several = labels(frame, named), len(setup.targets) > 1
    return [
        Source(f"{label} {column}" if several or label in frame else label, column, label)
        for column in setup.targets
        for label in dict.fromkeys(written[frame[column].notna()])
        if label
    ]


def sources_of(learned: State) -> list[Source]:
    return [Source(**each) for each in learned["sources"]]


def rows_of(sources: Sequence[Source], frame: DataFrame, named: str | None) -> dict[Source, Array]:
    """The positions of the rows that may hold each one's readings."""
    if named is None or named not in frame:
        return dict.fromkeys(sources, np.arange(len(frame) * (named is None)))
    import pandas as pd

    codes, written = pd.factorize(labels(frame, named))
    keys = np.array([label_key(label) for label in written], object)
    return {source: np.flatnonzero((keys == label_key(source.label or ""))[codes]) for source in sources}


def by_day(frame: DataFrame, time: str, sources: Sequence[Source], named: str | None, usual: Usual) -> DataFrame:
    """In time order, with a column for each source. Codes are blanked, and several numbers on one day are averaged.

    Each row has the index of the last row of its day.
    """
    import pandas as pd

    frame = frame[frame[time].notna()]
    days, which = np.unique(frame[time].to_numpy().astype("datetime64[D]"), return_inverse=True)
    others = frame.drop(columns=[time, *{source.column for source in sources}, named], errors="ignore")
    columns: Arrays = {time: days.astype("datetime64[us]")}
    for name, column in others.items():
        if column.dtype.kind in "fiu":
            columns[str(name)] = day_means(sound(column.to_numpy(float), usual.get(str(name))), which, len(days))
        else:
            columns[str(name)] = column.groupby(which).last().array
    for source, rows in rows_of(sources, frame, named).items():
        values = frame[source.column].to_numpy(float) if source.column in frame else np.full(len(frame), np.nan)
        columns[source.name] = day_means(sound(values[rows], usual.get(source.name), True), which[rows], len(days))
    return pd.DataFrame(columns, frame.index.to_series().groupby(which).max().to_numpy())


def is_code(values: Array) -> Array:
    return np.isin(np.abs(values), (0, *BLANK_CODES))


def sound(values: Array, usual: list[float] | None, readings: bool = False) -> Array:
    """With blanks for a logger's codes, such as 0 or -999, and for slips, where they lie far outside the usual values.

    Only a load can be told to be a slip. A reading may truly be many times the usual ones.
    """
    if usual is None:
        return values
    (low, high), sizes = usual, np.abs(values)
    far = (np.abs(values - (low + high) / 2) > 3 * (high - low)) | ((values <= -99) & (low >= 0))
    slips = ((sizes > SLIP * max(-low, high)) | (sizes < low / SLIP)) & (not readings)
    return np.where(far & (is_code(values) | slips), np.nan, values)


def day_means(values: Array, which: Array, count: int) -> Array:
    known = ~np.isnan(values)
    counts = np.bincount(which[known], minlength=count)
    return np.bincount(which[known], values[known], count) / np.where(counts, counts, np.nan)


def days_since(daily: DataFrame | Arrays, time: str, column: str) -> Array:
    """(rows,) since the column last had a value; infinite if it has had none."""
    days = day_numbers(np.asarray(daily[time]))
    return np.nan_to_num(days - carried(np.where(np.isnan(np.asarray(daily[column])), np.nan, days)), nan=np.inf)


def without_loads(daily: DataFrame | Arrays, setup: Setup) -> Array:
    """(rows,) whether the level or the air temperature is unknown, so that no reading can be judged."""
    ages = (days_since(daily, str(setup.time), setup.roles[role][0]) > most for role, most in STALE_DAYS.items())
    return np.any(list(ages), axis=0)


def after_gap(daily: DataFrame, setup: Setup) -> Array:
    """(rows,) whether the air temperature is missing for weeks of the time that the concrete remembers."""
    days = day_numbers(daily[str(setup.time)].to_numpy())
    known = days[daily[setup.roles["air_temperature"][0]].notna()]
    resumed = known[np.diff(known, prepend=-np.inf) > STALE_DAYS["air_temperature"]]
    return days - np.append(-np.inf, resumed)[np.searchsorted(resumed, days, "right")] < MEMORY_DAYS
