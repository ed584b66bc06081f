"""The Execution tab: how the year is going."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import ACTUALS, Cell, Figure, Figures, Grid, Label, Note, NotYet, Study, Text, View, option
from nnstudio_plugins.domains.hospital.books import BUDGET, EXECUTION, Books
from nnstudio_plugins.domains.hospital.budget import Budget, budget_of
from nnstudio_plugins.domains.hospital.execution import Execution, execution_of
from nnstudio_plugins.domains.hospital.statement import EXPENSE, INCOME, SURPLUS, WORKLOAD, Row, by_department, hospital
from nnstudio_plugins.domains.hospital.tabs.tab import (
    DEPARTMENT,
    LINE,
    BudgetTab,
    change,
    plain_cells,
    share,
    year_option,
)

HEADER = (
    DEPARTMENT, LINE, Text("Off by"), Text("Executed"), Text("Actual"), Text("Budget to date"), Text("Variance"),
    Text("From volume"), Text("From rate"), Text("Budget"), Text("Year-end forecast"), Text("Volume is"),
)  # fmt: skip


class ExecutionTab(BudgetTab):
    id = EXECUTION
    title = Text("Execution")
    summary = Text("This year's actuals against the budget, with the lines that are far off.")
    order = 4
    slots = (ACTUALS,)

    class Options(sdk.Options):
        year: int | None = year_option()
        limit: float = option(
            10,
            Text("Flag beyond (%)"),
            Text("Flag a line whose actuals are this far from its budget to date."),
            gt=0,
            le=1000,
        )
        driver: str | None = option(
            None,
            Text("Volume"),
            Text("The driver by which a variance is split into volume and rate."),
            labels={"": Text("Each line's own")},
        )

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        books = Books(study)
        years = [(year, name) for year, name in books.years() if books.fiscal.first(year) <= books.latest]
        drivers = [(None, Text("Each line's own")), *((name, name) for name in books.drivers)]
        return {"year": [(None, Text("Automatic")), *years], "driver": drivers * bool(books.drivers)}

    def views(self, study: Study) -> list[View]:
        books = Books(study)
        year = self._year(books)
        name = books.fiscal.name(year)
        if books.latest < books.fiscal.first(year):
            raise NotYet(
                Text("There are no actuals for {year} yet. Load them here, laid out like the history.", year=name)
            )
        budget = budget_of(books, year)
        done, notes = execution_of(books, budget, self.options.driver), []
        if not budget.approved:
            notes.append(
                Note(Text("The budget for {year} is still a draft. Approve it on the Budget tab.", year=name), "info")
            )
        if (missing := np.count_nonzero((done.missing > 0) & (done.budget != 0))) > 0:
            message = Text(
                "Lines that lack an actual for some period: {count}. They are compared on the periods that they have.",
                count=missing,
            )
            notes.append(Note(message, "warning"))
        rows = by_department(budget.accounts, budget.kinds)
        flagged = [row for row in rows if row.account is not None and self._flag(budget, done, row)]
        flagged.sort(key=lambda row: -abs(row.of(done.variance)))
        title = Text("Flagged lines: {count} · {unit}", count=len(flagged), unit=books.money.title)
        first = self._grid(books, budget, done, title, flagged) if flagged else Note(Text("No line is flagged."))
        return [_figures(books, budget, done), first, self.statement(books, budget, done), *notes]

    def statement(self, books: Books, budget: Budget, done: Execution) -> Grid:
        period = books.fiscal.labels(budget.year)[done.periods - 1]
        title = Text("Execution up to {period} · {unit}", period=period, unit=books.money.title)
        return self._grid(books, budget, done, title, by_department(budget.accounts, budget.kinds))

    def _year(self, books: Books) -> int:
        """Unless chosen: the latest approved year that has begun, or else the one being budgeted."""
        if self.options.year in dict(books.years()):
            return int(self.options.year)
        begun = [
            year for year in books.study.analysis(BUDGET).options.approved if books.fiscal.first(year) <= books.latest
        ]
        budgeted = books.year()
        return max([*begun, *[budgeted] * (books.fiscal.first(budgeted) <= books.latest)], default=budgeted)

    def _flag(self, budget: Budget, done: Execution, row: Row) -> Any:
        """“alarm” if it is off in the way that lowers the surplus, “watch” if in the other."""
        variance, kind = row.of(done.variance), budget.kinds[row.plus[0]]
        if kind == "memo" or abs(variance) <= self.options.limit / 100 * abs(row.of(done.to_date)):
            return ""
        return "alarm" if (variance < 0) == (kind == "income") else "watch"

    def _grid(self, books: Books, budget: Budget, done: Execution, title: Label, rows: list[Row]) -> Grid:
        table = np.column_stack(
            [done.actual, done.to_date, done.variance, done.volume, done.rate, done.budget, done.year_end]
        )
        cells = []
        for row in rows:
            ticks, flag = row.of(table), self._flag(budget, done, row)
            off = change(ticks[0], ticks[1]) if ticks[1] or not ticks[0] else Text("No budget")
            executed = "" if row.minus else share(ticks[0], ticks[5])
            driver = "" if row.account is None else done.drivers[row.account]
            cells.append(
                plain_cells(
                    row, [Cell(off, flag) if flag else off, executed, *books.money.shown(ticks).tolist(), driver]
                )
            )
        return Grid(title, HEADER, tuple(cells), digits=books.money.digits, wide=True, frozen=2)


def _figures(books: Books, budget: Budget, done: Execution) -> Figures:
    figures, money = [], books.money
    titles = {INCOME: Text("Income executed"), EXPENSE: Text("Expense executed"), WORKLOAD: Text("Workload done")}
    for row in hospital(budget.kinds):
        whole = row.of(done.budget)
        if row.title != SURPLUS:
            name = Text("{title} (plan {planned})", title=titles[row.title], planned=share(row.of(done.to_date), whole))
            tip = Text("Actuals so far, as a share of the year's budget.")
            figures.append(Figure(name, share(row.of(done.actual), whole), tip))
    titles = {
        SURPLUS: Text("Year-end surplus"),
        INCOME: Text("Year-end income"),
        EXPENSE: Text("Year-end expense"),
        WORKLOAD: Text("Year-end workload"),
    }
    for row in hospital(budget.kinds)[-1:]:
        amounts = money.shown(np.array([row.of(done.year_end), row.of(done.budget)]))
        size, unit = money.for_plot(np.abs(amounts).max())
        expected, planned = (f"{amount:,.{money.digits if size == 1 else 1}f}" for amount in amounts / size)
        name = Text("{title} (budget {budget}) · {unit}", title=titles[row.title], budget=planned, unit=unit)
        figures.append(Figure(name, expected, Text("Actuals so far, and a new forecast for the rest of the year.")))
    return Figures(tuple(figures))
