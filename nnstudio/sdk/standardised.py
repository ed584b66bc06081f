"""A regression model inside a forecaster, whose rows have not been through the scale step."""

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.context import Context
from nnstudio.sdk.dataset import Dataset
from nnstudio.sdk.members import fit_member, member_model, predict_member
from nnstudio.sdk.options import ModelChoice
from nnstudio.sdk.plugin import Plugin, State


def fit_standardised(choice: ModelChoice, X: Array, y: Array, ctx: Context) -> State:
    """From (rows, inputs) and (rows,), in time order. With too little to learn from, the prediction is the mean."""
    if len(y) < 3 or np.ptp(y) < 1e-12 or not len(kept := np.flatnonzero(np.ptp(X, axis=0) > 1e-9)):
        return {"mean": float(y.mean()) if len(y) else 0.0, "member": None}
    X, names = X[:, kept], tuple(f"x{column + 1}" for column in kept)
    centre, spread = X.mean(axis=0), X.std(axis=0)
    data = Dataset((X - centre) / spread, (y[:, None] - y.mean()) / y.std(), "regression", names, ("y",), True)
    return {
        "kept": kept, "centre": centre, "spread": spread, "mean": float(y.mean()), "unit": float(y.std()),
        "member": fit_member(choice, data, ctx),
    }  # fmt: skip


def predict_standardised(owner: Plugin, fitted: State, X: Array) -> Array:
    """(...) from (..., inputs). An input that is NaN counts as its mean."""
    if fitted["member"] is None:
        return np.full(X.shape[:-1], fitted["mean"])
    rows = (X[..., fitted["kept"]].reshape(-1, len(fitted["kept"])) - fitted["centre"]) / fitted["spread"]
    scaled = predict_member(owner, fitted["member"], np.clip(np.nan_to_num(rows), -1e6, 1e6))
    return np.asarray(scaled.reshape(X.shape[:-1]) * fitted["unit"] + fitted["mean"])


def any_keeps_rows(owner: Plugin, fitted: list[State]) -> bool:
    members = [each["member"] for each in fitted if each["member"]]
    return any(member_model(owner, member).keeps_rows(member["state"]) for member in members)
