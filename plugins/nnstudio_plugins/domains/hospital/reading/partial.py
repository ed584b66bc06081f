"""A last period that was exported before it was fully booked, such as one month of a quarter."""

import numpy as np

from nnstudio.sdk import Array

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
