"""What every page has. Each page's module also has `make_page(window)`."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QStackedLayout, QTabWidget, QWidget

from nnstudio.gui.workspace import Workspace
from nnstudio.render.theme import icon
from nnstudio.render.widgets import STRETCH, Roomy, Symbol, box, button, column, label, literal, row
from nnstudio.sdk import Analysis, Text
from nnstudio.sdk.text import translate

Step = tuple[str, str]  # a page, and the words on the button that leads there
LEAST_TABS = 260  # pixels high: on a small screen the page scrolls, rather than leave its tabs a slit


class Page(QWidget):
    hint: str = ""  # beside the title
    next: Step | None = None

    def __init__(self, space: Workspace, picture: str) -> None:
        super().__init__()
        self.space, self.document = space, space.document
        self._step: Step | None = None
        self._why, self._go = label(look="lead", wrap=True), button("", self._leave, "primary")
        self._why.setAlignment(Qt.AlignmentFlag.AlignCenter)
        image = Symbol(56, icon(picture, "faint"))
        empty = column(
            STRETCH, row(STRETCH, image, STRETCH), self._why, row(STRETCH, self._go, STRETCH), STRETCH, spacing=16
        )
        self._faces = QStackedLayout(self)
        self._faces.addWidget(box(empty))

    def set_content(self, layout: QLayout) -> None:
        self._faces.addWidget(Roomy(box(layout)))

    def refresh(self) -> None:
        """Called when the page is shown, and whenever the project changes while it is."""
        lacking = self.lacking()
        self._faces.setCurrentIndex(0 if lacking else 1)
        self.hint, self.next = "", None
        if lacking is None:
            self.show_project()
            return
        why, self._step = lacking
        self._why.setText(translate(why))
        self._go.setVisible(self._step is not None)
        self._go.setText(literal(self._step[1]) if self._step else "")

    def lacking(self) -> tuple[str, Step | None] | None:
        """What the user must do before there is anything to show, and where."""
        return None

    def show_project(self) -> None:
        raise NotImplementedError

    def take(self, source: Path | str) -> bool:
        """Whether this page has its own use for a dropped file or pasted text."""
        return False

    def show_row(self, row: int) -> None:
        """Of the table, if this page has it."""

    def analysis_shown(self) -> type[Analysis] | None:
        tabs = [getattr(tabs.currentWidget(), "analysis", None) for tabs in self.findChildren(QTabWidget)]
        return next(filter(None, tabs), None)

    def lacking_table(self) -> tuple[str, Step | None] | None:
        if self.document.project is None:
            return Text("Open a table to begin."), ("start", Text("Go to Start"))
        if self.document.table is None:
            return Text("This copy was saved without data. It can predict, but not train."), ("use", Text("Predict"))
        return None

    def lacking_target(self) -> tuple[str, Step | None] | None:
        if self.document.table and not self.document.recipe.has_goal:
            return Text("First choose the column to predict."), ("data", Text("Go to Data"))
        return self.lacking_table()

    def lacking_run(self) -> tuple[str, Step | None] | None:
        if self.document.run:
            return None
        if self.space.training.job:
            return Text("The first model is still learning."), ("training", Text("Watch it"))
        return self.lacking_target() or (Text("No model yet. Press Train."), None)

    def _leave(self) -> None:
        if self._step:
            self.space.go(self._step[0])
