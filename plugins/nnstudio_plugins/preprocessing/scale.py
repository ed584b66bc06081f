"""Bringing numbers to a common size."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from pydantic import model_validator

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Invertible, State, Text, hookimpl, names_of, option
from nnstudio.sdk.formula import Columns, split, stacked
from nnstudio.sdk.steps import is_flat

if TYPE_CHECKING:
    from pandas import DataFrame


class Scale(Invertible):
    id = "scale"
    title = Text("Scale")
    summary = Text("Brings all numbers to a similar size, so that no column dominates through its units.")
    order = 40

    class Options(sdk.Options):
        method: Literal["zscore", "minmax", "robust"] = option(
            "zscore",
            Text("Method"),
            Text("What is made the same for every column."),
            labels={
                "zscore": Text("Mean and deviation (mapstd)"),
                "minmax": Text("Smallest and largest (mapminmax)"),
                "robust": Text("Median and quartiles"),
            },
        )
        low: float = option(-1, Text("Smallest becomes"), Text("For the mapminmax method only."), advanced=True)
        high: float = option(1, Text("Largest becomes"), Text("For the mapminmax method only."), advanced=True)

        @model_validator(mode="after")
        def _rising(self) -> Self:
            if self.low >= self.high:
                raise ValueError(Text("The smallest value must be below the largest."))
            return self

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        names, pairs = names_of(columns, "number"), []
        for name in names:
            ctx.check()
            column = columns[name].to_numpy()
            pairs.append(self._centre_and_spread(column[~np.isnan(column)]))
        centre, spread = np.array(pairs, float).reshape(-1, 2).T.copy()
        return {"names": names, "centre": centre, "spread": spread}

    def _centre_and_spread(self, values: Array) -> tuple[float, float]:
        low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
        size = max(abs(low), abs(high))
        if is_flat(low, high):
            return low, size or 1.0
        if self.options.method == "minmax":
            spread = (high - low) / (self.options.high - self.options.low)
            return low - self.options.low * spread, spread
        if self.options.method == "robust":
            first, median, third = np.quantile(values, [0.25, 0.5, 0.75])
            if third > first:
                return median, third - first
        return values.mean(), (values / size).std() * size  # squares of very large or small values would overflow

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        values = columns[state["names"]].to_numpy(float, copy=True)
        values -= state["centre"]
        values /= state["spread"]
        return _with_values(columns, state["names"], values)

    def invert(self, state: State, columns: DataFrame) -> DataFrame:
        values = columns[state["names"]].to_numpy(float) * state["spread"] + state["centre"]
        return _with_values(columns, state["names"], values)

    def formula(self, state: State, columns: Columns) -> Columns:
        return columns | split((stacked(columns, state["names"]) - state["centre"]) / state["spread"], state["names"])

    def inverse_formula(self, state: State, columns: Columns) -> Columns:
        return columns | split(stacked(columns, state["names"]) * state["spread"] + state["centre"], state["names"])


def _with_values(columns: DataFrame, names: list[str], values: Array) -> DataFrame:
    import pandas as pd

    numbers = pd.DataFrame(values, columns.index, names, copy=False)
    if len(names) == columns.shape[1]:
        return numbers
    return pd.concat([numbers, columns.drop(columns=names)], axis=1)[columns.columns]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Scale]
