"""The tabs of the Results page: the year ahead, and each line's kind and past accuracy."""

from dataclasses import replace

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Button,
    Buttons,
    Cell,
    Event,
    Grid,
    Plot,
    Response,
    Series,
    Study,
    Text,
    UserError,
    View,
    kept,
    seconds,
)
from nnstudio_plugins.domains.hospital.books import BUDGET, LINES, Books
from nnstudio_plugins.domains.hospital.budget import budget_of
from nnstudio_plugins.domains.hospital.ledger import Account
from nnstudio_plugins.domains.hospital.statement import SURPLUS, by_line, hospital
from nnstudio_plugins.domains.hospital.tabs.tab import (
    LINE,
    BudgetTab,
    growth,
    last_year_title,
    plain_cells,
    share,
    surplus_note,
)
from nnstudio_plugins.domains.hospital.words import KINDS, Kind

REPORTED = 0.9  # of a period's amounts, for its total to be drawn


class YearAhead(BudgetTab):
    id = "budget-outlook"
    title = Text("Year ahead")
    summary = Text("Where income and expense are heading, beside last year plus the usual growth.")
    page = "results"
    order = 1

    def views(self, study: Study) -> list[View]:
        books = Books(study)
        budget, fiscal, money = budget_of(books, books.year()), books.fiscal, books.money
        after, end = min(books.trained, budget.plan.first - 1), fiscal.first(budget.year + 1)
        start = max(books.actual.first, end - 5 * fiscal.per_year)
        # A period that many have not reported would look like a collapse.
        actual, whole = books.actual, books.booked_or_forecast(after, budget.year).bridged()
        whole = whole.part(actual.accounts, actual.first, actual.amounts.shape[1])
        booked, due = (np.nansum(np.abs(each.amounts), axis=0) for each in (actual, whole))
        reported = replace(actual, amounts=np.where(booked >= REPORTED * due, actual.amounts, np.nan))
        courses = {
            Text("Actual"): (reported, start, min(books.latest + 1, end)),
            Text("Forecast"): (books.forecast(after, budget.year), after + 1, end),
            last_year_title(books): (books.last_year(after, budget.year), after + 1, end),
        }
        views: list[View] = []
        for row in hospital(budget.kinds):
            lines = []
            size, unit = money.for_plot(np.abs(money.shown(row.of(budget.ticks))).max())
            for index, (name, (ledger, first, last)) in enumerate(courses.items()):
                amounts = ledger.part(budget.accounts, first, last - first).amounts
                y = np.where(np.isnan(amounts).all(axis=0), np.nan, money.shown(row.of(money.ticks(amounts))))
                x = seconds(fiscal.months(np.arange(first, last)).astype("datetime64[s]"))
                lines.append(Series("guide" if index == 2 else "line", name, x, y / size))
            views += [Plot(row.title, str(study.setup.time), unit, tuple(lines), dates=True)] * (row.title != SURPLUS)
        current = money.ticks(np.nansum(budget.current.amounts, axis=1))
        table = np.column_stack([current, budget.ticks.sum(axis=1), budget.last_year])
        rows = tuple(
            plain_cells(row, [*money.shown(ticks := row.of(table)).tolist(), growth(row, ticks[1], ticks[0])])[1:]
            for row in by_line(budget.accounts, budget.kinds)
        )
        year, before = fiscal.name(budget.year), fiscal.name(budget.year - 1)
        header = (LINE, Text("{year} expected", year=before), Text("Budget"), last_year_title(books), Text("Change"))
        title = Text("{year} by line · {unit}", year=year, unit=money.title)
        return [*views, *surplus_note(budget), Grid(title, header, rows, digits=money.digits, wide=True)]


class Lines(BudgetTab):
    id = LINES
    title = Text("Lines")
    summary = Text("Whether each line counts as income or expense, and how well it was forecast in the past.")
    page = "results"
    order = 2

    class Options(sdk.Options):
        kinds: dict[str, Kind] = kept({})

    def views(self, study: Study) -> list[View]:
        books = Books(study)
        errors, rows = _errors(books), []
        for line in _lines(books):
            kind = books.kind(line)
            cell = (
                KINDS[kind]
                if kind
                else Cell(KINDS["expense"], "watch", Text("Its name does not tell. Please confirm."))
            )
            size, *own = errors.get(line.item, np.zeros(3))
            rows.append((line.item, cell, *(share(each, size) for each in own)))
        tip = Text("Give the selected lines this kind.")
        header = (LINE, Text("Kind"), Text("Error of this model"), Text("Error of last year plus growth"))
        return [
            Buttons(tuple(Button(kind, KINDS[kind], tip, "lines") for kind in books.possible_kinds)),
            Grid(
                Text("Lines and their past errors"),
                header,
                tuple(rows),
                hint=Text("to change a kind, select the line and press a button"),
                id="lines",
                wide=True,
            ),
        ]

    def respond(self, study: Study, event: Event) -> Response:
        if not event.cells:
            raise UserError(Text("Select some lines first."))
        lines = _lines(Books(study))
        return Response({"kinds": self.options.kinds | {lines[entry.row].item: event.id for entry in event.cells}})


def _lines(books: Books) -> list[Account]:
    added = [account for each in books.study.analysis(BUDGET).options.added.values() for account in each]
    return list(dict.fromkeys(account._replace(department="") for account in (*books.actual.accounts, *added)))


def _errors(books: Books) -> dict[str, sdk.Array]:
    """By line: the sizes of the tested amounts, of our errors and of last year plus growth's, each added up."""
    from pandas import DataFrame

    result, found = books.study.result, dict[str, sdk.Array]()
    if result.held_out is None:
        return found
    labels = DataFrame(list(result.held_out.series_keys), columns=list(books.study.setup.series))
    titles = [each.title for each in result.baselines]
    # A run of last year plus growth itself has no such baseline.
    rival = titles.index(own) if (own := Text("Last year plus growth")) in titles else "predicted"
    for target in result.scores:
        tested, accounts = result.tested(target), books.accounts(labels, target)
        sizes = tested[["predicted", rival]].sub(tested["actual"], axis=0).abs().set_axis([1, 2], axis=1)
        sums = sizes.assign(size=tested["actual"].abs())[["size", 1, 2]].groupby(tested["series"]).sum()
        for series, each in zip(sums.index, sums.to_numpy(), strict=True):
            found[accounts[series].item] = found.get(accounts[series].item, 0) + each
    return found
