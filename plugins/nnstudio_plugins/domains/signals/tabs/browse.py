"""The unseen recordings by class, with what the model made of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Cell, Grid, Label, Note, Plot, Study, Text, View, option, percent
from nnstudio.sdk.signals.browsing import Way, recording_views
from nnstudio_plugins.domains.signals.tabs import base

MOST_LISTED = 200


class Browse(base.TrainingRowsTab):
    id = "recordings"
    title = Text("Recordings")
    summary = Text("Recordings that the model had not seen, each with the class that it gave. Mistakes come first.")
    order = 5

    class Options(sdk.Options):
        actual: str = option("", Text("Class"), Text("Go through one class, or see one recording of each."))
        channel: str = base.channel_option()
        way: Way = base.way_option()
        number: int = option(1, Text("Which one"), Text("Which recording of the class to draw."), ge=1, le=10**6)

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        classes = [("", Text("All classes")), *((name, name) for name in study.result.outputs)]
        return {"actual": classes} | base.drawing_choices(study)

    def views(self, study: Study) -> list[View]:
        held, classes, options = study.result.held_out, np.array(study.result.outputs, object), self.options
        assert held
        cells = study.table().loc[held.rows, base.channel(study, options.channel)]
        actual, given = classes[held.actual.argmax(axis=1)], classes[held.predicted.argmax(axis=1)]
        picked, sure = options.actual if options.actual in classes else None, held.predicted.max(axis=1)
        order = np.lexsort((-sure, actual == given))
        order = order[cells.notna().to_numpy()[order] & ((actual[order] == picked) | (picked is None))]
        if not len(order):
            return [Note(Text("No recording of this class was set aside for the test."), "info")]
        titled = [replace(cells.iloc[k], name=_title(cells.iloc[k].name, actual[k], given[k])) for k in order]
        views = recording_views(titled, actual[order], options.way, picked, options.number)
        if picked is not None:
            chances = held.predicted[order[(options.number - 1) % len(order)]]
            views = [replace(view, wide=False) if isinstance(view, Plot) else view for view in views]
            views.append(base.chance_bars(Text("Probabilities"), Text("Class"), list(classes), chances))
        wrong = order[actual[order] != given[order]]
        if not len(wrong):
            return [*views, Note(Text("All {count} were given the right class.", count=len(order)))]
        rows = tuple(
            (cells.iloc[k].name, actual[k], Cell(given[k], "alarm"), percent(sure[k], 0)) for k in wrong[:MOST_LISTED]
        )
        title = Text("Wrong: {count} of {rows} recordings", count=len(wrong), rows=len(order))
        header = (Text("Recording"), Text("Actual"), Text("Predicted"), Text("Probability"))
        return [*views, Grid(title, header, rows, links=tuple(held.rows[wrong[:MOST_LISTED]].tolist()))]


def _title(name: str, actual: str, given: str) -> Text:
    if actual == given:
        return Text("{name}, correct", name=name)
    return Text("{name}, taken for {given}", name=name, given=given)
