"""A table that sorts, copies into Excel, and stays quick at a million rows."""

import csv
from io import StringIO

import numpy as np
from pandas import DataFrame
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QTableView, QToolTip, QWidget

from nnstudio.render.cell_typing import CellTyping
from nnstudio.render.painted import LEFT, RIGHT, write
from nnstudio.render.table_model import WRITTEN_NUMBER, FrameModel
from nnstudio.render.theme import draw_icon, theme
from nnstudio.render.thumbnails import THUMBNAIL
from nnstudio.sdk import Array, media_names, names_of
from nnstudio.sdk.formats import guarded
from nnstudio.sdk.media import Media
from nnstudio.sdk.text import tr

ROW_HEIGHT = 26
MOST_COPIED = 2_000_000


class Header(QHeaderView):
    """Paints its own sections. Qt's asks the model about every selected cell, for ten seconds on a large table."""

    def __init__(self, orientation: Qt.Orientation, source: FrameModel) -> None:
        super().__init__(orientation)
        self.source = source
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("0" * len(str(self.source.rows))) + 20, ROW_HEIGHT + 6)

    def paintSection(self, painter: QPainter, rect: QRect, index: int) -> None:
        colours, box = theme.colours, QRectF(rect.adjusted(8, 0, -8, 0))
        self.paint_frame(painter, rect, colours.surface)
        if self.orientation() == Qt.Orientation.Vertical:
            write(painter, box, str(self.source.row_of(index) + 1), colours.faint, RIGHT)
            return
        numeric = self.source.numeric[index]
        if self.source.order is not None and index == self.sortIndicatorSection():
            arrow = "up" if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else "down"
            place = QRect(rect.left() + 2 if numeric else rect.right() - 16, rect.center().y() - 7, 14, 14)
            draw_icon(painter, arrow, colours.accent, place)
        write(painter, box, self.source.title(index), colours.muted, RIGHT if numeric else LEFT)

    def paint_frame(self, painter: QPainter, rect: QRect, fill: str) -> None:
        painter.fillRect(rect, QColor(theme.colours.line))
        painter.fillRect(
            rect.adjusted(0, 0, -1, -1 if self.orientation() == Qt.Orientation.Horizontal else 0), QColor(fill)
        )


class FrameView(QTableView):
    def __init__(self, name: str, source: FrameModel | None = None, header: Header | None = None) -> None:
        super().__init__()
        self.source = source or FrameModel()
        self.source.setParent(self)  # or a connection to it would keep it, and its cells, after the view has gone
        self.setAccessibleName(name)
        self.setHorizontalHeader(header or Header(Qt.Orientation.Horizontal, self.source))
        self.setVerticalHeader(Header(Qt.Orientation.Vertical, self.source))
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setModel(self.source)
        self.setItemDelegate(CellTyping(self))
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        if header is None:
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self.horizontalHeader().setSortIndicatorClearable(True)
            self.setSortingEnabled(True)

    def show_frame(self, frame: DataFrame, narrowest: int = 72, widest: int = 280) -> None:
        before = self.source.names
        self.source.show_frame(frame)
        if self.isSortingEnabled() and self.source.order is not None:  # the arrow must hold for the new values too
            header = self.horizontalHeader()
            self.source.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.verticalHeader().setDefaultSectionSize(THUMBNAIL.height() + 4 if any(self.source.media) else ROW_HEIGHT)
        if self.source.names != before:
            self.fit_columns(narrowest, widest)

    def fit_columns(self, narrowest: int, widest: int, grow: bool = False) -> None:
        frame = self.source.frame
        measure = self.fontMetrics().horizontalAdvance
        sample = range(min(len(frame), 1 + 600 // max(frame.shape[1], 1), 30))
        for index, name in enumerate(map(self.source.title, range(len(self.source.names)))):
            needed = max([measure(name) + 12, *(measure(self.source.text(row, index)) for row in sample)]) + 28
            needed = min(max(needed, narrowest), widest) + THUMBNAIL.width() * self.source.media[index]
            self.setColumnWidth(index, max(needed, grow * self.columnWidth(index)))

    def selected(self) -> tuple[Array, Array]:
        """The frame's rows, in the order shown, and its columns, that have a selected cell."""
        rows, columns = np.zeros(self.source.rows, bool), np.zeros(len(self.source.names), bool)
        for part in self.selectionModel().selection().toList():
            rows[part.top() : part.bottom() + 1] = columns[part.left() : part.right() + 1] = True
        return np.flatnonzero(rows) if self.source.order is None else self.source.order[rows], np.flatnonzero(columns)

    def copy(self, everything: bool = False) -> None:
        """With the column names, if every row is copied."""
        rows, columns = self.selected()
        if everything or not len(rows):
            rows, columns = np.arange(self.source.rows), np.arange(len(self.source.names))
        if len(rows) * len(columns) > MOST_COPIED:
            message = tr("At most {count} cells can be copied. Save the table as a file instead.", count=MOST_COPIED)
            QToolTip.showText(self.mapToGlobal(self.rect().center()), message, self)
            return
        copy_frame(self.source.frame.iloc[rows, columns], names=len(rows) == self.source.rows)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and below.isValid():  # Enter
            self.setCurrentIndex(below)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


def copied_block(text: str) -> list[list[str]]:
    """The cells of text that was copied from a spreadsheet."""
    return [cells or [""] for cells in csv.reader(StringIO(text), delimiter="\t")] or [[""]]


def copy_frame(frame: DataFrame, names: bool = True) -> None:
    safe = frame.rename(columns=_inert)
    for name in (*names_of(safe, "text"), *media_names(safe)):
        safe[name] = safe[name].map(_inert)
    QGuiApplication.clipboard().setText(safe.to_csv(sep="\t", index=False, header=names, lineterminator="\n"))


def _inert(cell: object) -> object:
    cell = cell.name if isinstance(cell, Media) else cell
    return guarded(cell) if isinstance(cell, str) and not WRITTEN_NUMBER.fullmatch(cell.removesuffix("%")) else cell
