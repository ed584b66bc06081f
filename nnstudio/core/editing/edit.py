"""What every edit has, and how it finds its rows again in a newer copy of the file."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pandas import DataFrame, Series
from pandas.util import hash_pandas_object

from nnstudio.core.table import Table
from nnstudio.sdk import Array, Context, Options, Picture, Recording, Text, UserError, kind_of
from nnstudio.sdk.media import MEDIA


class Edit(Options):
    def apply(self, table: Table, notes: list[str], ctx: Context) -> Table:
        """The changed table. Whatever the user should know is added to `notes`."""
        raise NotImplementedError

    def made(self, table: Table, notes: list[str], ctx: Context) -> tuple[Table, Self]:
        """The changed table, and the edit as it is to be remembered."""
        return self.apply(table, notes, ctx), self

    def again(self, table: Table, before: Table, notes: list[str]) -> Self:
        """The same edit for a table that was read anew, in the place of `before`."""
        return self


class Rows(Options):
    """Rows by position, with a fingerprint of what they held, since a newer file may have them elsewhere."""

    positions: tuple[int, ...]
    columns: tuple[str, ...]
    prints: tuple[int, ...]

    @classmethod
    def of(cls, frame: DataFrame, positions: Sequence[int]) -> Self:
        prints = fingerprints(frame.iloc[list(positions)]).tolist()
        return cls(positions=tuple(positions), columns=tuple(frame.columns), prints=prints)

    def find(self, frame: DataFrame, before: DataFrame) -> list[int | None]:
        """Where each row of `before` is now; None if it is gone or has changed."""
        found = self._by_values(frame, before, [])
        # In a spreadsheet columns get deleted, and rows numbered anew, and yet the rows are the same.
        loose = [name for name in self.columns if name in before and (name not in frame or counts_rows(frame[name]))]
        if None in found and 0 < len(loose) < len(self.columns):
            taken, others = set(found), self._by_values(frame, before, loose)
            return [other if at is None and other not in taken else at for at, other in zip(found, others, strict=True)]
        return found

    def _by_values(self, frame: DataFrame, before: DataFrame, loose: list[str]) -> list[int | None]:
        def prints(rows: DataFrame, wanted: bool) -> Array:
            # A column that is gone may only have been renamed, so the one in its place stands in.
            parts = (
                _share(rows[name] if name in rows else rows.iloc[:, min(at, rows.shape[1] - 1)], at)
                for at, name in enumerate(self.columns)
                if (name not in loose) == wanted
            )
            return sum(parts, np.zeros(len(rows), np.int64))

        positions, old = list(self.positions), prints(before, True)
        old[positions] = was = np.array(self.prints, np.int64) - prints(before.iloc[positions], False)
        then, now = (_places(each, was) for each in (old, prints(frame, True)))
        moved, edited = dict[int, int](), set(positions)
        for key, copies in then.items():
            # Like rows keep their order. If there are fewer of them, those that were edited may be the ones to go.
            places, own = now.get(key, []), edited.intersection(copies)
            if own.issubset(places):
                moved |= {at: at for at in own}
            elif len(places) >= len(copies):
                moved |= zip(copies, places, strict=False)
        return [moved.get(at) for at in positions]


def _places(prints: Array, wanted: Array) -> dict[int, list[int]]:
    places: dict[int, list[int]] = {}
    for at in np.flatnonzero(np.isin(prints, wanted)).tolist():
        places.setdefault(int(prints[at]), []).append(at)
    return places


def fingerprints(frame: DataFrame) -> Array:
    """A number for each row's values. It is a sum, so that a column can be taken out of it again."""
    return sum((_share(column, at) for at, (_, column) in enumerate(frame.items())), np.zeros(len(frame), np.int64))


def counts_rows(column: Series[Any]) -> bool:
    values = column.to_numpy() if kind_of(column) == "number" else np.empty(0)
    return len(values) > 2 and values[0] in (0, 1) and bool((values == values[0] + np.arange(len(values))).all())


def _share(column: Series[Any], at: int) -> Array:
    """One blank cell turns a whole column to floats, so all numbers are hashed so."""
    column = column.map(_content, na_action="ignore").astype(float) if kind_of(column) in MEDIA else column
    column = column.astype(float) if kind_of(column) == "number" else column
    return hash_pandas_object(column, index=False).to_numpy().view(np.int64) * (2 * at + 1)


def _content(cell: Recording | Picture) -> int:
    """Names such as “Row 1” come again in every file."""
    return zlib.crc32((cell.samples if isinstance(cell, Recording) else cell.pixels).tobytes())


def need_column(frame: DataFrame, name: str) -> None:
    if name not in frame:
        raise UserError(Text("The table has no column “{name}”.", name=name))
