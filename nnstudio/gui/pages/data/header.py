"""Column headings that show each column's type, blanks, histogram and role."""

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from nnstudio.core.roles import Role, RoleName
from nnstudio.core.summary import KIND_TITLES, Summary
from nnstudio.render.painted import LEFT, write
from nnstudio.render.table import Header
from nnstudio.render.table_model import FrameModel
from nnstudio.render.theme import draw_icon, faded, theme
from nnstudio.render.widgets import tooltip
from nnstudio.sdk import Text
from nnstudio.sdk.text import tr, translate

ROLE_TITLES: dict[RoleName, str] = {
    "target": Text("Target"),
    "input": Text("Input"),
    "time": Text("Time order"),
    "series": Text("Series"),
    "ignored": Text("Ignored"),
}
HEIGHT = 112


class ColumnHeader(Header):
    picked = Signal(str, bool)  # the column, and whether it is to be added to the targets
    menu_wanted = Signal(str, QPoint)

    def __init__(self, source: FrameModel) -> None:
        super().__init__(Qt.Orientation.Horizontal, source)
        self.setSectionsClickable(False)
        self.roles: dict[str, Role] = {}
        self._summaries: dict[str, Summary] = {}
        self._pressed: QPoint | None = None

    def show_summaries(self, summaries: dict[str, Summary]) -> None:
        self._summaries = summaries
        self.viewport().update()

    def sizeHint(self) -> QSize:
        return QSize(0, HEIGHT)

    def paintSection(self, painter: QPainter, rect: QRect, index: int) -> None:
        colours, name = theme.colours, self.source.names[index]
        role, summary = self.roles.get(name, Role("input")).name, self._summaries.get(name)
        self.paint_frame(painter, rect, colours.accent_soft if role == "target" else colours.surface)
        left, width = rect.left() + 8, rect.width() - 16
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        font = self.font()
        font.setBold(True)
        painter.setFont(font)
        write(painter, QRectF(left, 6, width, 20), name, colours.faint if role == "ignored" else colours.text, LEFT)
        painter.setFont(self.font())
        if summary:
            kind = KIND_TITLES[summary.kind]
            detail = tr("{kind}, {count} blank", kind=kind, count=summary.blanks) if summary.blanks else kind
            write(
                painter, QRectF(left, 25, width, 18), detail, colours.warning if summary.blanks else colours.muted, LEFT
            )
            fill = faded(colours.faint if role == "ignored" else colours.accent, 0.9 if role == "target" else 0.45)
            pitch, tallest = min(width, 160) / max(len(summary.bars), 6), summary.bars.max(initial=1)
            for place, count in enumerate(summary.bars):
                height = max(26 * count / tallest, count > 0)
                painter.fillRect(QRectF(left + place * pitch, 74 - height, pitch - 1, height), fill)
        chip, ink = self._chip(index), colours.on_accent if role == "target" else colours.muted
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.accent if role == "target" else colours.hover))
        painter.drawRoundedRect(chip, 11, 11)
        write(painter, QRectF(chip.adjusted(10, 0, -16, 0)), self._role_title(name), ink, LEFT)
        draw_icon(painter, "down", ink, QRect(chip.right() - 19, chip.top() + 4, 14, 14))
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        resizing = self.cursor().shape() == Qt.CursorShape.SplitHCursor
        self._pressed = None if resizing else event.position().toPoint()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        at, pressed, self._pressed = event.position().toPoint(), self._pressed, None
        index = self.logicalIndexAt(at)
        if pressed is None or index < 0 or (at - pressed).manhattanLength() > 8:
            return
        if event.button() == Qt.MouseButton.RightButton or self._chip(index).contains(at):
            self.menu_wanted.emit(self.source.names[index], self.mapToGlobal(self._chip(index).bottomLeft()))
        else:
            self.picked.emit(self.source.names[index], event.modifiers() != Qt.KeyboardModifier.NoModifier)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.logicalIndexAt(event.pos())) >= 0:
            name = self.source.names[index]
            summary, lines = self._summaries.get(name), [name, self.roles.get(name, Role("input")).reason]
            if summary and summary.kind == "text":
                lines.append(tr("{count} different values", count=summary.distinct))
            elif summary:
                lines.append(tr("{low} to {high}", low=summary.low, high=summary.high))
            QToolTip.showText(event.globalPos(), tooltip(*lines, tr("Click to predict this column.")), self)
            return True
        return super().viewportEvent(event)

    def _role_title(self, name: str) -> str:
        role = self.roles.get(name, Role("input"))
        return role.title or ROLE_TITLES[role.name]

    def _chip(self, index: int) -> QRect:
        width = self.fontMetrics().horizontalAdvance(translate(self._role_title(self.source.names[index]))) + 34
        return QRect(self.sectionViewportPosition(index) + 8, 82, min(width, self.sectionSize(index) - 16), 22)
