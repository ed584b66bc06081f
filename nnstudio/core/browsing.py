"""A page of a table's recordings or pictures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from pandas import DataFrame, Series

from nnstudio.core.reading import convert
from nnstudio.core.targets import MOST_CLASSES
from nnstudio.sdk import Array, Text, Tile, Tiles, View, kind_of, media_names
from nnstudio.sdk.signals.browsing import recording_views

PICTURES = 60  # on a page


def classes_in(frame: DataFrame, targets: Sequence[str]) -> Array:
    """Each row's class as text, which is empty where it has none."""
    for name in targets[:1]:
        if name not in media_names(frame) and frame[name].nunique() <= MOST_CLASSES:
            return convert(frame[name], "text")[0].astype(object).fillna("").to_numpy()
    return np.full(len(frame), "", object)


def page_count(cells: Series[Any], classes: Array, picked: str | None) -> int:
    rows = _rows(cells, classes, picked)
    if kind_of(cells) == "picture":
        return max(-(-len(rows) // PICTURES), 1)
    return int(max(Series(classes[rows]).value_counts(), default=1))


def views_of(cells: Series[Any], classes: Array, way: str, picked: str | None, number: int) -> list[View]:
    if kind_of(cells) == "recording":
        return recording_views(cells.to_numpy(), classes, way, picked, number)
    rows = _rows(cells, classes, picked)
    # The classes take turns, so that the first page shows them all.
    rows = rows[np.argsort(Series(rows).groupby(classes[rows]).cumcount(), kind="stable")]
    shown = rows[(number - 1) * PICTURES :][:PICTURES].tolist()
    tiles = tuple(Tile(cells[row].pixels, classes[row], cells[row].name.rpartition("/")[2], row=row) for row in shown)
    return [Tiles(Text("Pictures: {count} of {rows}", count=len(tiles), rows=len(rows)), tiles, 88)]


def _rows(cells: Series[Any], classes: Array, picked: str | None) -> Array:
    return np.flatnonzero(cells.notna().to_numpy() & (picked is None or classes == picked))
