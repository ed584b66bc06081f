"""The RBF network: Gaussian units of one spread, and linear outputs."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from nnstudio.sdk import Array, Context, Dataset, Figure, Shape, State, Text, UserError, kernels, show
from nnstudio.sdk.formula import Formula
from nnstudio.sdk.search import minimise
from nnstudio_plugins.models.rbf import centres as place
from nnstudio_plugins.models.rbf.base import CentredNetwork, after_stop, curve
from nnstudio_plugins.models.rbf.options import RadialOptions

MOST_SEARCHED_UNITS = 50  # a search cannot settle many more weights
MOST_GROWN_CELLS = 2**28


@dataclass(frozen=True)
class Units:
    spread: float

    def __call__(self, X: Array, centres: Array) -> Array:
        """(rows, units)"""
        return kernels.gaussian(kernels.squared_distances(X, centres), self.spread)


class RadialBasis(CentredNetwork):
    id = "rbf"
    title = Text("RBF network (newrb, newrbe)")
    summary = Text("Bell-shaped units placed among the rows: quick, and good for smooth effects of a few inputs.")
    order = 20
    Options = RadialOptions  # type: ignore[assignment]

    def fit(self, data: Dataset, ctx: Context) -> State:
        options, spreads = self.options, kernels.given_or(self.options.spread, kernels.spreads_to_try(data.X))
        if options.centres == "newrbe":
            units, trial, weights = kernels.fit_kernel_ridge(list(map(Units, spreads)), data, options.penalty, ctx)
            return trial.readout(weights, data) | {"centres": data.X.copy(), "spread": units.spread, "keeps_rows": True}
        some = data.take(kernels.some_rows(data, kernels.TRIAL_ROWS, ctx))
        spread, size, record = self._choose(list(spreads), data, some, ctx.between(0, 0.6))
        ctx, penalty = ctx.between(0.6, 1), options.penalty
        if options.centres == "newrb":
            centres, growth = place.grow(data, spread, self._most_grown(data.shape, size), options.goal, ctx)
            record = {"growth": growth, "missed_goal": bool(0 < options.goal < growth.min(initial=np.inf))}
            if options.goal and penalty is None:
                penalty = 0  # any more would lift the error back above the goal
            if ctx.control.stop:
                ctx, data = after_stop(ctx), some
        else:
            centres = self._place(data.X, size, place.MOST_UNITS, ctx)
            if len(centres) > place.MOST_UNITS:
                raise UserError(Text("This radius gives over {most} units. Use a larger one.", most=place.MOST_UNITS))
        keeps_rows, features = place.holds_a_row(centres, data.X, ctx), partial(Units(spread), centres=centres)
        fit = self._search if options.weights == "search" else kernels.fit_ridge
        weights, trial = fit(features, data, penalty, ctx)
        return trial.readout(weights, data) | record | {"centres": centres, "spread": spread, "keeps_rows": keeps_rows}

    def predict(self, state: State, X: Array) -> Array:
        return kernels.read_out(state, partial(Units(state["spread"]), centres=state["centres"]), X)

    def formula(self, state: State, X: Formula) -> Formula:
        return self.predict(state, X)

    def _choose(self, spreads: list[float], data: Dataset, some: Dataset, ctx: Context) -> tuple[float, float, State]:
        """The spread and size with the least error on left-out rows of `some`, and the errors of other sizes."""
        options, sizes = self.options, self._sizes(some.X)
        given = options.radius if options.centres == "leader" else options.units
        most = place.MOST_UNITS if given else self._most_tried()
        # More rows give more leaders, so a radius is tried on all of them.
        placed = cache(lambda size: self._place((data if options.centres == "leader" else some).X, size, most, ctx))
        grown = cache(lambda spread: place.grow(some, spread, int(given or sizes[-1]), 0, ctx.silent())[0])

        @cache
        def error(spread: float, size: float) -> float:
            centres = grown(spread)[: int(size)] if options.centres == "newrb" else placed(size)
            if options.centres == "leader" and len(centres) > most:
                return np.inf
            return kernels.try_ridge(partial(Units(spread), centres=centres), some, options.penalty, ctx)[1].error

        if options.centres == "newrb" and options.goal:
            sizes = sizes[-1:]  # the goal sets the size, so take the spread that does best with many units
        spread, size = kernels.lowest(error, [spreads, kernels.given_or(given, sizes)], ctx)
        if options.centres == "newrb":
            return spread, size, {}
        shown = [each for each in sizes if not given or (each > given if options.centres == "leader" else each < given)]
        errors = {len(placed(each)): error(spread, each) for each in [*shown, size] if error(spread, each) < np.inf}
        return spread, size, {"curve": curve(errors, data)}

    def _sizes(self, X: Array) -> list[float]:
        """Numbers of units or, for leader clustering, radii."""
        if self.options.centres == "leader":
            return [kernels.typical_distance(X) * 2 ** (-step / 2) for step in range(-4, 12)]
        if self.options.centres == "grid":
            sizes = place.grid_sizes(X)
            return [size for size in sizes if size <= max(self._most_tried(), sizes[0])]
        return [size for size in place.SIZES if size <= min(self._most_tried(), 0.6 * len(X) + 1)]

    def _most_tried(self) -> int:
        return MOST_SEARCHED_UNITS if self.options.weights == "search" else place.SIZES[-1]

    def _most_grown(self, shape: Shape, chosen: float) -> int:
        return min(shape.rows, self.options.units or (place.MOST_UNITS if self.options.goal else int(chosen)))

    def _place(self, X: Array, size: float, most: int, ctx: Context) -> Array:
        if self.options.centres == "leader":
            return place.leaders(X, size, most, ctx)
        return place.grid(X, int(size)) if self.options.centres == "grid" else place.k_means(X, int(size), ctx)

    def _search(
        self, features: kernels.Features, data: Dataset, penalty: float | None, ctx: Context
    ) -> tuple[Array, kernels.Trial]:
        """Output weights by a search. The lowest error is the highest fitness, 1 / (1 + error).

        Overlapping units need huge weights that cancel, which no search would hit on. So the genes are the weights
        along the units' principal axes, scaled so that the best ones are sure to lie in the unit cube.
        """
        ridge, trial = kernels.try_ridge(features, data, penalty, ctx)
        scale, reach = np.sqrt(ridge.spectrum + trial.penalty), np.sqrt(ridge.total)

        def genes(points: Array) -> Array:
            return (2 * points - 1).reshape(len(points), *ridge.along.shape) * reach

        def errors(points: Array) -> Array:
            gains = genes(points) * (2 * ridge.along / scale - genes(points))
            return (ridge.total.sum() - gains.sum(axis=(1, 2))) / data.Y.size * data.error_scale

        best = np.empty(0)
        if ridge.along.size:
            best = minimise(ctx.create(self.options.search), errors, ridge.along.size, self.options.trials, ctx).point
        return ridge.with_bias(ridge.axes @ (genes(best[None])[0] / scale)), trial

    def width_figure(self, state: State) -> Figure:
        return Figure(Text("Spread"), show(state["spread"]), Text("The distance at which a unit gives 0.5."))

    def seconds(self, shape: Shape, ctx: Context) -> float:
        options, inputs = self.options, len(shape.inputs)
        if options.centres == "newrbe":
            return kernels.kernel_ridge_seconds(shape)
        units = self._most_grown(shape, place.SIZES[-1]) if options.centres == "newrb" else options.units or 400
        units, some = min(units, shape.rows), min(shape.rows, kernels.TRIAL_ROWS)
        placing = 3e-9 * (shape.rows + 2 * some) * units * (inputs + (units / 3 if options.centres == "newrb" else 20))
        fitting = 6 * kernels.ridge_seconds(some, inputs, units) + kernels.ridge_seconds(shape.rows, inputs, units)
        return 0.1 + placing + fitting + (1e-5 * options.trials if options.weights == "search" else 0)

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        options = self.options
        if options.centres == "newrbe" and options.weights == "search":
            return Text("newrbe solves its output weights exactly. To search for them, choose other centres.")
        if options.centres == "newrbe":
            return kernels.too_many_pairs(shape)
        if options.centres == "grid" and (why := place.grid_unsuitable(len(shape.inputs), options.units, 2048)):
            return why
        too_large = options.centres == "newrb" and shape.rows * self._most_grown(shape, 400) > MOST_GROWN_CELLS
        if too_large or self.seconds(shape, ctx) > kernels.MOST_SECONDS:
            return Text(
                "This RBF network is too large for {rows} rows. Set fewer units, or use an ELM.", rows=shape.rows
            )
        return None
