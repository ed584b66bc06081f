"""The generalised RBF network: local polynomials, blended by basis functions that add up to 1."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, Figure, Shape, Span, State, Text, kernels, option
from nnstudio.sdk.formula import Formula, softmax
from nnstudio_plugins.models.rbf import centres as place
from nnstudio_plugins.models.rbf.base import CentredNetwork, after_stop, curve

WIDTHS = (0.6, 0.9, 1.3, 1.8, 2.7)
MOST_TRIED_WEIGHTS = 600
PATIENCE = 3  # sizes in a row that bring no gain


def term_count(inputs: int, degree: int) -> int:
    return (1, 1 + inputs, (1 + inputs) * (2 + inputs) // 2)[degree]


def polynomial(X: Array, degree: int) -> Array:
    """(..., terms): 1, then the (..., inputs) inputs, then their squares and products."""
    terms = [np.ones_like(X[..., :1]), X]
    if degree == 2:
        first, second = np.triu_indices(X.shape[-1])
        terms.append(X[..., first] * X[..., second])
    return np.concatenate(terms[: degree + 1], axis=-1)


def features(centres: Array, widths: Array, exponents: Array, degree: int, X: Array) -> Array:
    """(rows, (units + 1) × terms). Unit j is exp(−Σ |(x − c_j) / width| ** exponent), over the sum of all units.

    The last polynomial is shared by all. It adds nothing that the units cannot make, but a penalty then pulls them
    toward one overall fit rather than toward 0.
    """

    def block(rows: Array) -> Array:
        offsets = rows[:, None] - centres
        scaled = offsets / widths
        depth = (scaled**2 if (exponents == 2).all() else np.abs(scaled) ** exponents).sum(axis=2)
        units = np.exp(np.maximum(depth.min(axis=1, keepdims=True) - depth, -200))
        local = (units / units.sum(axis=1, keepdims=True))[:, :, None] * polynomial(offsets, degree)
        return np.concatenate([local, polynomial(rows, degree)[:, None]], axis=1)

    stacked = kernels.in_blocks(block, X, 8 * centres.size)
    return stacked.reshape(len(X), stacked.shape[1] * stacked.shape[2])


@dataclass(frozen=True)
class Design:
    centres: Array
    width: Array  # in spacings: one number, or one for each input
    error: float  # on rows left out


class GeneralisedRadialBasis(CentredNetwork):
    id = "generalised-rbf"
    title = Text("Generalised RBF network")
    summary = Text("Blends a few local straight or curved fits: accurate with far fewer units than an RBF network.")
    order = 21

    class Options(sdk.Options):
        degree: int = option(
            1, Text("Degree"), Text("Each unit holds a constant (0), a plane (1) or a quadratic (2)."), ge=0, le=2,
            tune=[0, 1, 2],
        )  # fmt: skip
        centres: Literal["k-means", "grid"] = option(
            "k-means",
            Text("Centres"),
            Text("A grid suits one to three inputs that are evenly covered."),
            labels={"k-means": Text("By k-means clustering"), "grid": Text("On a grid")},
        )
        units: int | None = option(
            None, Text("Units"), Text("Left empty, the network grows while that helps."), ge=1, tune=Span(2, 40)
        )
        goal: float = option(
            0, Text("Error goal"), Text("Stop growing when the mean squared training error is this low."), ge=0
        )
        width: list[Annotated[float, Field(ge=0.01, le=1000)]] = option(
            [],
            Text("Width"),
            Text("In spacings between centres: one number, or one for each input. Left empty, it is chosen."),
            advanced=True,
        )
        exponent: list[Annotated[float, Field(ge=0.5, le=10)]] = option(
            [2],
            Text("Exponent"),
            Text("2 gives a bell, and more gives a flatter top: one number, or one for each input."),
            min_length=1,
            advanced=True,
        )
        penalty: float | None = option(
            None, Text("Penalty"), Text("Shrinks the weights. 0 gives plain least squares."), ge=0, advanced=True
        )

    def fit(self, data: Dataset, ctx: Context) -> State:
        options, sizes = self.options, self._sizes(data)
        some = data.take(kernels.some_rows(data, kernels.TRIAL_ROWS, ctx))
        designs: list[Design] = []
        state: State = {}
        try:
            for index, size in enumerate(sizes):
                designs.append(self._design(size, data, some, ctx.part(index, len(sizes) + 1)))
                if options.goal:
                    state = self._finish(designs[-1], data, ctx)
                    if not state["missed_goal"]:
                        break
                elif index - np.argmin([design.error for design in designs]) >= PATIENCE:
                    break
        except sdk.Stopped:
            if not designs:
                raise
            ctx, data = after_stop(ctx), some
        if not state or state["missed_goal"]:
            state = self._finish(min(designs, key=lambda design: design.error), data, ctx)
        return state | {"curve": curve({len(design.centres): design.error for design in designs}, data)}

    def predict(self, state: State, X: Array) -> Array:
        return kernels.read_out(state, self._features(state["centres"], state["widths"]), X)

    def formula(self, state: State, X: Formula) -> Formula:
        centres, degree, exponents = state["centres"], self.options.degree, np.array(self.options.exponent)
        offsets = [X - centre for centre in centres]
        widths = np.broadcast_to(state["widths"], centres.shape)
        depths = [(np.abs(each / width) ** exponents).sum(axis=1) for each, width in zip(offsets, widths, strict=True)]
        units = softmax(-np.hstack(depths))
        local = [units[:, j] * polynomial(each, degree) for j, each in enumerate(offsets)]
        return kernels.read_out(state, lambda rows: np.hstack([*local, polynomial(rows, degree)]), X)

    def _sizes(self, data: Dataset) -> list[int]:
        if self.options.units:
            return [self.options.units]
        sizes = place.grid_sizes(data.X) if self.options.centres == "grid" else place.SIZES
        most = place.MOST_UNITS if self.options.goal else MOST_TRIED_WEIGHTS
        most = min(most // term_count(data.X.shape[1], self.options.degree), len(data.X))
        return [size for size in sizes if size <= max(most, sizes[0])]

    def _design(self, size: int, data: Dataset, some: Dataset, ctx: Context) -> Design:
        """So many centres, with the width that suits them."""
        centres = place.grid(data.X, size) if self.options.centres == "grid" else place.k_means(some.X, size, ctx)
        spacing, designs = self._spacing(centres), []
        for width in [self.options.width] if self.options.width else WIDTHS:
            trial = kernels.try_ridge(self._features(centres, width * spacing), some, self.options.penalty, ctx)[1]
            designs.append(Design(centres, np.atleast_1d(width), trial.error))
        ctx.report(1)
        return min(designs, key=lambda design: design.error)

    def _finish(self, design: Design, data: Dataset, ctx: Context) -> State:
        centres, widths, goal = design.centres, design.width * self._spacing(design.centres), self.options.goal
        basis = self._features(centres, widths)
        weights, trial = kernels.fit_ridge(basis, data, self.options.penalty, ctx)
        state = trial.readout(weights, data) | {"centres": centres, "widths": widths, "width": design.width}
        if goal:
            scores = ctx.wait_for(partial(kernels.read_out, state | {"calibration": None}, basis, data.X))
            state["missed_goal"] = bool(np.mean((scores - data.Y) ** 2) * data.error_scale > goal)
        return state | {"keeps_rows": place.holds_a_row(centres, data.X, ctx)}

    def _spacing(self, centres: Array) -> Array:
        """(inputs,): the grid's steps, or else the usual distance from a centre to the nearest other."""
        if self.options.centres == "grid" or len(centres) == 1:
            return np.array([np.diff(np.unique(values)).max(initial=0) or 1.0 for values in centres.T])
        squares = kernels.squared_distances(centres, centres) + np.diag(np.full(len(centres), np.inf))
        return np.full(centres.shape[1], max(np.median(np.sqrt(squares.min(axis=1))), 1e-6))

    def _features(self, centres: Array, widths: Array) -> kernels.Features:
        return partial(features, centres, widths, np.array(self.options.exponent), self.options.degree)

    def width_figure(self, state: State) -> Figure:
        width = ", ".join(map(sdk.show, state["width"]))
        return Figure(Text("Width"), width, Text("How far a unit reaches, in spacings between centres."))

    def _weights(self, shape: Shape) -> int:
        """The most that one output may have."""
        options, inputs = self.options, len(shape.inputs)
        terms, least = term_count(inputs, options.degree), 2 ** min(inputs, 20) if options.centres == "grid" else 1
        grown = min(place.MOST_UNITS if options.goal else MOST_TRIED_WEIGHTS, terms * min(shape.rows, place.SIZES[-1]))
        return options.units * terms if options.units else max(grown, least * terms)

    def seconds(self, shape: Shape, ctx: Context) -> float:
        inputs, weights = len(shape.inputs), self._weights(shape)
        rows = shape.rows * (3 if self.options.goal else 1) + 15 * min(shape.rows, kernels.TRIAL_ROWS)
        offsets = weights / term_count(inputs, self.options.degree) * inputs
        return 0.1 + kernels.ridge_seconds(rows, inputs, weights) + 1e-8 * rows * offsets + 4e-9 * weights**3

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        options, inputs = self.options, len(shape.inputs)
        if {len(options.width), len(options.exponent)} - {0, 1, inputs}:
            return Text("Give one width and one exponent, or one for each of the {inputs} inputs.", inputs=inputs)
        if options.centres == "grid" and (why := place.grid_unsuitable(inputs, options.units, place.MOST_UNITS)):
            return why
        if self._weights(shape) > place.MOST_UNITS or self.seconds(shape, ctx) > kernels.MOST_SECONDS:
            return Text("This network has too many weights for the table. Use fewer units or a lower degree.")
        return None
