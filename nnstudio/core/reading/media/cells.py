"""A table whose rows hold recordings or pictures, and what new rows must share with it."""

from typing import Any

import pandas as pd

from nnstudio.core.reading.date_numbers import DATES
from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.media.takes import CLASS
from nnstudio.core.source import Likeness, ReadChoices
from nnstudio.sdk import Recording, kind_of, media_column, media_names
from nnstudio.sdk.formats import PICTURE_SIDE
from nnstudio.sdk.media import Media


def media_frame(rows: list[dict[str, Any]], choices: ReadChoices) -> pd.DataFrame:
    """The media come first. A table to learn from that has no labels gets an empty column, to type them in."""
    media, others = dict[str, Any](), dict[str, Any]()
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = [row.get(name) for row in rows]
        if any(isinstance(cell, Media) for cell in cells):
            media[name] = media_column(cells)
            continue
        column = pd.Series(cells)
        kind = "text" if column.dtype.kind == "O" else kind_of(column)
        others[name] = _labels(column) if kind == "text" else column.astype(DATES) if kind == "date" else column
    if not choices.like and CLASS not in media and all(kind_of(column) == "date" for column in others.values()):
        others.setdefault(CLASS, _labels(pd.Series([None] * len(rows))))
    return pd.DataFrame(media | others)


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Each row's cells by name, with None for a blank."""
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return [dict(zip(frame.columns, row, strict=True)) for row in rows]


def note_likeness(frame: pd.DataFrame, choices: ReadChoices, findings: Findings) -> None:
    """Record in the choices that were taken what a later file must be brought to."""
    if not (names := media_names(frame)):
        return
    cells = [cell for cell in frame[names[0]] if isinstance(cell, Media)]
    findings.taken["holds"] = "recordings" if cells[0].kind == "recording" else "pictures"
    if cells[0].kind == "picture":
        findings.taken["picture_side"] = choices.picture_side or PICTURE_SIDE
    recordings = [cell for cell in cells if isinstance(cell, Recording)]
    lengths = [len(cell.samples) for cell in recordings] or [0]
    findings.taken["like"] = choices.like or Likeness(
        columns=[name for name in names if kind_of(frame[name]) == cells[0].kind],
        others=[name for name in frame.columns if name not in names],
        layout=findings.taken.get("layout"),
        rate=recordings[0].rate if recordings else 0.0,
        length=max(lengths) if min(lengths) >= 0.9 * max(lengths) else 0,
        levels=findings.levels,
    )


def _labels(column: "pd.Series[Any]") -> "pd.Series[Any]":
    return column.astype("str").astype("category")
