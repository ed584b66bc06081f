"""Last periods that were exported before they were fully booked, such as one month of a quarter, or booked at all."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Setup, Text, names_of

if TYPE_CHECKING:
    from pandas import DataFrame

LOW = 0.75  # two months of a quarter are below it
MOST_SEASON = 1.15  # a period that was higher than this last year may have had a windfall
FEWEST_PERIODS = 4


def partly_booked(amounts: Array, per_year: int) -> tuple[int, float] | None:
    """The last period of `amounts` (series, periods) and its share of the usual, if most series fall far short there.

    A fall that began earlier is a new level, and one that this ledger often has is chance.
    """
    from pandas import DataFrame

    sizes = DataFrame(np.abs(amounts).T)
    level = sizes.shift(1).rolling(max(per_year, 2), 2).median()
    usual = level * (sizes / level).shift(per_year).clip(upper=MOST_SEASON).fillna(1)
    shares = (sizes / usual.where(usual > 0)).dropna(how="all").median(axis=1)
    if len(shares) < FEWEST_PERIODS or shares.index[-1] != sizes.dropna(how="all").index[-1]:
        return None
    *earlier, last = shares.tolist()
    if last < min(LOW, np.quantile(earlier, 0.1) ** 3) and earlier[-1] >= LOW:
        return int(shares.index[-1]), last
    return None


def first_unbooked(frame: DataFrame, setup: Setup) -> np.datetime64 | None:
    """A sheet for the whole year shows 0 in the periods that are still to come."""
    amounts = frame[[name for name in names_of(frame, "number") if name in setup.targets]]
    times = frame[str(setup.time)]
    given, booked = times[amounts.notna().any(axis=1)], times[amounts.abs().gt(0).any(axis=1)]
    months, busy = (np.unique(each.dropna().to_numpy().astype("datetime64[M]")) for each in (given, booked))
    idle = np.setdiff1d(months, busy)
    if not len(busy) or len(idle := idle[idle > busy[0]]) < 2 or idle[0] < busy[-1]:
        return None  # one is judged as partly booked, and a ledger that had such periods before may have them now
    return np.datetime64(idle[0])


def without_zeros(frame: DataFrame, setup: Setup, month: np.datetime64) -> DataFrame:
    """From this month on. Drivers other than 0 are plans."""
    numbers = frame[[name for name in names_of(frame, "number") if name not in setup.keys]]
    later = frame[str(setup.time)] >= month
    return frame.assign(**{str(name): column.mask(later & (column == 0)) for name, column in numbers.items()})


def unbooked_note(month: np.datetime64) -> str:
    return Text(
        "Every amount from {month} on is 0, so those periods are taken as not booked yet. "
        "If they are final, turn on “Last period is complete”.",
        month=str(month),
    )
