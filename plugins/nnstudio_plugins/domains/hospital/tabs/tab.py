"""What the tabs share."""

from typing import Any, ClassVar, Literal

import numpy as np

from nnstudio.sdk import Analysis, Array, Cell, Note, Text, UserError, option, percent
from nnstudio_plugins.domains.hospital.books import DOMAIN, Books
from nnstudio_plugins.domains.hospital.budget import Budget
from nnstudio_plugins.domains.hospital.statement import Row, hospital

DEPARTMENT, LINE = Text("Department"), Text("Line")
LIKELY_SURPLUS = 0.25  # of income, at most


class BudgetTab(Analysis):
    tasks = ("forecasting",)
    domains = (DOMAIN,)
    page: ClassVar[Literal["results", "use"]] = "use"


def year_option() -> Any:
    return option(None, Text("Year"), Text("The fiscal year to show."), labels={"": Text("Automatic")})


def last_year_title(books: Books) -> str:
    return Text("Last year {growth}%", growth=f"{books.study.setup.domain['growth']:+g}")


def change(new: Array | float, old: Array | float) -> str:
    return f"{np.divide(new - old, np.abs(old)):+z.1%}" if old else "–"


def growth(row: Row, new: Array, old: Array) -> str:
    """None for a surplus, which may be near zero."""
    return "" if row.minus else change(new, old)


def share(part: Array | float, whole: Array | float) -> str:
    return percent(float(np.divide(part, whole))) if whole else "–"


def plain_cells(row: Row, values: list[Any]) -> tuple[Any, ...]:
    """Its names and these values, none of which can be typed in."""
    cells = (row.department, row.title, *values)
    return tuple(Cell(each, "total") if row.total and not isinstance(each, Cell) else each for each in cells)


def warnings(budget: Budget) -> list[Note]:
    return [Note(text, "warning") for text in budget.warnings]


def surplus_note(budget: Budget) -> list[Note]:
    """What the surplus is made of. One that is too good to be true usually comes of gross charges."""
    rows = hospital(budget.kinds)
    if not rows or not (surplus := rows[-1]).minus:
        return []
    sides = {"incomes": surplus.plus, "expenses": surplus.minus}
    counts = {side: len({budget.accounts[k].item for k in members}) for side, members in sides.items()}
    income, left = (row.of(budget.ticks).sum() for row in (rows[0], surplus))
    if not 0 < LIKELY_SURPLUS * income < left:
        return [
            Note(
                Text(
                    "The surplus is the income lines as booked ({incomes}) less the expense lines ({expenses}).",
                    **counts,
                )
            )
        ]
    message = Text(
        "The surplus, {share} of income, is the income lines as booked ({incomes}) less the expense lines "
        "({expenses}). If income is gross, make its deductions amounts too.",
        share=percent(left / income, 0),
        **counts,
    )
    return [Note(message, "warning")]


def check_open(books: Books, budget: Budget) -> None:
    if budget.approved:
        year = books.fiscal.name(budget.year)
        raise UserError(Text("The budget for {year} is approved. Reopen it on the Budget tab to change it.", year=year))
