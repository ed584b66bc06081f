"""The rhythm and the shape of each class's pulse."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Grid, Label, Note, Plot, Recording, Series, Study, Text, View
from nnstudio.sdk.signals.batches import centred, usual_of
from nnstudio.sdk.signals.beats import average_beat, beat_times
from nnstudio_plugins.domains.signals.cards import PULSE
from nnstudio_plugins.domains.signals.familiar import labelled
from nnstudio_plugins.domains.signals.tabs import base

MOST_CLASSES, MOST_RECORDINGS, MOST_POINTS = 12, 40, 300


class Lorenz(base.TrainingRowsTab):
    id = "lorenz"
    title = Text("Lorenz plot")
    summary = Text("Each gap between beats against the next. A steady pulse keeps to the diagonal.")
    domains = (PULSE,)
    order = 6

    class Options(sdk.Options):
        channel: str = base.channel_option()

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        return {"channel": base.channel_choices(study)}

    def views(self, study: Study) -> list[View]:
        table, labels = labelled(study)
        column = table[base.channel(study, self.options.channel)]
        rate = usual_of(column).rate
        scale, unit = (1000 / rate, Text("ms")) if rate else (1, Text("samples"))
        points, shapes, rows = list[Series](), list[Series](), []
        for k in np.unique(labels)[:MOST_CLASSES].tolist():
            study.ctx.check()
            name, cells = study.result.outputs[k], column[labels == k].dropna()
            cells = cells[:: len(cells) // (MOST_RECORDINGS + 1) + 1]
            times = [beat_times(centred(cell.samples[None])[0]) for cell in cells]
            gaps = [np.diff(each) * scale * _stretch(cell, rate) for cell, each in zip(cells, times, strict=True)]
            if not (steady := [each for each in gaps if len(each) > 2]):
                continue
            now, following = (np.concatenate([each[part] for each in steady]) for part in (np.s_[:-1], np.s_[1:]))
            step = len(now) // MOST_POINTS + 1
            points.append(Series("points", name, now[::step], following[::step], colour=k))
            rows.append((name, *np.median([(np.median(each), *spreads(each)) for each in steady], axis=0).tolist()))
            beats = [
                beat.heights
                for cell, each in zip(cells, times, strict=True)
                if (beat := average_beat(cell.samples, each))
            ]
            if beats:
                shapes.append(
                    Series("line", name, np.linspace(0, 100, len(beats[0])), np.mean(beats, axis=0), colour=k)
                )
        if not points:
            return [Note(Text("No recording holds four beats or more, so there is no rhythm to draw."), "info")]
        ends = np.array([min(each.x.min() for each in points), max(each.x.max() for each in points)])
        header = (
            Text("Class"),
            Text("Usual gap ({unit})", unit=unit),
            Text("SD1: across the diagonal ({unit})", unit=unit),
            Text("SD2: along it ({unit})", unit=unit),
        )
        return [
            Plot(
                Text("Lorenz (Poincaré) plot"),
                Text("Gap between beats ({unit})", unit=unit),
                Text("The next gap ({unit})", unit=unit),
                (*points, Series("guide", "", ends, ends)),
            ),
            Plot(Text("The average beat"), Text("Share of the beat (%)"), Text("Height"), tuple(shapes)),
            Grid(Text("The rhythm of a typical recording"), header, tuple(rows), digits=0, wide=True),
        ]


def spreads(gaps: Array) -> tuple[float, float]:
    """SD1 and SD2: the deviations of one recording's points across and along the diagonal."""
    across, along = np.std([gaps[1:] - gaps[:-1], gaps[1:] + gaps[:-1]], axis=1, ddof=1) / np.sqrt(2)
    return across, along


def _stretch(cell: Recording, rate: float) -> float:
    return rate / cell.rate if cell.rate else 1
