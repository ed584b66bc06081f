"""Bringing in a second file's columns beside the table's."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from nnstudio.core.editing.edit import Edit, counts_rows, need_column
from nnstudio.core.editing.periods import DAYS, GRAINS, grain_of
from nnstudio.core.names import respelled
from nnstudio.core.reading import convert, label_key, match_names, read_table
from nnstudio.core.reading.cells import spell
from nnstudio.core.reading.date_words import months_in
from nnstudio.core.source import ReadChoices
from nnstudio.core.stacking import stacked
from nnstudio.core.table import Table
from nnstudio.sdk import Array, Context, Text, UserError, fresh_name, kind_of, names_of
from nnstudio.sdk.media import MEDIA

_ROW_NUMBER = re.compile(r"序号|行号|no\.?|row|index|#")


class Join(Edit):
    """Every row of the table stays, in its place, and gains the columns of the other file's row with the same key."""

    edit: Literal["join"] = "join"
    path: str
    choices: ReadChoices = Field(default_factory=ReadChoices)
    keys: dict[str, str]  # a column of the table: its partner in the file
    every_row: bool = False
    added: dict[str, str] = Field(default_factory=dict)  # each column that it brought: its name in the file

    def made(self, table: Table, notes: list[str], ctx: Context) -> tuple[Table, Self]:
        other, frame = self._file(table, ctx), table.frame
        notes += other.source.notes
        if self.every_row:
            added = _new_names(other, self.keys, list(frame.columns))
            return _with_units(united(table, other, self.keys), other, added), self.bringing(added)
        # An empty column, such as the one that waits for classes, is there to be filled.
        taken = [name for name in frame.columns if name not in other.frame or frame[name].count()]
        added = _new_names(other, self.keys, taken)
        found, matched = _looked_up(table, other, self.keys, notes)
        if not matched.any():
            raise UserError(
                Text(
                    "No row of “{file}” matches a row of the table. Choose other columns to match on.",
                    file=other.source.name,
                )
            )
        _note_unmatched(~matched, other, notes)
        frame = frame.copy(deep=False)
        for name, source in added.items():
            frame[name] = found[source]
        return _with_units(replace(table, frame=frame), other, added), self.bringing(added)

    def bringing(self, added: dict[str, str]) -> Self:
        return self.model_copy(update={"added": added})  # `changed` would take `keys` for a mapping's method

    def for_later_rows(self, table: Table, first: int, notes: list[str], ctx: Context) -> pd.DataFrame:
        """Its columns for the rows from `first` on, in the types that the table has for them by now."""
        other, frame = self._file(table, ctx), table.frame
        for source in self.added.values():
            need_column(other.frame, source)
        if self.every_row:
            theirs = _keyed_like(frame, other, self.keys, {source: source for source in self.added.values()})
            found = frame[list(self.keys)].merge(theirs[_firsts(theirs, list(self.keys))], how="left")
            matched = np.ones(len(frame), bool)
        else:
            found, matched = _looked_up(table, other, self.keys, [])
        later = frame.index >= first
        key = frame[next(iter(self.keys))]
        if len(self.keys) == 1 and (kind_of(key) in MEDIA or _ROW_NUMBER.fullmatch(label_key(str(key.name)))):
            # Row numbers and names such as “Row 1” begin again in each file, and then mean other rows.
            matched &= ~_by_name(key).isin(_by_name(key)[:first]).to_numpy()
        _note_unmatched(later & ~matched, other, notes)
        columns = {name: like(frame[name], found[source], other.source.taken) for name, source in self.added.items()}
        return pd.DataFrame(columns)[later & matched]

    def _file(self, table: Table, ctx: Context) -> Table:
        other = read_table(Path(self.path), self.choices, ctx)
        for name, partner in self.keys.items():
            need_column(table.frame, name)
            need_column(other.frame, partner)
        return other


