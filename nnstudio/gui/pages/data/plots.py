"""Plots and statistics of the table."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from nnstudio.core import table_plots
from nnstudio.core.summary import Summary, statistics
from nnstudio.core.table import Table
from nnstudio.gui.worker import Worker
from nnstudio.gui.workspace import Workspace
from nnstudio.render.board import Board
from nnstudio.render.flow import Flow
from nnstudio.render.widgets import Picker, box, clear, column, label, row, scrolled
from nnstudio.sdk import Note, Text, View, media_names, names_of
from nnstudio.sdk.text import tr

KINDS = {
    "time": Text("Over time"),
    "scatter": Text("Scatter"),
    "histogram": Text("Histogram"),
    "correlations": Text("Correlations"),
    "statistics": Text("Statistics"),
}


class Plots(QWidget):
    def __init__(self, space: Workspace) -> None:
        super().__init__()
        self._space, self._worker, self._holder = space, Worker(self, space.fail), column()
        self._summaries: dict[str, Summary] = {}
        self.view: View | None = None
        self.kind = Picker(tr("Plot"), lambda _: self._offer(keep_across=False))
        self.up, self.across = (Picker(name, lambda _: self._draw()) for name in (tr("Column"), tr("Against")))
        self.kind.offer(KINDS.items())
        space.document.replaced.connect(self._begin)
        self._against = box(row(label(tr("against")), self.across))
        for picker in (self.up, self.across):
            picker.setMinimumWidth(192)
        choices = Flow(8)
        for widget in (self.kind, self.up, self._against):
            choices.addWidget(widget)
        layout = column(choices)
        layout.addWidget(scrolled(self._holder), 1)
        self.setLayout(layout)
        self._begin()

    def show_table(self, table: Table) -> None:
        if self.isVisible():
            self._offer()

    def show_summaries(self, summaries: dict[str, Summary]) -> None:
        self._summaries = summaries
        if self.isVisible() and self.kind.value() == "statistics":
            self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._offer()

    def _begin(self) -> None:
        """With the plot that has most to say about a new table."""
        if table := self._space.document.table:
            numbers, dates = (len(names_of(table.frame, kind)) for kind in ("number", "date"))
            self.kind.choose("time" if numbers and dates else "scatter" if numbers > 1 else "histogram")
            for picker in (self.up, self.across):
                picker.offer([])

    def _offer(self, keep_across: bool = True) -> None:
        document, kind = self._space.document, self.kind.value()
        if document.table is None:
            return
        frame, recipe = document.table.frame, document.recipe
        numbers, dates = names_of(frame, "number"), names_of(frame, "date")
        ups = list(frame.columns.drop(media_names(frame))) if kind == "histogram" else numbers
        up = next((name for name in (self.up.value(), *recipe.targets, *ups[::-1]) if name in ups), None)
        self.up.offer(((name, name) for name in ups), up)
        acrosses: list[tuple[str | None, str]] = [(name, name) for name in (*numbers, *dates)]
        if kind == "time":
            acrosses = [*((name, name) for name in dates), (None, tr("Row number")), *acrosses[: len(numbers)]]
        kept = self.across.value() if keep_across else None
        roles = self._space.outlook.roles if self._space.outlook else {}
        inputs = [name for name, role in roles.items() if role.name == "input"]
        usual = [recipe.time] if kind == "time" else [name for name in (*inputs, *numbers, *dates) if name != up]
        offered = [name for name, _ in acrosses if name]
        self.across.offer(acrosses, next((name for name in (kept, *usual) if name in offered), ""))
        self.up.setVisible(kind in ("time", "scatter", "histogram"))
        self._against.setVisible(kind in ("time", "scatter"))
        self._draw()

    def _draw(self) -> None:
        document, up, across = self._space.document, self.up.value(), self.across.value()
        if document.table is None:
            return
        frame, targets, summaries = document.table.frame, document.recipe.targets, self._summaries
        none = Note(tr("This plot needs a column of numbers."))
        makers: dict[str, Callable[[], View]] = {
            "time": lambda: table_plots.over_time(frame, across, up) if up else none,
            "scatter": lambda: table_plots.scatter(frame, across, up) if up else none,
            "histogram": lambda: table_plots.histogram(frame, up),
            "correlations": lambda: table_plots.correlations(frame, targets),
            "statistics": lambda: statistics(summaries),
        }
        make = makers[self.kind.value()]
        self._worker.restart(lambda ctx: make(), self._show)

    def _show(self, view: View) -> None:
        self.view = view
        clear(self._holder)
        self._holder.addWidget(Board([view], self._space.save_table))
