"""The tab from which the dispatcher nominates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import (
    ACTUALS,
    FUTURE,
    Button,
    Buttons,
    Cell,
    Event,
    Figure,
    Figures,
    Grid,
    Note,
    NotYet,
    Plot,
    Response,
    Series,
    Study,
    Text,
    UserError,
    View,
    option,
    seconds,
    show,
)
from nnstudio.sdk.drivers import driver_grid, typed_drivers
from nnstudio_plugins.domains.gas.coming import coming, coming_days, monthly_totals, to_months_end
from nnstudio_plugins.domains.gas.record import ISSUE, issue
from nnstudio_plugins.domains.gas.tab import PARTS, WEEKDAYS, GasTab, digits, per_day, temperature_of

if TYPE_CHECKING:
    from pandas import DataFrame

SHEET = "gas-nomination-sheet"
MONTHS_SHOWN = 13
BAND_NOTE = Text(
    "Low and high hold 19 days in 20 if the weather forecast is right: the tests used the weather that really came. "
    "The colder figure shows what a wrong one would add."
)
NO_WEATHER = Text(
    "Type or paste the weather forecast below, or load it as “Future drivers”. "
    "To have what you lack estimated, tick “Forecast missing drivers first” on the Forecast tab."
)
GUESSED_NOTE = Text("Weather that you left empty was estimated from the past. The band does not allow for that.")
HOURS_NOTE = Text("A gas day's low and high are the sums of its hours', so they are on the safe side.")


class Nomination(GasTab):
    id = "gas-nomination"
    title = Text("Nomination")
    summary = Text("The gas for the coming days, and what it would be in colder weather.")
    page = "use"
    order = 1
    slots = (FUTURE, ACTUALS)

    class Options(GasTab.Options):
        colder: float = option(
            5, Text("Degrees colder"), Text("How much colder than forecast every coming day might be."), ge=0.5, le=40
        )

    def views(self, study: Study) -> list[View]:
        weather = [grid] if (grid := driver_grid(study)) else []
        try:
            every = coming(study, self.options.colder)
        except NotYet as lack:
            return [Note(NO_WEATHER if study.attached(FUTURE) is None else lack.message, "info"), *weather]
        except UserError as error:
            return [Note(error.message, "warning"), *weather]
        load, ahead = self.load(study), self.own(every, study)
        if ahead.empty:
            raise UserError(Text("This series has no recent readings, so it is not forecast."))
        days = self.own(coming_days(study, every, load), study)
        save = Button(SHEET, Text("Save the nomination sheet…"), Text("A workbook for Excel."), export=True)
        views: list[View] = [self._figures(study, days, load)] if len(days) else []
        if grid and any(isinstance(cell, Cell) and cell.look == "missing" for row in grid.rows for cell in row):
            views.append(Note(GUESSED_NOTE, "warning"))
        views += [Buttons((save, ISSUE)), self._plot(study, ahead, load)]
        views += [self._grid(study, days, load)] if len(days) else []
        return [*views, Note(BAND_NOTE), *[Note(HOURS_NOTE)] * (per_day(study) > 1), *weather]

    def respond(self, study: Study, event: Event) -> Response:
        return issue(study) if event.id == ISSUE.id else typed_drivers(study, event)

    def _figures(self, study: Study, days: DataFrame, load: str) -> Figures:
        mid, low, high, cold = (days[f"{load}_{part}"].to_numpy() for part in (*PARTS, "colder"))
        first, count = days[str(study.setup.time)].iloc[0], len(days)
        band = Text("{low} to {high}", low=low[0], high=high[0])
        items = [
            Figure(Text("Gas day {day}", day=first), show(mid[0]), Text("The forecast of “{load}”.", load=load)),
            Figure(Text("Low to high"), band, Text("Its 95% band.")),
            Figure(colder_title(study, self.options.colder), show(cold[0]), Text("That day, in colder weather.")),
        ]
        total = Figure(Text("All {count} days", count=count), show(mid.sum()), Text("The sum of their forecasts."))
        return Figures((*items, *[total] * (count > 1)))

    def _plot(self, study: Study, ahead: DataFrame, load: str) -> Plot:
        time, past = str(study.setup.time), self.own(study.history(), study).dropna(subset=load)
        past, x = past[-max(2 * len(ahead), 14) :], seconds(ahead[time])
        mid, low, high, cold = (ahead[f"{load}_{part}"].to_numpy() for part in (*PARTS, "colder"))
        series = (
            Series("line", Text("Actual"), seconds(past[time]), past[load].to_numpy()),
            Series("band" if len(x) > 1 else "spans", Text("95% band"), x, low, upper=high),
            Series("line" if len(x) > 1 else "marks", Text("Forecast"), x, mid),
            Series("guide" if len(x) > 1 else "marks", colder_title(study, self.options.colder), x, cold),
        )
        return Plot(Text("The coming days"), time, load, series, dates=True)

    def _grid(self, study: Study, days: DataFrame, load: str) -> Grid:
        columns = [temperature_of(study), *(f"{load}_{part}" for part in (*PARTS, "colder"))]
        rows: Any = tuple(
            (
                Text("{weekday} {day}", weekday=WEEKDAYS[day.weekday()], day=f"{day:%m-%d}"),
                f"{warmth:z.1f}",
                Cell(mid, "total"),
                *rest,
            )
            for day, (warmth, mid, *rest) in zip(
                days[str(study.setup.time)], days[columns].to_numpy().tolist(), strict=True
            )
        )
        header = (
            Text("Gas day"),
            study.learned["degrees"],
            Text("Forecast"),
            Text("Low end"),
            Text("High end"),
            Text("Colder"),
        )
        return Grid(load, header, rows, digits=digits(days[columns[1]]))


class Months(GasTab):
    id = "gas-months"
    title = Text("Months")
    summary = Text("Each month's total, and where this one is heading.")
    page = "use"
    order = 2

    def views(self, study: Study) -> list[View]:
        load, ahead = self.load(study), self.own(to_months_end(study, study.forecast()), study)
        if ahead.empty:
            raise UserError(Text("This series has no recent readings, so it is not forecast."))
        months = monthly_totals(study, self.own(study.history(), study), ahead, load)[-MONTHS_SHOWN:]
        x, names = np.arange(len(months)), tuple(map(str, months.index))
        total, actual, before = (months[name].to_numpy() for name in ("total", "actual", "before"))
        series = (
            Series("bars", Text("Total"), x, total),
            Series("marks", Text("A year before"), x[before > 0], before[before > 0]),
        )
        gaps = Text("Some readings are missing, and are taken as between those around them.")
        rows: Any = tuple(
            (
                name,
                Cell(month["actual"], "watch", gaps) if month["missing"] else month["actual"] or "",
                month["forecast"] or "",
                Cell(month["total"], "total"),
                f"{month['total'] / month['before'] - 1:+z.1%}" if month["before"] > 0 else "–",
            )
            for name, month in zip(names, months.to_dict("records"), strict=True)
        )
        header = (Text("Month"), Text("Actual"), Text("Forecast"), Text("Total"), Text("On a year before"))
        lead = Text(
            "{month} is heading for {total}, of which {actual} is already read. "
            "Days beyond the weather forecast are taken at the weather that is usual for their dates.",
            month=names[-1],
            total=total[-1],
            actual=actual[-1],
        )
        plot = Plot(Text("Monthly totals"), Text("Month"), load, series, categories=names, sideways=True)
        return [Note(lead), plot, Grid(load, header, rows[::-1], digits=digits(total))]


def colder_title(study: Study, colder: float) -> str:
    return Text("If {count} {degrees} colder", count=colder, degrees=study.learned["degrees"])
