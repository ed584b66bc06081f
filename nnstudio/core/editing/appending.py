"""Bringing in a second file's rows below the table's."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from nnstudio.core.editing.combining import Join, like
from nnstudio.core.editing.edit import Edit, fingerprints
from nnstudio.core.editing.formula_columns import formulas, with_formulas
from nnstudio.core.names import listed
from nnstudio.core.reading import match_names, read_table
from nnstudio.core.source import ReadChoices
from nnstudio.core.table import Table
from nnstudio.sdk import Context, Text, UserError, kind_of, names_of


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
        joined = {name for join in _joins(table) for name in join.added}
        missing = [name for name in typed if name not in (*found, *joined)]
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
        new = pd.DataFrame({name: like(frame[name], other.frame[found[name]], other.source.taken) for name in found})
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
        table = replace(table, frame=longer.astype(dict.fromkeys(texts, "category")))
        return replace(table, frame=_joined_too(table, len(frame), notes, ctx)), self.changed(met=met)


def _joins(table: Table) -> list[Join]:
    """In their order, each with those of its columns that the table still has from it."""
    joins: list[Join] = []
    for edit in table.edits:
        if edit.get("edit") == "join":
            joins.append(Join.model_validate(edit))
        elif edit.get("edit") == "remove":
            joins = [
                join.bringing({name: source for name, source in join.added.items() if name != edit["name"]})
                for join in joins
            ]
    return [join for join in joins if join.added]


def _joined_too(table: Table, first: int, notes: list[str], ctx: Context) -> pd.DataFrame:
    """The rows from `first` on get what they would have had if they had been there for each join."""
    frame, joins, made = table.frame, _joins(table), formulas(table)
    for join in joins:
        if not frame[list(join.added)][first:].isna().any(axis=None):
            continue
        frame = with_formulas(frame, made)  # a key may be one
        try:
            found = join.for_later_rows(replace(table, frame=frame), first, notes, ctx)
            frame = _filled(frame, found)
        except UserError as error:
            message = Text(
                "The new rows could not be joined to “{file}”. {reason}",
                file=Path(join.path).name,
                reason=error.message,
            )
            notes.append(message)
            continue
        if join.every_row:
            brought = {*join.keys, *made}.union(*(each.added for each in joins))
            frame = _into_waiting_rows(
                frame, first, list(join.keys), [name for name in frame.columns if name not in brought]
            )
    return frame


def _into_waiting_rows(frame: pd.DataFrame, first: int, keys: list[str], own: list[str]) -> pd.DataFrame:
    """A row that only the joined file had takes in the new row with its key, or its values would count twice."""
    old, new = frame[:first], frame[first:].dropna(subset=keys).drop_duplicates(keys)
    waiting = old.drop_duplicates(keys).loc[lambda rows: rows[own].isna().all(axis=1)]
    places = pd.MultiIndex.from_frame(waiting[keys]).get_indexer(pd.MultiIndex.from_frame(new[keys]))
    moved = new[places >= 0]
    return _filled(frame, moved.set_axis(waiting.index[places[places >= 0]])).drop(moved.index).reset_index(drop=True)


def _filled(frame: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """With its blanks taken from the same rows and columns of `values`."""
    frame = frame.copy(deep=False)
    for name in values.columns:
        column, given = frame[name], values[name].reindex(frame.index)
        if kind_of(column) == "text":
            frame[name] = column.astype(str).fillna(given.astype(str)).astype("category")
        else:
            frame[name] = column.fillna(given)
    return frame
