"""A new recording, with its class probabilities."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Cell, Grid, Label, Note, Plot, Recording, Slot, Study, Text, View, option, percent
from nnstudio.sdk.signals.browsing import Way, recording_views
from nnstudio_plugins.domains.signals.diagnosis import Diagnosis, diagnose, windows_by_source
from nnstudio_plugins.domains.signals.familiar import channels
from nnstudio_plugins.domains.signals.tabs import base

NEW_RECORDINGS = Slot(
    "new-recordings", Text("New recordings"), Text("One recording, or a table, folder or zip of them.")
)
MOST_ROWS = 1000


class Diagnose(base.RecordingTab):
    id = "diagnose"
    title = Text("Diagnose")
    summary = Text("Drop a recording here to see its class. To save the classes of many, use “Many rows”.")
    page = "use"
    slots = (NEW_RECORDINGS,)
    order = 5

    class Options(sdk.Options):
        row: int = option(0, Text("Recording"), Text("Which of the new recordings, or windows, to show."), ge=0)
        channel: str = base.channel_option()
        way: Way = base.way_option()

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        rows = study.attached(NEW_RECORDINGS)
        names = [] if rows is None or channels(study)[0] not in rows else _names(rows[channels(study)[0]][:MOST_ROWS])
        return {"row": list(enumerate(names)) * (len(names) > 1)} | base.drawing_choices(study)

    def views(self, study: Study) -> list[View]:
        every = study.attached(NEW_RECORDINGS)
        if every is None or not len(every):
            return [Note(Text("Drop a recording on this page, or choose one with “New recordings…”."), "info")]
        rows = every[:MOST_ROWS]
        chances = study.predict(rows)[[f"probability_{name}" for name in study.result.outputs]].to_numpy()
        found, cells = diagnose(study, rows, chances), rows[base.channel(study, self.options.channel)].to_numpy()
        names, row = _names(cells), self.options.row if self.options.row < len(rows) else 0
        drawn = recording_views(cells[[row]], [""], self.options.way, None, 1)
        views = [
            *_verdict(found, row, names[row], cells),
            *(replace(view, wide=False) if isinstance(view, Plot) else view for view in drawn),
            _bars(study, found, row),
            *([_listed(found, names)] if len(rows) > 1 else []),
        ]
        if len(every) > len(rows):
            views.append(
                Note(Text("These are the first {shown} of {count}.", shown=len(rows), count=len(every)), "info")
            )
        return [*views, Note(caution)] if (caution := study.concluded["caution"]) else views


def _names(cells: Any) -> list[str]:
    return [cell.name if isinstance(cell, Recording) else Text("Row {row}", row=k + 1) for k, cell in enumerate(cells)]


def _verdict(found: Diagnosis, row: int, name: str, cells: Any) -> list[View]:
    lead = Text("{name}: {verdict}", name=name, verdict=str(found.verdicts[row]))
    for source, windows in windows_by_source(cells).items():
        if row in windows and len(windows) > 1:
            lead = Text(
                "This window: {verdict}. The whole of {source}: {whole}, as in {agreeing} of its {count} windows.",
                source=source,
                whole=str(found.whole[row]),
                agreeing=sum(found.verdicts[each] == found.whole[row] for each in windows),
                count=len(windows),
                verdict=str(found.verdicts[row]),
            )
    if not found.reasons[row]:
        return [Note(lead, "lead")]
    why = Text("{reason}. The probabilities below only say which class is nearest.", reason=found.reasons[row])
    return [Note(lead, "lead"), Note(why, "warning")]


def _bars(study: Study, found: Diagnosis, row: int) -> Plot:
    if found.faults:
        return base.chance_bars(Text("Each fault by itself"), Text("Fault"), found.faults.names, found.chances[row])
    return base.chance_bars(Text("Probabilities"), Text("Class"), study.result.outputs, found.probabilities[row])


def _listed(found: Diagnosis, names: list[str]) -> Grid:
    sure = (
        np.maximum(found.chances, 1 - found.chances).prod(axis=1) if found.faults else found.probabilities.max(axis=1)
    )
    rows = tuple(
        (
            name,
            Cell(str(found.verdicts[k]), "watch" if found.reasons[k] else "", found.reasons[k]),
            "–" if found.reasons[k] else percent(sure[k], 0),
            float(found.strangeness[k]),
        )
        for k, name in enumerate(names)
    )
    header = (Text("Recording"), Text("Class"), Text("Probability"), Text("Strangeness"))
    return Grid(Text("All the new recordings"), header, rows, digits=2, wide=True)
