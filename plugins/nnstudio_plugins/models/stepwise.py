"""Stepwise regression (Efroymson, 1960)."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Self

import numpy as np
from pydantic import model_validator

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, Grid, Note, Shape, State, Stopped, Text, View, hookimpl, option
from nnstudio.sdk.kernels import blocks
from nnstudio.sdk.neural import Network, NetworkModel, network_state

TOLERANCE = 1e-10  # the share of its variance that a column must have left to count as more than rounding
MOST_INPUTS = 3000


class Stepwise(NetworkModel):
    id = "stepwise"
    title = Text("Stepwise regression (stepwisefit)")
    summary = Text("A straight-line formula that keeps only the inputs that matter, with a p-value for each.")
    order = 54
    tasks = ("regression",)

    class Options(sdk.Options):
        enter: float = option(
            0.05,
            Text("p-value to enter"),
            Text("An input is added when its p-value is below this."),
            gt=0,
            le=1,
            tune=[0.001, 0.01, 0.05, 0.1],
        )
        remove: float | None = option(
            None,
            Text("p-value to leave"),
            Text("An input is dropped above this p-value. Left empty: 0.1, or the p-value to enter if higher."),
            gt=0,
            le=1,
        )
        start_full: bool = option(
            False, Text("Start with all inputs"), Text("Work backward from the full formula."), advanced=True
        )

        @model_validator(mode="after")
        def _settles(self) -> Self:
            if self.remove is not None and self.remove < self.enter:
                raise ValueError(Text("The p-value to leave must be at least the p-value to enter."))
            return self

    def network(self, shape: Shape) -> Network:
        return Network.for_shape(shape, ())

    def fit(self, data: Dataset, ctx: Context) -> State:
        rows, inputs = data.X.shape
        means = np.append(data.X.mean(axis=0), data.Y.mean(axis=0))
        products = np.zeros((len(means), len(means)))
        for stretch in blocks(rows, len(means)):
            ctx.check()
            block = np.hstack([data.X[stretch], data.Y[stretch]]) - means
            products += block.T @ block
        weights, formulas = np.zeros((data.Y.shape[1], inputs + 1)), []
        for target, unit in enumerate(weights):
            columns = [*range(inputs), inputs + target]
            fit, steps = Regression(products[np.ix_(columns, columns)], rows), []
            with suppress(Stopped):
                for column, p_value in self._steps(fit, ctx):
                    steps.append([column, bool(fit.inside[column]), p_value, fit.explained])
            kept = np.flatnonzero(fit.inside)
            unit[kept] = fit.table[kept, -1]
            unit[-1] = means[inputs + target] - means[:inputs] @ unit[:-1]
            covariance = -fit.table[np.ix_(kept, kept)] * fit.noise
            formulas.append({"steps": steps, "kept": kept, "covariance": covariance, "noise": fit.noise})
        return network_state((self.network(data.shape), weights.ravel())) | {"formulas": formulas}

    def _steps(self, fit: "Regression", ctx: Context) -> Iterator[tuple[int, float]]:
        """As MATLAB's stepwisefit does: add the best input that qualifies; when none does, drop the worst."""
        enter, inputs = self.options.enter, len(fit.inside)
        remove = self.options.remove or max(enter, 0.1)
        for column in range(inputs * self.options.start_full):
            ctx.check()
            if fit.may_enter()[column]:
                fit.sweep(column)
        for _ in range(10 * inputs):  # it cannot cycle, but for rounding
            ctx.check()
            ratios, p_values = fit.tests()
            entering, leaving = fit.may_enter() & (p_values < enter), fit.inside & (p_values > remove)
            if not (entering | leaving).any():
                return
            # By F, since the p-values of several strong inputs can all round to 0.
            merit = np.where(entering, ratios, np.where(leaving, -1 - ratios, -np.inf))
            column = int(merit.argmax())
            fit.sweep(column)
            yield column, float(p_values[column])

    def views(self, state: State, data: Dataset) -> list[View]:
        weights = state["members"][0]["weights"].reshape(len(data.outputs), -1)
        views: list[View] = []
        for target, formula in enumerate(state["formulas"]):
            views += [_coefficients(formula, weights[target], target, data), _step_table(formula, target, data)]
        caution = Text("The inputs were chosen on these same rows, so their p-values are smaller than they should be.")
        return [*views, Note(caution)]

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        if len(shape.inputs) > MOST_INPUTS:
            return Text("Stepwise regression takes at most {most} inputs. Use linear regression.", most=MOST_INPUTS)
        return None

    def seconds(self, shape: Shape, ctx: Context) -> float:
        inputs = len(shape.inputs)
        return 1e-10 * shape.rows * (inputs + 10) ** 2 + len(shape.outputs) * inputs * (1e-4 + 1e-9 * inputs**2)


