"""Reading a caller's columns with NumPy alone. The Python export carries this code."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnstudio.core.reading.blanks import BLANKS, NO_NUMBER
from nnstudio.sdk import Array, Text, UserError
from nnstudio.sdk.columns import label_key
from nnstudio.sdk.formula.recorded import positions
from nnstudio.sdk.portable import Arrays

DAY = r"(\d{4})(?:[-/.年]|(?=\d\d(?:\d\d)?\b))(\d\d?)(?:[-/.月]?(\d\d?))?[月日]?"
TIME = r"(?:[ T](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?(?:Z|[-+][\d:]+)?)?"
TYPES = {"number": "float64", "date": "datetime64[us]", "text": "object"}


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    labels: tuple[str, ...]
    resaved: dict[str, str]  # the label for which each of these stands, as 1 does for TRUE


def read_columns(given: Mapping[Any, Any], known: Sequence[Column], needed: Sequence[str]) -> Arrays:
    """Those of the `known` columns that are there. Names and labels may differ in spaces and capitals."""
    exact, names = {str(name): name for name in given}, {column.name for column in known}
    loose = {label_key(text): name for text, name in exact.items() if text not in names}
    columns = {}
    for column in known:
        name = exact.get(column.name, loose.get(label_key(column.name)))
        if name is not None:
            columns[column.name] = read_column(given[name], column)
    if missing := [name for name in needed if name not in columns]:
        raise UserError(Text("The model needs columns that were not given: {names}.", names=str(missing)))
    if len({len(values) for values in columns.values()}) > 1:
        raise UserError(Text("The columns must all have the same number of rows."))
    return columns


def read_column(given: Any, column: Column) -> Array:
    cells = np.ravel(given if hasattr(given, "dtype") else np.array(given, object))
    if cells.dtype.kind not in {"number": "fiub", "date": "M", "text": ""}[column.kind]:
        cells = np.array([read_cell(cell, column, row) for row, cell in enumerate(cells)], TYPES[column.kind])
    if column.kind == "text":
        places = positions(cells, column.labels)[:, 0].astype(int)
        return np.where(places < len(column.labels), np.array([*column.labels, None, None], object)[places], cells)
    values = cells.astype(TYPES[column.kind])
    return np.where(np.isinf(values), np.nan, values) if column.kind == "number" else values


def read_cell(cell: Any, column: Column, row: int) -> Any:
    text = str(cell).removesuffix(".0") if isinstance(cell, (float, np.floating)) else str(cell).strip()
    if column.kind == "text":
        text = column.resaved.get(text, text)
        return None if cell is None or not text or (text in BLANKS and text not in column.labels) else text
    if not text or text in NO_NUMBER:
        return None
    try:
        return float(cell) if column.kind == "number" else read_date(text)
    except (TypeError, ValueError):
        message = Text(
            "Row {row} of “{name}” has “{value}”. Give numbers like 1234.5, and dates like 2024-12-31.",
            row=row + 1,
            name=column.name,
            value=text,
        )
        raise UserError(message) from None


def read_date(text: str) -> Any:
    if not (found := re.fullmatch(DAY + TIME, text)):
        raise ValueError(text)
    year, month, day, hour, minute, second = found.groups()
    moment = np.datetime64(f"{year}-{month:0>2}-{day or 1:0>2}T{hour or 0:0>2}:{minute or 0:0>2}", "us")
    return moment + np.timedelta64(round(float(second or 0) * 1e6), "us")


def blank_cells(values: Array) -> Array:
    return np.array([cell is None for cell in values], bool) if values.dtype == object else np.isnan(values)


def blanks_like(values: Array, count: int) -> Array:
    return np.array([None] * count, values.dtype)


def count_rows(columns: Arrays) -> int:
    return len(next(iter(columns.values()), ()))


def some_rows(columns: Arrays, rows: Any) -> Arrays:
    return {name: values[rows] for name, values in columns.items()}


def stack_rows(parts: Sequence[Arrays]) -> Arrays:
    """With blanks where one lacks a column."""
    kinds = {name: values for part in parts for name, values in part.items()}
    return {
        name: np.concatenate([part[name] if name in part else blanks_like(like, count_rows(part)) for part in parts])
        for name, like in kinds.items()
    }


def row_keys(columns: Arrays, names: Sequence[str]) -> list[tuple[Any, ...]]:
    """Each row's values in these columns, with None for a blank."""
    cells = [np.where(blank_cells(columns[name]), np.array(None), columns[name].astype(object)) for name in names]
    return list(zip(*cells, strict=True)) if names else [()] * count_rows(columns)
