"""What moves an instrument: water, temperature and time."""

import numpy as np

from nnstudio.sdk import Array, Label, Note, Plot, Series, Study, Text, View, seconds
from nnstudio_plugins.domains.dam.parts import Drift, drift_of, parts_of
from nnstudio_plugins.domains.dam.tabs import base

LEVEL_BINS = 25


class Causes(base.InstrumentTab):
    id = "dam-parts"
    report_each = ""  # five figures for each would double the report
    title = Text("Parts")
    summary = Text("The reading taken apart. Water and temperature come and go; what time does, stays.")
    order = 3

    def views(self, study: Study) -> list[View]:
        (k, name), whole = self.chosen(study), parts_of(study)
        read = ~np.isnan(whole.measured[:, k])
        span = np.maximum.accumulate(read) & np.maximum.accumulate(read[::-1])[::-1]
        times, parts = whole.times[span], {part: values[span, k] for part, values in whole.parts.items()}
        start = parts["time"][0]

        def over_time(title: Label, values: Array, *others: Series) -> Plot:
            line = Series("line", Text("Model") if others else "", seconds(times), values, colour=0)
            return Plot(title, base.DATE, name, (*others, line), dates=True)

        irreversible = whole.irreversible[span, k] - start
        left = base.measured(times, irreversible, Text("Measured, less the loads"))
        level_name = study.setup.roles["water_level"][0]
        levels, water = whole.daily[level_name].ffill().to_numpy()[span], parts["water"] + start
        corrected = whole.without("temperature", "other", "time")[span, k] + start
        views: list[View] = [
            _in_words(drift_of(times, irreversible), study.setup.domain["positive"]),
            over_time(Text("Time part: the irreversible drift"), parts["time"] - start, left),
            _against_level(level_name, name, levels, corrected, water),
            over_time(Text("Water part"), water),
            over_time(Text("Temperature part"), parts["temperature"]),
        ]
        if np.ptp(parts["other"]) > 1e-9 * np.ptp(water):
            views.append(over_time(Text("Rain and other inputs"), parts["other"]))
        return views + _sign_check(name, levels, water, study.setup.domain["positive"])


def _in_words(drift: Drift, positive: str) -> Note:
    if np.isnan(drift.recent):
        return Note(Text("Three years of readings are needed to tell what the drift is doing."), "info")
    values = {name: float(f"{getattr(drift, name):.2g}") for name in ("earlier", "recent", "doubt", "years")}
    if positive == "unstated":
        text = Text(
            "{verdict}: {recent} ± {doubt} a year over the last {years} years, and {earlier} a year before.",
            verdict=drift.verdict,
            **values,
        )
    else:
        text = Text(
            "{verdict}: {recent} ± {doubt} a year over the last {years} years, and {earlier} a year before. "
            "For displacements, positive is {direction}.",
            verdict=drift.verdict,
            direction=Text("downstream") if positive == "downstream" else Text("upstream"),
            **values,
        )
    return Note(text, "lead")


def _against_level(level_name: str, name: str, levels: Array, corrected: Array, water: Array) -> Plot:
    read, order = ~np.isnan(corrected), np.argsort(levels)
    bins = [rows for rows in np.array_split(order, LEVEL_BINS) if len(rows)]
    x, y = (np.array([values[rows].mean() for rows in bins]) for values in (levels, water))
    series = (
        Series("points", Text("Measured, less the other parts"), levels[read], corrected[read], colour=1),
        Series("line", Text("Model"), x, y, colour=0),
    )
    return Plot(Text("Against the water level"), level_name, name, series)


def _sign_check(name: str, levels: Array, water: Array, positive: str) -> list[View]:
    rises = np.mean((levels - levels.mean()) * (water - water.mean())) > 0
    if positive == "unstated" or rises == (positive == "downstream"):
        return []
    message = Text(
        "By the stated sign, a rising reservoir moves “{name}” upstream. If it is a radial displacement, "
        "check “Positive readings” on the Data page.",
        name=name,
    )
    return [Note(message, "warning")]
