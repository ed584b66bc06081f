"""Filling blank numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Context, Preprocessor, State, Text, fresh_name, hookimpl, names_of, option
from nnstudio.sdk.formula import Columns, split, stacked

if TYPE_CHECKING:
    from pandas import DataFrame


class Fill(Preprocessor):
    id = "fill"
    title = Text("Fill blanks")
    summary = Text("Puts a typical value from the training rows in each blank number.")
    order = 20
    phrases = (Text("blank"),)

    class Options(sdk.Options):
        method: Literal["median", "mean", "zero"] = option(
            "median",
            Text("Fill with"),
            Text("The value that stands in for a blank."),
            labels={"median": Text("The median"), "mean": Text("The mean"), "zero": Text("Zero")},
        )
        mark: bool = option(
            True, Text("Mark blanks"), Text("Tell the model which cells were blank, since that often means something.")
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        names, values, marked = names_of(columns, "number"), [], []
        for name in names:
            ctx.check()
            column = columns[name].to_numpy()
            known = column[~np.isnan(column)]
            typical = np.median if self.options.method == "median" else np.mean
            values.append(typical(known) if len(known) and self.options.method != "zero" else 0.0)
            if self.options.mark and 0 < len(known) < len(column):
                marked.append(name)
        return {"names": names, "values": np.array(values, float), "marked": marked}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        import pandas as pd

        result: dict[Any, Any] = dict(columns.items())
        changed = bool(state["marked"])
        for name, value in zip(state["names"], state["values"], strict=True):
            result[name] = column = result[name].to_numpy()
            if (blank := np.isnan(column)).any():
                result[name], changed = np.where(blank, value, column), True
            if name in state["marked"]:
                result[fresh_name(f"{name} (blank)", result)] = blank.astype(float)
        return pd.DataFrame(result, columns.index, copy=False) if changed else columns

    def formula(self, state: State, columns: Columns) -> Columns:
        values = stacked(columns, state["names"])
        result = columns | split(np.where(np.isnan(values), state["values"], values), state["names"])
        for name in state["marked"]:
            result[fresh_name(f"{name} (blank)", result)] = np.isnan(columns[name])
        return result


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Fill]
