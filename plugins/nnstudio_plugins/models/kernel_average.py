"""GRNN (Specht, 1991) and PNN (Specht, 1990): averages of the training rows, weighted by nearness."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, Diagram, Shape, Span, State, Text, View, hookimpl, kernels, option
from nnstudio.sdk.formula import Formula
from nnstudio.sdk.members import mean_loss

SPREADS = 22
JUDGED_PAIRS = 2e7


def nearness(squares: Array, spread: float) -> Array:
    """Weights relative to the nearest row's, so that a row far from all others does not get 0 / 0."""
    return kernels.gaussian(squares - squares.min(axis=1, keepdims=True), spread)


def left_out_averages(data: Dataset, rows: Array, widest: float, ctx: Context) -> Array:
    """(SPREADS, rows, outputs): each row predicted without itself or its linked fold, at `widest` / √2 ** k."""
    fold_of = np.arange(len(data.X))
    for number, fold in enumerate(kernels.linked_folds(data, ctx)):
        fold_of[fold] = number
    Y = np.column_stack([data.Y, np.ones(len(data.X))])
    sums = np.empty((SPREADS, len(rows), Y.shape[1]))
    for block in kernels.blocks(len(rows), 8 * len(data.X)):  # small enough to stay in the processor's cache
        ctx.report(0.9 * block.start / len(rows))
        squares = kernels.squared_distances(data.X[rows[block]], data.X)
        squares[fold_of[rows[block], None] == fold_of] = np.inf
        weights = nearness(squares, widest)
        for step in range(SPREADS):
            ctx.check()
            sums[step, block] = weights @ Y
            # Squaring a Gaussian narrows it by √2, far more cheaply than another exponential.
            np.maximum(np.square(weights, out=weights), 1e-100, out=weights)
    return sums[..., :-1] / sums[..., -1:]


class KernelAverage(sdk.Model):
    class Options(sdk.Options):
        spread: float | None = option(
            None,
            Text("Spread"),
            Text("The distance, in scaled inputs, at which a row counts half. Larger is smoother."),
            ge=1e-6,
            le=1e6,
            tune=Span(0.05, 5.0),
        )

    def fit(self, data: Dataset, ctx: Context) -> State:
        given, middle = self.options.spread, SPREADS // 2
        spreads = (given or kernels.typical_distance(data.X) / 16) * 2 ** ((middle - np.arange(SPREADS)) / 2)
        rows = kernels.some_rows(data, _judged(len(data.X)), ctx)
        judged, calibrations, errors = data.take(rows), [], []
        for averages in left_out_averages(data, rows, spreads[0], ctx):
            ctx.check()
            scores = self._scores(averages, len(data.X))
            classes = data.task == "classification"
            calibrations.append(kernels.calibrate(scores, judged.Y, shifted=False) if classes else None)
            errors.append(mean_loss(kernels.calibrated(scores, calibrations[-1]), judged))
        best = middle if given else int(np.argmin(errors))
        state = {"X": data.X.copy(), "Y": data.Y.copy(), "spread": float(spreads[best])}
        return state | {"calibration": calibrations[best], "spreads": spreads, "errors": np.array(errors)}

    def predict(self, state: State, X: Array) -> Array:
        def average(rows: Array) -> Array:
            weights = nearness(kernels.squared_distances(rows, state["X"]), state["spread"])
            return weights @ state["Y"] / weights.sum(axis=1, keepdims=True)

        count = len(state["X"])
        return kernels.calibrated(self._scores(kernels.in_blocks(average, X, count), count), state["calibration"])

    def formula(self, state: State, X: Formula) -> Formula:
        return self.predict(state, X)

    def _scores(self, averages: Array, rows: int) -> Array:
        return averages

    def views(self, state: State, data: Dataset) -> list[View]:
        title = Text("Leave-one-out error by spread (in use: {spread})", spread=state["spread"])
        error = Text("Log loss") if data.task == "classification" else Text("Mean squared error")
        doublings, errors = np.log2(state["spreads"] / state["spread"])[::-1], state["errors"][::-1]
        return [kernels.error_curve(title, Text("Doublings of the spread"), error, doublings, errors, 0)]

    def diagram(self, shape: Shape, state: State | None) -> Diagram | None:
        return kernels.unit_diagram(shape, Text("One unit per row"), shape.rows)

    def seconds(self, shape: Shape, ctx: Context) -> float:
        """Fitting is quick. On a large table the time goes in predicting the fifth of the rows that tests it."""
        pair = 1e-8 + 1e-10 * len(shape.inputs)
        return shape.rows * (_judged(shape.rows) * (pair + 2e-9 * SPREADS) + 0.2 * shape.rows * pair)

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        if self.seconds(shape, ctx) > kernels.MOST_SECONDS:
            return Text(
                "{model} compares each new row with all {rows} rows, which would take too long. Use an RBF network.",
                model=self.title,
                rows=shape.rows,
            )
        return None

    def keeps_rows(self, state: State) -> bool:
        return True


class GeneralRegression(KernelAverage):
    id = "grnn"
    title = Text("GRNN (newgrnn)")
    summary = Text("Averages the most similar known rows: a safe choice for few rows and few inputs.")
    order = 22
    tasks = ("regression",)


class Probabilistic(KernelAverage):
    id = "pnn"
    title = Text("PNN (newpnn)")
    summary = Text("Lets the most similar known rows vote on the class: quick, with nothing to set.")
    order = 23
    tasks = ("classification",)

    def _scores(self, averages: Array, rows: int) -> Array:
        """A class with no row nearby is rare there, not impossible."""
        return np.log(averages + 1 / rows)


def _judged(rows: int) -> int:
    return min(rows, int(np.clip(JUDGED_PAIRS / rows, 500, kernels.TRIAL_ROWS)))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [GeneralRegression, Probabilistic]
