"""The budget as an Excel workbook whose totals are formulas."""

from pathlib import Path
from typing import Any

import numpy as np

from nnstudio.sdk import Cell, Exporter, Grid, Label, Study, Text
from nnstudio.sdk.formats import write_text
from nnstudio.sdk.text import translate
from nnstudio_plugins.domains.hospital.books import DOMAIN, EXECUTION, Books
from nnstudio_plugins.domains.hospital.budget import Budget, approved_outcomes, budget_of, outcomes_of
from nnstudio_plugins.domains.hospital.decisions import SCENARIOS
from nnstudio_plugins.domains.hospital.execution import execution_of
from nnstudio_plugins.domains.hospital.statement import Row, by_department, by_line, departments
from nnstudio_plugins.domains.hospital.tabs.assumptions import scenario_grid
from nnstudio_plugins.domains.hospital.tabs.grid import overrides
from nnstudio_plugins.domains.hospital.tabs.pay import pay_grids
from nnstudio_plugins.domains.hospital.tabs.tab import DEPARTMENT, LINE, last_year_title
from nnstudio_plugins.domains.hospital.words import EXPENSES, KINDS

TOP, YEAR, LAST_YEAR, CURRENT, CHANGE, FIRST_PERIOD = 2, 3, 4, 5, 6, 7  # the first row of figures, and columns
TOTAL = {"bold": True, "bg_color": "#EEF2F7", "top": 1, "top_color": "#B8C2CF"}
LOOKS: dict[str, dict[str, Any]] = {
    "total": TOTAL, "edited": {"font_color": "#1F4FBF", "bg_color": "#FFF8DC"}, "locked": {"bg_color": "#E3E3E3"},
    "alarm": {"bg_color": "#F8D7DA"}, "watch": {"bg_color": "#FFE9B3"}, "title": {"bold": True, "font_size": 13},
    "header": {"bold": True, "font_color": "white", "bg_color": "#2F4B6E", "align": "center", "text_wrap": True},
}  # fmt: skip


class Workbook(Exporter):
    id = "budget-workbook"
    title = Text("Budget workbook")
    summary = Text("The budget with live sums, and its overrides, scenarios, pay and execution.")
    suffix = ".xlsx"
    domains = (DOMAIN,)
    order = 1

    def refusal(self, study: Study) -> Label | None:
        return None if study.clock else Text("A budget needs a forecast. Train with the task Forecasting.")

    def export(self, study: Study, path: Path) -> None:
        import xlsxwriter

        books = Books(study)
        budget = budget_of(books, books.year())
        outcomes = approved_outcomes(books, budget) if budget.approved else outcomes_of(books, budget)
        sheets = {
            Text("Overrides"): [overrides(books, budget)] * bool(budget.fixed),
            Text("Scenarios"): [scenario_grid(books, budget, outcomes)],
            Text("Pay"): pay_grids(books, budget),
        }
        if books.latest >= budget.plan.first:
            tab = study.analysis(EXECUTION)
            sheets[Text("Execution")] = [tab.statement(books, budget, execution_of(books, budget, tab.options.driver))]
        with path.open("wb") as file, xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            writer = _Writer(book, books, budget)
            writer.statements()
            for name, grids in sheets.items():
                if grids:
                    writer.grids(name, grids)


