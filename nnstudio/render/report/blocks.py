"""A report's views as what any document can hold: headings, paragraphs, tables and pictures."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, dropwhile

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QFont, QImage
from PySide6.QtWidgets import QApplication

from nnstudio.core.report import Report
from nnstudio.core.summary import cell_text
from nnstudio.render.export import image_of
from nnstudio.render.grid import GridView
from nnstudio.render.table_model import WRITTEN_NUMBER
from nnstudio.render.theme import theme
from nnstudio.render.views import body_of
from nnstudio.sdk import Cell, Diagram, Figures, Grid, HeatMap, Note, Plot, Tiles, Tree
from nnstudio.sdk.text import tr, translate

WIDTH, HEIGHT, SHARPNESS = 720, 300, 2.75  # about 300 dots to the inch across a page
MOST_COLUMNS, MOST_FIGURES = 9, 8  # the last for each section
MOST_ROWS, FIRST_ROWS = 200, 20  # a budget or a scorecard is of use only whole; of a longer table, a sample will do


@dataclass(frozen=True)
class Words:
    style: str  # heading, or a Note's level
    text: str


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[tuple[str, str]]]  # each cell's text and look
    numeric: list[bool]


@dataclass(frozen=True)
class Picture:
    caption: str
    image: QImage

    def png(self) -> bytes:
        buffer = QBuffer()
        self.image.save(buffer, "PNG", 80)  # type: ignore[call-overload]
        return bytes(buffer.data().data())


Block = Words | Table | Picture


def blocks_of(report: Report, breathe: Callable[[], object]) -> Iterator[Block]:
    figures, tables = count(1), count(1)
    for number, section in enumerate(report.sections, 1):
        yield Words("heading", f"{number}  {plain(section.title)}")
        pictures = 0
        for view in section.views:
            breathe()
            if isinstance(view, Note) and view.text:
                yield Words(view.level, plain(view.text))
            elif isinstance(view, Figures):
                values = [(plain(each.value), "total") for each in view.items]
                yield Table("", [plain(each.title) for each in view.items], [values], [False] * len(values))
            elif isinstance(view, Grid) and view.rows and not _is_blank_form(view):
                yield from _tables(view, tr("Table {number}. {title}", number=next(tables), title=view.title))
            elif (
                isinstance(view, Plot | HeatMap | Diagram | Tree | Tiles) and (pictures := pictures + 1) <= MOST_FIGURES
            ):
                title = view.caption if isinstance(view, Diagram) else view.title
                if translate(title) != translate(section.title):
                    title = tr("{section}: {title}", section=section.title, title=title)
                yield Picture(
                    plain(tr("Figure {number}. {title}", number=next(figures), title=title)), _image(view, breathe)
                )
        if pictures > MOST_FIGURES:
            yield Words("info", tr("Further figures, which the window shows: {count}.", count=pictures - MOST_FIGURES))


def plain(text: str) -> str:
    """Without the control characters that no document format allows."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", translate(text))


def _is_blank_form(grid: Grid) -> bool:
    """Whether, after its rows' names, it has only empty cells to type in."""
    rests = (list(dropwhile(lambda cell: not isinstance(cell, Cell), row)) for row in grid.rows)
    return all(
        rest and all(isinstance(c, Cell) and c.look == "open" and not cell_text(c.value, grid).strip("–") for c in rest)
        for rest in rests
    )


def _tables(grid: Grid, caption: str) -> Iterator[Block]:
    """A wide one is cut into several, each with the first column, or the first two if those are words."""
    kept = grid.rows if len(grid.rows) <= MOST_ROWS else grid.rows[:FIRST_ROWS]
    cells = [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in kept]
    rows: list[list[tuple[str, str]]] = [
        [(plain(cell_text(cell.value, grid)), cell.look) for cell in row] for row in cells
    ]
    numeric = [
        all(WRITTEN_NUMBER.match(text) or text in ("", "–") for text, _ in column) for column in zip(*rows, strict=True)
    ]
    names, total = (1 if any(numeric[:2]) else 2), len(grid.header)
    parts = -(-max(total - names, 1) // (MOST_COLUMNS - names))
    each = -(-max(total - names, 1) // parts)
    for part in range(min(parts, 4)):
        shown = [k for k in range(total) if k < names or (k - names) // each == part]
        title = plain(tr("{caption} (continued)", caption=caption) if part else caption)
        yield Table(
            title,
            [plain(grid.header[k]) for k in shown],
            [[row[k] for k in shown] for row in rows],
            [numeric[k] for k in shown],
        )
    if len(grid.rows) > MOST_ROWS or parts > 4:
        yield Words(
            "info",
            tr(
                "This is only the start of a table of {rows} rows and {columns} columns.",
                rows=len(grid.rows),
                columns=total,
            ),
        )


def _image(view: Plot | HeatMap | Diagram | Tree | Tiles, breathe: Callable[[], object]) -> QImage:
    with theme.on_paper():
        widget = body_of(view)
        assert not isinstance(widget, GridView)
        font = QFont(QApplication.font())
        font.setPixelSize(12)
        widget.setFont(font)
        rows = 20 * len(view.categories) + 90 if isinstance(view, Plot) and view.sideways else 0
        tallest = max(rows or HEIGHT, widget.minimumHeight(), 400 * isinstance(view, Diagram))
        if isinstance(view, Tiles):
            tallest = widget.heightForWidth(WIDTH)
        widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        widget.resize(max(WIDTH, widget.minimumWidth()), min(tallest, 860))
        widget.show()  # only then does a plot lay out its axes
        image_of(widget, 1)  # and only by drawing them does it learn how wide their numbers are
        QApplication.sendPostedEvents()
    breathe()
    with theme.on_paper():
        image = image_of(widget, SHARPNESS)
    widget.close()
    widget.deleteLater()
    image.setDevicePixelRatio(1)
    return image
