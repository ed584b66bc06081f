"""A recording or picture, small enough for a table's cell."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from nnstudio.render.theme import theme
from nnstudio.render.tiles import fitted, image_from
from nnstudio.sdk import Picture, Recording

THUMBNAIL, SHARPNESS = QSize(72, 40), 2


def thumbnail(cell: object) -> QPixmap:
    canvas = QPixmap(THUMBNAIL * SHARPNESS)
    canvas.fill(Qt.GlobalColor.transparent)
    with QPainter(canvas) as painter:
        if isinstance(cell, Picture):
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted(image := image_from(cell.pixels), QRectF(canvas.rect())), image)
        elif isinstance(cell, Recording):
            samples = cell.samples
            y = 4 + (canvas.height() - 8) * (samples.max() - samples) / (np.ptp(samples) or 1)
            # Each column of pixels spans its own samples, and the first of the next, so that the line is unbroken.
            edges = np.linspace(0, len(y) - 1, canvas.width() + 1).astype(int)
            low, high = (most(most.reduceat(y, edges[:-1]), y[edges[1:]]) for most in (np.minimum, np.maximum))
            painter.setPen(QColor(theme.colours.accent))
            painter.drawLines([QLineF(x, a, x, b + 1) for x, (a, b) in enumerate(zip(low, high, strict=True))])
    canvas.setDevicePixelRatio(SHARPNESS)
    return canvas
