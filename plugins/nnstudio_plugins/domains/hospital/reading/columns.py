"""Which series columns name the department, the line and the side of the ledger."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nnstudio.sdk import Array, Setup, Text, UserError, kind_of
from nnstudio.sdk.picking import series_names
from nnstudio_plugins.domains.hospital import words

if TYPE_CHECKING:
    from pandas import DataFrame

_CODES = r"({})[\W_]*(code|id|no\.?|number|编码|代码|编号)?"


@dataclass(frozen=True)
class Columns:
    department: list[str]
    line: list[str]
    side: list[str]

    @classmethod
    def of(cls, frame: DataFrame, setup: Setup) -> Self:
        """By their headings, then by what they hold, and last by their order."""
        labels = {name: [str(each) for each in frame[name].dropna().unique()] for name in setup.series}
        sides = [
            name
            for name, each in labels.items()
            if len(labels) > 1 and all(words.is_side(label) or words.is_total(label) for label in each)
        ][:1]
        rest = [name for name in labels if name not in sides]
        department = [name for name in rest if words.has_header(name, words.DEPARTMENT_HEADERS)]
        line = [
            name
            for name in rest
            if name not in department
            and (
                words.has_header(name, words.LINE_HEADERS)
                or np.mean([bool(words.kind_named(label)) for label in labels[name]]) > 0.5
            )
        ]
        unknown = [name for name in rest if name not in (*department, *line)]
        department = department or unknown[:1]
        return cls(department, [name for name in rest if name not in department], sides)


def names_in(frame: DataFrame, columns: list[str]) -> Array:
    """(rows,) in words; empty if there are no such columns."""
    return series_names(frame, Setup(series=tuple(columns)))


def with_mergers(frame: DataFrame, columns: Columns, mergers: list[str], strict: bool) -> DataFrame:
    """Each entry is like “Ward 1 + Ward 2 = Surgery”. One may take up the result of an earlier one."""
    if not mergers:
        return frame
    if len(columns.department) != 1:
        raise UserError(Text("To merge departments, exactly one series column must name them."))
    names = names_in(frame, columns.department)
    for merger in mergers:
        *old, new = (part.strip() for part in re.split(r"[+＋]|[=＝]|->|→", merger))
        if not new or not old or not re.search(r"[=＝]|->|→", merger):
            raise UserError(Text("Write the merger “{text}” like this: Ward 1 + Ward 2 = Surgery.", text=merger))
        if strict and (missing := [name for name in old if name not in names]):
            message = Text("There is no department “{name}” to merge. Check its spelling.", name=missing[0])
            raise UserError(message)
        names = np.where(np.isin(names, old), new, names)
    merged: Any = frame.assign(**{columns.department[0]: names})
    return merged.astype({columns.department[0]: "category"})


def check_sums(frame: DataFrame, setup: Setup) -> None:
    """Rows of one period are added up, which is wrong if another column tells them apart."""
    if words.are_debit_and_credit(list(setup.targets)):
        message = Text(
            "Debits and credits must not be added up. Give each line's net amount in one column, "
            "without the closing entries, and make that the only amount."
        )
        raise UserError(message)
    columns = Columns.of(frame, setup)
    unnamed = [words.DEPARTMENT_HEADERS] * (not columns.department) + [words.LINE_HEADERS] * (not columns.line)
    for name in (str(name) for name in frame.columns if name not in (*setup.keys, *setup.targets)):
        labels = frame[name].dropna().unique()[:1000]
        texts = [str(label) for label in labels] if kind_of(frame[name]) == "text" else []
        income = {kind == "income" for label in texts if (kind := words.kind_named(label))}
        apart = len(income) > 1 or any(words.is_plain_total(text) or words.is_plain_restated(text) for text in texts)
        apart |= any(re.fullmatch(_CODES.format("|".join(headers)), name.lower()) for headers in unnamed)
        if apart and len(labels) < 1000 and frame.groupby(setup.keys, observed=True)[name].nunique().mean() > 1.1:
            message = Text(
                "“{name}” tells apart rows that must not be added up, such as departments, or income and expense. "
                "Make it a series column, or remove it.",
                name=name,
            )
            raise UserError(message)
