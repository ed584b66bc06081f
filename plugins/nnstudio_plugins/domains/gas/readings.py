"""Bad meter readings, each judged from the readings before it, so that a test sees what a dispatcher would have."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Text

if TYPE_CHECKING:
    from pandas import DataFrame

FAULTS = ("", Text("Zero or negative"), Text("Stuck on one value"), Text("Far too high"), Text("Far too low"))
LEAST_JUMP, WILD_JUMP = np.log(1.4), np.log(4)
UNUSUAL = 4  # times the error that nine days in ten stay within
FEWEST_DAYS = 14


def faults(load: Array, temperature: Array, series: Array, times: Array) -> tuple[Array, Array]:
    """(rows,) each one's place in FAULTS, and the reading that was to be expected. The rows are in time order."""
    hours = np.unique(times - times.astype("datetime64[D]"), return_inverse=True)[1]
    # Hourly readings are set against the same hour of earlier days.
    alike, run = _Table(series * (hours.max() + 1) + hours), _Table(series)
    positive = np.where(load > 0, load, np.nan)
    with np.errstate(all="ignore"):
        jump, expected = _jumps(alike.of(np.log(positive)), alike.of(temperature))
    jump, expected = alike.back(jump), np.exp(alike.back(expected))
    # A plant that is often off, or a station that also takes gas back, does read zero or less.
    idle = alike.back(_before(alike.of(np.where(np.isnan(load), np.nan, load <= 0))).rolling(365, 3).mean())
    lately = alike.back(_before(alike.of((load <= 0) * 1.0)).rolling(FEWEST_DAYS, 1).mean())
    dead = (load <= 0) & (idle < 0.1) & (lately < 1)
    stuck = run.back(_stuck(run.of(positive)))
    return np.select([dead, stuck, jump > 0, jump < 0], [1, 2, 3, 4]), expected


def _jumps(logs: DataFrame, temperature: DataFrame) -> tuple[Array, Array]:
    """(days, columns) the sign of each jump that nothing explains, or 0; and the expected logarithm."""
    usual = _before(logs).rolling(7, 3).median().ffill()
    colder = (_before(temperature).rolling(7, 3).median() - temperature).fillna(0)
    rise = (logs - usual).clip(-LEAST_JUMP * 2, LEAST_JUMP * 2)
    products, squares = (_before(each).ewm(halflife=20).mean().to_numpy() for each in (rise * colder, colder**2))
    slope, values = np.nan_to_num(products / squares), logs.to_numpy()
    expected = usual.to_numpy() + slope * colder.to_numpy()
    error = logs - expected
    limit = np.maximum(UNUSUAL * _before(error.abs()).rolling(120, FEWEST_DAYS).quantile(0.9).to_numpy(), LEAST_JUMP)
    # The first cold day of autumn adds far more than the summer's slope would say, so it gets the benefit of the doubt.
    steeper = np.maximum(2 * np.cumsum(slope, axis=0) / np.arange(1, len(slope) + 1)[:, None] - slope, 0)
    size = np.abs(error.to_numpy()) - np.maximum(np.sign(error.to_numpy()) * colder.to_numpy(), 0) * steeper
    # A second day at a new level is a new customer, or a closed one, unless the level is absurd.
    settled = (np.abs(values - _before(logs).to_numpy()) < limit / 2) & (size < WILD_JUMP)
    bad = (size > limit) & ~settled
    # Nor is it a fault if it happened at this time last year: the heating was switched on, or a festival began.
    for day, column in zip(*np.nonzero(bad[365:]), strict=True):
        then = values[max(day - 20, 0) : day + 21, column]
        bad[365 + day, column] = np.count_nonzero(np.abs(then - values[365 + day, column]) < LEAST_JUMP / 2) < 3
    # The first year has no such guide, so there a jump is cleared once the next two days have stayed at its level.
    later = np.array([logs.shift(-days) - slope * temperature.diff(-days).fillna(0) for days in (1, 2)])
    stayed = (np.abs(later - values) < np.abs(later - expected)).all(axis=0)
    bad[:365] &= ~(stayed & (size < WILD_JUMP))[:365]
    return np.where(bad, np.sign(error.to_numpy()), 0), expected


def _stuck(load: DataFrame) -> Array:
    """Repeats that would come by chance less than once in 100,000 readings, as often as this meter repeats itself."""
    same, rows = load.to_numpy() == _before(load).to_numpy(), np.arange(len(load))[:, None]
    began = np.maximum.accumulate(np.where(same, 0, rows), axis=0)
    chance = np.take_along_axis((np.cumsum(same, axis=0) + 0.2) / (rows + 1), began, axis=0)
    return np.asarray((rows - began >= 2) & (began >= FEWEST_DAYS) & (chance ** (rows - began) < 1e-5) & (chance < 0.2))


def _before(values: DataFrame) -> DataFrame:
    return values.shift(1)


class _Table:
    """Rows laid out with a column for each group, so that one call works on all groups."""

    def __init__(self, groups: Array) -> None:
        from pandas import Series

        self.place = Series(groups).groupby(groups).cumcount().to_numpy(), np.unique(groups, return_inverse=True)[1]

    def of(self, values: Array) -> DataFrame:
        from pandas import DataFrame

        table = np.full([each.max() + 1 for each in self.place], np.nan)
        table[self.place] = values
        return DataFrame(table)

    def back(self, table: DataFrame | Array) -> Array:
        return np.asarray(table)[self.place]
