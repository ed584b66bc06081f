"""Dials: for each input a response curve above a slider. They paint themselves, to keep up with a drag."""

from itertools import groupby

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QFrame, QLineEdit, QSlider, QWidget

from nnstudio.render.elided import TwoLines
from nnstudio.render.flow import Columns
from nnstudio.render.painted import CENTRE, LEFT, RIGHT, Painted, write
from nnstudio.render.theme import faded, theme
from nnstudio.render.widgets import column, row, tooltip
from nnstudio.sdk import Array, Dial, Dials, show

STEPS, WIDTH = 200, 208  # a card is at least this wide
SIDE, RUG = 44, 14  # pixels for the axis's numbers, and for the histogram of the training rows


class DialsView(QWidget):
    turned = Signal(str, object)  # the option, and all its values

    def __init__(self, dials: Dials) -> None:
        super().__init__()
        self._flow, self.cards = Columns(WIDTH), list[DialCard]()
        self.setLayout(self._flow)
        self.show_dials(dials)

    def show_dials(self, dials: Dials) -> None:
        self._option = dials.option
        for dial in dials.items[len(self.cards) :]:
            self.cards.append(card := DialCard(dial))
            card.turned.connect(self._turn)
            self._flow.addWidget(card)
        for card, dial in zip(self.cards, dials.items, strict=True):
            card.show_dial(dial, dials)

    def _turn(self) -> None:
        values = {c.dial.name: c.dial.labels[int(c.value)] if c.dial.labels else c.value for c in self.cards}
        self.turned.emit(self._option, values)


class DialCard(QFrame):
    turned = Signal()

    def __init__(self, dial: Dial) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setFixedHeight(196)
        self.dial, self.value = dial, float(dial.value)
        self.curve, self.slider, self.line, title = (
            _Curve(self),
            QSlider(Qt.Orientation.Horizontal),
            QLineEdit(),
            TwoLines("heading"),
        )
        title.setText(dial.name)
        title.setFixedHeight(2 * title.fontMetrics().height())
        self.line.setFixedSize(92 if dial.dates or dial.labels else 76, 26)
        self.line.setStyleSheet("padding: 0 4px")
        self.line.setReadOnly(bool(dial.labels) or dial.dates)
        self.line.editingFinished.connect(self._typed)
        self.slider.setMaximum(int(min(np.ptp(dial.x), STEPS)) if dial.whole else STEPS)
        self.slider.valueChanged.connect(lambda at: self.slide_to(at / self.slider.maximum()))
        for widget in (self.slider, self.line):
            widget.setAccessibleName(dial.name)
        track = row(self.slider)
        track.setContentsMargins(SIDE - 8, 0, 0, 0)
        self.setLayout(column(row(title, self.line), self.curve, track, spacing=2, margin=8))
        self._show_value(self.value)

    def show_dial(self, dial: Dial, dials: Dials) -> None:
        self.dial, self.curve.dials = dial, dials
        # In a drag, this answer is to an earlier position. And a number may be in mid-typing.
        if dial.value != self.value and not (self.slider.isSliderDown() or self.curve.held):
            self._show_value(float(dial.value))
        self.curve.update()

    def slide_to(self, share: float) -> None:
        value = round(self.dial.x[0] + share * np.ptp(self.dial.x), 0 if self.dial.whole else self._decimals)
        self._set(float(np.clip(value, self.dial.x[0], self.dial.x[-1])))

    @property
    def _decimals(self) -> int:
        """Enough to tell a thousandth of its range."""
        return 3 - int(np.floor(np.log10(np.ptp(self.dial.x))))

    def text_of(self, value: float) -> str:
        if self.dial.dates:
            return str(np.datetime64(int(value), "s").astype("datetime64[D]"))
        if self.dial.labels:
            return self.dial.labels[round(value)]
        return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{round(value, self._decimals + 1):z.6g}"

    def _typed(self) -> None:
        number, valid = self.locale().toDouble(self.line.text())
        if self.line.isModified():
            self._set(number if valid and np.isfinite(number) else self.value)

    def _set(self, value: float) -> None:
        changed = value != self.value
        self._show_value(value)
        self.curve.update()
        if changed:
            self.turned.emit()

    def _show_value(self, value: float) -> None:
        self.value = value
        self.line.setText(self.text_of(value))
        self.line.setCursorPosition(0)
        self.line.setToolTip(tooltip(self.line.text()))
        self.slider.blockSignals(True)
        self.slider.setValue(
            round(np.clip((value - self.dial.x[0]) / np.ptp(self.dial.x), 0, 1) * self.slider.maximum())
        )
        self.slider.blockSignals(False)


