"""One regression model, fitted to series in one form and by one strategy."""

from functools import partial

import numpy as np

from nnstudio.sdk import Array, Context, Dataset, ModelChoice, Panel, Plugin, State, StepChoice
from nnstudio.sdk.forecaster import Lagging
from nnstudio.sdk.forms import mean_of
from nnstudio.sdk.members import fit_member, member_model
from nnstudio_plugins.models.narx.design import Design
from nnstudio_plugins.models.narx.robust import tamed

WILD = 10
Scaling = tuple[StepChoice | None, StepChoice | None]  # of the inputs, and of the targets


def fit_design(
    design: Design, panel: Panel, model: ModelChoice, way: Lagging, scaling: Scaling, most: int, ctx: Context
) -> State:
    plain = way.lags or way.input_lags.strip()
    X, Y = design.examples(panel, most, ctx)
    kept = np.flatnonzero(np.ptp(X, axis=0) > 1e-12) if np.ptp(X, axis=0).max() > 1e-12 else np.zeros(1, int)
    X, names = X[:, kept], tuple(np.array(design.layout.names(panel), object)[kept])
    followed = design.layout.followed(len(panel.targets))
    Y = Y[:, followed] if plain else tamed(X, Y[:, followed], ctx)
    x_units, y_units = _units(X, scaling[0], ctx), _units(Y, scaling[1], ctx)
    outputs = tuple((*panel.targets, *panel.companions)[k] for k in followed)
    scaled = (X - x_units[0]) / x_units[1], (Y - y_units[0]) / y_units[1]
    data = Dataset(*scaled, "regression", names, outputs, ordered=True, own_units=True)
    # Fed its own forecasts, a model can run away. No step may go far beyond those that were seen.
    limits = np.array([Y.min(axis=0) - np.ptp(Y, axis=0), Y.max(axis=0) + np.ptp(Y, axis=0)])
    return {
        "design": design.state(), "kept": kept, "x_units": x_units, "y_units": y_units, "limits": limits,
        "inputs": list(names), "outputs": list(outputs), "model": fit_member(model, data, ctx),
        "form": way.form, "strategy": way.strategy, "share": 1.0,
    }  # fmt: skip


def forecasts(owner: Plugin, member: State, panel: Panel, origins: Array, ctx: Context | None) -> Array:
    """(series, origins, horizon, targets + companions)"""
    predict = partial(member_model(owner, member["model"]).predict, member["model"]["state"])
    (x_origin, x_unit), (y_origin, y_unit) = member["x_units"], member["y_units"]
    design = Design.from_state(member["design"])
    followed = design.layout.followed(len(panel.targets))

    def outputs(X: Array) -> Array:
        scaled = predict(np.clip((X[:, member["kept"]] - x_origin) / x_unit, -1e6, 1e6))
        values = np.zeros((len(X), panel.Y.shape[2]))  # a companion that nothing uses keeps its level and season
        values[:, followed] = np.clip(scaled.reshape(len(X), -1) * y_unit + y_origin, *member["limits"])
        return values

    return design.forecasts(panel, origins, outputs, ctx)


def scaled_errors(owner: Plugin, member: State, panel: Panel, origins: Array, ctx: Context) -> Array:
    """(series, origins, horizon, targets) in units of each series' usual change, with the wild ones drawn in."""
    count = len(panel.targets)
    noise = mean_of(np.abs(np.diff(panel.Y[..., :count], axis=1)))[:, None, None]
    with np.errstate(all="ignore"):
        errors = (forecasts(owner, member, panel, origins, ctx)[..., :count] - panel.outcomes(origins)) / noise
    return np.clip(errors, -WILD, WILD)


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
