"""What a user could do to the widgets that are on the screen."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QSlider,
    QTabBar,
    QWidget,
)

LEFT, Key, Held = Qt.MouseButton.LeftButton, Qt.Key, Qt.KeyboardModifier
GOOD = ("1", "2", "3", "5", "12", "0.5", "0.1", "30", "4, 3", "", "north", "2020-03-01", "[a] * 2", "LOG([y])")
BAD = ("0", "-1", "1e309", "1e-300", "99999999999", "nan", "abc", " ", "东", "<b>&", "=1/0", "5%", "1,,2", "9999-12-31")
COPIED = ("7", "1\t2\n3\t4", "a\tb\ty\n1\t2\t3\n2\t3\t5\n4\t1\t6", "", "\n", "words", '"')


def moves_in(top, rng):
    """By kind, so that a page of many buttons does not crowd out its one slider."""
    found = {}
    for widget in top.findChildren(QWidget):
        if widget.isVisible() and widget.isEnabled() and widget.window() is top:
            move = next((move for kind, move in MOVES if isinstance(widget, kind)), None)
            if move is None and {"mousePressEvent", "mouseReleaseEvent"} & vars(type(widget)).keys() and _ours(widget):
                move = point
            if move:
                name = widget.accessibleName() or (widget.text() if move is press else type(widget).__name__)
                found.setdefault(move, []).append((f"{move.__name__} {name}", partial(move, widget, rng)))
    return found


def items_of(menu):
    for action in menu.actions():
        if action.isEnabled() and action.isVisible() and not action.isSeparator():
            if inner := action.menu():
                inner.aboutToShow.emit()
                yield from items_of(inner)
            else:
                yield action


def press(button, rng):
    button.setFocus()
    QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))


def pick(box, rng):
    allowed = [
        at for at in range(box.count()) if box.model().flags(box.model().index(at, 0)) & Qt.ItemFlag.ItemIsEnabled
    ]
    if allowed:
        box.setFocus()
        box.setCurrentIndex(index := rng.choice(allowed))
        box.activated.emit(index)


def write(line, rng):
    line.setFocus()
    line.selectAll()
    if not line.isReadOnly():  # `insert` would get past that, as no keyboard does
        line.insert(rng.choice(GOOD if rng.random() < 0.65 else BAD))
    if rng.random() < 0.7:
        QTest.keyClick(line, Key.Key_Return)


def turn(bar, rng):
    bar.setCurrentIndex(rng.choice([at for at in range(bar.count()) if bar.isTabVisible(at)] or [0]))


def slide(slider, rng):
    slider.setValue(rng.choice([slider.minimum(), slider.maximum(), rng.randint(slider.minimum(), slider.maximum())]))


def point(widget, rng):
    """Click, double-click, drag or right-click somewhere in it."""
    surface = widget.viewport() if hasattr(widget, "viewport") else widget
    here, there = (QPoint(rng.randint(0, surface.width()), rng.randint(0, surface.height())) for _ in range(2))
    how = rng.random()
    if how < 0.2:
        QApplication.sendEvent(surface, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, here, here))
    elif how < 0.35:
        QTest.mouseDClick(surface, LEFT, pos=here)
    elif how < 0.5 and not isinstance(widget, QHeaderView):
        QTest.mousePress(surface, LEFT, pos=here)
        QTest.mouseMove(surface, there)
        QTest.mouseRelease(surface, LEFT, pos=there)
    else:
        QTest.mouseClick(surface, LEFT, Held.ControlModifier if how > 0.9 else Held.NoModifier, here)


def cell(view, rng):
    model = view.model()
    rows, columns = model.rowCount(), 1 if isinstance(view, QListWidget) else model.columnCount()
    if not (rows and columns) or rng.random() < 0.3:
        return point(view, rng)
    view.setFocus()
    view.setCurrentIndex(index := model.index(rng.randrange(rows), rng.randrange(columns)))
    how = rng.random()
    if how < 0.5 and model.flags(index) & Qt.ItemFlag.ItemIsEditable:
        QTest.keyClick(view, Key.Key_F2)
        for line in view.findChildren(QLineEdit)[-1:]:
            write(line, rng)
    elif how < 0.7:
        QTest.keyClick(view, rng.choice([Key.Key_Delete, Key.Key_Space, Key.Key_Down, Key.Key_Return]))
    elif how < 0.8:
        QTest.keyClick(view, rng.choice([Key.Key_C, Key.Key_A]), Held.ControlModifier)


def _ours(widget):
    return type(widget).__module__.startswith("nnstudio")


MOVES = (
    (QAbstractButton, press),
    (QComboBox, pick),
    (QLineEdit, write),
    (QTabBar, turn),
    (QSlider, slide),
    (QHeaderView, point),
    (QAbstractItemView, cell),
    (QGraphicsView, point),
)