class _Writer:
    def __init__(self, book: Any, books: Books, budget: Budget) -> None:
        self.book, self.books, self.budget, self.money = book, books, budget, books.money
        number = f"{0:#,.{self.money.digits}f}".rstrip(".").replace("0", "#,##0", 1)
        self.styles = {look: book.add_format({"num_format": number} | LOOKS.get(look, {})) for look in ("", *LOOKS)}
        self.shares = {
            total: book.add_format({"num_format": "+0.0%;-0.0%;0.0%"} | (TOTAL if total else {}))
            for total in (False, True)
        }

    def statements(self) -> None:
        """Every total adds up the lines themselves, which it knows by their kind."""
        accounts, kinds = self.budget.accounts, self.budget.kinds
        rows = by_department(accounts, kinds)
        places = {row.account: TOP + index + 1 for index, row in enumerate(rows) if row.account is not None}
        name = translate(Text("Budget"))
        self._statement(name, rows, places, "")
        if len(departments(accounts)) > 1:
            self._statement(translate(Text("By line")), by_line(accounts, kinds), places, f"'{name}'!")

    def grids(self, name: Label, grids: list[Grid]) -> None:
        sheet, top = self._sheet(translate(name)), 0
        for grid in grids:
            self._heading(sheet, top, grid.title, grid.header)
            for index, row in enumerate(grid.rows, top + TOP):
                for column, each in enumerate(row):
                    cell = each if isinstance(each, Cell) else Cell(each)
                    style = self.styles.get(cell.look, self.styles[""])
                    if isinstance(cell.value, str):
                        write_text(sheet, index, column, translate(cell.value), style)
                    else:
                        sheet.write_number(index, column, cell.value, style)
            top += TOP + len(grid.rows) + 1

    def _statement(self, name: str, rows: list[Row], places: dict[int, int], source: str) -> None:
        from xlsxwriter.utility import xl_col_to_name as letter

        books, budget, money, sheet = self.books, self.budget, self.money, self._sheet(name)
        labels, year = books.fiscal.labels(budget.year), books.fiscal.name(budget.year)
        values = {"year": year, "unit": money.title, "scenario": SCENARIOS[budget.scenario]}
        title = (
            Text("Approved budget for {year} · {scenario} · {unit}", **values)
            if budget.approved
            else Text("Draft budget for {year} · {scenario} · {unit}", **values)
        )
        before = Text("{year} expected", year=books.fiscal.name(budget.year - 1))
        self._heading(
            sheet,
            0,
            title,
            (DEPARTMENT, LINE, Text("Kind"), Text("Budget"), last_year_title(books), before, Text("Change"), *labels),
        )
        sheet.freeze_panes(TOP, 2)
        sheet.repeat_rows(0, 1)
        current = money.ticks(np.nansum(budget.current.amounts, axis=1))
        table = np.column_stack([budget.last_year, current, budget.ticks])
        columns = [LAST_YEAR, CURRENT, *range(FIRST_PERIOD, FIRST_PERIOD + len(labels))]
        for index, row in enumerate(rows, TOP):
            style, ticks, n = self.styles["total" if row.total else ""], row.of(table), index + 1
            kind = "" if row.total else self._side(row.plus[0])
            for column, text in enumerate((translate(row.department), translate(row.title), kind)):
                write_text(sheet, index, column, text, style)
            formula = "" if row.account is not None else self._sum(row, places, source)
            for column, value in zip(columns, money.shown(ticks).tolist(), strict=True):
                if formula:
                    sheet.write_formula(
                        index, column, self._rounded(formula.replace("@", letter(column))), style, value
                    )
                else:
                    cell = budget.fixed.get((row.plus[0], column - FIRST_PERIOD))
                    sheet.write_number(
                        index, column, value, self.styles["locked" if cell.locked else "edited"] if cell else style
                    )
            total, old = int(ticks[2:].sum()), int(ticks[1])
            across = f"SUM({letter(FIRST_PERIOD)}{n}:{letter(columns[-1])}{n})"
            sheet.write_formula(index, YEAR, self._rounded(across), style, float(money.shown(total)))
            now, then = f"{letter(YEAR)}{n}", f"{letter(CURRENT)}{n}"
            if row.minus:
                write_text(sheet, index, CHANGE, "", style)
                continue
            growth = f'=IF({then}=0,"",({now}-{then})/ABS({then}))'
            sheet.write_formula(index, CHANGE, growth, self.shares[row.total], (total - old) / abs(old) if old else "")

    def _sum(self, row: Row, places: dict[int, int], source: str) -> str:
        """With @ for the column."""

        def part(members: list[int]) -> str:
            first, last = (pick(places[k] for k in members) for pick in (min, max))
            kinds, figures = (f"{source}{column}{first}:{column}{last}" for column in ("$C", "@"))
            if row.total:
                return f'SUMIF({kinds},"{self._side(members[0])}",{figures})'
            # Not SUMIF, to which * or > in a line's name would be a pattern.
            names, own = f"{source}$B{first}:$B{last}", places[members[0]]
            return f"SUMPRODUCT(EXACT({names},{source}$B{own})*({kinds}={source}$C{own}),{figures})"

        return "-".join(part(members) for members in (row.plus, row.minus) if members)

    def _side(self, account: int) -> str:
        kind = self.budget.kinds[account]
        return translate(KINDS["expense" if kind in EXPENSES and not self.books.counts else kind])

    def _rounded(self, formula: str) -> str:
        return f"=ROUND({formula},{self.money.digits})"

    def _sheet(self, name: str) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.set_column(0, 1, 22)
        sheet.set_column(2, 20, 14)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def _heading(self, sheet: Any, top: int, title: Label, header: tuple[Label, ...]) -> None:
        write_text(sheet, top, 0, translate(title), self.styles["title"])
        sheet.set_row(top + 1, 30)
        for column, text in enumerate(header):
            write_text(sheet, top + 1, column, translate(text), self.styles["header"])
