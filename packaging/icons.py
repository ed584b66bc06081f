"""Draws the icon in the formats that desktops and installers take. Runs in the Python that has Qt."""

import struct
import sys
from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from nnstudio_resources import FOLDER

SIZES = (16, 24, 32, 48, 64, 128, 256)


def write_icons(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for size in SIZES:
        _picture(size, size, QRectF(0, 0, size, size), "transparent").save(str(folder / f"{size}.png"))
    (folder / "nnstudio.ico").write_bytes(_ico({size: (folder / f"{size}.png").read_bytes() for size in SIZES}))
    # The side of the installer's first and last pages, at twice its size for dense screens.
    _picture(328, 628, QRectF(68, 110, 192, 192), "#e8effd").save(str(folder / "side.bmp"))


def _picture(width: int, height: int, place: QRectF, background: str) -> QImage:
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(QColor(background))
    with QPainter(image) as painter:
        QSvgRenderer(str(FOLDER / "icons" / "app.svg")).render(painter, place)
    return image


def _ico(pngs: dict[int, bytes]) -> bytes:
    """Qt writes an .ico of one size only. The format is a header, an entry for each size, then the pictures."""
    parts, offset = [struct.pack("<3H", 0, 1, len(pngs))], 6 + 16 * len(pngs)
    for size, png in pngs.items():
        parts.append(struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(png), offset))
        offset += len(png)
    return b"".join([*parts, *pngs.values()])


if __name__ == "__main__":
    write_icons(Path(sys.argv[1]))
