"""The Pay tab: headcount, base pay and performance pay, and why pay changes."""

from dataclasses import replace
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Cell, Event, Grid, NotYet, Response, Study, Text, UserError, View, kept, option
from nnstudio_plugins.domains.hospital.books import PAY, Books, counts_work
from nnstudio_plugins.domains.hospital.budget import HOSPITAL, Budget, budget_of, payroll_of
from nnstudio_plugins.domains.hospital.decisions import PayPlan
from nnstudio_plugins.domains.hospital.pay import Payroll
from nnstudio_plugins.domains.hospital.tabs.edits import typed_amount
from nnstudio_plugins.domains.hospital.tabs.tab import DEPARTMENT, BudgetTab, change, check_open, warnings

FIELDS = {1: "heads", 2: "rate", 4: "performance"}  # of a PayPlan, by the grid's column


class Pay(BudgetTab):
    id = PAY
    title = Text("Pay")
    summary = Text("Type a department's headcount, base pay a head or performance pay. The budget follows.")
    order = 3

    class Options(sdk.Options):
        share: float = option(
            0,
            Text("Performance share (%)"),
            Text("The part of pay that is performance pay, where the ledger has no line for that."),
            ge=0,
            lt=100,
        )
        plans: dict[int, dict[str, PayPlan]] = kept({})  # by year and department

    def applies(self, study: Study) -> bool:
        return super().applies(study) and not counts_work(study.setup)

    def views(self, study: Study) -> list[View]:
        books = Books(study)
        budget = budget_of(books, books.year())
        if not (grids := pay_grids(books, budget)):
            raise NotYet(Text("No line is marked as pay. Mark one on the Lines tab of Results."))
        return [*warnings(budget), *grids]

    def respond(self, study: Study, event: Event) -> Response:
        books = Books(study)
        budget = budget_of(books, books.year())
        check_open(books, budget)
        plans, pays = dict(self.options.plans.get(budget.year, {})), list(_budgeted(books, budget).items())
        for entry in sorted(event.cells, key=lambda entry: entry.column):
            (name, pay), field = pays[entry.row - (len(pays) > 1)], FIELDS[entry.column]
            plan = plans.pop(name, PayPlan())
            if field == "rate" and entry.text and np.isnan(pay.heads) and plan.heads is None:
                raise UserError(Text("Type this department's headcount first."))
            before = {"heads": pay.heads, "rate": _rate(pay), "performance": pay.performance}[field]
            value = typed_amount(entry, before, None if field == "heads" else books.money)
            if value is not None and value < 0:
                raise UserError(Text("This cannot be negative. For a cut, type a change such as -3%."))
            if (plan := plan.changed(**{field: value})) != PayPlan():
                plans[name] = plan
        return Response({"plans": self.options.plans | {budget.year: plans}})


def pay_grids(books: Books, budget: Budget) -> list[Grid]:
    """None if no line is pay."""
    pays, before = _budgeted(books, budget), payroll_of(books, budget.current, budget.kinds)
    if not pays:
        return []
    money, plans = books.money, books.study.analysis(PAY).options.plans.get(budget.year, {})
    table = np.array([_ticks(books, pay, before[name]) for name, pay in pays.items()])
    heads = [pay.heads for pay in pays.values()]
    entries = list(zip(pays, heads, table, strict=True))
    entries = [(HOSPITAL, float(np.sum(heads)), table.sum(axis=0))] * (len(pays) > 1) + entries
    tip, split, bridge = Text("Type a figure, or a change such as +5%. The budget follows."), [], []
    for index, (name, count, ticks) in enumerate(entries):
        base, performance, total, *parts = money.shown(ticks).tolist()
        known = count > 0
        cells: list[Any] = [
            name or HOSPITAL,
            f"{count:,.1f}" if count >= 0 else "",
            base / count if known else "",
            base,
            performance,
            total,
        ]
        causes: list[Any] = [name or HOSPITAL, *parts, total, change(total, parts[0])]
        if index == 0 and len(pays) > 1:
            cells, causes = ([Cell(each, "total") for each in row] for row in (cells, causes))
        elif not budget.approved:
            for column, field in FIELDS.items():
                typed = getattr(plans.get(name, PayPlan()), field) is not None
                cells[column] = Cell(cells[column], "edited" if typed else "open", tip)
        split.append(tuple(cells))
        bridge.append(tuple(causes))
    year, earlier = (books.fiscal.name(budget.year - back) for back in (0, 1))
    parts = [Text("Headcount"), Text("Base pay a head"), Text("Base pay"), Text("Performance pay"), Text("Total pay")]
    steps = (Text("From headcount"), Text("From base pay"), Text("From performance pay"))
    return [
        Grid(
            Text("Pay in {year} · {unit}", year=year, unit=money.title),
            (DEPARTMENT, *parts),
            tuple(split),
            digits=money.digits,
            id="pay",
            wide=True,
        ),
        Grid(
            Text("Why pay changes"),
            (DEPARTMENT, earlier, *steps, year, Text("Change")),
            tuple(bridge),
            digits=money.digits,
            wide=True,
        ),
    ]


def _budgeted(books: Books, budget: Budget) -> dict[str, Payroll]:
    """After overrides and caps. With no column of staff, the headcount is the one that was typed."""
    plans = books.study.analysis(PAY).options.plans.get(budget.year, {})
    pays = payroll_of(books, replace(budget.plan, amounts=budget.ticks * books.money.tick), budget.kinds)
    typed = {name: plan.heads for name, plan in plans.items() if plan.heads is not None}
    return {name: replace(pay, heads=typed.get(name, pay.heads)) for name, pay in pays.items()}


def _ticks(books: Books, pay: Payroll, before: Payroll) -> list[int]:
    """Base, performance and total; then the year before, and the three steps that lead from it."""
    amounts = [pay.base, pay.base + pay.performance, before.base, before.base + before.performance]
    hired = (pay.heads - before.heads) * _rate(before)
    base, total, old_base, old_total, hired = books.money.ticks(np.array([*amounts, hired])).tolist()
    return [base, total - base, total, old_total, hired, base - old_base - hired, total - base - old_total + old_base]


def _rate(pay: Payroll) -> float:
    return pay.base / pay.heads if pay.heads > 0 else np.nan
