"""A run's history and forecasts as accounts: a row for each department and line."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, ModelChoice, Panel, Setup, Study, Text, UserError
from nnstudio.sdk.forecaster import bridged
from nnstudio.sdk.picking import series_numbers
from nnstudio.sdk.scenarios import Change, changed
from nnstudio_plugins.domains.hospital.fiscal import Fiscal
from nnstudio_plugins.domains.hospital.ledger import Account, Ledger
from nnstudio_plugins.domains.hospital.money import Money
from nnstudio_plugins.domains.hospital.reading.columns import Columns, names_in
from nnstudio_plugins.domains.hospital.reading.guessing import WORKLOADS
from nnstudio_plugins.domains.hospital.reading.settling import BOOKED
from nnstudio_plugins.domains.hospital.words import EXPENSES, KINDS, Kind, is_side, is_workload, kind_named

if TYPE_CHECKING:
    from pandas import DataFrame

DOMAIN, LAST_YEAR_MODEL = "hospital-budget", "last-year"
BUDGET, ASSUMPTIONS, PAY, EXECUTION, LINES = (
    "budget",
    "budget-assumptions",
    "budget-pay",
    "budget-execution",
    "budget-lines",
)


def counts_work(setup: Setup) -> bool:
    """Whether the one amount is a workload, not money."""
    amount, *others = setup.targets
    return not others and (is_workload(amount) or amount in map(setup.column, WORKLOADS))


class Books:
    """Made once for each tab that is shown, so that it asks for no forecast twice."""

    def __init__(self, study: Study) -> None:
        if "size" not in study.learned or study.clock is None:
            raise UserError(Text("A budget needs a forecast. Train with the task Forecasting."))
        self.study, self.fiscal = study, Fiscal(study.learned["step"], study.learned["start"])
        self.trained = int(self.fiscal.periods(np.array(study.learned["last"], "datetime64[M]")))
        amount, self.counts = study.setup.targets[0], counts_work(study.setup)
        self.money = Money.of(amount, study.learned["size"], study.analysis(BUDGET).options.unit, self.counts)
        self.drivers = [seen.name for seen in study.inputs if seen.kind == "number" and seen.used and not seen.formula]
        self._kinds: dict[str, Kind] = study.analysis(LINES).options.kinds
        self._forecasts: dict[tuple[int, int, tuple[Change, ...]], Ledger] = {}

    @cached_property
    def actual(self) -> Ledger:
        """All that has been booked, in abnormal periods too."""
        return self._signed(self._booked)

    @property
    def latest(self) -> int:
        return self.actual.first + int(np.flatnonzero(~np.isnan(self.actual.amounts).all(axis=0))[-1])

    def years(self) -> list[tuple[int, str]]:
        """Those for which there is a history to budget from."""
        first, last = (self.fiscal.year(period) for period in (self.actual.first, self.latest))
        return [(year, self.fiscal.name(year)) for year in range(last + 2, max(first, last - 4), -1)]

    def year(self) -> int:
        """That of the Budget tab."""
        chosen = self.study.analysis(BUDGET).options.year
        return int(chosen) if chosen in dict(self.years()) else self.fiscal.year(self.trained) + 1

    @property
    def possible_kinds(self) -> list[Kind]:
        return [kind for kind in KINDS if kind == "memo" or (kind == "workload") == self.counts]

    def kind(self, account: Account) -> Kind | None:
        """None if neither the user nor the names have said."""
        if self._kinds.get(account.item) in self.possible_kinds:
            return self._kinds[account.item]
        totals = self.study.learned["total_columns"]
        if set(account) & set(totals):
            return "memo"
        amount, *others = self.study.setup.targets
        named = kind_named(account.line, account.side, "" if others else amount)
        if self.counts and (named != "memo" or is_workload(account.line)):
            return "workload"
        return named

    def kinds(self, accounts: list[Account]) -> Array:
        found = {
            each: self.kind(each) or "expense" for each in {account._replace(department="") for account in accounts}
        }
        totals = self.study.learned["total_columns"]
        return np.array(["memo" if a.department in totals else found[a._replace(department="")] for a in accounts])

    def forecast(self, after: int, year: int, changes: Sequence[Change] = ()) -> Ledger:
        """To the end of `year`, from what was booked up to the period `after`."""
        key = (after, year, tuple(changes))
        if key not in self._forecasts:
            rows, end = self.study.history(), self.fiscal.first(year + 1)
            periods = self.fiscal.periods(rows[str(self.study.setup.time)].to_numpy())
            known = rows[list(self.study.setup.targets)].notna().any(axis=1).to_numpy()
            if not (known & (periods <= after)).any():
                raise UserError(
                    Text("There is no history from before {year} to budget from.", year=self.fiscal.name(year))
                )
            horizon = end - 1 - periods[known & (periods <= after)].max()
            # Later rows with no amounts are the user's plans for the drivers.
            booked = rows.filter(items=[name + BOOKED for name in self.study.setup.targets]).notna().any(axis=1)
            history = rows[(periods <= after) | ~booked]
            ahead = self.study.forecast(int(horizon), history=history, changes=changes, fill=True)
            ledger = self._signed(self._ledger(ahead, "_predicted"))
            self._forecasts[key] = ledger.filled_from(self._held_drivers(ledger, changes))
        return self._forecasts[key]

    def booked_or_forecast(self, after: int, year: int) -> Ledger:
        """From the ledger's start to the end of `year`. What is still blank inside it was not reported."""
        actual = self.actual
        whole = actual.part(actual.accounts, actual.first, self.fiscal.first(year + 1) - actual.first)
        return whole.filled_from(self.forecast(after, year))

    def last_year(self, after: int, year: int) -> Ledger:
        """Last year plus growth, likewise."""
        clock, actual = self.study.clock, self.actual
        assert clock
        Y, horizon = actual.amounts[:, : after + 1 - actual.first, None], self.fiscal.first(year + 1) - after - 1
        times = self.fiscal.months(actual.first + np.arange(Y.shape[1] + horizon))
        panel = Panel(Y, np.empty((len(Y), len(times), 0)), times, horizon, clock, tuple(actual.accounts), ("",))
        model = self.study.ctx.create(ModelChoice(id=LAST_YEAR_MODEL))
        amounts = model.forecast(model.fit(panel, self.study.ctx), panel)[..., 0]
        return Ledger(actual.accounts, after + 1, amounts, {})

    def accounts(self, labels: DataFrame, target: str) -> list[Account]:
        """One for each row. In a wide table, the target's name supplies what the series columns do not."""
        columns = Columns(**self.study.learned["columns"])
        parts = [names_in(labels, names) for names in (columns.department, columns.line, columns.side)]
        if not columns.line:
            parts[1][:] = target
        elif len(self.study.setup.targets) > 1:
            if not columns.department and not is_side(target):
                parts[0][:] = target
            else:
                parts[2] = np.array([" ".join(filter(None, [side, target])) for side in parts[2]])
        return [Account(*map(str, names)) for names in zip(*parts, strict=True)]

    def _held_drivers(self, ahead: Ledger, changes: Sequence[Change]) -> Ledger:
        """For drivers that have never varied, or that the model does not forecast: as in the latest year."""
        from pandas import DataFrame

        year, count = self.fiscal.per_year, ahead.amounts.shape[1]
        past = self.actual.part(ahead.accounts, ahead.first - year, year).drivers
        held = DataFrame({name: bridged(values)[:, np.arange(count) % year].ravel() for name, values in past.items()})
        drivers = {str(name): each.to_numpy(float).reshape(-1, count) for name, each in changed(held, changes).items()}
        return replace(ahead, drivers=drivers)

    @cached_property
    def _booked(self) -> Ledger:
        return self._ledger(self.study.history(), BOOKED)

    def _ledger(self, rows: DataFrame, suffix: str) -> Ledger:
        setup = self.study.setup
        codes = series_numbers(rows, setup)
        labels = rows.iloc[np.unique(codes, return_index=True)[1]]
        periods = self.fiscal.periods(rows[str(setup.time)].to_numpy())

        def table(name: str) -> Array:
            values = np.full((len(labels), np.ptp(periods) + 1), np.nan)
            values[codes, periods - periods.min()] = rows[name].to_numpy(float) if name in rows else np.nan
            return values

        return Ledger(
            [account for target in setup.targets for account in self.accounts(labels, target)],
            int(periods.min()),
            np.concatenate([table(target + suffix) for target in setup.targets]),
            {name: np.tile(table(name), (len(setup.targets), 1)) for name in self.drivers},
        )

    def _signed(self, ledger: Ledger) -> Ledger:
        """Some ledgers write all income, or all expense, with a minus."""
        booked, kinds = self._booked, self.kinds(ledger.accounts)
        signs, booked_kinds = np.ones(len(kinds)), self.kinds(booked.accounts)
        for side in (("income",), EXPENSES):
            if np.nansum(booked.amounts[np.isin(booked_kinds, side)]) < 0:
                signs[np.isin(kinds, side)] = -1
        return replace(ledger, amounts=ledger.amounts * signs[:, None])
