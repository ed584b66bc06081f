"""A stranger's plugin, for the proofs to install."""

from importlib import import_module

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Text, hookimpl

LIBRARIES: list[str] = []  # the proofs add every module that plugins are promised


class Huber(sdk.Model):
    id = "huber"
    title = Text("Huber line")
    summary = Text("A line that gives little weight to outliers.")
    tasks = ("regression",)

    def fit(self, data: sdk.Dataset, ctx: sdk.Context) -> sdk.State:
        from sklearn.linear_model import HuberRegressor

        for name in LIBRARIES:
            import_module(name)
        lines = [HuberRegressor().fit(data.X, y) for y in data.Y.T]
        return {
            "slopes": np.array([line.coef_ for line in lines]).T,
            "heights": np.array([line.intercept_ for line in lines]),
        }

    def predict(self, state: sdk.State, X: sdk.Array) -> sdk.Array:
        return X @ state["slopes"] + state["heights"]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Huber]
