"""Works the window with the mouse and keyboard, as a user would. For the self-test, the tests and the benchmarks."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QWidget

from nnstudio.gui.navigation import Step
from nnstudio.gui.window import Window
from nnstudio.gui.worker import Worker
from nnstudio.sdk.text import restored, translate

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Robot:
    def __init__(self, window: Window) -> None:
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)  # it cannot reach the system's
        self.window = window

    @property
    def page(self) -> Any:
        return self.window.page

    def pause(self, milliseconds: int) -> None:
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def wait(self, until: Callable[[], object], seconds: float = 60) -> None:
        deadline = time.monotonic() + seconds
        while not until():
            if time.monotonic() > deadline:
                raise TimeoutError(f"nothing happened on the {self.window.page_name} page: {self.window.banner.text()}")
            self.pause(5)

    def settle(self) -> None:
        """Wait until no job is running."""
        self.pause(1)
        self.wait(lambda: not any(worker.job for worker in self.window.findChildren(Worker)))
        self.pause(1)

    def click(self, target: str | QWidget, within: QWidget | None = None) -> None:
        """A widget, or the visible button with this English text or name."""
        if isinstance(target, str):
            buttons = (within or self.window).findChildren(QAbstractButton)
            name = translate(restored(target, {}))
            named = [
                b for b in buttons if b.isVisible() and name in (b.text().replace("&", "").strip(), b.accessibleName())
            ]
            named.sort(key=lambda b: isinstance(b, Step))  # in Chinese, Train and the Training page share a word
            if not named or not named[0].isEnabled():
                raise LookupError(f"no button “{target}” can be pressed on the {self.window.page_name} page")
            target = named[0]
        QTest.mouseClick(target, LEFT)

    def go(self, page: str) -> None:
        self.click(self.window.navigation.steps[page])
        self.settle()

    def open_tab(self, id: str) -> Any:
        """An analysis on the present page."""
        tabs = self.page.tabs
        found = [
            tab for tab in map(tabs.widget, range(tabs.count())) if hasattr(tab, "analysis") and tab.analysis.id == id
        ]
        if not found:
            raise LookupError(f"there is no tab “{id}” on the {self.window.page_name} page")
        tabs.setCurrentWidget(found[0])
        self.settle()
        return found[0]

    def click_column(self, name: str, modifier: Qt.KeyboardModifier = PLAIN) -> None:
        sheet = self.page.sheet
        index = sheet.cells.names.index(name)
        sheet.scrollTo(sheet.cells.index(0, index))
        QTest.mouseClick(
            sheet.header.viewport(), LEFT, modifier, QPoint(sheet.header.sectionViewportPosition(index) + 40, 16)
        )
        self.settle()

    def type(self, line: QLineEdit, text: str) -> None:
        line.selectAll()
        line.insert(text)
        QTest.keyClick(line, Qt.Key.Key_Return)

    def pick(self, box: QComboBox, text: str) -> None:
        index = box.findText(translate(text))
        if index < 0:
            raise LookupError(f"“{text}” is not in the list")
        box.setCurrentIndex(index)
        box.activated.emit(index)

    def drop(self, path: Path) -> None:
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(path.absolute())])
        how = Qt.DropAction.CopyAction, content, LEFT, PLAIN
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(300, 200), *how))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(300, 200), *how))

    def expect_dialog(self, *answers: Callable[[Any], object]) -> None:
        """Call before the action that opens them, which does not return until they close."""
        timer, waiting = QTimer(self.window, interval=10), list(answers)
        answered = [QApplication.activeModalWidget()]  # one that is open already is not meant

        def look() -> None:
            dialog = QApplication.activeModalWidget()
            if dialog is not None and dialog not in answered:
                answered.append(dialog)
                answer = waiting.pop(0)
                if not waiting:
                    timer.stop()
                    timer.deleteLater()
                QTimer.singleShot(0, lambda: self._answer(dialog, answer))

        timer.timeout.connect(look)
        timer.start()

    def file_named(self, path: Path) -> Callable[[Any], None]:
        """An answer for a file dialog."""
        return lambda dialog: self.type(dialog.findChild(QLineEdit, "fileNameEdit"), str(path))

    def _answer(self, dialog: QWidget, answer: Callable[[Any], object]) -> None:
        try:
            answer(dialog)
        except BaseException:
            dialog.close()  # or the action that opened it would wait for ever
            raise
