"""Reads all the columns of a table, so that one can settle what another leaves in doubt."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from nnstudio.core.reading.column import Column
from nnstudio.core.reading.date_words import months_in
from nnstudio.core.reading.findings import Findings, excerpt
from nnstudio.core.reading.labels import match_names
from nnstudio.core.source import Ambiguous, Unreadable
from nnstudio.sdk import Array, Context, Kind, Text, kind_of

RECORDED = 200  # unreadable cells for each column


def given_kinds(names: Iterable[str], kinds: Mapping[str, Kind]) -> dict[str, Kind]:
    """`kinds` under the table's own names: matched exactly, else by `label_key` where only one column fits."""
    return {name: kinds[asked] for asked, name in match_names(kinds, names).items()}


def read_columns(
    columns: list[Column], kinds: Mapping[str, Kind], separator: str | None, ctx: Context
) -> dict[str, Any]:
    """Each column's values, in order. `separator` is the file's, and "comma" where nobody can be asked."""
    values: dict[str, Any] = dict.fromkeys(column.name for column in columns)
    doubtful: list[Column] = []
    for index, column in enumerate(columns):
        ctx.check()
        ctx.report(index / len(columns))
        try:
            values[column.name] = _read(column, kinds.get(column.name))
        except Ambiguous:
            doubtful.append(column)
    for column in doubtful:
        values[column.name], failed = read_in_doubt(column, kinds.get(column.name), separator)
        _record(column, values[column.name], failed)
    return values


def read_in_doubt(column: Column, kind: Kind | None, separator: str | None) -> tuple[Any, Array]:
    """Read a column, taking what it leaves open from the other columns or from the habits of such files."""
    try:
        return column.read(kind)
    except Ambiguous as doubt:
        answer = (
            _usual_mark(column, separator) if doubt.option == "decimal" else column.findings.taken.get(doubt.option)
        )
        if answer is None:
            raise
        column.choices = column.choices.changed(**{doubt.option: answer})
        return column.read(kind)


def _usual_mark(column: Column, separator: str | None) -> str | None:
    """Spreadsheets write semicolons where the comma is the decimal mark, and commas where the point is."""
    commas = any("," in word for word in column.written.words)
    mark = column.findings.taken.get("decimal")
    if mark is None and (separator == "comma" or (not commas and separator != "semicolon")):
        mark = "point"
    if mark == ("point" if commas else "comma"):
        value = next(word for word in column.written.words if "," in word or (not commas and "." in word))
        note = Text(
            "In “{column}”, the mark in numbers such as {value} was read as thousands.", column=column.name, value=value
        )
        column.findings.note(note)
        message = Text("The mark in {value} could also stand before decimals.", value=value)
        column.findings.offer(message, Text("Read it as a decimal mark"), decimal="comma" if commas else "point")
    return mark


def _read(column: Column, kind: Kind | None) -> Any:
    values, failed = column.read(kind)
    _record(column, values, failed)
    return values


def _record(column: Column, values: Any, failed: Array) -> None:
    if kind_of(values) == "date" and (
        months := months_in(column.written.texts(np.flatnonzero(~np.isnat(values))[:RECORDED]))
    ):
        column.findings.periods[column.name] = months
    if len(failed):
        record_unreadable(column.name, values, failed, column.written.texts(failed[:RECORDED]), column.findings)


def record_unreadable(name: str, values: Array, rows: Array, texts: list[str], findings: Findings) -> None:
    findings.unreadable += [Unreadable(name, int(row), text[:200]) for row, text in zip(rows, texts, strict=False)]
    facts = {"column": name, "count": len(rows), "value": excerpt(texts[0]), "row": int(rows[0]) + 1}
    if np.issubdtype(values.dtype, np.datetime64):
        message = Text(
            "Cells in “{column}” that are not dates were left blank: {count}. "
            "The first is “{value}”, in data row {row}.",
            **facts,
        )
    else:
        message = Text(
            "Cells in “{column}” that are not numbers were left blank: {count}. "
            "The first is “{value}”, in data row {row}.",
            **facts,
        )
    findings.note(message)
