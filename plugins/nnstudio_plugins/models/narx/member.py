"""One regression model, fitted to series in one form and by one strategy."""

from functools import partial

import numpy as np

from nnstudio.sdk import Array, Context, Dataset, ModelChoice, Panel, Plugin, State, StepChoice
from nnstudio.sdk.members import fit_member, member_model
from nnstudio_plugins.models.narx.design import Design
from nnstudio_plugins.models.narx.robust import tamed

DIRECT_SHARE = 0.6  # far ahead

Scaling = tuple[StepChoice | None, StepChoice | None]  # of the inputs, and of the targets


def fit_design(design: Design, panel: Panel, model: ModelChoice, scaling: Scaling, most: int, ctx: Context) -> State:
    X, Y = design.examples(panel, most, ctx)
    kept = np.flatnonzero(np.ptp(X, axis=0) > 1e-12) if np.ptp(X, axis=0).max() > 1e-12 else np.zeros(1, int)
    X, names = X[:, kept], tuple(np.take(design.layout.names(panel), kept).tolist())
    Y = tamed(X, Y, ctx) if design.layout.response else Y
    x_units, y_units = _units(X, scaling[0], ctx), _units(Y, scaling[1], ctx)
    outputs = (*panel.targets, *panel.companions)
    data = Dataset((X - x_units[0]) / x_units[1], (Y - y_units[0]) / y_units[1], "regression", names, outputs, True)
    # Fed its own forecasts, a model can run away. No step may go far beyond those that were seen.
    limits = np.array([Y.min(axis=0) - np.ptp(Y, axis=0), Y.max(axis=0) + np.ptp(Y, axis=0)])
    return {
        "design": design.state(), "kept": kept, "x_units": x_units, "y_units": y_units, "limits": limits,
        "inputs": list(names), "outputs": list(outputs), "model": fit_member(model, data, ctx),
    }  # fmt: skip


def forecasts(owner: Plugin, member: State, panel: Panel, origins: Array, ctx: Context | None) -> Array:
    """(series, origins, horizon, targets + companions)"""
    predict = partial(member_model(owner, member["model"]).predict, member["model"]["state"])
    (x_origin, x_unit), (y_origin, y_unit) = member["x_units"], member["y_units"]

    def outputs(X: Array) -> Array:
        scaled = predict(np.clip((X[:, member["kept"]] - x_origin) / x_unit, -1e6, 1e6))
        return np.clip(scaled.reshape(len(X), -1) * y_unit + y_origin, *member["limits"])

    return Design.from_state(member["design"]).forecasts(panel, origins, outputs, ctx)


def blended(made: list[Array]) -> Array:
    """Of a recursive forecast and perhaps a direct one. The first step is what the recursive model was trained for."""
    steps = np.arange(made[0].shape[2])[:, None]
    return made[0] + (made[-1] - made[0]) * DIRECT_SHARE * steps / (steps + 1.5)


def _units(values: Array, scaling: StepChoice | None, ctx: Context) -> Array:
    """(2, columns): the origin and unit of a straight-line scaling step, so that forecasts need no DataFrames."""
    from pandas import DataFrame

    ends = np.repeat([[0.0], [1.0]], values.shape[1], axis=1)
    if scaling is None:
        return ends
    step, names = ctx.create(scaling), [str(k) for k in range(values.shape[1])]
    state = step.fit(DataFrame(values, columns=names), DataFrame(), ctx)
    zero, one = step.invert(state, DataFrame(ends, columns=names)).to_numpy()
    return np.array([zero, one - zero])
