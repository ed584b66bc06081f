"""Every instrument at a glance, and one instrument's readings beside the model."""

import numpy as np

from nnstudio.sdk import Cell, Grid, Label, Note, Plot, Study, Text, View, percent, show
from nnstudio_plugins.domains.dam.checks import some
from nnstudio_plugins.domains.dam.parts import drift_of, parts_of
from nnstudio_plugins.domains.dam.readings import Readings, course_of
from nnstudio_plugins.domains.dam.states import judge, margin_of, rule_of
from nnstudio_plugins.domains.dam.tabs import base
from nnstudio_plugins.domains.dam.terms import day_numbers

LEAST_HELD = 0.85  # by a 95% band; errors last for months, so a little less is common


def tested_readings(study: Study, name: str) -> Readings:
    """The later readings of the calibration, as models that had not seen them predicted them."""
    tested, margin = study.result.tested(name), margin_of(study, name)
    times, actual, predicted = (tested[column].to_numpy() for column in ("time", "actual", "predicted"))
    judged = judge(name, actual, predicted, margin, day_numbers(times), rule_of(study))
    return Readings(name, times, actual, predicted, margin, judged, np.full(len(times), "", object))


class Overview(base.DamTab):
    id = "dam-instruments"
    title = Text("Instruments")
    summary = Text("Each instrument at the end of the calibration. New readings are judged on the Use page.")
    order = 1

    def applies(self, study: Study) -> bool:
        return study.result.held_out is not None

    def views(self, study: Study) -> list[View]:
        parts, result = parts_of(study), study.result
        irreversible, rival = parts.irreversible, result.baselines[0]
        rows: list[tuple[Label | float | Cell, ...]] = []
        worrying, held = [], {name: scores.get("coverage", np.nan) for name, scores in result.scores.items()}
        for k, name in enumerate(study.setup.targets):
            drift, tested = drift_of(parts.times, irreversible[:, k]), tested_readings(study, name)
            state, errors = base.state_cell("", Text("Too few of its readings could be tested")), [np.nan] * 2
            if len(tested.times):
                state = base.state_cell(tested.judged.states[-1], tested.judged.reasons[-1])
                errors = [each[name]["mae"] for each in (result.scores, rival.scores)]
            rate = Cell(float(f"{drift.recent:.2g}"), tip=Text("± {doubt} (standard error)", doubt=drift.doubt))
            worrying += [name] * (drift.look == "watch")
            rows.append((name, state, Cell(drift.verdict, drift.look), rate, tested.margin, *errors))
        header = (
            base.INSTRUMENT, Text("Last reading"), Text("Drift"), Text("Drift a year"), Text("Band (±)"),
            Text("Average error"), Text("Error of {baseline}", baseline=rival.title),
        )  # fmt: skip
        grid = Grid(Text("State, drift and accuracy, in each instrument's unit"), header, tuple(rows))
        narrow = [name for name, share in held.items() if share < LEAST_HELD]
        drifting = Text("The drift is speeding up or has reversed at: {names}.", names=some(worrying))
        missed = Text(
            "In the test, the band held under {share} of the readings of: {names}. Look for a change under Readings.",
            share=percent(LEAST_HELD, 0),
            names=some(narrow),
        )
        return [grid, *(Note(text, "warning") for text, names in ((drifting, worrying), (missed, narrow)) if names)]


class Measured(base.InstrumentTab):
    id = "dam-readings"
    title = Text("Readings")
    summary = Text("Measured against predicted, with the warning band.")
    order = 2

    def views(self, study: Study) -> list[View]:
        (k, name), course = self.chosen(study), course_of(study)
        values, last = course.daily[name].to_numpy(), study.concluded["instruments"][name]["last"]
        kept = np.maximum.accumulate(~np.isnan(values)) & (day_numbers(course.times) <= last)
        times, margin = course.times[kept], margin_of(study, name)
        series = (
            *base.expected(times, course.predicted[kept, k], margin),
            base.measured(times, values[kept]),
            *base.level_lines(Text("Design limit"), times, rule_of(study).limits.get(name, ())),
        )
        views: list[View] = [Plot(Text("The calibration"), base.DATE, name, series, dates=True, wide=True)]
        if study.result.held_out and len(tested := study.result.tested(name)):
            days, actual, predicted, upper = (tested[c].to_numpy() for c in ("time", "actual", "predicted", "upper"))
            judged = judge(name, actual, predicted, upper - predicted, day_numbers(days), rule_of(study))
            title = Text(
                "Later readings, with the prediction and band from earlier years alone. Today's band is ±{margin}",
                margin=show(margin),
            )
            departures = tuple(base.departures(days, actual - predicted, upper - predicted, judged.states))
            views.append(Plot(title, base.DATE, base.DEPARTURE, departures, dates=True, wide=True))
        if any(jump["instrument"] == name for jump in study.learned["jumps"]):
            views.append(Note(Text("Readings from before a marked jump are shown at the instrument's present zero.")))
        return views
