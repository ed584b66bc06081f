"""A month's calendar, in which the user makes days holidays or workdays."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Analysis, Button, Buttons, Cell, Event, Grid, Label, Note, Response, Study, Text, View, option
from nnstudio.sdk.views import Look
from nnstudio_plugins.preprocessing.holidays.almanac import (
    LUNAR_NEW_YEAR,
    Almanac,
    Days,
    days_from_spring_festival,
    typed_days,
)
from nnstudio_plugins.preprocessing.holidays.step import Holidays

WEEKDAYS = (
    Text("Monday"),
    Text("Tuesday"),
    Text("Wednesday"),
    Text("Thursday"),
    Text("Friday"),
    Text("Saturday"),
    Text("Sunday"),
)
GRID, LISTS = "month", ("days_off", "workdays")


class CalendarTab(Analysis):
    id = "holiday-calendar"
    title = Text("Calendar")
    summary = Text("The holidays and workdays that the model is told of. Correct them here.")
    tasks = ("regression", "classification", "forecasting")
    page = "use"

    class Options(sdk.Options):
        month: str | None = option(
            None, Text("Month"), Text("Which month to show."), pattern=r"^[12]\d{3}-(0[1-9]|1[0-2])$"
        )

    def applies(self, study: Study) -> bool:
        return any(step.plugin.id == Holidays.id and step.state["dates"] for step in study.steps)

    def choices(self, study: Study) -> dict[str, Sequence[tuple[str | None, Label]]]:
        first, last = _months(study)
        return {"month": [(None, Text("The latest")), *((str(m), str(m)) for m in np.arange(first, last + 25)[::-1])]}

    def views(self, study: Study) -> list[View]:
        trained, almanac, weeks = (
            _trained(study),
            Almanac.of(_next_options(study), study.next_setup.domain),
            self._weeks(study),
        )
        days, month = almanac.days(weeks[0][0].year, weeks[-1][-1].year), weeks[1][0].month
        rows = tuple(tuple(_cell(day, month, days, almanac) for day in week) for week in weeks)
        title = Text("{month}: select days, then press a button", month=f"{weeks[1][0]:%Y-%m}")
        buttons = (
            Button("days_off", Text("Make holiday"), Text("Nobody works on the selected days."), GRID),
            Button("workdays", Text("Make workday"), Text("The selected days are worked."), GRID),
            Button("reset", Text("Reset"), Text("The selected days follow the country's calendar again."), GRID),
        )
        views: list[View] = [Buttons(buttons), Grid(title, WEEKDAYS, rows, id=GRID, wide=True)]
        if almanac != trained:
            views.insert(0, Note(Text("The calendar has changed since this run. Train again to use it."), "warning"))
        if not almanac.country:
            views.append(Note(Text("No country is set, so only weekends and your own days are known."), "info"))
        return views

    def respond(self, study: Study, event: Event) -> Response:
        weeks, settings = self._weeks(study), {}
        picked = [weeks[cell.row][cell.column] for cell in event.cells]
        # A domain's options outlive a change of preset, which replaces the steps.
        domain = study.next_setup.domain
        place, options = ("domain", domain) if LISTS[0] in domain else (f"steps.{Holidays.id}", _next_options(study))
        for name in LISTS:
            others = [text for text in options.get(name, []) if not set(typed_days([text], ())) & set(picked)]
            settings[f"{place}.{name}"] = sorted([*others, *(str(day) for day in picked if event.id == name)])
        return Response(settings=settings)

    def _weeks(self, study: Study) -> list[list[date]]:
        first = date.fromisoformat(f"{self.options.month or _months(study)[1]}-01")
        monday = first - timedelta(first.weekday())
        return [[monday + timedelta(7 * week + day) for day in range(7)] for week in range(6)]


def _trained(study: Study) -> Almanac:
    return next(Almanac(**step.state["almanac"]) for step in study.steps if step.plugin.id == Holidays.id)


def _next_options(study: Study) -> dict[str, Any]:
    """The step's, as the project has them now."""
    return next((step.options for step in study.next_steps if step.id == Holidays.id), {})


def _months(study: Study) -> tuple[np.datetime64, np.datetime64]:
    """The first and last that training saw."""
    state = next(step.state for step in study.steps if step.plugin.id == Holidays.id)
    first, last = next(iter(state["dates"].values()))["months"]
    return np.datetime64(first), np.datetime64(last)


def _cell(day: date, month: int, days: Days, almanac: Almanac) -> Cell:
    at = (day - days.dates[0].item()).days
    look: Look = "muted" if day.month != month else "locked" if days.off[at] else ""
    words: Label = f"{day:%m-%d}"
    if days.holiday[at]:
        words, look = Text("{day} holiday", day=words), "good"
    elif not days.off[at] and (days.weekend[at] or days.own[at]):
        words, look = Text("{day} workday", day=words), "watch"
    tip = Text("{day}: set by you", day=day) if days.own[at] else f"{day} {days.names.get(day, '')}".strip()
    if almanac.country in LUNAR_NEW_YEAR and abs(gap := days_from_spring_festival(days.dates[at : at + 1])[0]) < 28:
        tip = Text("{tip} (days from Spring Festival: {count})", tip=tip, count=gap)
    return Cell(words, look, tip)
