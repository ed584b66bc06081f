"""What typing in the budget grid, and its buttons, change."""

import re

import numpy as np

from nnstudio.sdk import Entry, Event, Text, UserError
from nnstudio_plugins.domains.hospital.books import Books
from nnstudio_plugins.domains.hospital.budget import Budget, outcomes_of
from nnstudio_plugins.domains.hospital.decisions import Approval, Fixed
from nnstudio_plugins.domains.hospital.ledger import Account
from nnstudio_plugins.domains.hospital.money import Money, apportioned
from nnstudio_plugins.domains.hospital.statement import Row

YEAR_COLUMN, FIRST_PERIOD_COLUMN = 2, 6
MOST_TICKS = 1e14  # beyond which a spreadsheet no longer adds exactly


def typed_amount(entry: Entry, before: float, money: Money | None) -> float | None:
    """A number, or a change such as +5% from `before`; None for an emptied cell. Money is in the ledger's unit."""
    if (number := entry.number()) is None:
        return None
    plain = money.typed(number) if money else number
    amount = before * (1 + number) if entry.text.endswith(("%", "％")) else plain
    if not abs(amount) < MOST_TICKS * (money.tick if money else 1):
        raise UserError(Text("“{text}” cannot be used here. Type a smaller, plain number.", text=entry.text))
    return amount


def fixed_after(books: Books, budget: Budget, rows: list[Row], event: Event) -> list[Fixed]:
    """The year's fixed cells. A name, a year's total or a subtotal stands for all the cells in it."""
    fixed, labels, money = dict(budget.fixed), books.fiscal.labels(budget.year), books.money
    if not event.cells:
        raise UserError(Text("Select some cells of the budget first."))

    def fix(at: tuple[int, int], ticks: int, reason: str | None, locked: bool = False) -> None:
        account, period = budget.accounts[at[0]], labels[at[1]]
        fixed[at] = Fixed(account=account, period=period, amount=ticks * money.tick, reason=reason, locked=locked)

    def cells_of(entry: Entry) -> list[tuple[int, int]]:
        row, period = rows[entry.row], entry.column - FIRST_PERIOD_COLUMN
        return [(k, p) for k in (*row.plus, *row.minus) for p in ([period] if period >= 0 else range(len(labels)))]

    if event.id in ("lock", "release"):
        for at in {at for entry in event.cells for at in cells_of(entry)}:
            cell = fixed.pop(at, None)
            if event.id == "lock" or (cell and cell.locked and cell.reason is not None):
                fix(at, int(budget.ticks[at]), cell.reason if cell else None, event.id == "lock")
        return list(fixed.values())
    # Totals first, so that periods that were pasted beside them have the last word.
    for entry in sorted(event.cells, key=lambda entry: entry.column):
        if rows[entry.row].account is None or entry.column not in (YEAR_COLUMN, *range(FIRST_PERIOD_COLUMN, 99)):
            raise UserError(Text("Type in a line's own cells. To limit a total, set a cap on the Assumptions tab."))
        cells = cells_of(entry)
        free = [at for at in cells if not (at in fixed and fixed[at].locked)]
        if not free:
            raise UserError(Text("This cell is locked. Release it first."))
        whole, ticks = sum(int(budget.ticks[at]) for at in cells), np.array([budget.ticks[at] for at in free])
        if (amount := typed_amount(entry, whole * money.tick, money)) is None:
            for at in free:
                fixed.pop(at, None)
            continue
        left = int(money.ticks(amount)) - (whole - int(ticks.sum()))
        if left < 0 <= amount:
            message = Text(
                "The locked periods of this line already come to {amount}.", amount=money.text(whole - ticks.sum())
            )
            raise UserError(message)
        for at, part in zip(free, apportioned(left, ticks).tolist(), strict=True):
            fix(at, part, event.answer.strip())
    return list(fixed.values())


def new_account(budget: Budget, answer: str) -> Account:
    department, line = (["", *(part.strip() for part in re.split("[/／]", answer, maxsplit=1))])[-2:]
    if not line or (not department and any(account.department for account in budget.accounts)):
        raise UserError(
            Text("Give the department and the line with a slash between them, as in “Day surgery / Drugs”.")
        )
    like = next((each for each in budget.accounts if line in (each.line, each.item)), Account("", line))
    if (account := like._replace(department=department)) in budget.accounts:
        raise UserError(Text("The budget already has “{name}”.", name=answer.strip()))
    return account


def approval(books: Books, budget: Budget) -> Approval:
    drivers = {name: np.nan_to_num(values).round(4).tolist() for name, values in budget.plan.drivers.items()}
    amounts, uncapped = ((each * books.money.tick).tolist() for each in (budget.ticks, budget.uncapped))
    sources = {"forecast": budget.plan.amounts.tolist(), "uncapped": uncapped, "outcomes": outcomes_of(books, budget)}
    return Approval.model_validate(
        {"scenario": budget.scenario, "accounts": budget.accounts, "amounts": amounts, "drivers": drivers} | sources
    )
