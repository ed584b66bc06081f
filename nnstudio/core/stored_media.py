"""A column of recordings or pictures as plain data: one array of all its samples or pixels, and a line for each."""

import math
from typing import Any

import numpy as np

from nnstudio.sdk import Array, Picture, Recording, media_column


def packed(cells: Array) -> dict[str, Any]:
    lines: list[dict[str, Any] | None] = []
    parts = []
    for cell in cells:
        if isinstance(cell, Recording | Picture):
            fields = dict(vars(cell))
            parts.append(fields.pop("samples" if isinstance(cell, Recording) else "pixels"))
            lines.append(fields | {"shape": parts[-1].shape})
        else:
            lines.append(None)
    return {"cells": lines, "values": np.concatenate([part.ravel() for part in parts])}


def unpacked(stored: dict[str, Any]) -> Array:
    values, cells, at = stored["values"], list[Recording | Picture | None](), 0
    for line in stored["cells"]:
        if line is None:
            cells.append(None)
            continue
        name, shape = str(line["name"]), line["shape"]
        part = values[at : (at := at + math.prod(shape))].reshape(shape)
        if part.size and part.dtype == np.uint8 and part.shape[2:] in ((1,), (3,)):
            cells.append(Picture(name, part, float(line["shrunk"])))
        elif part.size and part.dtype == float and part.ndim == 1:
            cells.append(Recording(name, part, float(line["rate"]), str(line["source"]), int(line["start"])))
        else:
            raise ValueError("a cell is neither a recording nor a picture")
    return media_column(cells)