class _Curve(Painted):
    def __init__(self, card: DialCard) -> None:
        super().__init__()
        self._card, self.held = card, False
        self.dials: Dials | None = None

    def draw(self, painter: QPainter) -> None:
        dial, dials, colours, area = self._card.dial, self.dials, theme.colours, self._area()
        assert dials
        font = painter.font()
        font.setPixelSize(10)
        painter.setFont(font)
        for value, top in ((dials.high, area.top() - 4), (dials.low, area.bottom() - 10)):
            write(painter, QRectF(0, top, SIDE - 4, 14), show(float(f"{value:.3g}")), colours.muted, RIGHT)
        for value, align in ((dial.x[0], LEFT), (dial.x[-1], RIGHT)):
            box = QRectF(area.center().x() if align == RIGHT else area.left(), area.bottom(), area.width() / 2, 14)
            write(
                painter,
                box,
                self._card.text_of(value) if dial.dates or dial.labels else show(value),
                colours.muted,
                align,
            )
        painter.fillRect(area, QColor(colours.window))
        pitch, grey = area.width() / len(dial.counts), faded(colours.faint, 0.4)
        for place, height in enumerate((np.sqrt(dial.counts / max(dial.counts.max(), 1)) * RUG).tolist()):
            painter.fillRect(QRectF(area.left() + place * pitch, area.bottom() - height, pitch - 1, height), grey)
        self._draw_response(painter, dial, dials)
        (here,) = self._points(np.clip([self._card.value], dial.x[0], dial.x[-1]), np.array([dials.at]))
        painter.setPen(QPen(QColor(colours.series[1]), 1.5))
        painter.drawLine(QPointF(here.x(), area.top()), QPointF(here.x(), area.bottom()))
        painter.setBrush(QColor(colours.surface))
        painter.drawEllipse(here, 3.5, 3.5)
        if not dial.x[0] <= self._card.value <= dial.x[-1]:
            write(painter, area, "◄" if self._card.value < dial.x[0] else "►", colours.warning, CENTRE)

    def describe(self, position: QPoint) -> str:
        dial = self._card.dial
        at = int(np.abs(dial.x - (dial.x[0] + self._share(position.x()) * np.ptp(dial.x))).argmin())
        return tooltip(f"{dial.name}: {self._card.text_of(dial.x[at])}", show(dial.y[at]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.held = True
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._card.slide_to(self._share(event.position().x()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.held = False

    def _draw_response(self, painter: QPainter, dial: Dial, dials: Dials) -> None:
        accent, points = theme.colours.accent, self._points(dial.x, dial.y)
        above, below = (self._points(dial.x, dial.y + side * dials.margin) for side in (1, -1))
        if dial.labels:
            for point, top, bottom, far in zip(points, above, below, dial.unsupported, strict=True):
                painter.setPen(QPen(faded(accent, 0.25), 5))
                painter.drawLine(top, bottom)
                painter.setPen(QPen(QColor(accent), 1.5))
                painter.setBrush(QColor(theme.colours.surface if far else accent))
                painter.drawEllipse(point, 3, 3)
            return
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(accent, 0.18))
        painter.drawPolygon(QPolygonF([*above, *below[::-1]]))
        start = 0
        for far, pieces in groupby(dial.unsupported[:-1] | dial.unsupported[1:]):
            end = start + len(list(pieces))
            painter.setPen(QPen(QColor(accent), 1.2, Qt.PenStyle.DotLine) if far else QPen(QColor(accent), 2))
            painter.drawPolyline(points[start : end + 1])
            start = end

    def _area(self) -> QRectF:
        return QRectF(SIDE, 4, self.width() - SIDE - 8, self.height() - 20)

    def _share(self, pixel: float) -> float:
        return float(np.clip((pixel - SIDE) / self._area().width(), 0, 1))

    def _points(self, x: Array, y: Array) -> list[QPointF]:
        assert self.dials
        area, ends = self._area(), self._card.dial.x
        across = area.left() + area.width() * (x - ends[0]) / np.ptp(ends)
        down = area.bottom() - area.height() * (y - self.dials.low) / (self.dials.high - self.dials.low or 1)
        return [QPointF(*pair) for pair in zip(across.tolist(), down.tolist(), strict=True)]
