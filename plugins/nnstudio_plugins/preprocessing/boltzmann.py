"""Features from a restricted Boltzmann machine, trained by contrastive divergence."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Plot, Preprocessor, Series, State, Text, View, hookimpl, option
from nnstudio.sdk.clusters import sample_rows
from nnstudio.sdk.formula import Columns, logistic, standard_formula, with_feature_formulas
from nnstudio.sdk.neural.activations import sigmoid
from nnstudio.sdk.steps import (
    chosen,
    columns_option,
    is_graded,
    known_values,
    standard_units,
    standardised,
    with_features,
)

if TYPE_CHECKING:
    from pandas import DataFrame

UPDATES = 1500
RATE, MOMENTUM, DECAY = 0.01, 0.9, 1e-3
FARTHEST = 5  # deviations; one wild value would otherwise throw the weights far off


class Boltzmann(Preprocessor):
    id = "boltzmann"
    title = Text("Boltzmann features (RBM)")
    summary = Text("Learns patterns that the number columns share, without the target, and adds them as inputs.")
    order = 52

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        features: int | None = option(
            None, Text("Features"), Text("How many hidden units. Left empty, one a column, up to 64."), ge=1, le=1000
        )
        keep: bool = option(True, Text("Keep the columns too"), Text("Otherwise the features take their place."))
        epochs: int | None = option(
            None, Text("Epochs"), Text("Passes over the rows. Left empty, more for small tables."), advanced=True, ge=1
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        state = standard_units(columns, chosen(columns, self.options.columns, "number"), ctx)
        if not state["names"]:
            return state
        binary = np.zeros(len(state["names"]), bool)
        for index, name in enumerate(state["names"]):
            ctx.check()
            if not is_graded(values := known_values(columns, name)):
                binary[index], state["centre"][index], state["spread"][index] = True, values[0], np.ptp(values)
        V = _visible(state, columns)
        state |= _train(V, binary, self.options.features or min(max(len(binary), 2), 64), self.options.epochs, ctx)
        H = _hidden(state, V[sample_rows(len(V), 10_000, ctx.rng())])
        # Models expect inputs of about unit size, but a unit that hardly moves must not be blown up.
        return state | {"mean": H.mean(axis=0), "deviation": np.maximum(H.std(axis=0), 0.01)}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        if not state["names"]:
            return columns
        features = (_hidden(state, _visible(state, columns)) - state["mean"]) / state["deviation"]
        return with_features(columns, [] if self.options.keep else state["names"], "RBM", features)

    def formula(self, state: State, columns: Columns) -> Columns:
        if not state["names"]:
            return columns
        visible = np.clip(standard_formula(columns, state), -FARTHEST, FARTHEST)
        features = (logistic(visible @ state["weights"] + state["hidden_bias"]) - state["mean"]) / state["deviation"]
        return with_feature_formulas(columns, [] if self.options.keep else state["names"], "RBM", features)

    def views(self, state: State) -> list[View]:
        if not state["names"]:
            return []
        curve = Series("line", "", np.arange(1, len(state["errors"]) + 1), state["errors"])
        return [Plot(Text("How well the features rebuild the columns"), Text("Epoch"), Text("MSE"), (curve,))]


def _train(V: Array, binary: Array, features: int, epochs: int | None, ctx: Context) -> State:
    """One Gibbs step for each batch of V (rows, columns). Visible units are 0/1 where `binary`, and else Gaussian."""
    rng, batches = ctx.rng(), max(len(V) // 256, min(len(V) // 16, 50), 1)
    weights, hidden_bias = 0.1 * rng.normal(size=(len(binary), features)) / np.sqrt(len(binary)), np.zeros(features)
    shares = np.clip(V.mean(axis=0), 0.01, 0.99)
    visible_bias = np.where(binary, np.log(shares / (1 - shares)), 0)
    machine = {"weights": weights, "hidden_bias": hidden_bias, "visible_bias": visible_bias}
    speeds = [np.zeros_like(part) for part in machine.values()]
    # Gaussian units are unbounded, so they need smaller steps, the more so the more hidden units push them.
    rate = 5 * RATE if binary.all() else RATE / max(1, features / 32)
    errors = np.zeros(epochs or -(-UPDATES // batches))
    for epoch in range(len(errors)):
        for rows in np.array_split(rng.permutation(len(V)), batches):
            ctx.check()
            v = V[rows]
            h = _hidden(machine, v)
            field = (rng.random(h.shape) < h) @ weights.T + visible_bias
            v2 = np.where(binary, sigmoid(field, np.empty_like(field)), field)
            h2 = _hidden(machine, v2)
            slopes = ((v.T @ h - v2.T @ h2) / len(v) - DECAY * weights, (h - h2).mean(axis=0), (v - v2).mean(axis=0))
            for part, speed, slope in zip(machine.values(), speeds, slopes, strict=True):
                speed *= MOMENTUM
                speed += rate * slope
                part += speed
            errors[epoch] += np.mean((v - v2) ** 2) / batches
    return machine | {"errors": errors}


def _visible(state: State, columns: DataFrame) -> Array:
    return np.clip(standardised(columns, state), -FARTHEST, FARTHEST)


def _hidden(machine: State, V: Array) -> Array:
    sums = V @ machine["weights"] + machine["hidden_bias"]
    return sigmoid(sums, sums)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Boltzmann]
