"""The target columns as a task, and as numbers to learn."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from pandas import DataFrame, Series

from nnstudio.core.reading import convert
from nnstudio.sdk import Array, Task, Text, UserError, kind_of, names_of
from nnstudio.sdk.media import MEDIA

MOST_CLASSES, MOST_CODES = 200, 30
LARGEST_TARGET = 1e100  # squared errors must fit a float
ClassValue = bool | int | float | str
_CLASS_NAME = re.compile(
    r"(?i)((?<![a-z])(class|label|category|type|species|variety|cultivar)|类别|类型|分类|种类|品种|标签)"
    r"[\W_]*(id|no|code|number|编?号|[编代]码)?\W*([(（].*)?$"
)


def task_of(targets: DataFrame, asked: Task | None) -> Task:
    if not targets.shape[1]:
        return "clustering"
    if asked == "clustering":
        raise UserError(Text("Clustering finds groups without a target. Leave the target out, or choose another task."))
    for name, column in targets.items():
        if kind_of(column) == "date":
            raise UserError(Text("The target “{name}” holds dates. Choose numbers or classes.", name=name))
        if kind_of(column) in MEDIA:
            raise UserError(Text("“{name}” is what the model learns from. Choose the column of classes.", name=name))
        column = column.dropna()
        if column.empty:
            raise UserError(Text("The target “{name}” is blank in every row. Leave it out.", name=name))
        # One line of a budget that stands still is no reason to refuse the others.
        if (column == column.iloc[0]).all() and not (asked == "forecasting" and targets.shape[1] > 1):
            value = convert(column.iloc[:1], "text")[0].iloc[0]
            message = Text(
                "The target “{name}” is “{value}” in every row, so there is nothing to learn. "
                "Choose another column, or add rows with other values.",
                name=name,
                value=value,
            )
            raise UserError(message)
    texts, several = names_of(targets, "text"), targets.shape[1] > 1
    if several and asked != "forecasting" and (texts or asked == "classification"):
        if {*targets.columns[1:]} == {*other_classes(targets, targets.columns[0])}:
            message = Text(
                "The targets are a 0/1 column for each class. Give one column with each row's class instead."
            )
            raise UserError(message)
        raise UserError(Text("Classes are predicted one column at a time. Keep one target, or only numbers."))
    if texts and asked in ("regression", "forecasting"):
        raise UserError(Text("The target “{name}” holds text, which cannot be predicted as a number.", name=texts[0]))
    return asked or ("classification" if texts or (not several and _holds_codes(targets.iloc[:, 0])) else "regression")


def _holds_codes(column: Series[Any]) -> bool:
    """Two values, or a few whole numbers under a heading such as “Fault type”, where 2 is not between 1 and 3."""
    known, count = column.dropna(), column.nunique()
    few = count <= min(MOST_CODES, len(known) / 2)
    return count == 2 or bool(few and _CLASS_NAME.search(str(column.name)) and (known % 1 == 0).all())


def other_classes(frame: DataFrame, target: str) -> list[str]:
    """If the target is one of several 0/1 columns side by side, with a single 1 in each row, the rest of them."""

    def is_flag(name: str) -> bool:
        return kind_of(frame[name]) == "number" and bool(frame[name].dropna().isin((0, 1)).all())

    if target not in frame or not is_flag(target):
        return []
    names, known = list(frame.columns), frame[target].notna().to_numpy()
    at = names.index(target)
    for first in range(at, -1, -1):
        if not is_flag(names[first]):
            break
        ones = np.zeros(known.sum())
        for last in range(first, len(names)):
            if (
                not is_flag(names[last])
                or (ones := ones + frame[names[last]].fillna(0).to_numpy(float)[known]).max(initial=0) > 1
            ):
                break
            if last >= at and ones.all():
                return [name for name in names[first : last + 1] if name != target]
    return []


def as_numbers(targets: DataFrame) -> Array:
    Y = targets.to_numpy(float)
    for name, largest in zip(targets.columns, np.nanmax(np.abs(Y), axis=0, initial=0), strict=True):
        if largest > LARGEST_TARGET:
            raise UserError(
                Text(
                    "The target “{name}” holds the value {value}, which is too large. Correct or rescale it.",
                    name=name,
                    value=largest,
                )
            )
    return Y


def as_classes(column: Series[Any]) -> tuple[tuple[str, ...], tuple[ClassValue, ...], Array]:
    numeric = kind_of(column) == "number"
    codes, values = (column if numeric else column.astype(str)).factorize(sort=True)
    if len(values) > min(MOST_CLASSES, len(column) / 2):
        message = Text(
            "The target “{name}” has {count} different values in {rows} rows: too many to learn as classes. "
            "Choose another column or, if these are numbers, predict it as a number.",
            name=column.name,
            count=len(values),
            rows=len(column),
        )
        raise UserError(message)
    labels = tuple(convert(Series(values), "text")[0]) if numeric else tuple(values)
    classes: tuple[ClassValue, ...] = labels
    if numeric:
        classes = tuple(int(value) if value.is_integer() else value for value in np.asarray(values).tolist())
    elif labels == ("False", "True"):
        classes = (False, True)
    return labels, classes, np.eye(len(values))[codes]
