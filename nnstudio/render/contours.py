"""A Field as filled contours behind a plot."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from nnstudio.render.axes import round_numbers
from nnstudio.render.theme import theme
from nnstudio.sdk import Array, Field, show

PIXELS, MOST_LEVELS = 480, 7


def contour_items(field: Field) -> tuple[Any, list[tuple[Any, str]]]:
    """The picture, and a swatch with its name for each level. Darker is higher, so that it prints in grey."""
    low, high = float(field.values.min()), float(field.values.max())
    edges = round_numbers(low, high, MOST_LEVELS)
    paper, ink = _rgb(theme.colours.surface), _rgb(theme.colours.accent_strong)
    shades = paper + np.linspace(0.1, 0.95, len(edges) + 1)[:, None] * (ink - paper)
    levels = np.searchsorted(edges, _enlarged(field.values))
    picture = shades[levels]
    picture[1:, 1:][(levels[1:, 1:] != levels[:-1, 1:]) | (levels[1:, 1:] != levels[1:, :-1])] = paper
    stripes = np.add.outer(np.arange(PIXELS), np.arange(PIXELS)) % 8 < 5
    unsupported = (_enlarged(field.unsupported * 1.0) > 0.5) & stripes
    picture[unsupported] += 0.7 * (paper - picture[unsupported])
    image = pg.ImageItem(picture.astype(np.uint8), axisOrder="row-major", levels=(0, 255))
    image.setRect(QRectF(field.x[0], field.y[0], np.ptp(field.x), np.ptp(field.y)))
    image.setZValue(-10)
    names = [f"{show(a)} – {show(b)}" for a, b in pairwise([low, *edges, high])]
    swatches = [
        pg.BarGraphItem(x=[0], height=[0], width=1, brush=tuple(shade), pen=pg.mkPen(None))
        for shade in shades.astype(int).tolist()
    ]
    return image, list(zip(swatches, names, strict=True))


def _rgb(name: str) -> Array:
    return np.array(list(bytes.fromhex(name[1:])), float)


def _enlarged(values: Array) -> Array:
    """To PIXELS a side, by straight lines between the points."""
    down, across = (
        np.maximum(1 - np.abs(np.linspace(0, count - 1, PIXELS)[:, None] - np.arange(count)), 0)
        for count in values.shape
    )
    return down @ values @ across.T
