"""What a formula needs and NumPy has no word for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from nnstudio.sdk.columns import label_key
from nnstudio.sdk.formula.nodes import Node, join
from nnstudio.sdk.formula.tracing import Formula, Tracer, node_of

# Numbers, dates as days since 1970, and text, which only `lookup` can read.
Columns: TypeAlias = dict[str, Formula]


@dataclass(frozen=True)
class Labelled:
    """A column that is worked out to be one of some labels, such as a class or a grade."""

    position: Formula  # among the labels, from 0; blank for none
    labels: tuple[Any, ...]


class TextColumn(Tracer):
    def __init__(self, name: str, labels: Sequence[str], resaved: Mapping[str, str]) -> None:
        super().__init__(Node("text", data=name))
        self.labels = labels  # that training saw
        self.resaved = resaved  # the label for which each of these stands, as 7 does for 007


def is_text(column: Formula) -> bool:
    return isinstance(column, TextColumn | Labelled)


def is_blank(column: Formula) -> Formula:
    return lookup(column, {}, 0, 1) if is_text(column) else np.isnan(column)


def lookup(text: Formula, values: Mapping[str, Any], other: Any, blank: Any) -> Formula:
    """The number, or row of numbers, for each label; `other` for any other text. Spaces and capitals do not count."""
    alike = {label_key(label): value for label, value in reversed(list(values.items()))}
    # Spelled out, for the formats that can only compare texts exactly.
    values = {**values} | {
        label: alike[key] for label in text.labels if label not in values and (key := label_key(str(label))) in alike
    }
    if isinstance(text, Labelled):
        table = [*(values.get(label, other) for label in text.labels), blank]
        return pick(table, np.where(np.isnan(text.position), len(text.labels), text.position))
    values |= {short: values[label] for short, label in text.resaved.items() if label in values}
    rows = np.array([*values.values(), other, blank], float).reshape(len(values) + 2, -1)
    position = Node("match", (text.node,), 1, tuple(values))
    distinct, which = np.unique(rows, axis=0, return_inverse=True)
    if len(rows) > 2 * len(distinct) and rows.shape[1] > 1:  # thousands of rare labels may share one row
        position, rows = Node("pick", (position,), 1, which.reshape(-1, 1).astype(float)), distinct
    return Tracer(Node("pick", (position,), rows.shape[1], rows))


def pick(table: Any, position: Formula) -> Formula:
    """`table[position]` for whole positions, and blanks for one that is blank or outside the table."""
    rows = np.array(table, float).reshape(len(table), -1)
    safe = np.where((position >= 0) & (position < len(rows)), position, len(rows))
    return Tracer(Node("pick", (node_of(safe),), rows.shape[1], np.vstack([rows, np.full(rows.shape[1], np.nan)])))


def computed(function: Callable[[Any], Any], column: Formula) -> Formula:
    """A number for each row, by code that no formula can say. `function` is as that of a Portable, or is one."""
    if isinstance(column, Labelled):
        return pick(function(np.array(column.labels, object)), column.position)
    return Tracer(Node("call", (column.node,), 1, function))


def stacked(columns: Columns, names: Sequence[str]) -> Formula:
    """(rows, names)"""
    return Tracer(join([node_of(columns[name]) for name in names]))


def split(values: Formula, names: Sequence[str]) -> Columns:
    return {name: values[:, k] for k, name in enumerate(names)}


def guarded(plain: Formula, safe: Formula) -> Formula:
    """`safe` gives the same result in the end but cannot overflow. An equation shows `plain`."""
    if not isinstance(safe, Tracer):
        return safe
    return Tracer(Node("guard", (plain.node, safe.node), safe.node.width))


def logistic(values: Formula) -> Formula:
    return 1 / (1 + np.exp(-guarded(values, np.maximum(values, -700))))


def softmax(values: Formula) -> Formula:
    odds = np.exp(guarded(values, values - values.max(axis=1, keepdims=True)))
    return odds / odds.sum(axis=1, keepdims=True)
