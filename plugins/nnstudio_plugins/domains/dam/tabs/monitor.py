"""Judging new readings, and the table of those that are not normal."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nnstudio.sdk import Button, Buttons, Cell, Exporter, Grid, Label, Note, Plot, Study, Text, UserError, View, show
from nnstudio.sdk.options import WriterChoice
from nnstudio.sdk.text import translate
from nnstudio_plugins.domains.dam.readings import NEW_LOADS, NEW_READINGS, Course, Readings, new_readings
from nnstudio_plugins.domains.dam.states import TITLES, rule_of
from nnstudio_plugins.domains.dam.tabs import base
from nnstudio_plugins.domains.dam.terms import DOMAIN

URGENCY = ("alarm", "watch", "", "normal")
MOST_LISTED = 2000
LEAD_IN = np.timedelta64(30, "D")
HEADER = (
    base.INSTRUMENT, base.DATE, Text("State"), Text("Measured"), Text("Predicted"), Text("Band (±)"), Text("Why"),
    Text("Loads"),
)  # fmt: skip
NOTHING_NEW = Text(
    "Load or paste readings from after the calibration, with the water level and air temperature of the days since."
)


class Monitor(base.InstrumentTab):
    id = "dam-monitor"
    report_each = ""  # its tables cover every instrument
    title = Text("Monitor")
    summary = Text("Whether each new reading is normal for its water level and weather.")
    page = "use"
    slots = (NEW_READINGS, NEW_LOADS)
    order = 1

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        names = super().choices(study)["target"]
        return {"target": names and [(None, Text("The most urgent")), *names]}

    def views(self, study: Study) -> list[View]:
        course, found = new_readings(study)
        if not found:
            return [Note(NOTHING_NEW, "info")]
        found.sort(key=lambda each: URGENCY.index(each.judged.states[-1]))
        silent = [name for name in study.setup.targets if name not in {each.name for each in found}]
        latest = [_row(each, -1) for each in found]
        latest += [(name, "", Cell(Text("Not read"), "muted"), *[""] * (len(HEADER) - 3)) for name in silent]
        views: list[View] = [_headline(found), Grid(Text("Each instrument's latest reading"), HEADER, tuple(latest))]
        name = self.options.target if self.options.target in study.setup.targets else found[0].name
        views += [plot for each in found if each.name == name for plot in _plots(study, course, each)]
        if not (places := exceedances(found)):
            return views
        title = Text("Readings that are not normal, the latest first: {count}", count=len(places))
        if len(places) > MOST_LISTED:
            title = Text(
                "The latest {most} of {count} readings that are not normal", most=MOST_LISTED, count=len(places)
            )
        save = Button(Exceedances.id, Text("Save the exceedances"), Exceedances.summary, export=True)
        return [*views, Grid(title, HEADER, tuple(_row(*place) for place in places[:MOST_LISTED])), Buttons((save,))]


class Exceedances(Exporter):
    id = "dam-exceedances"
    title = Text("Table of exceedances")
    summary = Text("Every new reading that is a watch or an alarm, or could not be judged, as an Excel workbook.")
    domains = (DOMAIN,)
    suffix = ".xlsx"

    def export(self, study: Study, path: Path) -> None:
        import pandas as pd

        if not (found := new_readings(study)[1]):
            raise UserError(NOTHING_NEW)
        rows = [
            (
                each.name, each.times[k], translate(TITLES[each.judged.states[k]]), each.measured[k], each.predicted[k],
                each.margin, translate(each.judged.reasons[k]), translate(each.doubts[k]),
            )
            for each, k in exceedances(found)
        ]  # fmt: skip
        frame = pd.DataFrame(rows, columns=[str(translate(title)) for title in HEADER])
        study.ctx.create(WriterChoice(id="xlsx")).write(frame, path, study.ctx)


def exceedances(found: list[Readings]) -> list[tuple[Readings, int]]:
    places = [(each, int(k)) for each in found for k in np.flatnonzero(each.judged.states != "normal")]
    return sorted(places, key=lambda place: place[0].times[place[1]], reverse=True)


def _row(readings: Readings, k: int) -> tuple[Label | float | Cell, ...]:
    state, reason = readings.judged.states[k], readings.judged.reasons[k]
    values = map(float, (readings.measured[k], readings.predicted[k], readings.margin))
    return readings.name, show(readings.times[k]), base.state_cell(state, reason), *values, reason, readings.doubts[k]


def _headline(found: list[Readings]) -> Note:
    states = [each.judged.states[-1] for each in found]
    counts = {state or "unjudged": states.count(state) for state in URGENCY}
    last = max(each.times[-1] for each in found)
    if counts["unjudged"]:
        text = Text(
            "Instruments not judged for lack of water level or air temperature: {unjudged}. Load those under "
            "“New loads”. Alarm: {alarm}. Watch: {watch}. Normal: {normal}.",
            **counts,
        )
    else:
        text = Text("Instruments on {date}. Alarm: {alarm}. Watch: {watch}. Normal: {normal}.", date=last, **counts)
    return Note(text, "info" if counts["normal"] == len(states) else "warning")


def _plots(study: Study, course: Course, readings: Readings) -> list[Plot]:
    name, times, errors = readings.name, readings.times, readings.measured - readings.predicted
    shown = (course.times >= times[0] - LEAD_IN) & (course.times <= times[-1])
    series = (
        *base.expected(course.times[shown], course.predicted[shown, study.setup.targets.index(name)], readings.margin),
        base.measured(times, readings.measured),
        *base.level_lines(Text("Design limit"), course.times[shown], rule_of(study).limits.get(name, ())),
    )
    departures = tuple(base.departures(times, errors, readings.margin, readings.judged.states))
    return [
        Plot(name, base.DATE, name, series, dates=True),
        Plot(Text("Measured minus predicted"), base.DATE, base.DEPARTURE, departures, dates=True),
    ]
