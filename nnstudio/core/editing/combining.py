"""Bringing in a second file: more rows below, or more columns beside."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from nnstudio.core.editing.edit import Edit, counts_rows, fingerprints, need_column
from nnstudio.core.editing.formula_columns import formulas
from nnstudio.core.names import listed, respelled
from nnstudio.core.reading import convert, label_key, match_names, read_table
from nnstudio.core.source import ReadChoices
from nnstudio.core.stacking import stacked
from nnstudio.core.table import Table
from nnstudio.sdk import Context, Text, UserError, fresh_name, kind_of, names_of
from nnstudio.sdk.media import MEDIA

QUARTER = "M8[3M]"
GRAINS = ("M8[Y]", QUARTER, "M8[M]", "M8[D]", "M8[h]", "M8[us]")


class Append(Edit):
    edit: Literal["append"] = "append"
    path: str
    choices: ReadChoices = Field(default_factory=ReadChoices)
    met: tuple[int, ...] | None = None  # fingerprints of the table's rows that the new ones repeated when first added

    def made(self, table: Table, notes: list[str], ctx: Context) -> tuple[Table, Self]:
        frame = table.frame
        alike = (table.source.taken or self.choices).for_new_rows()
        given = self.choices.model_dump(exclude_defaults=True)
        choices = alike.changed(**given | {"kinds": dict.fromkeys(names_of(frame, "text"), "text")})
        other = read_table(Path(self.path), choices, ctx)
        notes += other.source.notes
        typed = [name for name in frame.columns if name not in formulas(table)]
        found = match_names(typed, other.frame.columns)
        missing = [name for name in typed if name not in found]
        own = [*formulas(table), *(edit["name"] for edit in table.edits if edit.get("edit") == "remove")]
        spare = [name for name in other.frame.columns if name not in (*found.values(), *own)]
        if missing and spare:
            message = Text(
                "The new rows lack {missing} but have {spare}. Give the columns the same names in both files.",
                missing=listed(missing),
                spare=listed(spare),
            )
            raise UserError(message)
        if missing:
            notes.append(Text("The new rows are blank in {names}.", names=listed(missing)))
        if spare:
            notes.append(Text("Only the new rows have {names}, so that was left out.", names=listed(spare)))
        empty = [name for name in found if not frame[name].count()]  # such as remarks, whose type only now shows
        frame = frame.assign(**{name: other.frame[found[name]][:0].reindex(frame.index) for name in empty})
        new = pd.DataFrame({name: _like(frame[name], other.frame[found[name]], other.source.taken) for name in found})
        ours, theirs = fingerprints(frame[list(new.columns)]), fingerprints(new)
        met = ours[np.isin(ours, theirs)].tolist() if self.met is None else list(self.met)
        # A newer copy of the first file may hold these rows by now. Those it always repeated are rows of their own.
        gained = pd.Series(ours).value_counts().sub(pd.Series(met, dtype=np.int64).value_counts(), fill_value=0)
        held = pd.Series(theirs).groupby(theirs).cumcount().to_numpy() < gained.reindex(theirs).to_numpy()
        if held.any():
            new = new[~held]
            notes.append(
                Text("Added rows that the file now has itself were not added twice: {count}.", count=held.sum())
            )
        elif repeated := np.isin(theirs, ours).sum():
            notes.append(Text("New rows that repeat rows of the table: {count}.", count=repeated))
        texts = names_of(frame, "text")
        longer = pd.concat([frame, new], ignore_index=True).astype(dict.fromkeys(texts, str))
        notes.append(Text("Rows added: {count}.", count=len(new)))
        return replace(table, frame=longer.astype(dict.fromkeys(texts, "category"))), self.changed(met=met)


class Join(Edit):
    """Every row of the table stays, in its place, and gains the columns of the other file's row with the same key."""

    edit: Literal["join"] = "join"
    path: str
    choices: ReadChoices = Field(default_factory=ReadChoices)
    keys: dict[str, str]  # a column of the table: its partner in the file
    every_row: bool = False

    def apply(self, table: Table, notes: list[str], ctx: Context) -> Table:
        other = read_table(Path(self.path), self.choices, ctx)
        notes += other.source.notes
        for name, partner in self.keys.items():
            need_column(table.frame, name)
            need_column(other.frame, partner)
        return united(table, other, self.keys) if self.every_row else joined(table, other, self.keys, notes)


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
    added = other.frame.drop(columns=list(keys.values())).rename(columns=lambda name: fresh_name(name, ours.columns))
    theirs = added.assign(
        **{name: _like(ours[name], other.frame[key], other.source.taken) for name, key in keys.items()}
    )
    once = ~theirs.duplicated(names) & theirs[names].notna().all(axis=1)
    placed = once & pd.MultiIndex.from_frame(theirs[names]).isin(pd.MultiIndex.from_frame(ours[names]))
    return replace(table, frame=stacked([ours.merge(theirs[once], how="left", on=names), theirs[~placed]]))


def joined(table: Table, other: Table, keys: dict[str, str], notes: list[str]) -> Table:
    ours, theirs, finer = [], [], False
    for name, partner in keys.items():
        left, right = (_by_name(each) for each in (table.frame[name], other.frame[partner]))
        if "date" in (kind_of(left), kind_of(right)):
            left, right = (_like(pd.Series(dtype="M8[us]"), each, None) for each in (left, right))
            # Hourly load meets daily weather on the day.
            grain = min(_grain(left), _grain(right))
            finer |= _grain(right) > grain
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
    if (rows < 0).all():
        raise UserError(
            Text(
                "No row of “{file}” matches a row of the table. Choose other columns to match on.",
                file=other.source.name,
            )
        )
    if (rows < 0).any():
        unmatched = {"count": (rows < 0).sum(), "row": (rows < 0).argmax() + 1, "file": other.source.name}
        notes.append(Text("Rows with no match in “{file}” have blanks: {count}, the first is row {row}.", **unmatched))
    frame, added = table.frame.copy(deep=False), added.reset_index(drop=True).reindex(rows).reset_index(drop=True)
    for name in added.columns:
        # An empty column, such as the one that waits for classes, is there to be filled.
        frame[name if name in frame and not frame[name].count() else fresh_name(name, frame.columns)] = added[name]
    return replace(table, frame=frame)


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


def _grain(dates: pd.Series[Any]) -> int:
    values = dates.dropna().to_numpy()
    # The April of every year is a month. It takes two quarters in a row to show that quarters are meant.
    quarterly = (np.diff(np.unique(values.astype(QUARTER)).astype(np.int64)) == 1).any()
    fitting = (grain for grain in GRAINS if (quarterly or grain != QUARTER) and (values.astype(grain) == values).all())
    return GRAINS.index(next(fitting))


def _like(model: pd.Series[Any], column: pd.Series[Any], choices: ReadChoices | None) -> pd.Series[Any]:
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
