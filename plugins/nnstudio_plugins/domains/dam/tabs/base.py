"""What the dam tabs share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Analysis, Array, Cell, Label, Series, Study, Text, option, seconds
from nnstudio_plugins.domains.dam.states import LOOKS, TITLES
from nnstudio_plugins.domains.dam.terms import DOMAIN

DATE, INSTRUMENT, MEASURED = Text("Date"), Text("Instrument"), Text("Measured")
DEPARTURE = Text("Departure")


class DamTab(Analysis):
    domains = (DOMAIN,)
    tasks = ("regression",)


class InstrumentTab(DamTab):
    """Shows one instrument at a time."""

    report_each = "target"

    class Options(sdk.Options):
        target: str | None = option(None, INSTRUMENT, Text("Which instrument to show."))

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        names = study.setup.targets
        return {"target": [(name, name) for name in names] * (len(names) > 1)}

    def chosen(self, study: Study) -> tuple[int, str]:
        names = study.setup.targets
        k = names.index(self.options.target) if self.options.target in names else 0
        return k, names[k]


def state_cell(state: str, reason: Label) -> Cell:
    return Cell(TITLES[state], LOOKS[state], reason)


def measured(times: Array, values: Array, name: Label = MEASURED) -> Series:
    known = ~np.isnan(values)
    return Series("points", name, seconds(times[known]), values[known], colour=1)


def expected(times: Array, predicted: Array, margin: float) -> list[Series]:
    x = seconds(times)
    return [
        Series("band", Text("95% band"), x, predicted - margin, upper=predicted + margin),
        Series("line", Text("Predicted"), x, predicted, colour=0),
    ]


def level_lines(name: Label, times: Array, levels: Sequence[float | None]) -> list[Series]:
    ends = seconds(times[[0, -1]])
    given = [level for level in levels if level is not None]
    return [Series("guide", "" if k else name, ends, np.full(2, level)) for k, level in enumerate(given)]


def departures(times: Array, errors: Array, margin: float | Array, states: Array) -> list[Series]:
    """Readings less their predictions, about the band, with the alarms ringed."""
    ends, alarms = seconds(times[[0, -1]]), states == "alarm"
    margins = np.broadcast_to(margin, len(times))
    banded = ~np.isnan(margins)
    series = [
        Series("band", Text("95% band"), seconds(times[banded]), -margins[banded], upper=margins[banded]),
        Series("line", "", ends, np.zeros(2), colour=0),
        measured(times, errors),
    ]
    return series + [Series("marks", Text("Alarm"), seconds(times[alarms]), errors[alarms])] * bool(alarms.any())
