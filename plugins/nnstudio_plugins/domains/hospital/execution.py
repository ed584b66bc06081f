"""Actuals against the budget, and where the year will end."""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array
from nnstudio_plugins.domains.hospital.books import Books
from nnstudio_plugins.domains.hospital.budget import Budget


@dataclass(frozen=True)
class Execution:
    """Its arrays are (accounts,), and amounts are in ticks."""

    periods: int  # of the year that have passed
    budget: Array
    to_date: Array  # the budget of the periods for which the account has an actual
    actual: Array
    volume: Array  # the part of the variance that comes from more or less work, at the budgeted rate
    year_end: Array
    drivers: list[str]  # by which each one's volume is measured; empty if by none
    missing: Array  # how many of the periods have no actual

    @property
    def variance(self) -> Array:
        return self.actual - self.to_date

    @property
    def rate(self) -> Array:
        """The rest of the variance."""
        return self.variance - self.volume


def execution_of(books: Books, budget: Budget, driver: str | None) -> Execution:
    first, count, money = budget.plan.first, books.fiscal.per_year, books.money
    actual = books.actual.part(budget.accounts, first, count)
    passed, booked = min(books.latest + 1 - first, count), ~np.isnan(actual.amounts)
    ticks, drivers = money.rounded(actual.amounts), _drivers(books, budget, driver)
    volume = np.zeros(len(ticks))
    for name in set(drivers) - {""}:
        planned, came = budget.plan.drivers[name], actual.drivers[name]
        known = booked & (planned > 0) & ~np.isnan(came) & (np.array(drivers) == name)[:, None]
        volume += (budget.ticks * (np.divide(came, planned, where=known, out=np.ones_like(came)) - 1)).sum(axis=1)

    rest = budget.ticks * money.tick  # for what has no history to go on from, or no actual
    if passed < count:
        ahead = books.forecast(books.latest, budget.year).part(budget.accounts, first, count).amounts
        # An override stands for something that the history cannot know.
        for at, cell in budget.fixed.items():
            ahead[at] = np.nan if cell.reason is not None else ahead[at]
        rest = np.where(np.isnan(ahead), rest, ahead)
    return Execution(
        passed,
        budget.ticks.sum(axis=1),
        (budget.ticks * booked).sum(axis=1),
        ticks.sum(axis=1),
        np.rint(volume).astype(np.int64),
        ticks.sum(axis=1) + money.ticks((rest * ~booked).sum(axis=1)),
        drivers,
        passed - booked.sum(axis=1),
    )


def _drivers(books: Books, budget: Budget, chosen: str | None) -> list[str]:
    """For each account, the driver to which its amount has kept the steadiest ratio in the years before."""
    names = [name for name in books.drivers if name in budget.plan.drivers]
    if chosen in names or not names:
        return [chosen if chosen in names else ""] * len(budget.accounts)
    year = books.fiscal.per_year
    past = books.actual.part(budget.accounts, budget.plan.first - 4 * year, 4 * year)
    with np.errstate(all="ignore"):
        ratios = np.log([past.amounts / each for each in (np.ones(1), *(past.drivers[name] for name in names))])
        changes = np.abs(np.diff(ratios))
        counted = np.isfinite(changes)
        # Capped, so that a bonus or a slip does not decide it.
        scatter = np.minimum(changes, 0.3).sum(axis=2, where=counted) / counted.sum(axis=2)
    scatter = np.nan_to_num(scatter, nan=np.inf)
    scatter[0] *= 1.1  # with little to choose, a split says more than none
    found = np.array(["", *names], object)[scatter.argmin(axis=0)]
    if (staff := books.study.setup.column("staff")) in names:
        found[budget.kinds == "base"] = staff
    return list(found)
