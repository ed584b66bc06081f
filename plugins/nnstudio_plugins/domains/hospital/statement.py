"""The rows of a budget as it is laid out: lines, subtotals and surplus."""

from dataclasses import dataclass, field

import numpy as np

from nnstudio.sdk import Array, Label, Text
from nnstudio_plugins.domains.hospital.budget import HOSPITAL
from nnstudio_plugins.domains.hospital.ledger import Account
from nnstudio_plugins.domains.hospital.words import EXPENSES

INCOME: Label = Text("Total income")
EXPENSE: Label = Text("Total expense")
WORKLOAD: Label = Text("Total workload")
SURPLUS: Label = Text("Surplus")


@dataclass(frozen=True)
class Row:
    department: Label
    title: Label
    plus: list[int]  # accounts
    minus: list[int] = field(default_factory=list)
    total: bool = False
    account: int | None = None  # if it is just this one

    def of(self, values: Array) -> Array:
        """From (accounts, ...)."""
        if self.account is not None:
            return np.array(values[self.account])[()]
        return values[self.plus].sum(axis=0) - values[self.minus].sum(axis=0)


def totals(kinds: Array, members: list[int], department: Label = HOSPITAL) -> list[Row]:
    """Income, expense and surplus, as far as there are any."""
    income, expense = ([k for k in members if kinds[k] in side] for side in (("income",), EXPENSES))
    sides = ((INCOME, income), (WORKLOAD if "workload" in kinds else EXPENSE, expense))
    rows = [Row(department, title, side, total=True) for title, side in sides if side]
    return rows + [Row(department, SURPLUS, income, expense, total=True)] * (len(rows) == 2)


def hospital(kinds: Array) -> list[Row]:
    return totals(kinds, list(range(len(kinds))))


def departments(accounts: list[Account]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for row, account in enumerate(accounts):
        found.setdefault(account.department, []).append(row)
    return found


def by_department(accounts: list[Account], kinds: Array, only: str | None = None) -> list[Row]:
    """The hospital's totals, then each department's lines with each subtotal under its own."""
    rows, groups = hospital(kinds), departments(accounts)
    for department, members in groups.items():
        if only not in (None, department):
            continue
        sums = totals(kinds, members, department) if len(groups) > 1 and len(members) > 1 else []
        for side, titles in ((("income",), [INCOME]), (EXPENSES, [EXPENSE, WORKLOAD, SURPLUS]), (("memo",), [])):
            rows += [Row(department, accounts[k].item, [k], account=k) for k in members if kinds[k] in side]
            rows += [row for row in sums if row.title in titles]
    return rows


def by_line(accounts: list[Account], kinds: Array) -> list[Row]:
    """The hospital's totals, then each line over all the departments."""
    lines: dict[tuple[str, str], list[int]] = {}
    for row in np.argsort((kinds != "income").astype(int) + (kinds == "memo"), kind="stable").tolist():
        lines.setdefault((accounts[row].item, kinds[row]), []).append(row)
    return hospital(kinds) + [Row(HOSPITAL, line, members) for (line, _), members in lines.items()]
