"""Columns that come from formulas, and stay up to date."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from pandas import DataFrame, Series

from nnstudio.core.editing.edit import Edit, need_column
from nnstudio.core.editing.formula_syntax import columns_in, parse
from nnstudio.core.editing.formula_values import evaluate
from nnstudio.core.reading import match_names
from nnstudio.core.table import Table
from nnstudio.sdk import Context, Text, UserError


class AddColumn(Edit):
    edit: Literal["formula"] = "formula"
    name: str
    formula: str

    def apply(self, table: Table, notes: list[str], ctx: Context) -> Table:
        if not self.name.strip():
            raise UserError(Text("Give the new column a name."))
        if match_names([self.name], table.frame.columns):
            raise UserError(Text("There is already a column “{name}”. Choose another name.", name=self.name))
        return replace(table, frame=with_formulas(table.frame, {self.name: self.formula}))


class RemoveColumn(Edit):
    edit: Literal["remove"] = "remove"
    name: str

    def apply(self, table: Table, notes: list[str], ctx: Context) -> Table:
        need_column(table.frame, self.name)
        if users := sorted(worked_out_from(table, [self.name])):
            message = Text("The formula of “{user}” needs “{name}”. Remove that first.", user=users[0], name=self.name)
            raise UserError(message)
        if table.frame.shape[1] == 1:
            raise UserError(Text("A table needs at least one column."))
        return replace(table, frame=table.frame.drop(columns=self.name))


def worked_out_from(table: Table, names: Iterable[str]) -> set[str]:
    """The formula columns that depend on any of these columns, directly or not."""
    found: set[str] = set()
    for name, formula in formulas(table).items():
        if (found | set(names)) & set(match_names(columns_in(parse(formula)), table.frame.columns).values()):
            found.add(name)
    return found


def sources_of(table: Table, names: Iterable[str]) -> set[str]:
    """These columns, and those from which any of them is worked out, directly or not."""
    found = set(names)
    for name, formula in reversed(formulas(table).items()):
        if name in found:
            found.update(match_names(columns_in(parse(formula)), table.frame.columns).values())
    return found


def formulas(table: Table) -> dict[str, str]:
    """Each formula by its column's name, in the order in which they were added."""
    found: dict[str, str] = {}
    for edit in table.edits:
        if edit.get("edit") == "formula":
            found[edit["name"]] = edit["formula"]
        elif edit.get("edit") == "remove":
            found.pop(edit["name"], None)
    return found


def with_formulas(frame: DataFrame, formulas: dict[str, str]) -> DataFrame:
    frame = frame.copy(deep=False)
    for name, formula in formulas.items():
        values = evaluate(parse(formula), frame)
        frame[name] = Series(values, dtype=str).astype("category") if values.dtype == object else values
    return frame
