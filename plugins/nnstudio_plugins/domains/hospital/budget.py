"""The budget: a forecast, then the scenario, the pay plan, the fixed cells and the caps, in that order."""

from dataclasses import dataclass, replace

import numpy as np

from nnstudio.sdk import Array, Text
from nnstudio.sdk.scenarios import Change
from nnstudio_plugins.domains.hospital.books import ASSUMPTIONS, BUDGET, PAY, Books
from nnstudio_plugins.domains.hospital.decisions import SCENARIOS, Fixed, Outcome
from nnstudio_plugins.domains.hospital.ledger import Account, Ledger
from nnstudio_plugins.domains.hospital.money import apportioned
from nnstudio_plugins.domains.hospital.pay import Payroll, payrolls, planned
from nnstudio_plugins.domains.hospital.words import EXPENSES

# A scenario may change these as well as the drivers.
ALL_INCOME, ALL_EXPENSE = "(income)", "(expense)"
USUAL_SWING = 0.05
HOSPITAL = Text("Whole hospital")


@dataclass(frozen=True)
class Budget:
    year: int
    scenario: str
    kinds: Array  # (accounts,)
    plan: Ledger  # the year before any cell was fixed or capped, with its drivers
    uncapped: Array  # (accounts, periods) in ticks
    ticks: Array  # likewise: the budget itself
    fixed: dict[tuple[int, int], Fixed]
    current: Ledger  # the year before: booked, and forecast for the rest
    last_year: Array  # (accounts,) in ticks: last year plus growth
    approved: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def accounts(self) -> list[Account]:
        return self.plan.accounts

    def expenses(self, department: str = "") -> Array:
        """(accounts,) whether each is an expense of this department or, with none, of any."""
        own = [not department or account.department == department for account in self.accounts]
        return np.isin(self.kinds, EXPENSES) & np.array(own, bool)


def budget_of(books: Books, year: int) -> Budget:
    """As approved, or else as it stands."""
    options = books.study.analysis(BUDGET).options
    if (approval := options.approved.get(year)) is None or len(approval.amounts[0]) != books.fiscal.per_year:
        return draft(books, year, options.scenario)
    drivers = {name: np.where(np.array(each) == 0, np.nan, each) for name, each in approval.drivers.items()}
    budget = draft(books, year, approval.scenario, approval.accounts)

    def frozen(amounts: list[list[float]]) -> Ledger:
        ledger = Ledger(approval.accounts, books.fiscal.first(year), np.array(amounts), drivers)
        ledger = ledger.part(budget.accounts, ledger.first, books.fiscal.per_year)
        return replace(ledger, amounts=np.nan_to_num(ledger.amounts))

    ticks, uncapped = (books.money.rounded(frozen(each).amounts) for each in (approval.amounts, approval.uncapped))
    return replace(budget, plan=frozen(approval.forecast), uncapped=uncapped, ticks=ticks, approved=True, warnings=())


def outcomes_of(books: Books, budget: Budget) -> dict[str, Outcome]:
    """Of each scenario as it stands, for the budget's accounts."""
    drafts = {scenario: draft(books, budget.year, scenario, budget.accounts) for scenario in SCENARIOS}
    return {
        scenario: Outcome(
            changes=changes_of(books, scenario), totals=(each.ticks.sum(axis=1) * books.money.tick).tolist()
        )
        for scenario, each in drafts.items()
    }


def approved_outcomes(books: Books, budget: Budget) -> dict[str, Outcome]:
    """As they stood at approval. Accounts that are newer come last, and had nothing."""
    approval = books.study.analysis(BUDGET).options.approved[budget.year]
    newer = [0.0] * (len(budget.accounts) - len(approval.accounts))
    outcomes = {scenario: each.changed(totals=[*each.totals, *newer]) for scenario, each in approval.outcomes.items()}
    # In another unit than that of the approval, the periods are rounded anew.
    totals = (budget.ticks.sum(axis=1) * books.money.tick).tolist()
    return outcomes | {budget.scenario: outcomes[budget.scenario].changed(totals=totals)}


