"""Recorded formulas, worked out with NumPy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.columns import label_key
from nnstudio.sdk.formula.nodes import Node, NoFormula, in_order
from nnstudio.sdk.formula.parts import Columns, Labelled
from nnstudio.sdk.formula.tracing import Formula, Tracer, node_of
from nnstudio.sdk.text import Text

if TYPE_CHECKING:
    from nnstudio.sdk.study import Input

MOST_NUMBERS, MOST_UNITS = 2_000_000, 20_000


@dataclass(frozen=True, eq=False)
class Recorded:
    """A function from columns to columns. A Portable may have one among its arguments."""

    results: dict[str, Node]
    labels: dict[str, tuple[Any, ...]]  # of the results that are positions among labels

    @classmethod
    def of(cls, columns: Columns) -> Self:
        labels = {name: each.labels for name, each in columns.items() if isinstance(each, Labelled)}
        results = {name: node_of(each.position if name in labels else each) for name, each in columns.items()}
        nodes = in_order(results.values())
        numbers = sum(node.data.size for node in nodes if isinstance(node.data, np.ndarray))
        if numbers > MOST_NUMBERS or any(node.width > MOST_UNITS for node in nodes):
            message = Text(
                "An export holds at most {numbers} weights and {units} units in a layer. Choose a smaller model.",
                numbers=MOST_NUMBERS,
                units=MOST_UNITS,
            )
            raise NoFormula(message)
        return cls(results, labels)

    @classmethod
    def of_matrix(cls, function: Callable[[Formula], Formula], width: int) -> Self:
        """From {"X": (rows, width)} to {"Y": the function's values}."""
        return cls.of({"Y": function(Tracer(Node("number", (), width, "X")))})

    def __call__(self, columns: Mapping[str, Array]) -> dict[str, Array]:
        values = evaluate(self.results.values(), columns)
        return {name: as_column(values[node], self.labels.get(name)) for name, node in self.results.items()}


@dataclass(frozen=True, eq=False)
class RunFormula(Recorded):
    """A whole run. Its results are each target, then the bands or the probabilities, then what a domain adds."""

    inputs: tuple["Input", ...]
    bands: dict[str, tuple[str, str]]  # by target: the results that are the ends of its 95% band
    trial: dict[str, Array]  # made-up rows on which it agreed with the run; the first has no blanks
    spreads: dict[str, float]  # the size against which to judge an error in each result that is a number


def evaluate(results: Iterable[Node], columns: Mapping[str, Array]) -> dict[Node, Array]:
    """The (rows, width) values of every node. `columns` are as in `portable.Arrays`."""
    values: dict[Node, Array] = {}
    rows = len(next(iter(columns.values())))
    with np.errstate(all="ignore"):
        for node in in_order(results):
            if node.op == "text":
                values[node] = columns[node.data]
                continue
            args = [columns[node.data]] if node.op == "number" else [values[arg] for arg in node.args]
            value = _OPERATIONS[node.op](node.data, *args) if node.op in _OPERATIONS else getattr(np, node.op)(*args)
            values[node] = np.broadcast_to(np.asarray(value, float), (rows, node.width))
    return values


def as_numbers(column: Array) -> Array:
    """(rows, width), with dates as days since 1970."""
    if column.dtype.kind == "M":
        column = (column - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return column if column.ndim == 2 else column[:, None]


def positions(column: Array, labels: Sequence[str]) -> Array:
    """(rows, 1): each text's place among the labels, then one for any other, then one for a blank."""
    exact = {label: place for place, label in enumerate(labels)} | {None: len(labels) + 1}
    loose = {label_key(label): exact[label] for label in reversed(labels)}
    found = {text: exact[text] if text in exact else loose.get(label_key(text), len(labels)) for text in set(column)}
    return np.array([found[text] for text in column], float)[:, None]


def fill(values: Array, instead: Array) -> Array:
    return np.where(np.isnan(values), instead, values)


def distances(rows: Array, centres: Array) -> Array:
    """(rows, centres), squared."""
    return np.maximum((rows**2).sum(axis=1)[:, None] - 2 * rows @ centres.T + (centres**2).sum(axis=1), 0)


def as_column(values: Array, labels: Sequence[Any] | None = None) -> Array:
    """One column as (rows,); positions as their labels, with None for a blank."""
    if labels is None:
        return values[:, 0].copy() if values.shape[1] == 1 else values
    known = [*labels, None] if np.isnan(values).any() else list(labels)
    places = np.nan_to_num(values[:, 0], nan=-1).astype(int)
    return np.array(known, object if isinstance(known[0], str) else None)[places]


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "number": lambda name, column: as_numbers(column),
    "match": lambda labels, column: positions(column, labels),
    "constant": lambda values: values,
    "matmul": lambda weights, a: a @ weights,
    "distances": lambda centres, a: distances(a, centres),
    "take": lambda places, a: a[:, places],
    "join": lambda _, *parts: np.hstack(parts),
    "sum": lambda _, a: a.sum(axis=1, keepdims=True),
    "max": lambda _, a: a.max(axis=1, keepdims=True),
    "argmax": lambda _, a: a.argmax(axis=1, keepdims=True),
    "search": lambda knots, a: np.searchsorted(knots, a, "right"),
    "pick": lambda table, a: table[a[:, 0].astype(int)],
    "interp": lambda lists, a: np.interp(a, *lists),
    "fill": lambda _, values, instead: fill(values, instead),
    "call": lambda function, a: function(a.ravel())[:, None],
    "guard": lambda _, plain, safe: safe,
}
