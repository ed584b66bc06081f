"""Works out a parsed formula for every row. A blank cell, or an impossible sum such as 1/0, gives a blank."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from pandas import DataFrame, DatetimeIndex, Series

from nnstudio.core.editing.formula_syntax import Call, Column, Node
from nnstudio.core.names import find_columns
from nnstudio.core.reading import convert, label_key
from nnstudio.sdk import Array, Text, UserError, kind_of
from nnstudio.sdk.media import MEDIA

DAY = np.timedelta64(86_400_000_000, "us")
MANY = 255


def _round(values: Array, digits: Any = 0) -> Array:
    """Halves away from zero, as Excel does. The inner rounding hides that 2.675 is stored as 2.67499..."""
    scale = 10.0 ** np.trunc(digits)
    return np.sign(values) * np.floor(np.round(np.abs(values) * scale, 9) + 0.5) / scale


def _gap(left: Array, right: Array) -> Array:
    """Nothing if they agree to Excel's 15 digits, as 3 * 0.1 and 0.3 do."""
    return np.where(np.abs(left - right) < 8e-16 * np.abs(left), 0, left - right)


def _int(values: Array) -> Array:
    nearest = np.floor(values + 0.5)
    return np.where(_gap(values, nearest) == 0, nearest, np.floor(values))


def _both(left: Any, right: Any) -> Any:
    """One false part settles it, even beside a blank."""
    return np.where(left == 0, 0, np.where(right == 0, 0, np.abs(np.sign(left) * np.sign(right))))


def _not(values: Array) -> Array:
    return 1 - np.abs(np.sign(values))


def _sum(*values: Array) -> Array:
    return np.where(np.isnan(values).all(axis=0), np.nan, np.nansum(values, axis=0))


