"""The logistic scorecard: each input as its weight of evidence, and a logistic regression on those."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, Shape, State, Text
from nnstudio.sdk.formula import Columns, Formula, lookup, pick
from nnstudio.sdk.risk import chance, required_directions
from nnstudio_plugins.domains.credit.bands import Bands, find_bands
from nnstudio_plugins.domains.credit.outcome import DOMAINS, bad_rows

if TYPE_CHECKING:
    from pandas import DataFrame

PENALTY = 2.0  # on the weights of standardised inputs


class Evidence(sdk.Preprocessor):
    id = "woe"
    title = Text("Weight of evidence")
    summary = Text("Cuts each input into bands, and puts in each band's place how much safer it is than average.")
    domains = DOMAINS

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        return {"bands": [asdict(each) for each in all_bands(columns, bad_rows(targets, ctx.setup), ctx)]}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        from pandas import DataFrame

        found = {_name(each): each.evidence[each.slots(columns[each.name])] for each in bands_in(state)}
        return DataFrame(found, columns.index, copy=False)

    def formula(self, state: State, columns: Columns) -> Columns:
        def evidence(bands: Bands, values: Formula) -> Formula:
            weights = bands.evidence
            if bands.kind == "text":
                return lookup(values, {text: weights[k] for text, k in bands.slot_of.items()}, *weights[-2:])
            return np.where(np.isnan(values), weights[-1], pick(weights, np.searchsorted(bands.edges, values, "right")))

        return {_name(each): evidence(each, columns[each.name]) for each in bands_in(state)}


class Scorecard(sdk.Model):
    id = "scorecard"
    title = Text("Scorecard regression")
    summary = Text("Logistic regression in which no input may act against its own evidence.")
    tasks = ("classification",)
    domains = DOMAINS

    def fit(self, data: Dataset, ctx: Context) -> State:
        return fit_weights(data.X, data.Y[:, 1], ctx)

    def predict(self, state: State, X: Array) -> Array:
        second = chance(X @ state["weights"][:, None] + state["intercept"])
        return np.hstack([1 - second, second])

    def formula(self, state: State, X: Formula) -> Formula:
        return self.predict(state, X)

    def seconds(self, shape: Shape, ctx: Context) -> float:
        return 0.02 + 1e-7 * shape.rows * len(shape.inputs)


def all_bands(columns: DataFrame, bad: Array, ctx: Context) -> list[Bands]:
    directions, found = required_directions(ctx.setup), []
    for name, column in columns.items():
        ctx.check()
        found.append(find_bands(column, bad, directions.get(str(name), 0)))
    return found


def fit_weights(X: Array, y: Array, ctx: Context) -> State:
    """For the log odds of `y`. An input whose weight would take the sign opposite to its own trend gets none."""
    from scipy.optimize import minimize

    centre, spread = X.mean(axis=0), X.std(axis=0)
    spread[spread < 1e-12] = np.inf
    Z = (X - centre) / spread

    def loss(weights: Array) -> tuple[float, Array]:
        ctx.check()
        slopes = weights[1:]
        odds = weights[0] + Z @ slopes
        errors = chance(odds) - y
        total = np.logaddexp(0, odds).sum() - odds @ y + PENALTY / 2 * slopes @ slopes
        return total / len(y), np.append(errors.sum(), errors @ Z + PENALTY * slopes) / len(y)

    bounds = [(-np.inf, np.inf), *((0, np.inf) if trend > 0 else (-np.inf, 0) for trend in (y - y.mean()) @ Z)]
    found = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-10).x
    weights = found[1:] / spread
    return {"weights": weights, "intercept": float(found[0] - centre @ weights)}


def card_of(columns: DataFrame, bad: Array, ctx: Context) -> State:
    """The bands, and the weights that the scorecard preset finds on these rows, for the log odds of a default."""
    bands = {"bands": [asdict(each) for each in all_bands(columns, bad, ctx)]}
    return bands | fit_weights(Evidence().transform(bands, columns).to_numpy(), bad.astype(float), ctx)


def bands_in(state: State) -> list[Bands]:
    return [Bands(**each) for each in state["bands"]]


def _name(bands: Bands) -> str:
    """Not the input's own, since it need not rise with it."""
    return f"{bands.name} (WoE)"
