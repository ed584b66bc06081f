"""What a run remembers of its input columns, and bringing new rows into the same form."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pandas import DataFrame, Series

from nnstudio.core.domain_roles import filled_down
from nnstudio.core.editing.formula_columns import formulas, sources_of, with_formulas
from nnstudio.core.editing.formula_syntax import columns_in, parse
from nnstudio.core.layout import Layout, as_floats
from nnstudio.core.names import find_columns, match_inputs, respelled
from nnstudio.core.reading import convert, match_names
from nnstudio.core.run import RunRecord
from nnstudio.core.source import ReadChoices
from nnstudio.core.table import Table
from nnstudio.sdk import Input, Text, UserError, kind_of
from nnstudio.sdk.media import MEDIA


def remember(table: Table, trained: DataFrame) -> tuple[Input, ...]:
    """The columns of `trained`, and those from which any of them is worked out, in the table's order."""
    made, needed = formulas(table), sources_of(table, trained.columns)
    return tuple(
        replace(
            _seen(name, (trained if name in trained else table.frame)[name]),
            formula=made.get(name, ""),
            used=name in trained,
            blanks=float(trained[name].isna().mean()) if name in trained else 0.0,
        )
        for name in table.frame.columns
        if name in needed
    )


def other_columns(layout: Layout, inputs: Sequence[Input]) -> tuple[Input, ...]:
    """The targets, time, series and roles that are not among the `inputs`. Only a series' labels are remembered."""
    recipe, known = layout.recipe, {seen.name for seen in inputs}
    wanted = {*recipe.targets, recipe.time, *recipe.series}.union(*recipe.roles.values()) - known
    return tuple(
        _seen(name, column) if name in recipe.series else Input(name, kind_of(column))
        for key, column in layout.given.items()
        if (name := str(key)) in wanted
    )


def conform(
    run: RunRecord, table: Table, mapping: Mapping[str, str], notes: list[str], needed: Sequence[str], rest: bool
) -> DataFrame:
    """The `needed` columns of this table, found by name and given the types of training, with formulas worked out.

    With `rest`, also the run's other columns that it has.
    """
    known, present = {seen.name: seen for seen in (*run.given, *run.others)}, list(table.frame.columns)
    mapping = dict(zip(find_columns(list(mapping), list(known)), mapping.values(), strict=False))
    found = match_inputs(list(dict.fromkeys([*needed, *mapping])), present, mapping)
    if rest:
        spare = [name for name in present if name not in found.values()]
        found |= match_names([name for name in known if name not in found], spare)
    columns = {
        name: _as_trained(seen, table.frame[found[name]], table.source.taken, notes, name in needed)
        for name, seen in known.items()
        if name in found
    }
    frame = DataFrame(columns, table.frame.index, copy=False)
    for seen in run.inputs:
        if seen.formula and len(match_names(sources := set(columns_in(parse(seen.formula))), frame.columns)) == len(
            sources
        ):
            frame = with_formulas(frame, {seen.name: seen.formula})
    return filled_down(as_floats(frame, but=run.recipe.series), run.recipe)


def _seen(name: str, column: Series[Any]) -> Input:
    kind, known = kind_of(column), column.dropna()
    if kind in MEDIA:
        return Input(name, kind)
    if kind == "text":
        counts = known.value_counts()
        return Input(name, kind, labels=tuple(map(str, counts.index[counts > 0])))
    values = known.to_numpy().view(np.int64) if kind == "date" else known.to_numpy()
    if not len(values):
        return Input(name, kind)
    low, typical, high = map(float, np.quantile(values, [0, 0.5, 1], method="lower"))
    return Input(
        name, kind, low, high, typical=typical, whole=kind == "number" and bool((values == values.round()).all())
    )


def _as_trained(
    seen: Input, given: Series[Any], choices: ReadChoices | None, notes: list[str], strict: bool
) -> Series[Any]:
    if kind_of(given) != seen.kind and {kind_of(given), seen.kind} & {*MEDIA}:
        raise UserError(Text("“{name}” does not hold the kind of values that the model learned from.", name=given.name))
    column, unreadable = (
        (given, np.empty(0, int)) if kind_of(given) == seen.kind else convert(given, seen.kind, choices)
    )
    if len(unreadable):
        place = {"name": given.name, "row": unreadable[0] + 1, "value": str(given.iloc[unreadable[0]])}
        if len(unreadable) >= column.count() and strict:
            message = Text(
                "“{name}” does not hold the kind of values that the model learned from: row {row} has “{value}”. "
                "Correct the column and try again.",
                **place,
            )
            raise UserError(message)
        notes.append(Text("Cells of “{name}” like “{value}” in row {row} are unreadable and count as blanks.", **place))
    return respelled(column, seen.labels) if seen.kind == "text" else column
