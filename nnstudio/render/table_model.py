"""A DataFrame for Qt's table view. It reads only the cells that are on the screen."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from pandas import DataFrame, Series, isna
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from nnstudio.render.painted import LEFT, RIGHT
from nnstudio.render.theme import theme
from nnstudio.render.thumbnails import thumbnail
from nnstudio.render.widgets import tooltip
from nnstudio.sdk import Array, kind_of
from nnstudio.sdk.media import MEDIA
from nnstudio.sdk.text import date_text

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
DISPLAY, EDIT, TIP = Role.DisplayRole.value, Role.EditRole.value, Role.ToolTipRole.value
ALIGN, BACKGROUND, FOREGROUND = Role.TextAlignmentRole.value, Role.BackgroundRole.value, Role.ForegroundRole.value
FONT, DECORATION = Role.FontRole.value, Role.DecorationRole.value
_ROOT = QModelIndex()
WRITTEN_NUMBER = re.compile(r"[-+]?[\d,]*\.?\d+(e[-+]?\d+)?(?=%?$)")


class FrameModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.marked: set[str] = set()  # columns to tint
        self.titles: dict[str, str] = {}  # headings to show in place of some names
        self.chances: set[str] = set()  # columns of probabilities, which read best with fixed decimals
        self.tips: tuple[str, ...] = ()  # for each row
        self.names: list[str] = []
        self.rows = 0
        self.order: Array | None = None
        self.show_frame(DataFrame())

    def show_frame(self, frame: DataFrame) -> None:
        """The selection, scroll position and order stay if the table has kept its shape."""
        names = [str(name) for name in frame.columns]
        same = names == self.names and len(frame) == self.rows
        if not same:
            self.beginResetModel()
            self.order = None
        self.frame, self.rows, self.names = frame, len(frame), names
        self._columns = [
            column.to_numpy() if kind_of(column) != "text" else column.array for _, column in frame.items()
        ]
        self.numeric = [kind_of(column) == "number" or _written_numbers(column) for _, column in frame.items()]
        self.timed = [_timed(values) for values in self._columns]
        self.media = [kind_of(column) in MEDIA for _, column in frame.items()]
        if not same:
            self.endResetModel()
        elif self.rows:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rows - 1, len(self.names) - 1))

    def title(self, column: int) -> str:
        return self.titles.get(self.names[column], self.names[column])

    def row_of(self, shown: int) -> int:
        """The frame's row that is shown at this position."""
        return shown if self.order is None else int(self.order[shown])

    def text(self, row: int, column: int, digits: int = 7) -> str:
        value = self._columns[column][row]
        if isinstance(value, float):
            if digits <= 7 and value == value and self.names[column] in self.chances:
                return f"{value:.4f}"
            return (
                "" if value != value else f"{value:.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:z.{digits}g}"
            )
        if isinstance(value, np.datetime64):
            return "" if isna(value) else date_text(value, self.timed[column])
        return "" if value is None else str(value)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.names)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self.text(self.row_of(index.row()), index.column())
        if role == DECORATION and self.media[index.column()]:
            return thumbnail(self._columns[index.column()][self.row_of(index.row())])
        if role == ALIGN:
            return RIGHT if self.numeric[index.column()] else LEFT
        if role == BACKGROUND and self.names[index.column()] in self.marked:
            return QColor(theme.colours.window)
        if role == TIP:
            row = self.row_of(index.row())
            text = self.text(row, index.column(), 15)
            return tooltip(self.tips[row] if self.tips else text if len(text) > 12 else "")
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(self.row_of(section) + 1) if role == DISPLAY else None
        return self.title(section) if role == DISPLAY else tooltip(self.names[section]) if role == TIP else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Only what is shown; -1 restores the frame's own order."""
        self.beginResetModel()
        self.order = None
        if 0 <= column < len(self.names):
            values = self.frame.iloc[:, column].reset_index(drop=True)
            values = values.map(str) if self.media[column] else values
            if kind_of(values) == "text":
                texts = values.astype("category")
                values = texts.cat.reorder_categories(sorted(texts.cat.categories, key=_sort_key), ordered=True)
            self.order = values.sort_values(ascending=order == Qt.SortOrder.AscendingOrder).index.to_numpy()
        self.endResetModel()


def _timed(values: Any) -> bool:
    """Whether a column's dates have times of day, going by the first rows, since there may be millions."""
    first = values[:5000]
    return first.dtype.kind == "M" and bool((first > first.astype("datetime64[D]")).any())


def _written_numbers(column: Series[Any]) -> bool:
    """Whether it is a small table's column of figures that were made text, such as 12.5%."""
    return column.dtype == object and all(
        WRITTEN_NUMBER.match(str(cell)) or cell in ("–", "") or cell != cell for cell in column[:100]
    )


def _sort_key(cell: object) -> tuple[bool, float, str]:
    number = WRITTEN_NUMBER.match(str(cell))
    return not number, float(number[0].replace(",", "")) if number else 0, str(cell).casefold()
