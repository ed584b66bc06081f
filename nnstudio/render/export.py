"""A view as an image."""

from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from nnstudio.core.atomic import replacing
from nnstudio.render.painted import Painted
from nnstudio.render.plot import PlotView
from nnstudio.render.theme import theme
from nnstudio.sdk import Text, UserError

SHARPNESS = 2


def image_of(widget: Painted | PlotView, sharpness: float = SHARPNESS) -> QImage:
    image = QImage(widget.size() * sharpness, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(sharpness)
    _draw(widget, QPainter(image))
    return image


def save_image(widget: Painted | PlotView, path: Path) -> None:
    buffer = QBuffer()
    if path.suffix.lower() == ".svg":
        # pyqtgraph's own SVG exporter fails on current PySide6.
        svg = QSvgGenerator()
        svg.setOutputDevice(buffer)
        svg.setSize(widget.size())
        svg.setViewBox(widget.rect())
        svg.setResolution(widget.logicalDpiX())
        _draw(widget, QPainter(svg))
    elif path.suffix.lower() == ".png":
        image_of(widget).save(buffer, "PNG")  # type: ignore[call-overload]
    else:
        raise UserError(Text("End the picture's name in .png or .svg."))
    with replacing(path) as temporary:
        temporary.write_bytes(bytes(buffer.data().data()))


def _draw(widget: Painted | PlotView, painter: QPainter) -> None:
    with painter:
        painter.fillRect(widget.rect(), QColor(theme.colours.surface))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(widget.font())
        widget.draw(painter)
