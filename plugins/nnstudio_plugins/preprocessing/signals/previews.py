"""What a measuring step made of the training rows, class by class."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Grid, Plot, Series, State, Text, View, names_of
from nnstudio.sdk.phrases import recognised
from nnstudio_plugins.preprocessing.signals.phrases import PHRASES

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_CLASSES, MOST_PLOTS = 10, 4
NUMBERED = re.compile(r"(.+) (\d+)(?:: (.*))?")  # one of a family, as "packet 2: 750–1,500 Hz" and "AR 3" are


def classes_of(targets: DataFrame) -> State:
    """The rows of each of the first classes; with no classes, none."""
    groups = (targets.groupby(name, observed=True).indices for name in names_of(targets, "text"))
    return {str(label): rows for label, rows in list(next(groups, {}).items())[:MOST_CLASSES]}


def feature_views(name: str, features: dict[str, Array], classes: State) -> list[View]:
    import pandas as pd

    frame = pd.DataFrame(features)
    groups = classes or {Text("All rows"): np.arange(len(frame))}
    medians = np.array([frame.take(rows).median() for rows in groups.values()])
    families = defaultdict[str, dict[int, str]](dict)
    for place, what in enumerate(features):
        if found := NUMBERED.fullmatch(what):
            families[found[1]][place] = recognised(found[3], PHRASES) if found[3] else found[2]
    plots: list[View] = []
    for family, places in list(families.items())[:MOST_PLOTS]:
        x = np.arange(len(places))
        series = tuple(Series("line", label, x, y) for label, y in zip(groups, medians[:, list(places)], strict=True))
        measure, marks = recognised(f"{family} 1–{len(places)}", PHRASES), tuple(places.values())
        title = Text("{column} ({phrase})", column=name, phrase=measure)
        across = Text("Coefficient") if marks[0].isdigit() else Text("Frequency band")
        plots.append(Plot(title, across, Text("Median of {measure}", measure=measure), series, categories=marks))
    rows = tuple((recognised(what, PHRASES), *row) for what, row in zip(features, medians.T.tolist(), strict=True))
    return [*plots, Grid(Text("Median of each measure of “{name}”", name=name), (Text("Measure"), *groups), rows)]
