"""A stand-in for a (rows, width) array that records what NumPy is asked to do with it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from nnstudio.sdk.formula.nodes import ELEMENTWISE, Node, NoFormula, constant, elementwise, join, take
from nnstudio.sdk.text import Text

# A Tracer. It goes wherever an array does, which no narrower type can say.
Formula: TypeAlias = Any


class Tracer(NDArrayOperatorsMixin):
    """One column has width 1, whether NumPy would give it the shape (rows,) or (rows, 1)."""

    def __init__(self, node: Node) -> None:
        self.node = node

    @property
    def shape(self) -> tuple[int, int]:
        return -1, self.node.width

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, out: Any = None) -> Formula:
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        result = _each(name, *args) if name in ELEMENTWISE else _known(name)(*args)
        if out:
            out[0].node = result.node
        return result

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Formula:
        return _known(function.__name__)(*args, **kwargs)

    def __getitem__(self, key: tuple[Any, Any]) -> Formula:
        rows, columns = key
        if rows is not Ellipsis and not (isinstance(rows, slice) and rows == slice(None)):
            raise _unknown("X[rows]")
        return Tracer(take(self.node, np.arange(self.node.width)[columns].ravel()))

    def __bool__(self) -> bool:
        raise _unknown("if")

    def astype(self, dtype: type[float]) -> Formula:
        if np.dtype(dtype).kind != "f":
            raise _unknown("astype")
        return Tracer(self.node)

    def sum(self, axis: int, keepdims: bool = False) -> Formula:
        return self._across("sum", axis)

    def mean(self, axis: int, keepdims: bool = False) -> Formula:
        return self.sum(axis) / self.node.width

    def max(self, axis: int, keepdims: bool = False) -> Formula:
        return self._across("max", axis)

    def min(self, axis: int, keepdims: bool = False) -> Formula:
        return -(-self).max(axis)

    def argmax(self, axis: int, keepdims: bool = False) -> Formula:
        return self._across("argmax", axis)

    def _across(self, op: str, axis: int) -> Formula:
        if axis not in (1, -1):
            raise _unknown(f"{op}(axis={axis})")
        return Tracer(Node(op, (self.node,)))


def node_of(value: Formula) -> Node:
    return value.node if isinstance(value, Tracer) else constant(value)


def _each(op: str, *args: Formula) -> Formula:
    return Tracer(elementwise(op, *map(node_of, args)))


def _matmul(values: Formula, weights: Any) -> Formula:
    if isinstance(weights, Tracer):
        raise _unknown("@ X")
    weights = np.array(weights, float).reshape(values.node.width, -1)
    return Tracer(Node("matmul", (values.node,), weights.shape[1], weights))


def _joined(parts: Any, axis: int = 1) -> Formula:
    if axis not in (1, -1):
        raise _unknown(f"concatenate(axis={axis})")
    return Tracer(join([node_of(part) for part in parts]))


def _search(knots: Any, values: Tracer, side: str = "left") -> Formula:
    knots = np.array(knots, float)
    if side == "left":
        # Counted from the other end, and exactly: a spreadsheet takes two nearly equal numbers as equal.
        return np.where(np.isnan(values), len(knots), len(knots) - _search(-knots[::-1], -values, "right"))
    if not len(knots):
        return Tracer(constant(np.zeros(values.node.width)))
    return _joined(Tracer(Node("search", (values[:, k].node,), 1, knots)) for k in range(values.node.width))


def _interp(values: Tracer, x: Any, y: Any) -> Formula:
    x, y = np.asarray(x, float), np.asarray(y, float)
    if values.node.width > 1:
        return _joined(_interp(values[:, k], x, y) for k in range(values.node.width))
    lines = np.column_stack([np.r_[x[0], x], np.r_[y[0], y], np.r_[0, np.diff(y) / np.diff(x), 0]])
    line = Tracer(Node("pick", (_search(x, values, "right").node,), 3, lines))
    return _known_as("interp", (values,), (x, y), line[:, 1] + line[:, 2] * (values - line[:, 0]))


def _known_as(op: str, args: tuple[Formula, ...], data: Any, said: Tracer) -> Formula:
    width = said.node.width
    return Tracer(Node("guard", (Node(op, tuple(map(node_of, args)), width, data), said.node), width))


def _clip(values: Formula, low: Any, high: Any) -> Formula:
    values = values if low is None else np.maximum(values, low)
    return values if high is None else np.minimum(values, high)


def _round(values: Formula, decimals: int = 0) -> Formula:
    """Halves go to the even neighbour, as in NumPy."""
    raised = values * 10.0**decimals + 0.5
    whole = np.floor(raised)
    return (whole - (whole == raised) * (whole % 2)) / 10.0**decimals


# What NumPy calls each, and how it is said with the operations of `nodes`.
_SAID: dict[str, Callable[..., Formula]] = {
    "matmul": _matmul,
    "where": lambda *args: _each("where", *args),
    "greater": lambda a, b: _each("less", b, a),
    "greater_equal": lambda a, b: _each("less_equal", b, a),
    "not_equal": lambda a, b: 1 - (a == b),
    "invert": lambda a: 1 - a,
    "bitwise_and": lambda a, b: a * b,
    "bitwise_or": np.maximum,
    "isfinite": lambda a: np.abs(a) < 1e307,
    "isin": lambda a, values: (a == np.array([*values, np.nan], float)).sum(axis=1) > 0,
    "fmin": lambda a, b: np.where(np.isnan(a) | (b < a), b, a),
    "fmax": lambda a, b: np.where(np.isnan(a) | (b > a), b, a),
    "square": lambda a: a**2,
    "exp2": lambda a: np.exp(a * np.log(2)),
    "expm1": lambda a: np.exp(a) - 1,
    "log1p": lambda a: np.log(1 + a),
    "log2": lambda a: np.log(a) / np.log(2),
    "log10": lambda a: np.log(a) / np.log(10),
    "tan": lambda a: np.sin(a) / np.cos(a),
    "ceil": lambda a: -np.floor(-a),
    "trunc": lambda a: np.sign(a) * np.floor(np.abs(a)),
    "floor_divide": lambda a, b: np.floor(a / b),
    "remainder": lambda a, b: _known_as("remainder", (a, b), None, a - b * np.floor(a / b)),
    "ones_like": lambda a: Tracer(constant(np.ones(a.shape[1]))),
    "round": _round,
    "clip": _clip,
    "interp": _interp,
    "searchsorted": _search,
    "hstack": _joined,
    "column_stack": _joined,
    "concatenate": lambda parts, axis=0: _joined(parts, axis),
    **{name: getattr(Tracer, name) for name in ("sum", "mean", "max", "min", "argmax")},
}


def _known(name: str) -> Callable[..., Formula]:
    if name not in _SAID:
        raise _unknown(name)
    return _SAID[name]


def _unknown(name: str) -> NoFormula:
    return NoFormula(Text("This run uses the operation “{name}”, which cannot be written as a formula.", name=name))
