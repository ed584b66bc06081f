"""Typing in cells, leaving rows out, and changing a column's type."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pandas import Series

from nnstudio.core.editing.edit import Edit, Rows, need_column
from nnstudio.core.editing.formula_columns import formulas
from nnstudio.core.names import respelled
from nnstudio.core.reading import convert
from nnstudio.core.source import Ambiguous, ReadChoices
from nnstudio.core.table import Table
from nnstudio.sdk import Context, Kind, Text, UserError, kind_of


class SetCells(Edit):
    edit: Literal["set"] = "set"
    rows: Rows
    columns: tuple[str, ...]
    texts: tuple[tuple[str, ...], ...]  # as typed, for each column: one for each row, or one for all

    def apply(self, table: Table, notes: list[str], ctx: Context) -> Table:
        frame, rows = table.frame.copy(deep=False), list(self.rows.positions)
        for name, texts in zip(self.columns, self.texts, strict=True) if rows else ():
            need_column(frame, name)
            if name in formulas(table):
                raise UserError(Text("“{name}” comes from a formula. Change the cells that it uses.", name=name))
            column, kind = frame[name], kind_of(frame[name])
            values = typed_values(texts, name, kind, table.source.taken)
            if kind == "text":
                values = respelled(values, list(column.cat.categories))
                column = column.cat.add_categories(values.cat.categories.difference(column.cat.categories))
            column = (column.astype(float) if kind == "number" else column).copy()  # `astype` may share the values
            column.array[np.array(rows)] = np.resize(values.to_numpy(), len(rows))
            frame[name] = column.cat.remove_unused_categories() if kind == "text" else column
        return replace(table, frame=frame)

    def again(self, table: Table, before: Table, notes: list[str]) -> Self:
        rows, kept = _found_again(self.rows, table, before, notes)
        return self.changed(
            rows=rows, texts=[each if len(each) == 1 else [each[at] for at in kept] for each in self.texts]
        )


class Exclude(Edit):
    edit: Literal["exclude"] = "exclude"
    rows: Rows
    excluded: bool = True

    def apply(self, table: Table, notes: list[str], ctx: Context) -> Table:
        before, rows = set(table.excluded), set(self.rows.positions)
        return replace(table, excluded=tuple(sorted(before | rows if self.excluded else before - rows)))

    def again(self, table: Table, before: Table, notes: list[str]) -> Self:
        return self.changed(rows=_found_again(self.rows, table, before, notes)[0])


class ChangeKind(Edit):
    edit: Literal["kind"] = "kind"
    column: str
    kind: Kind

    def apply(self, table: Table, notes: list[str], ctx: Context) -> Table:
        need_column(table.frame, self.column)
        if self.column in formulas(table):
            raise UserError(Text("“{name}” comes from a formula, which decides its type.", name=self.column))
        before, frame = table.frame[self.column], table.frame.copy(deep=False)
        frame[self.column], lost = convert(before, self.kind, table.source.taken)
        if self.kind == "text":  # such as “basement” among the floors, which was left blank since it is no number
            unread = {cell.row: cell.text for cell in table.source.unreadable if cell.column == self.column}
            frame[self.column] = frame[self.column].astype(str).fillna(Series(unread, dtype=str)).astype("category")
        if len(lost):
            place = {"name": self.column, "row": lost[0] + 1, "value": str(before.iloc[lost[0]]), "count": len(lost)}
            if not frame[self.column].count():
                raise UserError(Text("No cell of “{name}” can be read that way: row {row} has “{value}”.", **place))
            notes.append(
                Text("Cells of “{name}” that are now blank: {count}, such as “{value}” in row {row}.", **place)
            )
        return replace(table, frame=frame)


def typed_values(texts: Sequence[str], name: str, kind: Kind, choices: ReadChoices | None) -> Series[Any]:
    """What a user typed, as values of the column."""
    try:
        values, unreadable = convert(
            Series([t.strip() or None for t in texts], dtype="category", name=name), kind, choices
        )
    except Ambiguous as doubt:
        raise UserError(
            Text("{reason} Type dates as 2024-12-31 and numbers as 1234.5.", reason=doubt.message)
        ) from None
    if not len(unreadable):
        return values
    text = texts[unreadable[0]]
    if kind == "date":
        raise UserError(Text("“{name}” needs a date such as 2024-12-31, not “{text}”.", name=name, text=text))
    raise UserError(Text("“{name}” needs a number, not “{text}”.", name=name, text=text))


def _found_again(rows: Rows, table: Table, before: Table, notes: list[str]) -> tuple[Rows, list[int]]:
    """The rows that are still there, and which of the old ones they are."""
    found = rows.find(table.frame, before.frame)
    if None in found:
        message = Text(
            "Some rows that you had edited or excluded were not found again, so they are as the file has them."
        )
        notes.append(message)
    return Rows.of(table.frame, [now for now in found if now is not None]), [
        at for at, now in enumerate(found) if now is not None
    ]
