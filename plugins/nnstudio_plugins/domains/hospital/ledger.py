"""Amounts and drivers, with a row for each department and line and a column for each period."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nnstudio.sdk import Array
from nnstudio.sdk.forecaster import bridged, neighbours


class Account(NamedTuple):
    department: str
    line: str
    side: str = ""  # as the ledger says it, if it does

    @property
    def item(self) -> str:
        """The same in every department."""
        return f"{self.line} ({self.side})" if self.side else self.line


@dataclass(frozen=True)
class Ledger:
    accounts: list[Account]
    first: int  # period
    amounts: Array  # (accounts, periods) in the ledger's unit; NaN where unknown
    drivers: dict[str, Array]  # likewise

    def part(self, accounts: list[Account], first: int, count: int) -> Ledger:
        """Blank for the accounts and periods that it does not have."""
        place = {account: row for row, account in enumerate(self.accounts)}
        rows, columns = np.array([place.get(each, -1) for each in accounts], int), first - self.first + np.arange(count)
        columns = np.where((columns >= 0) & (columns < self.amounts.shape[1]), columns, -1)

        def taken(values: Array) -> Array:
            return np.pad(values, ((0, 1), (0, 1)), constant_values=np.nan)[np.ix_(rows, columns)]

        return Ledger(accounts, first, taken(self.amounts), {name: taken(each) for name, each in self.drivers.items()})

    def bridged(self) -> Ledger:
        """With a straight line across each gap, but still blank before an account's first amount and after its last."""
        before, after = neighbours(self.amounts)
        inside = (before >= 0) & (after < self.amounts.shape[1])
        return replace(self, amounts=np.where(inside, bridged(self.amounts), np.nan))

    def filled_from(self, other: Ledger) -> Ledger:
        other = other.part(self.accounts, self.first, self.amounts.shape[1])
        drivers = {
            name: np.where(np.isnan(own), other.drivers.get(name, own), own) for name, own in self.drivers.items()
        }
        return replace(self, amounts=np.where(np.isnan(self.amounts), other.amounts, self.amounts), drivers=drivers)
