"""The delivered network, and how it learned."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Analysis, Grid, Layer, Note, Study, Text, View, hookimpl
from nnstudio.sdk.picking import MODEL

MOST_WEIGHTS = 50_000


class NetworkPicture(Analysis):
    id = "network"
    group = MODEL
    title = Text("Network")
    summary = Text("The layers of the delivered network, from its inputs on the left to its outputs on the right.")
    order = 40

    def applies(self, study: Study) -> bool:
        return study.result.diagram is not None

    def views(self, study: Study) -> list[View]:
        diagram = study.result.diagram
        assert diagram
        key = Note(Text("Thicker lines are larger weights. Blue ones add and orange ones subtract."))
        return [diagram, key] if diagram.weights else [diagram]


class WeightTable(Analysis):
    id = "weights"
    title = Text("Weights")
    summary = Text("Those of the network in the diagram. They act on the inputs as prepared: scaled, and text as 0/1.")
    group = MODEL
    in_report = False
    order = 40

    def applies(self, study: Study) -> bool:
        return bool(study.result.diagram and study.result.diagram.weights)

    def views(self, study: Study) -> list[View]:
        diagram = study.result.diagram
        assert diagram
        names = [_unit_names(layer, depth) for depth, layer in enumerate(diagram.layers)]
        grids: list[View] = []
        for depth, weights in enumerate(diagram.weights):
            sources = names[depth]
            if diagram.rest:
                direct = [Text("{name} (direct)", name=name) for name in names[0][: diagram.rest[depth].shape[1] - 1]]
                weights, sources = np.hstack([weights, diagram.rest[depth]]), [*sources, *direct, Text("Bias")]
            shown = weights.T[: MOST_WEIGHTS // len(weights)].tolist()
            title = Text("Into layer {number}: {name}", number=depth + 1, name=diagram.layers[depth + 1].title)
            rows = tuple((source, *values) for source, values in zip(sources, shown, strict=False))
            grids.append(Grid(title, (Text("Coming from"), *names[depth + 1]), rows, digits=4))
            grids += [Note(Text("The first {count} rows are shown.", count=len(rows)))] * (len(rows) < len(sources))
        return grids


def _unit_names(layer: Layer, depth: int) -> list[str]:
    """Auto also gives its networks ramps, which it makes from the inputs."""
    numbers = range(1, layer.size - len(layer.names) + 1)
    rest = [Text("Unit {number}", number=n) if depth else Text("Ramp {number}", number=n) for n in numbers]
    return [*layer.names, *rest]


class LearningRecord(Analysis):
    id = "learning"
    group = MODEL
    title = Text("Learning")
    summary = Text("The error of the delivered network at each epoch. For a committee, that of its first member.")
    order = 41

    def applies(self, study: Study) -> bool:
        return bool(study.result.learning)

    def views(self, study: Study) -> list[View]:
        result = study.result
        return [view for first in result.learning[:1] for view in (first.error_plot(), Note(first.stop_reason or ""))]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [NetworkPicture, WeightTable, LearningRecord]
