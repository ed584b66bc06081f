"""The Budget tab: department by line by period."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Button, Buttons, Cell, Event, Grid, Label, Note, Response, Study, Text, View, kept, option
from nnstudio_plugins.domains.hospital.books import BUDGET, Books
from nnstudio_plugins.domains.hospital.budget import Budget, budget_of
from nnstudio_plugins.domains.hospital.decisions import SCENARIOS, Approval, Fixed, Scenario
from nnstudio_plugins.domains.hospital.ledger import Account
from nnstudio_plugins.domains.hospital.money import UNITS, Unit
from nnstudio_plugins.domains.hospital.statement import Row, by_department, by_line, departments
from nnstudio_plugins.domains.hospital.tabs import edits
from nnstudio_plugins.domains.hospital.tabs.tab import (
    DEPARTMENT,
    LINE,
    BudgetTab,
    check_open,
    growth,
    last_year_title,
    plain_cells,
    surplus_note,
    warnings,
    year_option,
)  # fmt: skip

BY_LINE = "(lines)"
EXPORT = Button(
    "budget-workbook", Text("Save workbook…"), Text("A formatted Excel workbook with live sums."), export=True
)
DRAFTING = (
    Button("lock", Text("Lock"), Text("Keep the selected cells as they are, whatever else changes."), "cells"),
    Button(
        "release", Text("Release"), Text("Unlock the selected cells, or undo their overrides if not locked."), "cells"
    ),
    Button(
        "add", Text("Add a line…"), Text("For a department or line that has no history."), ask=Text("Department / line")
    ),
    Button("approve", Text("Approve"), Text("Freeze these figures as the budget against which actuals are followed.")),
)
REOPEN = Button("reopen", Text("Reopen"), Text("Give up the approved figures, and work from the forecast again."))


class BudgetGrid(BudgetTab):
    id = BUDGET
    title = Text("Budget")
    summary = Text(
        "The forecast as a draft budget. Change what you know better, then approve it and save the workbook."
    )
    order = 1

    class Options(sdk.Options):
        year: int | None = year_option()
        scenario: Scenario = option(
            "base", Text("Scenario"), Text("As set out on the Assumptions tab."), labels=SCENARIOS
        )
        show: str | None = option(
            None, Text("Show"), Text("Which departments to show."), labels={"": Text("All departments")}
        )
        unit: Unit = option("auto", Text("Unit"), Text("In which the budget is shown and rounded."), labels=UNITS)
        fixed: list[Fixed] = kept([])
        added: dict[int, list[Account]] = kept({})
        approved: dict[int, Approval] = kept({})

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        books = Books(study)
        names = departments([*books.actual.accounts, *self.options.added.get(books.year(), [])])
        shows = [(None, Text("All departments")), (BY_LINE, Text("Totals by line")), *((name, name) for name in names)]
        coming = books.fiscal.year(books.trained) + 1
        years = [(None if year == coming and self.options.year is None else year, name) for year, name in books.years()]
        return {"year": years, "show": shows * (len(names) > 1)}

    def views(self, study: Study) -> list[View]:
        books = Books(study)
        budget = budget_of(books, books.year())
        values = {
            "year": books.fiscal.name(budget.year),
            "unit": books.money.title,
            "scenario": SCENARIOS[budget.scenario],
        }
        title = (
            Text("Approved budget for {year} · {scenario} · {unit}", **values)
            if budget.approved
            else Text("Draft budget for {year} · {unit}", **values)
        )
        names = (
            Text("Budget"),
            last_year_title(books),
            Text("{year} expected", year=books.fiscal.name(budget.year - 1)),
        )
        header = (DEPARTMENT, LINE, *names, Text("Change"), *books.fiscal.labels(budget.year))
        current = books.money.ticks(np.nansum(budget.current.amounts, axis=1))
        rows = tuple(_cells(books, budget, row, current) for row in self._rows(budget))
        reason, hint = Text("Why is this changed?"), "" if budget.approved else Text("type in a cell to override it")
        surplus = surplus_note(budget)
        return [
            *warnings(budget),
            *(note for note in surplus if note.level == "warning"),
            *_unknown_kinds(books, budget),
            Buttons((REOPEN, EXPORT) if budget.approved else (*DRAFTING, EXPORT)),
            Grid(
                title, header, rows, digits=books.money.digits, id="cells", ask=reason, hint=hint, wide=True, frozen=2
            ),
            *(note for note in surplus if note.level != "warning"),
            *[overrides(books, budget)] * bool(budget.fixed),
        ]

    def respond(self, study: Study, event: Event) -> Response:
        books = Books(study)
        budget, options = budget_of(books, books.year()), self.options
        changes: dict[str, Any]
        if event.id == "reopen":
            changes = {"approved": {year: each for year, each in options.approved.items() if year != budget.year}}
            return Response(changes)
        check_open(books, budget)
        if event.id == "approve":
            changes = {"approved": options.approved | {budget.year: edits.approval(books, budget)}}
        elif event.id == "add":
            added = [*options.added.get(budget.year, []), edits.new_account(budget, event.answer)]
            changes = {"added": options.added | {budget.year: added}, "show": added[-1].department or None}
        else:
            others = [cell for cell in options.fixed if cell.period not in books.fiscal.labels(budget.year)]
            changes = {"fixed": [*others, *edits.fixed_after(books, budget, self._rows(budget), event)]}
        # The year in hand must stay on show when retraining on later months makes another the next.
        return Response(changes | {"year": budget.year})

    def _rows(self, budget: Budget) -> list[Row]:
        show = self.options.show
        if show == BY_LINE:
            return by_line(budget.accounts, budget.kinds)
        return by_department(budget.accounts, budget.kinds, show if show in departments(budget.accounts) else None)


def overrides(books: Books, budget: Budget) -> Grid:
    money, forecast = books.money, books.money.rounded(budget.plan.amounts)
    rows = tuple(
        (
            cell.account.department, cell.account.item, cell.period, float(money.shown(forecast[at])),
            float(money.shown(budget.ticks[at])), Text("Yes") if cell.locked else "", cell.reason or "",
        )
        for at, cell in sorted(budget.fixed.items())
    )  # fmt: skip
    header = (DEPARTMENT, LINE, Text("Period"), Text("Forecast"), Text("Budget"), Text("Locked"), Text("Reason"))
    return Grid(Text("Overrides and locks"), header, rows, digits=money.digits, wide=True)


def _cells(books: Books, budget: Budget, row: Row, current: sdk.Array) -> tuple[Any, ...]:
    ticks, before = row.of(budget.ticks), row.of(current)
    year, *beside = books.money.shown(np.array([ticks.sum(), row.of(budget.last_year), before])).tolist()
    periods = books.money.shown(ticks).tolist()
    if row.account is not None and not budget.approved:
        fixed = [budget.fixed.get((row.account, k)) for k in range(len(periods))]
        periods = [
            Cell(value, "locked" if cell.locked else "edited", cell.reason or "") if cell else Cell(value, "open")
            for value, cell in zip(periods, fixed, strict=True)
        ]
        looks = {cell.look for cell in periods}
        look: Any = "locked" if looks == {"locked"} else "edited" if "edited" in looks else "open"
        year = Cell(year, look, Text("A total, or a change such as +5%, is spread over the unlocked periods."))
    cells = plain_cells(row, [year, *beside, growth(row, ticks.sum(), before), *periods])
    if row.account is not None and budget.kinds[row.account] == "memo":
        return (cells[0], Cell(row.title, "muted", Text("This line is not added to the totals.")), *cells[2:])
    return cells


def _unknown_kinds(books: Books, budget: Budget) -> list[Note]:
    lines = {account._replace(department="") for account in budget.accounts}
    unknown = sorted(line.item for line in lines if books.kind(line) is None)
    message = Text(
        "Lines that are taken as expenses, since their names do not tell: {count}, such as “{name}”. "
        "Confirm or change that on the Lines tab of Results.",
        count=len(unknown),
        name=next(iter(unknown), ""),
    )
    return [Note(message, "info")] * bool(unknown and len(lines) > 1)
