"""A Grid as a table, with its cells' looks, and with typing and pasting where it allows them."""

from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence

from nnstudio.core.summary import cell_text, grid_frame
from nnstudio.render.table import ROW_HEIGHT, FrameView, Header, copied_block
from nnstudio.render.table_model import BACKGROUND, DISPLAY, EDIT, FONT, FOREGROUND, TIP, FrameModel, Index
from nnstudio.render.theme import faded, theme
from nnstudio.render.widgets import tooltip
from nnstudio.sdk import Cell, Entry, Grid, Text, UserError
from nnstudio.sdk.text import translate
from nnstudio.sdk.views import EDITABLE

# Fields of Colours: ink, then paper. Each look also differs by weight or slant, for print and colour-blind readers.
LOOKS = {
    "muted": ("muted", ""), "total": ("", "window"), "good": ("good", ""), "watch": ("warning", "warning_soft"),
    "alarm": ("danger", "danger_soft"), "locked": ("muted", "line"), "edited": ("accent", "accent_soft"),
    "missing": ("", "warning_soft"),
}  # fmt: skip
MOST_ROWS_SHOWN = 13


class GridModel(FrameModel):
    typed = Signal(object)  # a list of Entry
    grid = Grid("", (), ())

    def show_grid(self, grid: Grid) -> None:
        self.grid, self.tips = grid, grid.tips
        self.show_frame(grid_frame(grid))

    def cell(self, index: Index) -> Cell:
        cell = self.grid.rows[self.row_of(index.row())][index.column()]
        return cell if isinstance(cell, Cell) else Cell(cell)

    def editable(self, index: Index) -> bool:
        return bool(self.grid.id) and self.cell(index).look in EDITABLE

    def text(self, row: int, column: int, digits: int = 7) -> str:
        value = self._columns[column][row]
        return f"{value:z.12g}" if digits > 7 and isinstance(value, float) else cell_text(value, self.grid)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.isValid() and self.editable(index) else flags

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        cell = self.cell(index)
        if role == EDIT:
            return "" if cell.value != cell.value else self.text(self.row_of(index.row()), index.column(), 15)
        if role == TIP and cell.tip:
            return tooltip(cell.tip)
        if role == BACKGROUND and cell.look == "open":
            return faded(theme.colours.accent, 0.07)
        if role in (FOREGROUND, BACKGROUND) and (name := LOOKS.get(cell.look, ("", ""))[role == BACKGROUND]):
            return QColor(getattr(theme.colours, name))
        if role == FONT and cell.look in ("total", "alarm", "edited", "locked"):
            font = QFont()
            font.setItalic(True) if cell.look == "locked" else font.setBold(True)
            return font
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        if value != self.data(index, EDIT):
            self.typed.emit([Entry(index.row(), index.column(), value)])
        return True


class GridView(FrameView):
    _frozen: FrameView | None = None

    def __init__(self, grid: Grid) -> None:
        self.cells = GridModel()
        super().__init__(translate(grid.title), self.cells)
        self.verticalHeader().hide()
        self.show_grid(grid)

    def show_grid(self, grid: Grid) -> None:
        before, at, place = self.cells.names, self.currentIndex(), self.verticalScrollBar().value()
        self.cells.show_grid(grid)
        self.setSortingEnabled(not grid.id)
        self.setTabKeyNavigation(bool(grid.id))
        if self.cells.names != before:
            self.fit_columns(72, 520)
        else:
            self.fit_columns(72, 520, grow=True)
        if self.cells.names == before and at.isValid() and not self.currentIndex().isValid():
            self.setCurrentIndex(self.cells.index(at.row(), at.column()))
            self.verticalScrollBar().setValue(place)
        self.updateGeometry()
        if grid.frozen and self._frozen is None:
            self._frozen = self._cover()
        self._freeze()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._freeze()

    def scrollTo(self, index: Index, hint: FrameView.ScrollHint = FrameView.ScrollHint.EnsureVisible) -> None:
        super().scrollTo(index, hint)
        if self._frozen and index.column() >= self.cells.grid.frozen:
            hidden = max(self._frozen.width() - self.columnViewportPosition(index.column()), 0)
            self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - hidden)

    def _cover(self) -> FrameView:
        """A second view of the same cells, to lie over the first columns."""
        cover = FrameView(self.accessibleName(), self.cells, Header(Qt.Orientation.Horizontal, self.cells))
        cover.setParent(self)
        cover.setSelectionModel(self.selectionModel())
        cover.setFocusPolicy(
            Qt.FocusPolicy.NoFocus
        )  # a focus proxy would make PySide hang, as each would own the other
        cover.setAutoScroll(False)
        cover.setStyleSheet("QTableView { border: none; }")
        cover.verticalHeader().hide()
        cover.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        cover.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        ours, theirs = self.verticalScrollBar(), cover.verticalScrollBar()
        ours.valueChanged.connect(lambda value: theirs.setValue(value))
        theirs.actionTriggered.connect(lambda: ours.setValue(theirs.sliderPosition()))
        return cover

    def _freeze(self) -> None:
        if cover := self._frozen:
            columns = range(self.cells.grid.frozen)
            for column in columns:
                cover.setColumnWidth(column, self.columnWidth(column))
            width, height = sum(map(self.columnWidth, columns)), self.viewport().geometry().bottom()
            cover.setGeometry(self.frameWidth(), self.frameWidth(), width, height)
            cover.setVisible(0 < width < 0.6 * self.width())

    def minimumSizeHint(self) -> QSize:
        return QSize(120, ROW_HEIGHT * (min(self.cells.rows, MOST_ROWS_SHOWN) + 1) + 22)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def chosen(self) -> list[Entry]:
        return [Entry(self.cells.row_of(index.row()), index.column()) for index in self.selectedIndexes()]

    def paste(self, text: str) -> None:
        """As in a spreadsheet: a block goes in from the selection's corner, and one value fills the selection."""
        block, chosen = copied_block(text), self.chosen()
        if not chosen:
            raise UserError(Text("Select the cell to paste into."))
        if block == [block[0][:1]]:
            entries = [Entry(each.row, each.column, block[0][0]) for each in chosen if self._open(each)]
        else:
            top, left = min(each.row for each in chosen), min(each.column for each in chosen)
            entries = [Entry(top + r, left + c, cell) for r, row in enumerate(block) for c, cell in enumerate(row)]
        if not entries or not all(map(self._open, entries)):
            raise UserError(Text("The copied cells do not fit here: only the tinted cells can be changed."))
        self.cells.typed.emit(entries)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Delete):
            super().keyPressEvent(event)
        elif entries := [each for each in self.chosen() if self._open(each)]:
            self.cells.typed.emit(entries)

    def _open(self, entry: Entry) -> bool:
        index = self.cells.index(entry.row, entry.column)
        return index.isValid() and self.cells.editable(index)
