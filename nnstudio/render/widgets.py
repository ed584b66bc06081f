"""Small widgets in the product's look, on its 8-pixel grid. Text is always shown as text, never as HTML."""

import html
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QVBoxLayout,
    QWidget,
)

from nnstudio.render.theme import icon
from nnstudio.sdk.text import translate

STRETCH = None
Item = QWidget | QLayout | None


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setText(translate(text))
    widget.setProperty("look", look)
    return widget


def button(text: str, clicked: Callable[[], object], look: str = "", picture: str = "", tip: str = "") -> QPushButton:
    widget = QPushButton(literal(text))
    widget.setProperty("look", look)
    widget.setAutoDefault(False)
    # A click must take the focus from a field, so that what was typed there counts.
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    if picture:
        widget.setIcon(icon(picture, "on_accent" if look == "primary" else "muted"))
    widget.setAccessibleName(translate(text or tip))
    widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: clicked())
    return widget


def line_edit(name: str, placeholder: str = "") -> QLineEdit:
    widget = QLineEdit(placeholderText=placeholder)
    widget.setAccessibleName(name)
    return widget


def literal(text: str) -> str:
    """For buttons, tabs and menus, where & would mark a shortcut."""
    return translate(text).replace("&", "&&")


def tooltip(*lines: str) -> str:
    return "".join(f"<div>{html.escape(translate(line))}</div>" for line in lines if line)


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def row(*items: Item, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margin)


def column(*items: Item, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margin)


def box(layout: QLayout, look: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("look", look)
    frame.setLayout(layout)
    return frame


def card(title: str, *items: Item) -> QFrame:
    return box(column(label(title, "heading"), *items, margin=16), "card")


def scrolled(layout: QLayout) -> QScrollArea:
    area, inner = QScrollArea(widgetResizable=True), QWidget()
    inner.setObjectName("scrolled")
    inner.setLayout(layout)
    area.setWidget(inner)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def clear(layout: QLayout) -> None:
    while layout.count() and (item := layout.takeAt(0)):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


class Symbol(QWidget):
    """An icon by itself. Unlike a label's pixmap, it follows a change of theme."""

    def __init__(self, size: int, picture: QIcon | None = None) -> None:
        super().__init__()
        self.picture = picture or QIcon()
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.picture.paint(painter, self.rect())


class Picker(QComboBox):
    """A drop-down list of values, which scrolling past does not change."""

    def __init__(self, name: str, picked: Callable[[Any], object] = lambda value: None) -> None:
        super().__init__(maxVisibleItems=24, minimumContentsLength=10)
        self.setAccessibleName(translate(name))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._values: list[Any] = []
        self.activated.connect(lambda index: picked(self._values[index]))

    def offer(self, choices: Iterable[tuple[Any, str]], chosen: Any = None) -> None:
        """Each value with its label. The first is chosen if `chosen` is not among them."""
        pairs = list(choices)
        self._values = [value for value, _ in pairs]
        self.clear()
        self.addItems([translate(text) for _, text in pairs])
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
        self.choose(chosen)

    def choose(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long label off in the middle of a letter."""
        look = QStyleOptionComboBox()
        self.initStyleOption(look)
        look.currentText = self.fontMetrics().elidedText(
            look.currentText, Qt.TextElideMode.ElideRight, self.width() - 42
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, look)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, look)


class Roomy(QScrollArea):
    """Gives its widget all the room there is, and scrolls only when that is less than the least it needs."""

    def __init__(self, inner: QWidget) -> None:
        super().__init__()
        inner.setObjectName("scrolled")
        self._inner = inner
        self.setWidget(inner)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            room, least = self.viewport().size(), self._inner.minimumSizeHint()
            gap = 4 * (least.height() > room.height())  # beside the scroll bar
            self._inner.resize((room - QSize(gap, 0)).expandedTo(least))
        return super().viewportEvent(event)


def _filled(layout: QBoxLayout, items: Iterable[Item], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