def draft(books: Books, year: int, scenario: str, more: list[Account] | None = None) -> Budget:
    """It rests on what was known at training, and from before the year. Actuals that come later do not move it."""
    fiscal, money, options = books.fiscal, books.money, books.study.analysis(BUDGET).options
    first, count, labels = fiscal.first(year), fiscal.per_year, fiscal.labels(year)
    after, actual = min(books.trained, first - 1), books.actual
    fixed = [cell for cell in options.fixed if cell.period in labels]
    live = np.nan_to_num(
        actual.part(actual.accounts, after + 1 - 2 * count, first + 3 * count - after - 1).amounts
    ).any(axis=1)
    listed = [account for account, alive in zip(actual.accounts, np.ravel(live), strict=True) if alive]
    accounts = list(
        dict.fromkeys([*(more or []), *listed, *options.added.get(year, []), *(cell.account for cell in fixed)])
    )
    kinds, staff = books.kinds(accounts), books.study.setup.column("staff")

    plan = _under(books, changes_of(books, scenario), after, year, accounts, kinds)
    plans = books.study.analysis(PAY).options.plans.get(year, {})
    free = np.ones(plan.amounts.shape, bool)
    free[planned(plan, payroll_of(books, plan, kinds), plans, staff)] = False
    ticks, place = money.rounded(plan.amounts), {account: row for row, account in enumerate(accounts)}
    cells = {(place[cell.account], labels.index(cell.period)): cell for cell in fixed}
    for at, cell in cells.items():
        ticks[at], free[at] = money.ticks(cell.amount), False

    known = books.booked_or_forecast(after, year)
    current = known.bridged().part(accounts, first - count, count)
    gaps = (np.isnan(known.part(accounts, first - count, count).amounts) & ~np.isnan(current.amounts)).sum()
    last_year = money.ticks(np.nansum(books.last_year(after, year).part(accounts, first, count).amounts, axis=1))
    budget = Budget(year, scenario, kinds, plan, ticks, ticks.copy(), cells, current, last_year)
    gone = sorted(
        {
            " / ".join(filter(None, cell.account))
            for cell in fixed
            if cell.account not in actual.accounts and cell.account not in options.added.get(year, [])
        }
    )
    warnings = [
        Text("These are no longer in the ledger, but keep their fixed cells: {names}.", names=", ".join(gone))
    ] * bool(gone)
    if gaps:
        message = Text(
            "Amounts of {year} that are missing from the ledger: {count}. Its expected total uses estimates for them.",
            year=fiscal.name(year - 1),
            count=gaps,
        )
        warnings.append(message)
    return replace(budget, warnings=(*warnings, *_cap(books, budget, free)))


def changes_of(books: Books, scenario: str) -> list[Change]:
    """Until the user says otherwise, high and low move the volume of work, or with no drivers all the amounts."""
    saved = books.study.analysis(ASSUMPTIONS).options.changes
    if scenario in saved or scenario == "base":
        return list(saved.get(scenario, []))
    setup = books.study.setup
    volumes = [name for role in ("visits", "bed_days", "operations") if (name := setup.column(role)) in books.drivers]
    swing = USUAL_SWING if scenario == "high" else -USUAL_SWING
    return [Change(column=str(name), how="share", amount=swing) for name in volumes or (ALL_INCOME, ALL_EXPENSE)]


def payroll_of(books: Books, year: Ledger, kinds: Array) -> dict[str, Payroll]:
    return payrolls(year, kinds, books.study.setup.column("staff"), books.study.analysis(PAY).options.share / 100)


def _under(books: Books, changes: list[Change], after: int, year: int, accounts: list[Account], kinds: Array) -> Ledger:
    def forecast(some: list[Change]) -> Ledger:
        ledger = books.forecast(after, year, [change for change in some if change.column in books.drivers])
        ledger = ledger.part(accounts, books.fiscal.first(year), books.fiscal.per_year)
        return replace(ledger, amounts=np.nan_to_num(ledger.amounts))

    plan, staff = forecast(changes), books.study.setup.column("staff")
    if staff in plan.drivers and any(change.column == staff for change in changes):
        # Base pay follows the headcount in full, however little that has varied in the past.
        plain = forecast([change for change in changes if change.column != staff])
        known = (kinds == "base")[:, None] & (plain.drivers[staff] > 0)
        plan.amounts[known] = (
            plain.amounts[known] * np.maximum(plan.drivers[staff][known], 0) / plain.drivers[staff][known]
        )
    for change in changes:
        side = {ALL_INCOME: ("income",), ALL_EXPENSE: EXPENSES}.get(change.column, ())
        plan.amounts[np.isin(kinds, side)] *= 1 + change.amount
    return plan


def _cap(books: Books, budget: Budget, free: Array) -> list[str]:
    """Cut the free cells in proportion. The hospital's cap comes last, and can only lower a department further."""
    ticks, money, warnings = budget.ticks, books.money, list[str]()
    caps = books.study.analysis(ASSUMPTIONS).options.caps.get(budget.year, {})
    for department, cap in sorted(caps.items(), reverse=True):
        rows = budget.expenses(department)
        cut, excess = rows[:, None] & free & (ticks > 0), int(ticks[rows].sum() - money.ticks(cap))
        if excess > ticks[cut].sum():
            message = Text(
                "The cap for “{name}” is not applied, since what is fixed already comes to {amount}. "
                "Raise the cap, or release some cells.",
                name=department or HOSPITAL,
                amount=money.text(ticks[rows].sum() - ticks[cut].sum()),
            )
            warnings.append(message)
        elif excess > 0:
            ticks[cut] = apportioned(int(ticks[cut].sum()) - excess, ticks[cut])
    return warnings
