"""Which measures tell the classes apart."""

import re

import numpy as np

from nnstudio.sdk import Array, HeatMap, Note, Plot, Series, Study, Text, View
from nnstudio_plugins.domains.signals.familiar import channels
from nnstudio_plugins.domains.signals.tabs import base

MOST_MEASURES, MOST_CLASSES, MOST_POINTS = 10, 12, 150


class Measures(base.TrainingRowsTab):
    id = "measures"
    title = Text("Measures")
    summary = Text("Which measures of the recordings tell the classes apart, each by itself.")
    order = 6

    def views(self, study: Study) -> list[View]:
        rows, features, labels = base.measured_rows(study)
        # Steps that are used twice, with other bands, repeat a few measures.
        features = features.iloc[:, np.sort(np.unique(features.to_numpy(float), return_index=True, axis=1)[1])]
        X, names = features.to_numpy(float), [_short(name, channels(study)) for name in features.columns]
        kinds, labels = np.unique(labels, return_inverse=True)
        X = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-12)
        shares = explained(X, labels)
        best, classes = np.argsort(-shares, kind="stable")[:MOST_MEASURES], [study.result.outputs[k] for k in kinds]
        top, shown = tuple(names[k] for k in best), range(len(kinds))[:MOST_CLASSES]
        bars = Series("bars", "", np.arange(len(best)), 100 * shares[best])
        views: list[View] = [
            Plot(
                Text("The best measures"),
                "",
                Text("Variation due to the class (%)"),
                (bars,),
                categories=top,
                sideways=True,
            )
        ]
        if X.shape[1] > 1:
            first = X[:, best[0]]
            # The runner-up is often a near copy of the best. What adds most to it makes the better picture.
            second = int(explained(X - np.outer(first, first @ X / len(X)), labels).argmax())
            members = [np.flatnonzero(labels == k) for k in shown]
            members = [own[:: -(-len(own) // MOST_POINTS)] for own in members]
            clouds = tuple(
                Series("points", classes[k], first[own], X[own, second], rows=rows.index.to_numpy()[own])
                for k, own in enumerate(members)
            )
            views.append(Plot(Text("The best pair, in standard deviations"), top[0], names[second], clouds))
        means = np.array([X[labels == k][:, best].mean(axis=0) for k in shown]).T
        title = Text("Each class's average, in standard deviations from that of all")
        views.append(
            HeatMap(title, "", "", tuple(classes[:MOST_CLASSES]), top, means.round(1), np.clip(means / 2, -1, 1))
        )
        if len(classes) > MOST_CLASSES:
            views.append(
                Note(Text("The first {shown} of {count} classes are drawn.", shown=len(shown), count=len(classes)))
            )
        return views


def explained(X: Array, labels: Array) -> Array:
    """The share of each column's variance that lies between the classes: eta squared."""
    members = np.eye(labels.max() + 1)[labels]
    rest = X - X.mean(axis=0)
    between = ((members.T @ rest) ** 2 / members.sum(axis=0)[:, None]).sum(axis=0)
    return np.asarray(between / np.maximum((rest**2).sum(axis=0), 1e-9))


def _short(name: str, channels: list[str]) -> str:
    """With one channel, its name need not be repeated."""
    if isinstance(name, Text) and [name.values["column"]] == channels:
        return name.values["phrase"]
    inner = re.fullmatch(rf"{re.escape(channels[0])} \(([^()]*)\)", name)
    return inner[1] if inner and len(channels) == 1 else name