class Regression:
    """Least squares by the sweep operator, on centred sums of products (inputs + 1, inputs + 1), the target last.

    For the inputs inside, the table holds minus the inverse of their products, and their slopes in its last column.
    For the others and the target, it holds the products of what those inside leave unexplained.
    """

    def __init__(self, products: Array, rows: int) -> None:
        self.table, self.rows = products, rows
        self.totals, self.inside = products.diagonal().copy(), np.zeros(len(products) - 1, bool)
        self.least = TOLERANCE * np.maximum(self.totals, 1e-12 * rows)

    @property
    def freedom(self) -> int:
        return self.rows - 1 - int(self.inside.sum())

    @property
    def noise(self) -> float:
        return float(max(self.table[-1, -1], self.least[-1]) / max(self.freedom, 1))

    @property
    def explained(self) -> float:
        return float(1 - self.table[-1, -1] / max(self.totals[-1], self.least[-1]))

    def may_enter(self) -> Array:
        return ~self.inside & (self.table.diagonal() > self.least)[:-1] & (self.freedom > 1)

    def tests(self) -> tuple[Array, Array]:
        """Each input's partial F and its p-value: for dropping it if it is inside, else for adding it."""
        from scipy.special import fdtrc

        change = self.table[:-1, -1] ** 2 / np.maximum(np.abs(self.table.diagonal()[:-1]), 1e-100)
        left = np.maximum(self.table[-1, -1] - change * ~self.inside, self.least[-1])
        freedom = np.maximum(self.freedom - ~self.inside, 1)
        ratios = change * freedom / left
        return ratios, fdtrc(1, freedom, ratios)

    def sweep(self, column: int) -> None:
        """Take an input in, or out again."""
        line, pivot = self.table[column].copy(), self.table[column, column]
        self.table -= np.outer(line, line / pivot)
        self.table[column] = self.table[:, column] = line / abs(pivot)
        self.table[column, column] = -1 / pivot
        self.inside[column] ^= True


def _coefficients(formula: State, weights: Array, target: int, data: Dataset) -> Grid:
    from scipy.special import stdtr

    kept, covariance, rows = formula["kept"], formula["covariance"], len(data.X)
    origin = data.user_x(np.zeros(len(data.inputs)))[kept]
    unit = np.ones(len(kept)) if data.x_units is None else data.x_units.unit[kept]
    y_unit = 1.0 if data.y_units is None else data.y_units.unit[target]
    zero = -origin / unit  # where the user's inputs are all 0, which is what the constant predicts
    away = zero - data.X.mean(axis=0)[kept]
    values = np.append(data.user_y(weights[-1] + zero @ weights[kept], target), y_unit * weights[kept] / unit)
    variances = np.append(formula["noise"] / rows + away @ covariance @ away, covariance.diagonal() / unit**2)
    errors = y_unit * np.sqrt(np.abs(variances))
    p_values = 2 * stdtr(max(rows - 1 - len(kept), 1), -np.abs(values / errors))
    names = [Text("Constant"), *(data.inputs[column] for column in kept)]
    return Grid(
        Text("The formula for {target}", target=data.outputs[target]),
        (Text("Term"), Text("Coefficient"), Text("Standard error"), Text("p-value")),
        tuple(zip(names, values.tolist(), errors.tolist(), p_values.tolist(), strict=True)),
    )


def _step_table(formula: State, target: int, data: Dataset) -> View:
    name = data.outputs[target]
    if not formula["steps"]:
        return Note(Text("No input was added or dropped for {target}.", target=name))
    rows = tuple(
        (number, Text("Added") if added else Text("Dropped"), data.inputs[column], p_value, explained)
        for number, (column, added, p_value, explained) in enumerate(formula["steps"], 1)
    )
    header = (Text("Step"), Text("Action"), Text("Input"), Text("p-value"), Text("R² after it"))
    return Grid(Text("The steps for {target}", target=name), header, rows)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Stepwise]
