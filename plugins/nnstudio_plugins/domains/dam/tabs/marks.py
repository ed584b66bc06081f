"""Marking sensor jumps and resets, for the next run."""

from __future__ import annotations

import re
from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import (
    Button,
    Buttons,
    Cell,
    Entry,
    Event,
    Grid,
    Note,
    Plot,
    Response,
    Series,
    Study,
    Text,
    UserError,
    View,
    seconds,
)
from nnstudio_plugins.domains.dam.jumps import StepFinder, day_of, shift
from nnstudio_plugins.domains.dam.readings import course_of, new_tables, with_history
from nnstudio_plugins.domains.dam.tabs import base
from nnstudio_plugins.domains.dam.terms import day_numbers

if TYPE_CHECKING:
    from nnstudio.sdk import Array

Marks = list[dict[str, Any]]


class Jumps(base.InstrumentTab):
    id = "dam-jumps"
    title = Text("Jumps")
    summary = Text("Mark where a sensor was knocked, replaced or reset, so that its step is not taken for the dam's.")
    order = 5
    in_report = False

    def views(self, study: Study) -> list[View]:
        (k, name), record = self.chosen(study), _Record(study)
        marks, suggested = record.marks(name), {each: record.suggestions(each) for each in study.setup.targets}
        rows = [(Cell(str(mark["date"]), "edited"), Cell(mark["size"], "edited")) for mark in marks]
        grid = Grid(
            Text("Marked"),
            (Text("First reading after it"), Text("Size (empty: estimate it)")),
            (*rows, (Cell("", "open", Text("A date, such as 2024-12-31")), Cell("", "muted"))),
            id="marks",
            hint=Text("type or clear a date"),
        )
        course = course_of(study, new_tables(study))
        # A new mark after the calibration moves the zero of every reading that the run's predictions are made for.
        last = np.array([study.concluded["instruments"][name]["last"]])
        moved = shift(marks, name, last) - shift(study.learned["jumps"], name, last)
        errors = record.readings(name, marks) - course.predicted[:, k] - moved
        series = [base.measured(course.times, errors)]
        for title, jumps in ((Text("Marked"), marks), (Text("Suggested"), suggested[name])):
            at = seconds(np.array([jump["date"] for jump in jumps], "datetime64[D]"))
            heights = np.tile([np.nanmin(errors), np.nanmax(errors), np.nan], len(at))
            series += [Series("guide" if jumps is marks else "line", title, np.repeat(at, 3), heights)] * bool(jumps)
        plot = Plot(Text("Measured minus predicted"), base.DATE, base.DEPARTURE, tuple(series), dates=True)
        return [*_suggestions([jump for each in suggested.values() for jump in each]), plot, grid]

    def respond(self, study: Study, event: Event) -> Response:
        record, name = _Record(study), self.chosen(study)[1]
        marks = [mark for each in study.setup.targets for mark in record.marks(each)]
        if event.id == "accept":
            suggested = [jump for each in study.setup.targets for jump in record.suggestions(each)]
            marks += [suggested[row] for row in sorted({cell.row for cell in event.cells})]
        else:
            marks = [mark for mark in marks if mark["instrument"] != name] + record.typed(name, event.cells)
        marks += [mark for mark in study.next_setup.domain["jumps"] if mark["instrument"] not in study.setup.targets]
        return Response(settings={"domain.jumps": marks}, message=Text("Train again to use the marked jumps."))


def _suggestions(suggested: Marks) -> list[View]:
    if not suggested:
        return [Note(Text("No instrument shows a sudden, lasting step that is not marked."))]
    header = base.INSTRUMENT, Text("First reading after it"), Text("Size")
    rows = tuple((jump["instrument"], jump["date"], jump["size"]) for jump in suggested)
    accept = Button("accept", Text("Mark as a jump"), Text("Mark the selected rows as sensor jumps."), "suggested")
    caution = Text(
        "Real movement looks the same. Mark a step only if the log or another instrument shows it is the sensor's."
    )
    grid = Grid(Text("Sudden, lasting steps"), header, rows, id="suggested", wide=True)
    return [Note(caution, "warning"), grid, Buttons((accept,))]


class _Record:
    """The old and new readings, under marks that the run may not have yet."""

    def __init__(self, study: Study) -> None:
        self.study, self.daily = study, with_history(study, new_tables(study))
        self.days = day_numbers(self.daily[study.learned["time"]].to_numpy())
        self.finder = StepFinder(self.daily, study.setup)

    def readings(self, name: str, marks: Marks) -> Array:
        as_read = self.daily[name].to_numpy() - shift(self.study.learned["jumps"], name, self.days)
        return as_read + shift(marks, name, self.days)

    def marks(self, name: str) -> Marks:
        return self._sized(name, [mark for mark in self.study.next_setup.domain["jumps"] if mark["instrument"] == name])

    def suggestions(self, name: str) -> Marks:
        self.study.ctx.check()
        return [
            {"instrument": name, "date": str(np.datetime64(int(day), "D")), "size": float(f"{size:.4g}")}
            for day, size in self.finder.suggestions(self.readings(name, self.marks(name)))
        ]

    def typed(self, name: str, cells: tuple[Entry, ...]) -> Marks:
        marks = dict(enumerate(self.marks(name)))
        for cell in cells:
            mark = marks.get(cell.row, {"instrument": name, "date": None, "size": None})
            marks[cell.row] = mark | ({"size": cell.number()} if cell.column else {"date": _date(cell.text)})
        return self._sized(name, [mark for mark in marks.values() if mark["date"]])

    def _sized(self, name: str, marks: Marks) -> Marks:
        known = [mark for mark in marks if mark["size"] is not None]
        found = self.finder.sized([mark for mark in marks if mark not in known], self.readings(name, known))
        return sorted(known + found, key=day_of)


def _date(text: str) -> str | None:
    """Year first, since 3/4/2024 could be either of two days."""
    try:
        year, month, day = re.findall(r"\d+", text)[:3]
        if len(year) == 4:
            return date(int(year), int(month), int(day)).isoformat()
    except (ValueError, OverflowError):
        if not text:
            return None
    raise UserError(Text("“{text}” is not a date. Type the year first, as in 2024-12-31.", text=text))
