"""What the tree models share: their state, their probabilities and their limits."""

from abc import abstractmethod
from typing import Any

import numpy as np

from nnstudio.sdk import Array, Context, Dataset, Model, Shape, Span, State, Text, View, option
from nnstudio.sdk.kernels.calibration import calibrate
from nnstudio.sdk.threads import own_threads
from nnstudio_plugins.models.trees.nodes import Trees
from nnstudio_plugins.models.trees.pictures import error_plot, importances, tree_picture

MOST_SECONDS = 600
MOST_BYTES = 2**31
MOST_LEAVES = 4000
CALIBRATION_CELLS = 50_000


class TreeModel(Model):
    """Its state holds `trees`, and for several trees a `curve` of (trees, error)."""

    @abstractmethod
    def seconds(self, shape: Shape, ctx: Context) -> float: ...

    def nodes(self, shape: Shape) -> float:
        """Roughly how many nodes it keeps, where that can be very many."""
        return 0

    def predict(self, state: State, X: Array) -> Array:
        return Trees(**state["trees"]).total(X)

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        if self.seconds(shape, ctx) > MOST_SECONDS or self.nodes(shape) * (72 + 16 * len(shape.outputs)) > MOST_BYTES:
            return Text(
                "{model} would need too much time or memory for {rows} rows of {inputs} inputs. "
                "Ask for fewer or smaller trees, or use Auto.",
                model=self.title,
                rows=shape.rows,
                inputs=len(shape.inputs),
            )
        return None

    def views(self, state: State, data: Dataset) -> list[View]:
        trees = Trees(**state["trees"])
        if "curve" not in state:
            return [tree_picture(trees, state.get("chained"), data), *importances(trees, data)]
        return [*importances(trees, data), *([error_plot(state["curve"], data)] if len(state["curve"]) else [])]

    def keeps_rows(self, state: State) -> bool:
        return bool(state.get("lone_targets"))


def tree_state(trees: Trees, data: Dataset, **more: Any) -> State:
    # A leaf with one row holds that row's exact target.
    return {
        "trees": dict(vars(trees)),
        "lone_targets": data.task == "regression" and bool(trees.rows.min() == 1),
    } | more


def leaf_rows_option() -> Any:
    help = Text("The fewest training rows that a leaf may hold. Larger leaves give a smoother model.")
    return option(None, Text("Rows per leaf"), help, ge=1, tune=Span(1, 40))


def depth_option(default: int | None, tune: Span | None = None) -> Any:
    help = Text("The most questions that a tree may ask about one row.")
    return option(default, Text("Tree depth"), help, ge=1, le=100, tune=tune)


def leaf_rows(given: int | None, rows: int, least: int) -> int:
    """Leaves grow with the table, so that the saved model does not."""
    return given or max(least, rows // MOST_LEAVES)


def smoothed(shares: Array, rows: Array) -> Array:
    """Class shares (nodes, classes) as if each node had two more rows, spread evenly: Laplace's rule."""
    return (shares * rows[:, None] + 2 / shares.shape[1]) / (rows[:, None] + 2)


def calibration(scores: Array, Y: Array) -> State:
    """For left-out scores (rows, classes). It has few numbers to find, so an even spread of the rows is enough."""
    rows = np.argsort(Y.argmax(axis=1), kind="stable")[:: scores.size // CALIBRATION_CELLS + 1]
    if not len(rows):
        return as_they_are(Y.shape[1])
    with own_threads():  # waking BLAS's threads would take far longer than these small sums
        return calibrate(scores[rows], Y[rows])


def as_they_are(classes: int) -> State:
    """The calibration that takes scores for log probabilities."""
    return {"slope": 1.0, "offsets": np.zeros(classes), "floor": 1e-12}
