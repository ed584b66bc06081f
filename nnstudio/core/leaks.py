"""Inputs that give the answer away."""

from __future__ import annotations

from typing import Any

import numpy as np
from pandas import DataFrame, Series

from nnstudio.core.names import listed
from nnstudio.sdk import Array, Text, kind_of, media_names

SAMPLE = 5000
FEWEST_ROWS = 20
NEARLY_ALL = 0.999


def leak_warnings(inputs: DataFrame, targets: DataFrame, classes: bool) -> dict[str, str]:
    """A warning for each input that all but equals a target."""
    rows = np.random.default_rng(0).choice(len(inputs), min(len(inputs), SAMPLE), replace=False)
    inputs, targets = inputs.drop(columns=media_names(inputs)).iloc[rows], targets.iloc[rows]
    answers = {name: column.factorize()[0] if classes else column.to_numpy(float) for name, column in targets.items()}
    return {
        str(name): Text(
            "“{name}” all but equals the target “{target}”. If it will not be known when you predict, "
            "ignore it: otherwise the scores are too good to be true.",
            name=name,
            target=target,
        )
        for name, column in inputs.items()
        for target, answer in answers.items()
        if (_gives_class if classes else _gives_number)(column, answer)
    }


def in_brief(warnings: dict[str, str]) -> list[str]:
    if len(warnings) < 2:
        return list(warnings.values())
    message = Text(
        "These inputs all but equal a target: {names}. Ignore any that will not be known when you predict: "
        "otherwise the scores are too good to be true.",
        names=listed(list(warnings)),
    )
    return [message]


def _gives_number(column: Series[Any], answer: Array) -> bool:
    if kind_of(column) != "number":
        return False
    values = column.to_numpy(float)
    known = np.isfinite(values) & np.isfinite(answer)
    with np.errstate(all="ignore"):
        return bool(known.sum() >= FEWEST_ROWS and abs(np.corrcoef(values[known], answer[known])[0, 1]) > NEARLY_ALL)


def _gives_class(column: Series[Any], answer: Array) -> bool:
    """Whether the column's values, or its runs of values, sort out nearly every row that guessing would not."""
    classes, by_guessing = answer.max() + 1, len(answer) - np.bincount(answer).max()
    if len(answer) < FEWEST_ROWS or not by_guessing:
        return False
    codes, values = column.factorize(sort=True, use_na_sentinel=False)
    counts = np.bincount(codes * classes + answer, minlength=len(values) * classes).reshape(-1, classes)
    wrong = len(answer) - counts.max(axis=1).sum()
    runs = len(values) if kind_of(column) == "text" else 1 + np.count_nonzero(np.diff(counts.argmax(axis=1)))
    return bool(runs <= classes + 1 and wrong <= 0.02 * by_guessing)
