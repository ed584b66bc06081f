"""Pictures of mixed sizes and colours as one array, and the column names from which that array's shape is read back."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.media import Picture

USUAL_SIDE = 32
_COLOURS = {1: ("",), 3: (", red", ", green", ", blue")}
_PIXEL = re.compile(r"(.*) \(row ([1-9]\d{0,3}), column ([1-9]\d{0,3})(, blue)?\)", re.DOTALL)


class Size(NamedTuple):
    height: int
    width: int
    channels: int  # 1 or 3


def sized(pixels: Array, size: Size) -> Array:
    """One picture's uint8 pixels, stretched or shrunk to `size` with none cut off."""
    if pixels.shape == size:
        return pixels
    from PIL import Image

    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    image = image.resize((size.width, size.height), Image.Resampling.BILINEAR)  # it averages when shrinking
    return np.asarray(image.convert("L" if size.channels == 1 else "RGB")).reshape(size)


def stacked(cells: Iterable[object], size: Size) -> Array:
    """(cells, height, width, channels) float32, from 0 for black to 1 for white. A blank cell is all NaN."""
    cells = list(cells)
    result = np.empty((len(cells), *size), np.float32)
    for row, cell in enumerate(cells):
        result[row] = sized(cell.pixels, size) if isinstance(cell, Picture) else np.nan
    result /= 255
    return result


def usual_size(cells: Iterable[object], side: int | None = None) -> Size:
    """The pictures' median shape, in colour if any has some, with `side` as the longer side.

    With no `side`, small pictures keep their size and others shrink to USUAL_SIDE.
    """
    pictures = [cell.pixels for cell in cells if isinstance(cell, Picture)]
    if not pictures:
        return Size(1, 1, 1)
    sides = np.median([pixels.shape[:2] for pixels in pictures], axis=0)
    height, width = np.maximum(np.round(sides * (side or min(sides.max(), USUAL_SIDE)) / sides.max()), 1)
    coloured = any((pixels[..., 1:] != pixels[..., :1]).any() for pixels in pictures)
    return Size(int(height), int(width), 3 if coloured else 1)


def shared_size(cells: Collection[object]) -> Size:
    """The size that all the pictures have, as after resizing, or else their usual one."""
    shapes = {cell.pixels.shape for cell in cells if isinstance(cell, Picture)}
    return Size(*shapes.pop()) if len(shapes) == 1 else usual_size(cells)


def pixel_names(column: str, size: Size) -> list[str]:
    """One for each number of a picture, in the order of `stacked`."""
    places = product(range(1, size.height + 1), range(1, size.width + 1), _COLOURS[size.channels])
    return [f"{column} (row {row}, column {place}{colour})" for row, place, colour in places]


def find_pixels(names: Sequence[str]) -> list[tuple[slice, Size]]:
    """Where among these inputs each whole picture lies, and its size."""
    last = {match[1]: (end, match) for end, name in enumerate(names, 1) if (match := _PIXEL.fullmatch(name))}
    found = []
    for column, (end, match) in last.items():
        size = Size(int(match[2]), int(match[3]), 3 if match[4] else 1)
        start = end - prod(size)
        if start >= 0 and list(names[start:end]) == pixel_names(column, size):
            found.append((slice(start, end), size))
    return found
