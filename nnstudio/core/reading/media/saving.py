"""Writes recordings and pictures so that reading gives the same table again."""

import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from nnstudio.core.atomic import replacing
from nnstudio.core.reading.media.gathering import RATE_COLUMN
from nnstudio.core.reading.media.layouts import CUT_FROM, FIRST_SAMPLE
from nnstudio.core.writing import write_table
from nnstudio.sdk import Context, Picture, Recording, Text, UserError, kind_of, names_of
from nnstudio.sdk.formats import MAX_COLUMNS

LIST = "labels.csv"


def data_suffix(frame: pd.DataFrame) -> str:
    return ".zip" if names_of(frame, "picture") else ".csv"


def write_data(frame: pd.DataFrame, path: Path, ctx: Context, options: Mapping[str, Any] | None = None) -> None:
    """As `write_table`, but with the samples of recordings and, in a zip, the pictures themselves."""
    if path.suffix.lower() == ".zip" and (names := names_of(frame, "picture")):
        _write_pictures(frame, names[0], path, ctx)
    else:
        write_table(spread(frame), path, ctx, options)


def spread(frame: pd.DataFrame) -> pd.DataFrame:
    """Each recording along its row, after its name and the ordinary columns."""
    if not (names := names_of(frame, "recording")):
        return frame
    columns = {name: [cell if isinstance(cell, Recording) else None for cell in frame[name]] for name in names}
    cells = columns[names[0]]
    facts: dict[str, Any] = {RATE_COLUMN: [cell and cell.rate for cell in cells]}
    if any(cell and cell.source for cell in cells):
        facts |= {CUT_FROM: [cell and cell.source for cell in cells], FIRST_SAMPLE: [c and c.start + 1 for c in cells]}
    lengths = {name: max(len(cell.samples) for cell in cells if cell) for name, cells in columns.items()}
    if sum(lengths.values()) + frame.shape[1] + len(facts) > MAX_COLUMNS:
        raise UserError(Text("These recordings are too long for a row each. Read them with a shorter window."))
    blocks = []
    for name, length in lengths.items():
        block = np.full((len(frame), length), np.nan)
        for row, cell in enumerate(columns[name]):
            if cell:
                block[row, : len(cell.samples)] = cell.samples
        blocks.append(pd.DataFrame(block, frame.index, [f"{name} {place + 1}" for place in range(length)]))
    return pd.concat([frame.assign(**facts), *blocks], axis=1)


def _write_pictures(frame: pd.DataFrame, name: str, path: Path, ctx: Context) -> None:
    """A folder for each class, and a list that keeps the order of the rows and the other columns."""
    from PIL import Image

    frame = frame[frame[name].notna()]
    others = frame.drop(columns=name)
    label = next((column for _, column in others.items() if column.nunique() <= len(frame) / 2), None)
    by_class = label is not None and kind_of(label) != "date" and label.nunique() <= 200
    folders = label.astype(str).fillna("") if label is not None and by_class else [""] * len(frame)
    files = [
        f"{folder}/{row + 1:0{len(str(len(frame)))}}.png".removeprefix("/")
        for row, folder in enumerate(re.sub(r'[\\/:*?"<>|\x00-\x1f]|^\.|[. ]$', "_", text) for text in folders)
    ]
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive, TemporaryDirectory() as scratch:
        for file, cell in zip(files, frame[name], strict=True):
            ctx.check()
            assert isinstance(cell, Picture)
            Image.fromarray(cell.pixels if cell.pixels.shape[2] == 3 else cell.pixels[..., 0]).save(
                data := io.BytesIO(), "PNG"
            )
            archive.writestr(file, data.getvalue())
        if len(others.columns):
            write_table(frame.assign(**{name: files}), Path(scratch, LIST), ctx.silent())
            archive.write(Path(scratch, LIST), LIST)
