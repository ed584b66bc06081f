"""The standard plots of predicted classes."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import HeatMap, HeldOut, HeldOutAnalysis, Note, Plot, Series, Study, Text, View, hookimpl
from nnstudio.sdk.scores import confusion, judged_classes, roc

MOST_CURVES = 12


class Confusion(HeldOutAnalysis):
    id = "confusion"
    title = Text("Confusion matrix")
    summary = Text("Counts of rows that the model had not seen. Those on the diagonal were given the right class.")
    order = 10
    tasks = ("classification",)

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        result = study.result
        counts, target = confusion(held.actual, held.predicted), result.targets[0]
        shades = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) * (2 * np.eye(len(counts)) - 1)
        across, down = Text("Predicted {name}", name=target), Text("Actual {name}", name=target)
        return [HeatMap(target, across, down, result.outputs, result.outputs, counts, shades)]


class Roc(HeldOutAnalysis):
    id = "roc"
    title = Text("ROC curve")
    summary = Text("What each cut-off would find, and at the cost of how many false alarms. Top left is best.")
    order = 11
    tasks = ("classification",)

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        result = study.result
        judged = sorted(judged_classes(held.actual), key=lambda k: -held.actual[:, k].sum())
        if not judged:
            return [Note(Text("The unseen rows are all of one class, so there is no curve to draw."))]
        series = []
        for k in sorted(judged[:MOST_CURVES]):
            alarms, found = roc(held.actual[:, k] > 0, held.predicted[:, k])
            name = Text("{name} (AUC {auc})", name=result.outputs[k], auc=f"{np.trapezoid(found, alarms):.3f}")
            series.append(Series("line", name, 100 * alarms, 100 * found))
        series.append(Series("guide", Text("Coin toss"), np.array([0, 100]), np.array([0, 100])))
        title = Text("The {count} largest classes", count=MOST_CURVES) if judged[MOST_CURVES:] else result.targets[0]
        return [Plot(title, Text("False alarms (%)"), Text("Found (%)"), tuple(series))]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Confusion, Roc]
