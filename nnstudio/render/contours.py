"""A Field as filled contours, or even shading, behind a plot."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from nnstudio.render.axes import round_numbers
from nnstudio.render.theme import theme
from nnstudio.sdk import Array, Field, show
from nnstudio.sdk.text import tr

PIXELS, MOST_LEVELS = 480, 7


def contour_items(field: Field) -> tuple[Any, list[tuple[Any, str]]]:
    """The picture, and a swatch with its name for each level. Darker is higher, so that it prints in grey."""
    picture, shades, names = (_shaded if field.smooth else _contoured)(field.values)
    stripes = np.add.outer(np.arange(PIXELS), np.arange(PIXELS)) % 8 < 5
    unsupported = (_enlarged(field.unsupported * 1.0) > 0.5) & stripes
    picture[unsupported] += 0.7 * (_rgb(theme.colours.surface) - picture[unsupported])
    image = pg.ImageItem(picture.astype(np.uint8), axisOrder="row-major", levels=(0, 255))
    image.setRect(QRectF(field.x[0], field.y[0], np.ptp(field.x), np.ptp(field.y)))
    image.setZValue(-10)
    swatches = [
        pg.BarGraphItem(x=[0], height=[0], width=1, brush=tuple(shade), pen=pg.mkPen(None))
        for shade in shades.astype(int).tolist()
    ]
    return image, list(zip(swatches, names, strict=True))


def _contoured(values: Array) -> tuple[Array, Array, list[str]]:
    low, high = float(values.min()), float(values.max())
    edges = [edge for edge in round_numbers(low, high, MOST_LEVELS) if low < edge < high]
    paper, ink = _rgb(theme.colours.surface), _rgb(theme.colours.accent_strong)
    shades = paper + np.linspace(0.1, 0.95, len(edges) + 1)[:, None] * (ink - paper)
    levels = np.searchsorted(edges, _enlarged(values))
    picture = shades[levels]
    picture[1:, 1:][(levels[1:, 1:] != levels[:-1, 1:]) | (levels[1:, 1:] != levels[1:, :-1])] = paper
    return picture, shades, [tr("{low} to {high}", low=a, high=b) for a, b in pairwise([low, *edges, high])]


def _shaded(values: Array) -> tuple[Array, Array, list[str]]:
    low, high, colours = float(values.min()), float(values.max()), theme.colours
    stops = np.array([_rgb(name) for name in (colours.surface, colours.accent_soft, colours.accent, colours.text)])
    places, marks = low + (high - low) * np.array([0, 0.3, 0.75, 1]), round_numbers(low, high, 3)

    def shades(numbers: Array) -> Array:
        return np.stack([np.interp(numbers, places, channel) for channel in stops.T], axis=-1)

    return shades(_enlarged(values)), shades(np.array(marks)), [show(mark) for mark in marks]


def _rgb(name: str) -> Array:
    return np.array(list(bytes.fromhex(name[1:])), float)


def _enlarged(values: Array) -> Array:
    """To PIXELS a side, by straight lines between the points."""
    down, across = (
        np.maximum(1 - np.abs(np.linspace(0, count - 1, PIXELS)[:, None] - np.arange(count)), 0)
        for count in values.shape
    )
    return down @ values @ across.T