def likely_key(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[str, str] | tuple[None, None]:
    """The shared column that best tells the file's rows apart. Row numbers and measurements agree only by chance."""

    def merit(pair: tuple[str, str]) -> tuple[bool, int, bool]:
        left, right = ours[pair[0]], theirs[pair[1]]
        numbers = kind_of(right) == "number"
        by_chance = numbers and ((right % 1).any() or (counts_rows(left) and counts_rows(right)))
        return not by_chance, right.nunique(), not numbers

    dates = zip(names_of(ours, "date"), names_of(theirs, "date"), strict=False)
    return max([*dates, *match_names(ours.columns, theirs.columns).items()], key=merit, default=(None, None))


def united(table: Table, other: Table, keys: dict[str, str]) -> Table:
    """The table's rows keep their places. The file's rows that match none exactly, or match again, come below."""
    ours, names = table.frame, list(keys)
    theirs = _keyed_like(ours, other, keys, _new_names(other, keys, ours.columns))
    once = _firsts(theirs, names)
    placed = once & pd.MultiIndex.from_frame(theirs[names]).isin(pd.MultiIndex.from_frame(ours[names]))
    return replace(table, frame=stacked([ours.merge(theirs[once], how="left", on=names), theirs[~placed]]))


def _new_names(other: Table, keys: dict[str, str], taken: Collection[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for name in other.frame.columns.drop(list(keys.values())):
        names[fresh_name(name, [*taken, *names])] = name
    return names


def _with_units(table: Table, other: Table, added: dict[str, str]) -> Table:
    ours, theirs = table.source.taken, other.source.taken
    if not (ours and theirs and theirs.fahrenheit):
        return table
    names = [*(ours.fahrenheit or ()), *(name for name, source in added.items() if source in theirs.fahrenheit)]
    return replace(table, source=replace(table.source, taken=ours.changed(fahrenheit=names)))


def _keyed_like(ours: pd.DataFrame, other: Table, keys: dict[str, str], added: dict[str, str]) -> pd.DataFrame:
    columns = {name: like(ours[name], other.frame[key], other.source.taken) for name, key in keys.items()}
    return pd.DataFrame({name: other.frame[source] for name, source in added.items()} | columns)


def _firsts(rows: pd.DataFrame, keys: list[str]) -> pd.Series[bool]:
    return ~rows.duplicated(keys) & rows[keys].notna().all(axis=1)


def _looked_up(table: Table, other: Table, keys: dict[str, str], notes: list[str]) -> tuple[pd.DataFrame, Array]:
    """The file's other columns for each row of the table, and whether it has a match."""
    ours, theirs, finer = [], [], False
    for name, partner in keys.items():
        left, right = (_by_name(each) for each in (table.frame[name], other.frame[partner]))
        if "date" in (kind_of(left), kind_of(right)):
            (left, our_grain), (right, their_grain) = _as_dates(left, table), _as_dates(right, other)
            # Hourly load meets daily weather on the day.
            grain = min(our_grain, their_grain)
            finer |= their_grain > grain
            if their_grain < min(our_grain, DAYS):
                message = Text(
                    "Each date in “{file}” was taken for a whole month, quarter or year, and fills all its rows.",
                    file=other.source.name,
                )
                notes.append(message)
            left, right = (pd.Series(each.to_numpy().astype(GRAINS[grain]).astype("M8[us]")) for each in (left, right))
        elif "text" in (kind_of(left), kind_of(right)):
            left, right = (convert(each, "text")[0] for each in (left, right))
            right = respelled(right, list(left.cat.categories))
            left = respelled(left, list(right.cat.categories))
            left, right = (each.map(label_key, na_action="ignore").astype(object) for each in (left, right))
        ours.append(left)
        theirs.append(right)
    known = ~np.any([key.isna() for key in theirs], axis=0)
    added = other.frame.drop(columns=list(keys.values())).set_axis(pd.MultiIndex.from_arrays(theirs))[known]
    if not len(added.columns):
        raise UserError(Text("“{file}” has no columns to add besides the ones to match on.", file=other.source.name))
    if added.index.has_duplicates:
        # Rows that share even their exact time are different things, such as instruments, and must not be averaged.
        finer &= other.frame.drop_duplicates().duplicated(list(keys.values())).mean() <= 0.02
        added = _one_row_each(added, other, np.flatnonzero(known), bool(finer), notes)
    rows = added.index.get_indexer(pd.MultiIndex.from_arrays(ours))
    return added.reset_index(drop=True).reindex(rows).reset_index(drop=True), rows >= 0


def _note_unmatched(rows: Array, other: Table, notes: list[str]) -> None:
    if rows.any():
        unmatched = {"count": rows.sum(), "row": rows.argmax() + 1, "file": other.source.name}
        notes.append(Text("Rows with no match in “{file}” have blanks: {count}, the first is row {row}.", **unmatched))


def _by_name(column: pd.Series[Any]) -> pd.Series[Any]:
    """A picture is matched by the name of its file, and so is every window of a recording."""
    if kind_of(column) not in MEDIA:
        return column
    return column.map(lambda cell: getattr(cell, "source", "") or cell.name, na_action="ignore").astype("category")


def _one_row_each(added: pd.DataFrame, other: Table, rows: Any, finer: bool, notes: list[str]) -> pd.DataFrame:
    groups = added.groupby(level=list(range(added.index.nlevels)), sort=False)
    if not finer and (groups.nunique(dropna=False) > 1).any(axis=None):
        message = Text(
            "Row {row} of “{file}” has the same key as an earlier row, so it is unclear which to use. "
            "Match on a second column too, or remove the repeats.",
            row=rows[added.index.duplicated().argmax()] + 1,
            file=other.source.name,
        )
        raise UserError(message)
    if finer:
        message = Text(
            "“{file}” has several rows to each of the table's dates: numbers were averaged, the first text taken.",
            file=other.source.name,
        )
        notes.append(message)
    merged = groups.agg(
        {name: "mean" if finer and kind_of(added[name]) == "number" else "first" for name in added.columns}
    )
    return merged.set_axis(added.index.drop_duplicates())


def _as_dates(column: pd.Series[Any], table: Table) -> tuple[pd.Series[Any], int]:
    """With their grain."""
    dates, written = like(pd.Series(dtype="M8[us]"), column, None), table.source.periods.get(str(column.name))
    if kind_of(column) != "date":
        written = months_in(map(spell, column.dropna().unique().tolist()))
    return dates, grain_of(dates, written)


def like(model: pd.Series[Any], column: pd.Series[Any], choices: ReadChoices | None) -> pd.Series[Any]:
    """`column` in the type of `model`, and in its spelling of the labels that both have."""
    result, lost = convert(column, kind_of(model), choices)
    if len(lost):
        message = Text(
            "Row {row} of “{name}” has “{value}”, which is not of the same type as the column that it should meet.",
            row=lost[0] + 1,
            name=column.name,
            value=str(column.iloc[lost[0]]),
        )
        raise UserError(message)
    return respelled(result, list(model.cat.categories)) if kind_of(model) == "text" else result
