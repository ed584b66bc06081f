"""Looking through a table's recordings or pictures, class by class."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from nnstudio.core.browsing import classes_in, page_count, views_of
from nnstudio.gui.worker import Worker
from nnstudio.gui.workspace import Workspace
from nnstudio.render.board import Board
from nnstudio.render.flow import Flow
from nnstudio.render.widgets import Picker, box, button, column, label, row, scrolled
from nnstudio.sdk import kind_of, media_names
from nnstudio.sdk.signals.browsing import WAYS
from nnstudio.sdk.text import tr


class Browser(QWidget):
    def __init__(self, space: Workspace) -> None:
        super().__init__()
        self._document, self._worker, self.board = space.document, Worker(self, space.fail), Board([], space.save_table)
        self._shown: object = None
        self.channel, self.group, self.way = (
            Picker(name, lambda _: self.refresh()) for name in (tr("Column"), tr("Class"), tr("Plot"))
        )
        self.way.offer(WAYS.items())
        self._number, self._place = 1, label(look="muted")
        self.earlier = button(tr("Previous"), lambda: self._turn(-1), "quiet")
        self.later = button(tr("Next"), lambda: self._turn(1), "quiet")
        self.board.row_wanted.connect(space.row_wanted)
        for picker in (self.group, self.way):
            picker.setMinimumWidth(176)
        tools = Flow(8)
        for widget in (self.channel, self.group, self.way, box(row(self.earlier, self._place, self.later))):
            tools.addWidget(widget)
        layout = column(tools)
        layout.addWidget(scrolled(column(self.board)), 1)
        self.setLayout(layout)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        table = self._document.table
        if not (self.isVisible() and table and (names := media_names(table.frame))):
            return
        classes = classes_in(table.frame, self._document.recipe.targets)
        self.channel.offer(((name, name) for name in names), self.channel.value())
        self.channel.setVisible(len(names) > 1)
        self.group.offer([(None, tr("All classes")), *((c, c) for c in sorted(set(classes)) if c)], self.group.value())
        cells, picked = table.frame[self.channel.value()], self.group.value()
        self.way.setVisible(kind_of(cells) == "recording")
        way, count = self.way.value(), page_count(cells, classes, picked)
        self._number = number = min(self._number, count)
        self._place.setText(tr("{number} of {count}", number=number, count=count))
        self.earlier.setEnabled(number > 1)
        self.later.setEnabled(number < count)
        if (wanted := (table, self._document.recipe.targets, cells.name, picked, way, number)) != self._shown:
            self._shown = wanted
            self._worker.restart(lambda ctx: views_of(cells, classes, way, picked, number), self.board.show_views)

    def _turn(self, by: int) -> None:
        self._number += by
        self.refresh()
