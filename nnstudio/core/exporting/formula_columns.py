"""The user's formula columns, recorded for export."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from pandas import Series

from nnstudio.core.editing.formula_syntax import Call, Column, Node, parse
from nnstudio.core.editing.formula_values import COMPARISONS, DATE_PARTS, NUMERIC
from nnstudio.core.names import find_columns
from nnstudio.core.reading import convert
from nnstudio.sdk import Input, Kind, Text
from nnstudio.sdk.formula import Columns, Formula, Labelled, NoFormula, Tracer, guarded, is_blank, lookup
from nnstudio.sdk.formula.recorded import as_numbers
from nnstudio.sdk.formula.tracing import node_of

_MAY_OVERFLOW = ("/", "^", "EXP", "LN", "LOG", "LOG10")


class _Value(NamedTuple):
    kind: Kind
    value: Formula  # for text: a column, a Labelled, or a str that the user typed


class _Unwritable(Exception):
    pass


def with_formula_columns(columns: Columns, inputs: Sequence[Input]) -> Columns:
    known = {seen.name: _Value(seen.kind, columns[seen.name]) for seen in inputs if not seen.formula}
    for seen in inputs:
        if seen.formula:
            try:
                kind, value = _value(parse(seen.formula), known)
                known[seen.name] = _Value(kind, _labelled(value) if isinstance(value, str) else value)
            except _Unwritable:
                message = Text(
                    "The formula of “{name}” works on text in a way that cannot be exported. "
                    "Put its values in the table itself, and train again.",
                    name=seen.name,
                )
                raise NoFormula(message) from None
    return columns | {name: each.value for name, each in known.items()}


def _value(node: Node, known: dict[str, _Value]) -> _Value:
    if isinstance(node, Column):
        return known[find_columns([node.name], list(known))[0]]
    if not isinstance(node, Call):
        return _Value("text", node) if isinstance(node, str) else _Value("number", _number(node))
    name, args = node.name, [_value(each, known) for each in node.arguments]
    if name == "ISBLANK":
        value = args[0].value
        return _Value("number", _number(not value) if isinstance(value, str) else is_blank(value))
    if name == "IF":
        return _choice(args[0].value, *_alike(*args[1:]))
    if name in COMPARISONS:
        return _Value("number", _compared(name, *_alike(*args)))
    if name in DATE_PARTS:
        return _Value("number", _date_parts(args[0].value)[name])
    if any(each.kind == "text" for each in args):
        args = list(_alike(*args))
    values = [each.value for each in args]
    with np.errstate(all="ignore"):
        if name in ("SUM", "AVERAGE"):
            result = _total(np.hstack(values), name == "AVERAGE")
        else:
            result = Tracer(node_of(NUMERIC[name][0](*values)))
    if name in _MAY_OVERFLOW:
        result = guarded(result, np.where(np.isfinite(result), result, np.nan))
    return _Value("date" if [each.kind for each in args] == ["date", "number"] else "number", result)


def _number(value: float) -> Formula:
    return Tracer(node_of(value))


def _labelled(value: Any) -> Labelled:
    if isinstance(value, str):
        return Labelled(_number(0), (value,)) if value else Labelled(_number(np.nan), ())
    if not isinstance(value, Labelled):
        raise _Unwritable
    return value


def _alike(left: _Value, right: _Value) -> tuple[_Value, _Value]:
    """Typed text beside a date or a number is read as one."""
    if left.kind == right.kind:
        return left, right
    if left.kind == "text":
        return _alike(right, left)[::-1]
    if not isinstance(right.value, str):
        raise _Unwritable
    read = convert(Series([right.value or None], dtype="category"), left.kind)[0]
    return left, _Value(left.kind, _number(as_numbers(read.to_numpy()).item()))


def _choice(test: Formula, yes: _Value, no: _Value) -> _Value:
    def either(first: Formula, second: Formula) -> Formula:
        chosen: Formula = np.where(test == 0, second, first)
        return np.where(np.isnan(test), np.nan, chosen)

    if yes.kind != "text":
        return _Value(yes.kind, either(yes.value, no.value))
    first, second = _labelled(yes.value), _labelled(no.value)
    position = either(first.position, second.position + len(first.labels))
    return _Value("text", Labelled(position, first.labels + second.labels))


def _compared(sign: str, left: _Value, right: _Value) -> Formula:
    if left.kind != "text":
        return np.where(np.isnan(left.value + right.value), np.nan, COMPARISONS[sign](left.value, right.value))
    column, typed = (left.value, right.value) if isinstance(right.value, str) else (right.value, left.value)
    if not isinstance(typed, str):
        raise _Unwritable
    column = _labelled(column) if isinstance(column, str) else column
    same = lookup(column, {typed: 1} if typed else {}, 0, not typed)
    return same if sign == "=" else 1 - same


def _total(values: Formula, mean: bool) -> Formula:
    count, total = (~np.isnan(values)).sum(axis=1), np.where(np.isnan(values), 0, values).sum(axis=1)
    return np.where(count == 0, np.nan, total / count if mean else total)


def _date_parts(days: Formula) -> dict[str, Formula]:
    """By the Gregorian cycle of 400 years, with years that begin in March."""
    whole = np.floor(days + 1e-9)  # a time of day is not exact in binary
    era, day = (whole + 719_468) // 146_097, (whole + 719_468) % 146_097
    year = (day - day // 1460 + day // 36_524 - day // 146_096) // 365
    day = day - (365 * year + year // 4 - year // 100)
    month = (5 * day + 2) // 153
    return {
        "YEAR": 400 * era + year + (month >= 10),
        "MONTH": (month + 2) % 12 + 1,
        "DAY": day - (153 * month + 2) // 5 + 1,
        "HOUR": np.floor((days + 1e-9 - whole) * 24),
        "WEEKDAY": (whole + 3) % 7 + 1,
    }
