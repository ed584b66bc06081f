"""Logarithms that are safe for zeros and negative numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Grid, Invertible, State, Text, View, hookimpl
from nnstudio.sdk.formula import Columns, Formula, guarded
from nnstudio.sdk.steps import chosen, columns_option, is_graded, known_values, mapped

if TYPE_CHECKING:
    from pandas import DataFrame

LARGEST_POWER = 700  # exp overflows a little above this


class Log(Invertible):
    id = "log"
    title = Text("Logarithm")
    summary = Text("Shrinks large values, for amounts such as income or sales that differ by factors of ten.")
    order = 14

    class Options(sdk.Options):
        columns: list[str] = columns_option()

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        found: State = {}
        for name in chosen(columns, self.options.columns, "number"):
            ctx.check()
            values = known_values(columns, name)
            if not values.any() or not (self.options.columns or is_graded(values)):
                continue
            # The bend is where the logarithm gives way. Taken from the data, it does not depend on the column's units.
            positive = bool(values[0] > 0)
            bend = values[0] / 10 if positive else np.quantile(np.abs(values[values != 0]), 0.1, method="lower")
            found[name] = {"positive": positive, "bend": max(float(bend), 1e-300)}
        return {"columns": found}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        return mapped(columns, state["columns"], _log)

    def invert(self, state: State, columns: DataFrame) -> DataFrame:
        return mapped(columns, state["columns"], _exp)

    def formula(self, state: State, columns: Columns) -> Columns:
        return columns | {name: _log_formula(columns[name], seen) for name, seen in state["columns"].items()}

    def inverse_formula(self, state: State, columns: Columns) -> Columns:
        return columns | {name: _exp_formula(columns[name], seen) for name, seen in state["columns"].items()}

    def views(self, state: State) -> list[View]:
        rows = tuple(
            (name, "ln(x)" if seen["positive"] else Text("sign(x) ln(1 + |x| / {bend})", bend=seen["bend"]))
            for name, seen in state["columns"].items()
        )
        return [Grid(Text("Logarithms taken"), (Text("Column"), Text("Formula")), rows)] if rows else []


def _centre(seen: State) -> tuple[float, float]:
    """The point about which the curve is mirrored. Mirrored about (bend, ln bend), it is ln(x) above the bend."""
    return (seen["bend"], np.log(seen["bend"])) if seen["positive"] else (0.0, 0.0)


def _log(values: Array, seen: State) -> Array:
    (x, y), bend = _centre(seen), seen["bend"]
    return y + np.sign(values - x) * (np.log(bend + np.abs(values - x)) - np.log(bend))


def _exp(values: Array, seen: State) -> Array:
    (x, y), bend = _centre(seen), seen["bend"]
    powers = np.abs(values - y) + np.log(bend)
    powers = guarded(powers, np.minimum(powers, LARGEST_POWER))
    return x + np.sign(values - y) * (np.exp(powers) - bend)


def _log_formula(values: Formula, seen: State) -> Formula:
    """Said in two halves, so that an equation shows the plain logarithm."""
    x, y = _centre(seen)
    if not seen["positive"]:
        return _log(values, seen)
    return np.where(values >= x, np.log(values), 2 * y - np.log(2 * x - values))


def _exp_formula(values: Formula, seen: State) -> Formula:
    x, y = _centre(seen)
    if not seen["positive"]:
        return _exp(values, seen)
    values = guarded(values, np.clip(values, 2 * y - LARGEST_POWER, LARGEST_POWER))
    return np.where(values >= y, np.exp(values), 2 * x - np.exp(2 * y - values))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Log]
