"""Numbers replaced by their place among the training values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Invertible, State, Text, hookimpl, option
from nnstudio.sdk.formula import Columns
from nnstudio.sdk.steps import chosen, columns_option, known_values, mapped

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_KNOTS = 500


class Quantile(Invertible):
    id = "quantile"
    title = Text("Quantile scaling")
    summary = Text("Replaces each number by its rank, so that extreme values and lopsided columns do no harm.")
    order = 35

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        shape: Literal["normal", "uniform"] = option(
            "normal",
            Text("Spread as"),
            Text("The shape that every column is given."),
            labels={"normal": Text("A bell curve around 0"), "uniform": Text("Evenly from 0 to 1")},
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        from scipy.special import ndtri

        found = {}
        for name in chosen(columns, self.options.columns, "number"):
            ctx.check()
            values = known_values(columns, name)
            if not len(values):
                continue
            knots = np.unique(values[np.linspace(0, len(values) - 1, MOST_KNOTS).round().astype(int)])
            # Equal values share the middle of their ranks, so the curve always rises and can be undone.
            shares = (values.searchsorted(knots, "left") + values.searchsorted(knots, "right")) / (2 * len(values))
            found[name] = {"knots": knots, "scores": ndtri(shares) if self.options.shape == "normal" else shares}
        return {"columns": found}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        return mapped(columns, state["columns"], lambda values, seen: _along(values, seen["knots"], seen["scores"]))

    def invert(self, state: State, columns: DataFrame) -> DataFrame:
        return mapped(columns, state["columns"], lambda values, seen: _along(values, seen["scores"], seen["knots"]))

    def formula(self, state: State, columns: Columns) -> Columns:
        found = state["columns"].items()
        return columns | {name: np.interp(columns[name], seen["knots"], seen["scores"]) for name, seen in found}

    def inverse_formula(self, state: State, columns: Columns) -> Columns:
        found = state["columns"].items()
        return columns | {name: np.interp(columns[name], seen["scores"], seen["knots"]) for name, seen in found}


def _along(values: Array, x: Array, y: Array) -> Array:
    return np.where(np.isnan(values), np.nan, np.interp(values, x, y))  # with one knot, interp fills blanks


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Quantile]
