"""The standard plots of predicted numbers."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, HeldOut, HeldOutAnalysis, Plot, Series, Study, Text, View, hookimpl, option
from nnstudio.sdk.picking import ERRORS, shown_targets, target_choices, target_option

MOST_AT_ONCE = 4
GAP = np.nan  # breaks a line in two
Margins = tuple[float, Array]  # of the band for new rows, and of that by which each tested row was judged


class EachTarget(HeldOutAnalysis):
    tasks = ("regression",)

    class Options(sdk.Options):
        target: str | None = target_option()

    @abstractmethod
    def plot(self, target: str, actual: Array, predicted: Array, margins: Margins, rows: Array) -> Plot: ...

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        plots: list[View] = []
        for target in shown_targets(study, self.options.target, MOST_AT_ONCE):
            k = study.result.targets.index(target)
            known = ~np.isnan(held.actual[:, k])
            actual, predicted = held.actual[known, k], held.predicted[known, k]
            assert held.margins is not None
            margins = study.result.margins[k], held.margins[known, k]
            plots.append(self.plot(target, actual, predicted, margins, held.rows[known]))
        return plots

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        return {"target": target_choices(study, MOST_AT_ONCE)}


class PredictedAgainstActual(EachTarget):
    id = "fit"
    title = Text("Predicted and actual")
    summary = Text("Each dot is a row that the model had not seen. The nearer the diagonal, the better.")
    order = 10

    def plot(self, target: str, actual: Array, predicted: Array, margins: Margins, rows: Array) -> Plot:
        ends = np.array([actual.min(), actual.max()])
        series = (
            Series("points", Text("Unseen rows"), actual, predicted, rows),
            Series("guide", Text("Perfect"), ends, ends),
        )
        return Plot(target, Text("Actual {name}", name=target), Text("Predicted {name}", name=target), series)


class Residuals(EachTarget):
    id = "residuals"
    group = ERRORS
    title = Text("Residuals")
    summary = Text("The errors should lie evenly around zero. A curve or a funnel means that something was missed.")
    order = 11

    def plot(self, target: str, actual: Array, predicted: Array, margins: Margins, rows: Array) -> Plot:
        (margin, own), errors, low, high = margins, actual - predicted, predicted.min(), predicted.max()
        groups = {Text("Unseen rows"): np.ones(len(rows), bool)}
        band = np.array([low, high, high, low, high]), np.array([margin, margin, GAP, -margin, -margin])
        guide = Series("guide", Text("95% band"), *band)
        # Bands that are set forward in time leave the first rows without one, and no one line stands for the rest.
        if np.isnan(own).any():
            groups = {
                Text("Inside its band"): np.abs(errors) <= own,
                Text("Outside its band"): np.abs(errors) > own,
                Text("Before any band"): np.isnan(own),
            }
            guide = Series("guide", "", np.array([low, high]), np.zeros(2))
        dots = (
            Series("points", name, predicted[each], errors[each], rows[each], colour=colour)
            for colour, (name, each) in enumerate(groups.items())
            if each.any()
        )
        return Plot(target, Text("Predicted {name}", name=target), Text("Actual minus predicted"), (*dots, guide))


class ErrorHistogram(EachTarget):
    id = "error-histogram"
    group = ERRORS
    title = Text("Error histogram")
    summary = Text("How often errors of each size occur. A narrow peak at zero is best.")
    order = 12

    class Options(EachTarget.Options):
        bars: int = option(30, Text("Bars"), Text("How finely the errors are grouped."), ge=2, le=200)

    def plot(self, target: str, actual: Array, predicted: Array, margins: Margins, rows: Array) -> Plot:
        counts, edges = np.histogram(actual - predicted, self.options.bars)
        series = (
            Series("bars", Text("Unseen rows"), (edges[:-1] + edges[1:]) / 2, counts),
            Series("guide", Text("No error"), np.zeros(2), np.array([0, counts.max()])),
        )
        return Plot(target, Text("Actual minus predicted {name}", name=target), Text("Rows"), series)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [PredictedAgainstActual, Residuals, ErrorHistogram]
