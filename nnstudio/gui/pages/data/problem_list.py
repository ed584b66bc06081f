"""The table's problems, each with a way to its cells and a way to deal with it."""

from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from nnstudio.core.problems import Problem
from nnstudio.core.roles import with_role
from nnstudio.gui.pages.data.changes import Changes
from nnstudio.render.theme import icon
from nnstudio.render.widgets import STRETCH, Symbol, box, button, clear, column, label, row, scrolled
from nnstudio.sdk import Text
from nnstudio.sdk.text import tr

MOST_SHOWN = 60


class ProblemList(QWidget):
    def __init__(self, changes: Changes, jump: Callable[[Problem, int], None]) -> None:
        super().__init__()
        self._changes, self._jump = changes, jump
        self.found: list[Problem] = []
        self._all: list[Problem] = []
        self._listed: list[str] | None = None
        self._holder = column()
        self.setLayout(column(scrolled(column(self._holder, STRETCH))))

    def show_problems(self, leaks: dict[str, str]) -> int:
        self._all = [Problem(text, name, np.zeros(0, int), serious=True) for name, text in leaks.items()] + self.found
        if self.isVisible():
            self._list()
        return len(self._all)

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _list(self) -> None:
        listed = [f"{problem.message} {hash(problem.rows.tobytes())}" for problem in self._all]
        if listed == self._listed:
            return
        self._listed = listed
        clear(self._holder)
        for problem in self._all[:MOST_SHOWN]:
            self._holder.addWidget(self._line(problem))
        if not self._all:
            self._holder.addWidget(label(tr("No blanks, outliers, repeated rows or leaks were found."), "muted"))
        elif len(self._all) > MOST_SHOWN:
            self._holder.addWidget(label(tr("And {count} more.", count=len(self._all) - MOST_SHOWN), "muted"))

    def _line(self, problem: Problem) -> QFrame:
        mark, turns = Symbol(20, icon("warning", "warning") if problem.serious else icon("info")), count()
        tip = tr("Press again for the next one.")
        show = button(tr("Show"), lambda: self._jump(problem, next(turns) % max(len(problem.rows), 1)), tip=tip)
        if len(problem.rows):
            mend = button(tr("Exclude rows"), partial(self._changes.exclude, problem.rows.tolist(), True), "quiet")
        else:
            mend = button(tr("Ignore column"), partial(self._ignore, str(problem.column)), "quiet")
        layout = row(mark, label(problem.message, wrap=True), mend, show)
        layout.setStretch(1, 1)
        layout.setContentsMargins(12, 8, 8, 8)
        return box(layout, "card")

    def _ignore(self, name: str) -> None:
        document = self._changes.document
        document.set_recipe(Text("changing a role"), with_role(document.recipe, name, "ignored"))
