"""A table with one picture in each row and one pixel in each column."""

import math

import numpy as np
import pandas as pd

from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.labels import match_names
from nnstudio.core.reading.media import headings
from nnstudio.core.reading.media.takes import PICTURE
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Array, Picture, Text, fresh_name, media_column, names_of

LEAST_SIDE = 6


def pixel_columns(frame: pd.DataFrame, choices: ReadChoices) -> list[str]:
    """Those that make a square picture, in grey or in colour; none if the table is an ordinary one."""
    kept = match_names(choices.keep, frame.columns).values()
    numbers = [name for name in names_of(frame, "number") if name not in kept]
    runs = [run for run in headings.families(numbers).values() if len(run) >= LEAST_SIDE**2]
    names = [name for run in runs for name in run]
    if _shape(len(names)):
        return names
    if not _shape(len(names) - 1):
        return []
    ends = [names[0], names[-1]]
    known = [name for name in ends if choices.like and name in choices.like.others]
    label = known[0] if known else max(reversed(ends), key=lambda name: _like_a_label(frame[str(name)]))
    return [name for name in names if name != label]


def _like_a_label(column: "pd.Series[float]") -> tuple[bool, bool, int]:
    """A corner of the pictures is either nearly always background, or has many values."""
    shares = column.value_counts(normalize=True)
    return not (column % 1).any(), bool(shares.max() < 0.9), -len(shares) if len(shares) > 1 else -len(column)


def pictures_frame(frame: pd.DataFrame, names: list[str], choices: ReadChoices, findings: Findings) -> pd.DataFrame:
    shape = _shape(len(names))
    assert shape
    (side, colours), values = shape, frame[names].to_numpy(np.float32)
    blank = np.isnan(values).mean(axis=1) > 0.5
    values = np.nan_to_num(values)
    like = choices.like
    low, high = findings.levels = (like.levels if like and like.levels else None) or _levels(values)
    if like and not (low <= values.min() and 1.5 * (high > 1) < values.max() <= high * 1.5):
        low, high = _levels(values)
    pixels = np.ascontiguousarray(((values - low) * (255 / (high - low)) + 0.5).clip(0, 255), np.uint8)
    pixels = _in_colour(pixels, side) if colours == 3 else pixels.reshape(-1, side, side, 1)
    findings.note(Text("Each row was read as a picture of {side} × {side} pixels.", side=side))
    rest = frame.drop(columns=names)
    cells = (None if blank[row] else Picture(f"Row {row + 1}", pixels[row]) for row in range(len(frame)))
    rest.insert(0, like.columns[0] if like else fresh_name(PICTURE, rest.columns), media_column(cells))
    return rest


def _shape(count: int) -> tuple[int, int] | None:
    sides = ((math.isqrt(max(count, 0) // colours), colours) for colours in (1, 3))
    return next(((side, n) for side, n in sides if side >= LEAST_SIDE and side * side * n == count), None)


def _levels(values: Array) -> tuple[float, float]:
    """The values of black and white."""
    low, high = float(values.min()), float(values.max())
    if low < 0:
        return (-1, 1) if low >= -1 and high <= 1 else (low, max(high, low + 1))
    return 0, 1 if high <= 1 else 255 if 64 < high <= 255 else high


def _in_colour(pixels: Array, side: int) -> Array:
    """Files hold either one colour after another or the three of each pixel together. The right way is smoother."""
    ways = (pixels.reshape(-1, side, side, 3), pixels.reshape(-1, 3, side, side).transpose(0, 2, 3, 1))

    def roughness(way: Array) -> float:
        return float(sum(np.abs(np.diff(way[:200].astype(float), axis=axis)).mean() for axis in (1, 2)))

    return np.ascontiguousarray(min(ways, key=roughness))
