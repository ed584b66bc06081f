"""A ledger's rows, added up by series and period."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Setup, Text, UserError, names_of
from nnstudio.sdk.picking import series_numbers
from nnstudio_plugins.domains.hospital.fiscal import Fiscal
from nnstudio_plugins.domains.hospital.reading.columns import Columns, names_in

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_YEARS = 60


@dataclass(frozen=True)
class Cells:
    frame: DataFrame  # the rows that they came from
    time: str
    labels: DataFrame  # the series columns, a row for each series
    dates: Array  # (periods,) as the user dates them
    source: Array  # (series, periods) the position of each cell's last row, or -1
    values: dict[str, Array]  # (series, periods) of each column of numbers

    @property
    def months(self) -> Array:
        return self.dates.astype("datetime64[M]")

    def known(self, targets: list[str]) -> Array:
        return np.any([~np.isnan(self.values[name]) for name in targets], axis=0)

    def rows(self, targets: list[str]) -> DataFrame:
        """One for each cell that had a row, or has been given an amount."""
        from pandas import DataFrame

        series, periods = np.nonzero((self.source >= 0) | self.known(targets))
        source = self.source[series, periods]
        rows = self.frame.iloc[np.where(source < 0, self.source.max(axis=1)[series], source)]
        numbers = {name: values[series, periods] for name, values in self.values.items()}
        columns = {name: column.array for name, column in rows.items()} | {self.time: self.dates[periods]} | numbers
        return DataFrame(columns, rows.index)


def cells_of(
    frame: DataFrame, setup: Setup, fiscal: Fiscal, columns: Columns, former: Array, notes: list[str]
) -> Cells:
    """`former` is each row's department before any merger."""
    time, series = str(setup.time), list(setup.series)
    times = frame[time].to_numpy()
    periods = fiscal.periods(times)
    first, count = periods.min(), np.ptp(periods) + 1
    if count > MOST_YEARS * fiscal.per_year:
        message = Text(
            "The dates in “{name}” run from {first} to {last}. Correct the stray one.",
            name=time,
            first=times.min(),
            last=times.max(),
        )
        raise UserError(message)
    codes = series_numbers(frame, setup)
    cell, shape = codes * count + periods - first, (codes.max() + 1, count)
    numbers = frame[[name for name in names_of(frame, "number") if name not in setup.keys]].reset_index(drop=True)
    targets = [name for name in setup.targets if name in numbers]
    source = np.full(shape, -1)
    source.flat[cell] = np.arange(len(cell))
    sums = numbers.set_axis(cell)
    if sums.index.has_duplicates:
        sums = _added(frame, numbers, targets, cell, former, notes)
    table = sums.reindex(range(source.size))
    labels = frame[series].iloc[source.max(axis=1)]
    if drivers := [name for name in numbers.columns if name not in targets]:
        # A department's visits may be written beside only one of its lines.
        place = np.unique(names_in(labels, columns.department), return_inverse=True)[1][:, None] * count + np.arange(
            count
        )
        given = table[drivers].groupby(place.ravel())
        table[drivers] = table[drivers].fillna(
            given.transform("max").where(given.transform("max") == given.transform("min"))
        )
    dates = fiscal.months(first + np.arange(count)).astype(times.dtype)
    if len(np.unique(times)) == len(np.unique(periods)):
        dates[periods - first] = times
    values = {str(name): column.to_numpy(float).reshape(shape) for name, column in table.items()}
    return Cells(frame, time, labels, dates, source, values)


def _added(
    frame: DataFrame, numbers: DataFrame, targets: list[str], cell: Array, former: Array, notes: list[str]
) -> DataFrame:
    """Amounts add up. A driver that each of a department's rows repeats counts once."""
    groups = numbers.groupby([cell, former])
    repeats, copies = groups.cumcount().to_numpy() > 0, frame.assign(**{" former": former}).duplicated().to_numpy()
    values = {"count": repeats.sum(), "row": frame.index[int(repeats.argmax())] + 1}
    if repeats.any() and (repeats == copies).all() and repeats.mean() < 0.4:
        notes.append(Text("Rows that repeat another were counted once: {count}, such as row {row}.", **values))
        return groups.first().groupby(level=0).sum(min_count=1)
    if repeats.any():
        notes.append(
            Text("Rows that share a period with another were added to it: {count}, such as row {row}.", **values)
        )
    sums, highest = groups.sum(min_count=1), groups.max()
    result = highest.where(highest == groups.min(), sums)
    result[targets] = sums[targets]
    return result.groupby(level=0).sum(min_count=1)