# name: function of numbers, fewest and most arguments. MIN, MAX, SUM and AVERAGE pass over blanks, as in Excel.
NUMERIC: dict[str, tuple[Callable[..., Any], int, int]] = {
    **{sign: (f, 2, 2) for sign, f in {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}.items()},
    "^": (lambda a, b: np.where(np.isnan(a + b), np.nan, a**b), 2, 2),
    **{name: (getattr(np, name.lower()), 1, 1) for name in ("ABS", "SQRT", "EXP", "LOG10", "SIN", "COS", "TAN")},
    "LN": (np.log, 1, 1),
    "LOG": (lambda values, base=10.0: np.log(values) / np.log(base), 1, 2),
    "INT": (_int, 1, 1),
    "ROUND": (_round, 1, 2),
    "MOD": (np.mod, 2, 2),
    "PI": (lambda: np.pi, 0, 0),
    "MIN": (lambda *values: reduce(np.fmin, values), 2, MANY),
    "MAX": (lambda *values: reduce(np.fmax, values), 2, MANY),
    "SUM": (_sum, 2, MANY),
    "AVERAGE": (lambda *values: _sum(*values) / (~np.isnan(values)).sum(axis=0), 2, MANY),
    "AND": (lambda *values: reduce(_both, values, np.float64(1)), 1, MANY),
    "OR": (lambda *values: 1 - reduce(_both, map(_not, values), np.float64(1)), 1, MANY),
    "NOT": (_not, 1, 1),
}
DATE_PARTS = {"YEAR": "year", "MONTH": "month", "DAY": "day", "HOUR": "hour", "WEEKDAY": "day_of_week"}
_ORDERS = {
    "=": np.equal,
    "<>": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
COMPARISONS = {sign: partial(lambda f, a, b: f(_gap(a, b), 0), f) for sign, f in _ORDERS.items()}
ARGUMENTS = {name: (fewest, most) for name, (_, fewest, most) in NUMERIC.items()} | {"IF": (3, 3), "ISBLANK": (1, 1)}
ARGUMENTS |= dict.fromkeys(DATE_PARTS, (1, 1)) | dict.fromkeys(COMPARISONS, (2, 2))
FUNCTIONS = sorted(name for name in ARGUMENTS if name.isalnum())


def evaluate(node: Node, frame: DataFrame) -> Array:
    """One value for each row: float64, datetime64, or objects that are str or None."""
    if isinstance(node, Column):
        column = frame[find_columns([node.name], list(frame.columns))[0]]
        if kind_of(column) in MEDIA:  # a formula can take a class, say, from their names
            column = column.map(str, na_action="ignore")
        if kind_of(column) == "text":
            return np.where(column.isna(), np.array(None), column.to_numpy(object))
        return column.to_numpy(float if kind_of(column) == "number" else None)
    if not isinstance(node, Call):
        return np.full(len(frame), node if node != "" else None, object if isinstance(node, str) else float)
    if node.name not in ARGUMENTS:
        raise UserError(
            Text("There is no function {name}. There are: {known}.", name=node.name, known=", ".join(FUNCTIONS))
        )
    if ARGUMENTS[node.name] == (2, MANY) and len(node.arguments) < 2:
        raise UserError(
            Text("{name} works across a row, not down a column. Give it two or more values.", name=node.name)
        )
    if not ARGUMENTS[node.name][0] <= len(node.arguments) <= ARGUMENTS[node.name][1]:
        raise UserError(Text("{name} cannot take {count} values.", name=node.name, count=len(node.arguments)))
    with np.errstate(all="ignore"):
        result = np.broadcast_to(_call(node.name, [evaluate(each, frame) for each in node.arguments]), len(frame))
    return np.where(np.isinf(result), np.nan, result) if result.dtype.kind == "f" else result.copy()


def _call(name: str, values: list[Array]) -> Any:
    kinds = "".join(each.dtype.kind for each in values)
    if name == "ISBLANK":
        return _blank(values[0]).astype(float)
    if name == "IF" and kinds[0] == "f":
        yes, no = _alike(values[1], values[2], name)
        return Series(np.where(values[0] != 0, yes, no)).mask(np.isnan(values[0])).to_numpy()
    if name in COMPARISONS:
        return _compare(name, *_alike(values[0], values[1], name))
    if name in DATE_PARTS and kinds == "M":
        return getattr(DatetimeIndex(values[0]), DATE_PARTS[name]).to_numpy(float) + (name == "WEEKDAY")
    if name == "-" and kinds in ("MM", "MO", "OM"):
        return np.subtract(*_alike(values[0], values[1], name)) / DAY
    if name in ("+", "-") and kinds == "Mf":
        return NUMERIC[name][0](values[0], np.where(np.abs(values[1]) < 1e6, values[1], np.nan) * DAY)
    if name in NUMERIC and not kinds.strip("f"):
        return NUMERIC[name][0](*values)
    raise _mismatch(name)


def _alike(left: Array, right: Array, name: str) -> tuple[Array, Array]:
    """Both of one kind. Text beside a date or a number is read as one: "2024-01-31", or "" for a blank."""
    if left.dtype.kind == right.dtype.kind:
        return left, right
    if left.dtype.kind == "O":
        return _alike(right, left, name)[::-1]
    if right.dtype.kind == "O":
        read, unreadable = convert(Series(right, dtype="category"), "date" if left.dtype.kind == "M" else "number")
        if not len(unreadable):
            return left, read.to_numpy(left.dtype)
    raise _mismatch(name)


def _compare(sign: str, left: Array, right: Array) -> Array:
    if left.dtype.kind != "O":
        order = COMPARISONS[sign] if left.dtype.kind == "f" else _ORDERS[sign]
        return np.where(_blank(left) | _blank(right), np.nan, order(left, right))
    if sign not in ("=", "<>"):
        raise _mismatch(sign)
    keys = (
        Series(each, dtype="category").map(label_key, na_action="ignore").to_numpy(object, na_value="")
        for each in (left, right)
    )
    return _ORDERS[sign](*keys).astype(float)


def _blank(values: Array) -> Array:
    return Series(values).isna().to_numpy()


def _mismatch(name: str) -> UserError:
    return UserError(Text("“{name}” cannot be used on that mix of numbers, text and dates.", name=name))
