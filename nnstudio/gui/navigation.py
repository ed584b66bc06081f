"""The list of pages down the left, with a tick for each step that is done."""

from PySide6.QtCore import QEvent, QObject, QRect, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPushButton

from nnstudio.gui.workspace import Workspace
from nnstudio.render.theme import draw_icon, icon, theme
from nnstudio.render.widgets import STRETCH, column
from nnstudio.sdk import Text
from nnstudio.sdk.text import translate

PAGES = {
    "start": Text("Start"),
    "data": Text("Data"),
    "model": Text("Model"),
    "training": Text("Training"),
    "results": Text("Results"),
    "use": Text("Use"),
}
NARROW = 1040  # a window that leaves the pages too little room unless only the icons are shown


class Step(QPushButton):
    def __init__(self, page: str, space: Workspace) -> None:
        super().__init__(icon(page), f" {translate(PAGES[page])}")
        self.done, self._title = False, translate(PAGES[page])
        self.setAccessibleName(self._title)
        self.setProperty("look", "step")
        self.setIconSize(QSize(20, 20))
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.clicked.connect(lambda: space.go(page))

    def narrow(self, narrow: bool) -> None:
        self.setText("" if narrow else f" {self._title}")
        self.setToolTip(self._title if narrow else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.done and self.text():
            with QPainter(self) as painter:
                draw_icon(
                    painter, "check", theme.colours.series[2], QRect(self.width() - 24, self.height() // 2 - 8, 16, 16)
                )


class Navigation(QFrame):
    def __init__(self, space: Workspace) -> None:
        super().__init__()
        self.setObjectName("navigation")
        self._space, self._document = space, space.document
        self.steps = {page: Step(page, space) for page in PAGES}
        self.setLayout(column(*self.steps.values(), STRETCH, spacing=4, margin=8))
        self._fit()
        space.window.installEventFilter(self)
        self._document.changed.connect(self._tick_off)
        space.outlook_changed.connect(self._tick_off)
        self._tick_off()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _fit(self) -> None:
        narrow = self._space.window.width() < NARROW
        self.setFixedWidth(64 if narrow else 152)
        for step in self.steps.values():
            step.narrow(narrow)

    def mark(self, page: str) -> None:
        """The keyboard's ring goes along, or two pages would look chosen."""
        self.steps[page].setChecked(True)
        if any(step.hasFocus() for step in self.steps.values()):
            self.steps[page].setFocus()

    def _tick_off(self) -> None:
        chosen = self._document.table is not None and self._document.recipe.has_goal and not self._space.obstacle
        for page, done in (("data", chosen), ("model", chosen), ("training", self._document.run is not None)):
            self.steps[page].done = done
        self.update()
