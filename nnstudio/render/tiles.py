"""Tiles: pictures in lines, with captions and boxes."""

import numpy as np
from PySide6.QtCore import QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen

from nnstudio.render.painted import LEFT, Painted, write
from nnstudio.render.theme import theme
from nnstudio.render.widgets import tooltip
from nnstudio.sdk import Array, Tile, Tiles

LINE, GAP = 18, 8


def image_from(pixels: Array) -> QImage:
    height, width, channels = pixels.shape
    kind = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_Grayscale8
    return QImage(np.ascontiguousarray(pixels).data, width, height, width * channels, kind).copy()


def fitted(image: QImage, room: QRectF) -> QRectF:
    box = QRectF(room.topLeft(), image.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    box.moveCenter(room.center())
    return box


class TilesView(Painted):
    row_wanted = Signal(int)

    def __init__(self, tiles: Tiles) -> None:
        super().__init__()
        self.show_tiles(tiles)

    def show_tiles(self, tiles: Tiles) -> None:
        self.tiles, self._images = tiles, [image_from(tile.pixels) for tile in tiles.items]
        self._text = LINE * sum(any(getattr(tile, line) for tile in tiles.items) for line in ("caption", "detail"))
        self._tallness = max((min(image.height() / image.width(), 1) for image in self._images), default=1)
        self.updateGeometry()
        self.update()

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        across, cell = self._layout(width)
        return -(-len(self._images) // across) * cell.height()

    def draw(self, painter: QPainter) -> None:
        colours = theme.colours
        inks = {"good": colours.good, "watch": colours.warning, "alarm": colours.danger}
        for index, (tile, image) in enumerate(zip(self.tiles.items, self._images, strict=True)):
            cell = self._cell(index)
            place = fitted(image, cell.adjusted(GAP / 2, 0, -GAP / 2, -GAP - self._text))
            # A small picture keeps its square pixels, which is what the model sees.
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, place.width() < 2.5 * image.width())
            painter.drawImage(place, image)
            painter.setPen(QColor(colours.line))
            painter.drawRect(place)
            _draw_boxes(painter, tile, place)
            line = QRectF(cell.x(), cell.bottom() - GAP - self._text, cell.width(), LINE)
            write(painter, line, tile.caption, inks.get(tile.look, colours.text))
            write(painter, line.translated(0, self._text - LINE), tile.detail, colours.muted)

    def describe(self, position: QPoint) -> str:
        tile = self._at(position)
        return tooltip(tile.caption, tile.detail) if tile else ""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (tile := self._at(event.position().toPoint())) and tile.row is not None:
            self.row_wanted.emit(tile.row)

    def _layout(self, width: int) -> tuple[int, QSize]:
        """How many tiles go in a line, and the room that each has."""
        side = max(min(self.tiles.side, width - GAP), 1)
        across = max(min(width // (side + GAP), len(self._images)), 1)
        pitch = width // across if across < len(self._images) or across == 1 else min(width // across, side + 64)
        return across, QSize(pitch, round(side * self._tallness) + self._text + GAP)

    def _cell(self, index: int) -> QRectF:
        across, size = self._layout(self.width())
        return QRectF(index % across * size.width(), index // across * size.height(), size.width(), size.height())

    def _at(self, position: QPoint) -> Tile | None:
        return next((tile for k, tile in enumerate(self.tiles.items) if self._cell(k).contains(position)), None)


def _draw_boxes(painter: QPainter, tile: Tile, place: QRectF) -> None:
    scale = place.width() / tile.pixels.shape[1]
    for box in tile.boxes:
        colour = QColor(theme.colours.series[box.colour % len(theme.colours.series)])
        outline = QRectF(*(scale * each for each in (box.left, box.top, box.width, box.height)))
        outline.translate(place.topLeft())
        for pen in (QPen(QColor("white"), 4), QPen(colour, 2)):  # so that it shows on any picture
            painter.setPen(pen)
            painter.drawRect(outline)
        if box.label:
            width = painter.fontMetrics().horizontalAdvance(box.label) + 8
            tag = QRectF(outline.x() - 1, max(outline.y() - 16, place.y()), width, 16)
            painter.fillRect(tag, colour)
            write(painter, tag.adjusted(3, 0, 0, 0), box.label, "white", LEFT)
