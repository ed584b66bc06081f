"""AdaBoost, with small CART trees."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Context, Dataset, Shape, Span, Text
from nnstudio_plugins.models.trees import model
from nnstudio_plugins.models.trees.boosting import Boosting, rate_option, trees_option
from nnstudio_plugins.models.trees.nodes import Trees, grow, growing_seconds, new_seed


class AdaBoost(Boosting):
    id = "adaboost"
    title = Text("AdaBoost")
    summary = Text("Small trees that each attend to the rows that earlier ones got wrong: the classic way of boosting.")
    order = 34
    tasks = ("classification",)

    class Options(sdk.Options):
        trees: int | None = trees_option()
        depth: int | None = model.depth_option(None, Span(1, 8))
        rate: float = rate_option(0.5, Span(0.05, 1.0))
        features: int | None = sdk.option(
            None,
            Text("Inputs per split"),
            Text("How many inputs, drawn at random, each question chooses from. Left empty, all. Fewer are quicker."),
            ge=1,
            advanced=True,
        )

    def rounds(self, data: Dataset, ctx: Context) -> Iterator[Trees]:
        """SAMME (Zhu, Zou, Rosset and Hastie, 2009), which for two classes is AdaBoost.M1."""
        rng, labels, depth = ctx.rng(), data.Y.argmax(axis=1), self._depth(data.shape)
        weights, rivals = np.full(len(labels), 1 / len(labels)), max(len(np.unique(labels)) - 1, 1)
        while True:
            tree = grow(
                data, ctx, weights, max_depth=depth, max_features=self._tried(data.shape), random_state=new_seed(rng)
            )
            votes = tree.value.argmax(axis=1)
            wrong = votes[tree.leaves(data.X)[0]] != labels
            error = weights @ wrong if wrong.any() else 0.5 / len(labels)
            say = max(self.options.rate * np.log(rivals * (1 - error) / max(error, 1e-12)), 0)
            yield replace(tree, value=say * np.eye(data.Y.shape[1])[votes], gain=say * tree.gain)
            if not wrong.any() or say < 1e-9:
                return
            weights *= np.exp(say * wrong)
            weights = np.maximum(weights / weights.sum(), 1e-16)

    def _depth(self, shape: Shape) -> int:
        """Enough leaves to name every class, and more as the rows allow."""
        return self.options.depth or int(np.ceil(np.log2(len(shape.outputs))) + max(np.log10(shape.rows) - 1, 0))

    def _tried(self, shape: Shape) -> int:
        return min(self.options.features or len(shape.inputs), len(shape.inputs))

    def seconds(self, shape: Shape, ctx: Context) -> float:
        return self.rounds_grown(shape) * growing_seconds(shape.rows, self._tried(shape), self._depth(shape))
