"""The few operations that every export format knows. Each gives `width` numbers for a row; NaN is a blank."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.errors import UserError
from nnstudio.sdk.text import Label, Text

# These act on each number as NumPy's functions of the same names do. Truth is 1 or 0, and a width of 1 is repeated.
# Only `fill(x, value)` is ours: the value where x is blank, and otherwise x.
ELEMENTWISE = (
    "add", "subtract", "multiply", "divide", "power", "maximum", "minimum", "less", "less_equal", "equal",
    "negative", "absolute", "sign", "floor", "sqrt", "exp", "log", "sin", "cos", "tanh", "isnan", "where", "fill",
)  # fmt: skip
_NEUTRAL = {"add": 0, "subtract": 0, "multiply": 1, "divide": 1, "power": 1}


class NoFormula(UserError):
    """Something in the run cannot be written out. The message is the exporter's reason to refuse."""

    @classmethod
    def of(cls, title: Label) -> NoFormula:
        return cls(Text("“{part}” cannot be written as formulas, so it works only in NN Studio.", part=title))


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """Besides the ELEMENTWISE ones, `op` is one of these, with this `data`:

    number     a column's name. Its numbers, or its dates as days since 1970.
    text       a column's name. Only `match` may use it.
    match      labels. The text's position among them; their count for any other text, and one more for a blank.
    constant   (width,) values.
    matmul     (feeds, width) weights.
    distances  (width, feeds) centres. The squared distance to each.
    take       (width,) positions.
    join       None. Its arguments side by side.
    sum, max, argmax    None. Across the row.
    search     rising knots. How many are at or below the number; all of them for a blank.
    pick       a (rows, width) table. Its row at a position, which is always a valid one.
    call       a function of its argument as a (rows,) array. Only the Python export can carry it.
    guard      None. Its second argument. The first is a plainer way to the same end, which an equation shows: it may
               overflow, or be NumPy's `remainder`, or its `interp` with the two lists as `data`.
    """

    op: str
    args: tuple[Node, ...] = ()
    width: int = 1
    data: Any = None


def constant(values: Any) -> Node:
    row = np.array(values, float).ravel()
    return Node("constant", (), len(row), row)


def elementwise(op: str, *args: Node) -> Node:
    if op == "where" and args[0].op == "isnan" and args[0].args[0] is args[2]:
        op, args = "fill", (args[2], args[1])
    (width,) = np.broadcast_shapes(*((arg.width,) for arg in args))
    args = tuple(
        constant(arg.data[:1]) if _uniform(arg) and any(o.width == width and not _uniform(o) for o in args) else arg
        for arg in args
    )
    for kept, other in (args, args[::-1])[: 1 + (op in ("add", "multiply"))] if op in _NEUTRAL else ():
        if kept.width == width and other.op == "constant" and (other.data == _NEUTRAL[op]).all():
            return kept
    return Node(op, args, width)


def take(node: Node, positions: Array) -> Node:
    if node.op == "take":
        return take(node.args[0], node.data[positions])
    if node.op == "constant":
        return constant(node.data[positions])
    if np.array_equal(positions, np.arange(node.width)):
        return node
    return Node("take", (node,), len(positions), positions)


def join(nodes: Sequence[Node]) -> Node:
    """Columns that were taken from one node are put together again, so that wide tables stay a few operations."""
    runs: list[tuple[Node, list[int]]] = []
    for node in (part for each in nodes for part in (each.args if each.op == "join" else [each]) if part.width):
        source, positions = (node.args[0], node.data) if node.op == "take" else (node, range(node.width))
        if not runs or runs[-1][0] is not source:
            runs.append((source, []))
        runs[-1][1].extend(positions)
    parts = tuple(take(source, np.array(positions)) for source, positions in runs)
    if len(parts) < 2:
        return parts[0] if parts else constant([])
    return Node("join", parts, sum(part.width for part in parts))


def in_order(results: Iterable[Node]) -> list[Node]:
    """All that the results depend on, each after its own arguments."""
    done: dict[Node, None] = {}
    waiting = list(results)[::-1]
    while waiting:
        if missing := [arg for arg in waiting[-1].args if arg not in done]:
            waiting += missing[::-1]
        else:
            done[waiting.pop()] = None
    return list(done)


def _uniform(node: Node) -> bool:
    return node.op == "constant" and node.width > 1 and bool((node.data == node.data[0]).all())
