"""Why a row got its prediction: what each input adds to the prediction for a typical row.

The contributions are Shapley values against that one row, estimated by walking from it to the given row one input at a
time. Each order is also walked backwards, which makes them exact unless three or more inputs act together.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.errors import UserError
from nnstudio.sdk.study import Input, Study
from nnstudio.sdk.text import Text

if TYPE_CHECKING:
    from pandas import DataFrame, Series

STEPS_PER_ROW, MOST_PAIRS = 64, 4
CELLS_AT_ONCE = 1_200_000


@dataclass(frozen=True)
class Explanation:
    inputs: tuple[Input, ...]
    start: float  # the measure of the typical row
    contributions: Array  # (rows, inputs); with `start`, a row's add up to its own measure


def typical_value(seen: Input) -> Any:
    """The median or the commonest text of the training rows."""
    if seen.kind == "text":
        return next(iter(seen.labels), None)
    return np.datetime64(int(seen.typical), "us") if seen.kind == "date" else seen.typical


def used_inputs(study: Study, rows: DataFrame) -> tuple[Input, ...]:
    """Those that the model sees. UserError if the rows lack one."""
    inputs = tuple(seen for seen in study.inputs if seen.used)
    for seen in inputs:
        if seen.name not in rows:
            raise UserError(Text("These rows have no column “{name}”, which the model needs.", name=seen.name))
    return inputs


def explain(study: Study, rows: DataFrame, measure: Callable[[Array], Array]) -> Explanation:
    """`measure` takes (rows, outputs), as from `study.outputs`, to the one number for each row that is explained.

    A row's contributions do not depend on the rows beside it.
    """
    inputs = used_inputs(study, rows)
    columns = {seen.name: _ending_in_typical(rows[seen.name], seen) for seen in inputs}
    differs = np.column_stack([np.asarray(column != column[-1])[:-1] for column in columns.values()])

    def measured(sources: Array) -> Array:
        """`sources` is (inputs, mixed rows): the row that each cell is taken from, and -1 for the typical one."""
        from pandas import DataFrame

        mixed = {name: column.take(source) for (name, column), source in zip(columns.items(), sources, strict=True)}
        return measure(study.outputs(DataFrame(mixed, copy=False)))

    start, orders = float(measured(np.full((len(inputs), 1), -1))[0]), _orders(len(inputs))
    contributions, size = np.zeros(differs.shape), max(CELLS_AT_ONCE // (orders.size * len(inputs)), 1)
    for first in range(0, len(rows), size):
        study.ctx.report(first / len(rows))
        contributions[first : first + size] = _walk(differs[first : first + size], first, orders, start, measured)
    return Explanation(inputs, start, contributions)


def _ending_in_typical(column: Series[Any], seen: Input) -> Any:
    import pandas as pd

    value = typical_value(seen)
    if seen.kind != "text":
        return np.append(column.to_numpy(float if seen.kind == "number" else "datetime64[us]"), value)
    given = column.astype("category").cat
    labels = list(dict.fromkeys([*given.categories, *seen.labels[:1]]))
    codes = np.append(given.codes.to_numpy(), -1 if value is None else labels.index(value))
    return pd.Categorical.from_codes(codes, pd.Index(labels, dtype="str"))


def _orders(count: int) -> Array:
    """(orders, inputs), the same every time."""
    rng = np.random.default_rng(0)
    forward = np.array([rng.permutation(count) for _ in range(np.clip(STEPS_PER_ROW // (2 * count), 1, MOST_PAIRS))])
    return np.vstack([forward, forward[:, ::-1]])


def _walk(differs: Array, first: int, orders: Array, start: float, measured: Callable[[Array], Array]) -> Array:
    """(rows, inputs) the mean change as each input takes the row's value. Steps that change nothing are passed over."""
    row, order, step = np.nonzero(differs[:, orders])
    if not len(row):
        return np.zeros(differs.shape)
    taken = np.argsort(orders, axis=1).T[:, order] <= step
    after = measured(np.where(taken, first + row, -1))
    before = np.where(np.diff(row * len(orders) + order, prepend=-1), start, np.roll(after, 1))
    cells = row * differs.shape[1] + orders[order, step]
    return np.bincount(cells, after - before, differs.size).reshape(differs.shape) / len(orders)
