"""Year-to-date (累计) figures."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array

SURE, DOUBTFUL = 0.8, 0.25  # shares of the series


@dataclass(frozen=True)
class Evidence:
    share: float  # of the series that rise through each year and then fall back
    restart: int | None  # the period of the year at which they do, if they were seen to


def evidence(values: Array, phases: Array, per_year: int) -> Evidence:
    """`values` is (series, periods), and `phases` each period's place in the year."""
    with np.errstate(all="ignore"):
        ratios = np.where(values[:, :-1] != 0, values[:, 1:] / values[:, :-1], np.nan)
    ratios, phases = ratios[np.count_nonzero(~np.isnan(ratios), axis=1) >= 3], phases[1:]
    if per_year < 4 or not len(ratios):
        return Evidence(0, None)

    def most(holds: Array, where: Array, share: float) -> Array:
        """True also for a series that was never seen there."""
        return (holds & where).sum(axis=1) >= share * (~np.isnan(ratios) & where).sum(axis=1)

    best = Evidence(0, None)
    for restart in range(per_year):
        since = (phases - restart) % per_year
        # Equal amounts would make the ratio 1 + 1 / since.
        grows = most(ratios > 1 + 0.4 / np.maximum(since, 1), since > 0, 0.7)
        looks = grows & most(ratios >= 1, since > 0, 0.85) & most(ratios < 0.6, since == 0, 1)
        if looks.mean() > best.share:
            best = Evidence(float(looks.mean()), restart if (since == 0).any() else None)
    return best


def by_period(values: Array, restarts: Array, nil: Array) -> tuple[Array, Array]:
    """Each period's own amount, from (series, periods) running totals. `nil` marks where nothing was booked.

    After a period that is unknown, the next is unknown too. Their sum is known, so the second result spreads it evenly.
    """
    own, spread = values.copy(), values.copy()
    before, periods_since = np.full(len(values), np.nan), np.zeros(len(values), int)
    unopened = np.cumsum(~np.isnan(values), axis=1) == 0
    for period, restart in enumerate(restarts):
        before, periods_since = np.where(restart, 0, before), np.where(restart, 0, periods_since) + 1
        now = np.where(nil[:, period] & (periods_since == 1), before, values[:, period])
        spread[:, period] = (now - before) / periods_since
        own[:, period] = np.where(periods_since == 1, spread[:, period], np.nan)
        for row in np.flatnonzero((periods_since > 1) & ~np.isnan(spread[:, period])):
            spread[row, period + 1 - periods_since[row] : period] = spread[row, period]
        # A series that opens while the others are being reported starts from nothing.
        waiting = unopened[:, period] & ~unopened[:, period].all()
        before = np.where(np.isnan(now), before, now)
        periods_since[waiting | ~np.isnan(now)] = 0
    return own.round(9), spread.round(9)
