"""A Diagram: units as circles, and weights as the widths of the lines between them."""

import re
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from nnstudio.render.painted import LEFT, RIGHT, Painted, write
from nnstudio.render.theme import faded, theme
from nnstudio.sdk import Array, Diagram, Layer
from nnstudio.sdk.text import tr, translate

PITCH = 20  # the least distance between units
MOST_UNITS = 16
STRENGTHS = 4


class DiagramView(Painted):
    def __init__(self, diagram: Diagram | None = None, names: bool = True) -> None:
        super().__init__()
        self.setMinimumSize(200, 150)
        self.diagram, self._names = diagram, names

    def show_diagram(self, diagram: Diagram | None) -> None:
        self.diagram = diagram
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self.diagram is None:
            return
        layers, colours = self.diagram.layers, theme.colours
        left, right = (self._name_width(layer) + 24 for layer in (layers[0], layers[-1]))
        spare = max(0.0, self.width() - left - right - 260 * (len(layers) - 1)) / 2
        xs = np.linspace(left + spare, self.width() - right - spare, len(layers))
        top, bottom = 44, self.height() - 28
        most = int(np.clip((bottom - top) // PITCH, 3, MOST_UNITS))
        points = []
        for x, layer in zip(xs, layers, strict=True):
            slots = min(layer.size, most, len(layer.names) + 1 if layer.names else most)
            pitch = min((bottom - top) / slots, 48)
            ys = (top + bottom) / 2 + pitch * (np.arange(slots) - (slots - 1) / 2)
            points.append([QPointF(x, y) for y in ys[: slots - (layer.size > slots)]])
            if layer.size > slots:
                write(painter, QRectF(x - 40, ys[-1] - 10, 80, 20), f"+{layer.size - slots + 1}", colours.muted)
            gap = xs[1] - xs[0]
            width = min(gap * (1.4 if len(layers) == 3 and gap > 76 else 1), 2 * x, 2 * (self.width() - x))
            write(painter, QRectF(x - width / 2, 0, width, 18), layer.title, colours.muted)
            write(painter, QRectF(x - width / 2, 18, width, 18), tr("{count}", count=layer.size), colours.text)
        for index, (starts, ends) in enumerate(pairwise(points)):
            _links(painter, starts, ends, self.diagram.weights[index] if self.diagram.weights else None)
        for index, units in enumerate(points):
            painter.setPen(QPen(QColor(colours.accent if 0 < index < len(points) - 1 else colours.muted), 1.5))
            painter.setBrush(QColor(colours.accent_soft if 0 < index < len(points) - 1 else colours.surface))
            for point in units:
                painter.drawEllipse(point, 7, 7)
        if self._named:
            for point, name in zip(points[0], _short_names(layers[0]), strict=False):
                write(painter, QRectF(point.x() - left, point.y() - 10, left - 14, 20), name, colours.text, RIGHT)
            for point, name in zip(points[-1], _short_names(layers[-1]), strict=False):
                write(painter, QRectF(point.x() + 14, point.y() - 10, right - 14, 20), name, colours.text, LEFT)
        write(painter, QRectF(0, bottom + 8, self.width(), 20), self.diagram.caption, colours.muted)

    @property
    def _named(self) -> bool:
        """In a narrow picture, the names would leave no room for the layers."""
        return self._names and self.width() >= 300

    def _name_width(self, layer: Layer) -> float:
        names = _short_names(layer) if self._named else ()
        widest = max((self.fontMetrics().horizontalAdvance(name) for name in names), default=0)
        return max(min(widest, self.width() / 4), 8)


def _short_names(layer: Layer) -> list[str]:
    """If all are measures of one column, as “Picture (fill)” is, without that column's name."""
    names = [translate(name) for name in layer.names[:MOST_UNITS]]
    parts = [found for name in names if (found := re.fullmatch(r"(.+?) ?[(（](.+)[)）]", name))]
    measures = len(parts) == len(names) > 1 and len({found[1] for found in parts}) == 1
    return [found[2] for found in parts] if measures else names


def _links(painter: QPainter, starts: list[QPointF], ends: list[QPointF], weights: Array | None) -> None:
    lines = [QLineF(start, end) for end in ends for start in starts]
    if weights is None:
        painter.setPen(QPen(faded(theme.colours.faint, 0.45), 1))
        painter.drawLines(lines)
        return
    shown = np.nan_to_num(weights[: len(ends), : len(starts)].astype(float)).ravel()
    levels = np.ceil(shown / (np.abs(shown).max() or 1) * STRENGTHS - (shown < 0)).clip(-STRENGTHS, STRENGTHS)
    for level in sorted(set(levels) - {0}, key=abs):
        strength = abs(level) / STRENGTHS
        painter.setPen(QPen(faded(theme.colours.series[int(level < 0)], 0.1 + 0.7 * strength), max(1, 3 * strength**2)))
        painter.drawLines([lines[at] for at in np.flatnonzero(levels == level)])
