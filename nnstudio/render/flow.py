"""Layouts that wrap.

What a widget asks for must not depend on the size that it has: a scroll area, which asks again after each resize,
could then switch between two sizes until the stack overflows.
"""

from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import QRect, QSize
from PySide6.QtWidgets import QLayout, QLayoutItem


class Flow(QLayout):
    """Left to right, and on to a new line when there is no room."""

    def __init__(self, across: int = 16, down: int = 8) -> None:
        super().__init__()
        self._heights: dict[int, int] = {}  # by width, for which Qt asks again and again
        self._items: list[QLayoutItem] = []
        self._gaps = across, down
        self.setContentsMargins(0, 0, 0, 0)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)
        self.invalidate()

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> Any:
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> Any:
        self._heights = {}
        return self._items.pop(index) if index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._heights[width] = max((place.bottom() + 1 for _, place in self._places(width)), default=0)
        return self._heights[width]

    def invalidate(self) -> None:
        self._heights = {}
        super().invalidate()

    def sizeHint(self) -> QSize:
        return QSize(0, self.heightForWidth(100_000))

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, place in self._places(rect.width()):
            item.setGeometry(place.translated(rect.topLeft()))

    def _size(self, item: QLayoutItem, width: int) -> QSize:
        return item.sizeHint()

    def _places(self, width: int) -> Iterator[tuple[QLayoutItem, QRect]]:
        x = y = tallest = 0
        for item in (each for each in self._items if not each.isEmpty()):
            size = self._size(item, width)
            if x and x + size.width() > width:
                x, y, tallest = 0, y + tallest + self._gaps[1], 0
            yield item, QRect(x, y, min(size.width(), width), size.height())
            x, tallest = x + size.width() + self._gaps[0], max(tallest, size.height())


class Columns(Flow):
    """As many equal columns as fit, each at least this wide."""

    def __init__(self, least: int, gap: int = 8) -> None:
        super().__init__(gap, gap)
        self._least = least

    def _size(self, item: QLayoutItem, width: int) -> QSize:
        gap = self._gaps[0]
        abreast = max((width + gap) // (self._least + gap), 1)
        return QSize((width + gap) // abreast - gap, item.sizeHint().height())
