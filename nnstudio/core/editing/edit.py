"""What every edit has, and how it finds its rows again in a newer copy of the file."""

import zlib
from collections.abc import Sequence
from typing import Self

import numpy as np
from pandas import DataFrame
from pandas.util import hash_pandas_object

from nnstudio.core.table import Table
from nnstudio.sdk import Array, Context, Options, Picture, Recording, Text, UserError, media_names, names_of


class Edit(Options):
    def apply(self, table: Table, notes: list[str], ctx: Context) -> Table:
        """The changed table. Whatever the user should know is added to `notes`."""
        raise NotImplementedError

    def again(self, table: Table, notes: list[str]) -> Self:
        """The same edit for a table that was read anew."""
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

    def find(self, frame: DataFrame) -> list[int | None]:
        """Where each row is now; None if it is gone or has changed."""
        # A column that is gone may only have been renamed, so the one in its place stands in.
        names = [
            name if name in frame else frame.columns[min(at, frame.shape[1] - 1)]
            for at, name in enumerate(self.columns)
        ]
        prints = fingerprints(frame[list(dict.fromkeys(names))])
        pairs = zip(self.positions, self.prints, strict=True)
        found = [at if at < len(prints) and prints[at] == was else None for at, was in pairs]
        free: dict[int, list[int]] = {}
        for at in np.setdiff1d(np.flatnonzero(np.isin(prints, self.prints)), [at for at in found if at is not None]):
            free.setdefault(int(prints[at]), []).append(int(at))
        return [
            free[was].pop(0) if at is None and free.get(was) else at for at, was in zip(found, self.prints, strict=True)
        ]


def fingerprints(frame: DataFrame) -> Array:
    """A number for each row's values. One blank cell turns a whole column to floats, so all numbers are hashed so."""
    floats = frame.astype(dict.fromkeys(names_of(frame, "number"), float))
    floats = floats.assign(
        **{name: frame[name].map(_content, na_action="ignore").astype(float) for name in media_names(frame)}
    )
    return hash_pandas_object(floats, index=False).to_numpy().view(np.int64)


def _content(cell: Recording | Picture) -> int:
    """Names such as “Row 1” come again in every file."""
    return zlib.crc32((cell.samples if isinstance(cell, Recording) else cell.pixels).tobytes())


def need_column(frame: DataFrame, name: str) -> None:
    if name not in frame:
        raise UserError(Text("The table has no column “{name}”.", name=name))
