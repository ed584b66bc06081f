"""The Assumptions tab: the three scenarios, and caps from the top."""

from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Cell, Event, Grid, Input, Note, Response, Study, Text, UserError, View, kept
from nnstudio.sdk.scenarios import Change, typed_change
from nnstudio_plugins.domains.hospital.books import ASSUMPTIONS, LAST_YEAR_MODEL, Books
from nnstudio_plugins.domains.hospital.budget import (
    ALL_EXPENSE,
    ALL_INCOME,
    HOSPITAL,
    Budget,
    budget_of,
    changes_of,
    outcomes_of,
)
from nnstudio_plugins.domains.hospital.decisions import SCENARIOS, Outcome
from nnstudio_plugins.domains.hospital.statement import WORKLOAD, departments, hospital
from nnstudio_plugins.domains.hospital.tabs.edits import typed_amount
from nnstudio_plugins.domains.hospital.tabs.tab import (
    DEPARTMENT,
    BudgetTab,
    change,
    check_open,
    last_year_title,
    plain_cells,
    warnings,
)

PRICES = {ALL_INCOME: Text("All income"), ALL_EXPENSE: Text("All expense")}


class Assumptions(BudgetTab):
    id = ASSUMPTIONS
    title = Text("Assumptions")
    summary = Text("Type a change such as +5% in a tinted cell, or a cap on expense. The budget follows.")
    order = 2

    class Options(sdk.Options):
        changes: dict[str, list[Change]] = kept({})  # by scenario
        caps: dict[int, dict[str, float]] = kept({})  # by year and department; the hospital's under ""

    def views(self, study: Study) -> list[View]:
        books = Books(study)
        budget = budget_of(books, books.year())
        notes = warnings(budget)
        if budget.approved:
            notes.append(Note(Text("The approved budget stays as it is, whatever is changed here."), "info"))
        if study.model.plugin.id == LAST_YEAR_MODEL:
            notes.append(Note(Text("This run is last year plus growth, which no driver moves."), "warning"))
        return [*notes, scenario_grid(books, budget, outcomes_of(books, budget)), self._caps(books, budget)]

    def respond(self, study: Study, event: Event) -> Response:
        books = Books(study)
        if event.id == "changes":
            return Response({"changes": _changes_after(books, event)})
        budget = budget_of(books, books.year())
        check_open(books, budget)
        caps, names = dict(self.options.caps.get(budget.year, {})), _capped(budget)
        for entry in event.cells:
            name = names[entry.row]
            before = budget.uncapped[budget.expenses(name)].sum() * books.money.tick
            caps.pop(name, None)
            if (cap := typed_amount(entry, before, books.money)) is not None:
                if cap < 0:
                    raise UserError(Text("A cap cannot be negative. For a cut, type a change such as -3%."))
                caps[name] = float(cap)
        return Response({"caps": self.options.caps | {budget.year: caps}})

    def _caps(self, books: Books, budget: Budget) -> Grid:
        money, caps, rows = books.money, self.options.caps.get(budget.year, {}), list[Any]()
        tip = Text("An amount, or a cut such as -3%. It is spread over the cells that are neither typed nor locked.")
        for name in _capped(budget):
            own = budget.expenses(name)
            before, after = budget.uncapped[own].sum(), budget.ticks[own].sum()
            cap = float(money.shown(money.ticks(caps[name]))) if name in caps else ""
            cell = cap if budget.approved else Cell(cap, "edited" if name in caps else "open", tip)
            rows.append(
                (name or HOSPITAL, float(money.shown(before)), cell, float(money.shown(after)), change(after, before))
            )
        header = (DEPARTMENT, Text("Before caps"), Text("Cap"), Text("After caps"), Text("Change"))
        values = {"year": books.fiscal.name(budget.year), "unit": money.title}
        title = (
            Text("Caps on workload in {year} · {unit}", **values)
            if books.counts
            else Text("Caps on expense in {year} · {unit}", **values)
        )
        return Grid(title, header, tuple(rows), digits=money.digits, id="caps", wide=True)


def scenario_grid(books: Books, budget: Budget, outcomes: dict[str, Outcome]) -> Grid:
    """The changes to type, and below them what they lead to."""
    typed = [{each.column: each.typed for each in outcomes[scenario].changes} for scenario in SCENARIOS]
    tip = Text("A change from the expected course: +5% or, for a driver, +20 or =300 in each department and period.")
    rows: list[tuple[Any, ...]] = [
        (
            _changeable(books)[name],
            *(Cell(own.get(name, ""), "edited" if name in own else "open", tip) for own in typed),
            "",
        )
        for name in _changeable(books)
    ]
    totals = (books.money.ticks(np.array(outcomes[scenario].totals)) for scenario in SCENARIOS)
    table = np.column_stack([*totals, budget.last_year])
    rows += [plain_cells(row, books.money.shown(row.of(table)).tolist())[1:] for row in hospital(budget.kinds)]
    title = Text("Scenarios for {year} · {unit}", year=books.fiscal.name(budget.year), unit=books.money.title)
    header = (Text("Change in"), *SCENARIOS.values(), last_year_title(books))
    return Grid(title, header, tuple(rows), digits=books.money.digits, id="changes", wide=True)


def _changeable(books: Books) -> dict[str, str]:
    """What a scenario can change, with its title."""
    return {name: name for name in books.drivers} | ({ALL_EXPENSE: WORKLOAD} if books.counts else PRICES)


def _capped(budget: Budget) -> list[str]:
    names = [name for name in departments(budget.accounts) if name]
    return ["", *names * (len(names) > 1)]


def _changes_after(books: Books, event: Event) -> dict[str, list[Change]]:
    changes = {scenario: changes_of(books, scenario) for scenario in SCENARIOS}
    for entry in event.cells:
        name, scenario = list(_changeable(books))[entry.row], list(SCENARIOS)[entry.column - 1]
        changes[scenario] = [each for each in changes[scenario] if each.column != name]
        seen = next((seen for seen in books.study.inputs if seen.name == name), Input(name, "number"))
        if typed := typed_change(seen, entry):
            if (name in PRICES and typed.how != "share") or (typed.how == "share" and not -1 <= typed.amount <= 10):
                raise UserError(Text("Type a percentage from -100% to +1000%, such as +3%."))
            changes[scenario].append(typed)
    return changes
