"""Training: the error as it falls, and how near each reason to stop is."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar

from nnstudio.gui.pages.page import Page, Step
from nnstudio.render.diagram import DiagramView
from nnstudio.render.elided import Elided
from nnstudio.render.views import ViewCard
from nnstudio.render.widgets import STRETCH, box, button, card, column, label, row
from nnstudio.sdk import Diagram, Plot, Text
from nnstudio.sdk.learning import Criterion, Learning
from nnstudio.sdk.text import tr, translate

if TYPE_CHECKING:
    from nnstudio.gui.window import Window

MOST_CRITERIA = 6
WAITING = Plot(Text("Error while learning"), Text("Epoch"), Text("Error"), (), log_y=True)


class Gauge:
    def __init__(self) -> None:
        self._title, self._status, self._bar = Elided(), label(look="muted"), QProgressBar(textVisible=False)
        self.widget = box(column(row(self._title, self._status), self._bar, spacing=2))

    def show(self, criterion: Criterion | None) -> None:
        self.widget.setVisible(criterion is not None)
        if criterion:
            self._title.setText(criterion.title)
            self._status.setText(translate(criterion.status))
            self._bar.setAccessibleName(self._title.text())
            self._bar.setValue(round(100 * criterion.nearness))


class TrainingPage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window.space, "training")
        self.shown: Learning | None = None
        self._extra: Plot | None = None
        self._turn, self._job = 0, self.space.training.job
        self._stage, self._reason = Elided("lead"), label(look="muted", wrap=True)
        self.stop = button(
            tr("Stop"), window.training.stop, picture="stop", tip=tr("End now and keep the best weights.")
        )
        self.cancel = button(tr("Cancel"), window.training.cancel, "quiet", tip=tr("End now and keep nothing."))
        self.errors, self._steps = ViewCard(WAITING, self.space.save_table), ViewCard(WAITING, self.space.save_table)
        self.errors.setMinimumHeight(250)
        self._gauges = [Gauge() for _ in range(MOST_CRITERIA)]
        self._diagram = DiagramView(names=False)
        self._picture = picture = box(column(self._diagram, margin=8), "card")
        side = column(card(tr("Stops when a bar fills"), *(gauge.widget for gauge in self._gauges)), picture, STRETCH)
        side.setStretchFactor(picture, 1000)  # it takes all the room, unless it is hidden
        self._side = box(side)
        self._side.setFixedWidth(272)
        self._waiting = label(tr("Working. A model that learns in steps shows its error here."), "muted", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        plots = column(self.errors, self._steps, self._waiting)
        plots.setStretch(0, 5)
        plots.setStretch(1, 3)
        top = row(self._stage, self.stop, self.cancel)
        content = column(top, self._reason, row(plots, self._side))
        content.setStretch(2, 1)
        self.set_content(content)
        self.space.training.ticked.connect(self._follow)
        self._show(None)

    def lacking(self) -> tuple[str, Step | None] | None:
        if self.space.training.job:
            return None
        if (run := self.document.run) and not run.result.learning:
            return tr("“{model}” does not learn in epochs, so it has no curve to show.", model=run.title), (
                "results",
                tr("See the results"),
            )
        return self.lacking_run()

    def show_project(self) -> None:
        job, run = self.space.training.job, self.document.run
        self.stop.setVisible(job is not None)
        self.cancel.setVisible(job is not None)
        if job:
            self._reason.setText(tr("You can stop at any time and keep the best so far."))
            if job is not self._job:
                self._job, self._extra = job, None
                self._show(None)
            self._follow()
        elif run:
            self.next = "results", tr("See the results")
            learning = run.result.learning[0]
            self._stage.setText(tr("Run {number} took {seconds} s", number=run.number, seconds=round(run.seconds, 1)))
            self._reason.setText(translate(learning.stop_reason or ""))
            self._show(learning)
            self._side.show()
            self._draw(run.result.diagram)

    def _follow(self) -> None:
        job = self.space.training.job
        if job is None or not self.isVisible():
            return
        self._stage.setText(" · ".join(map(translate, job.progress.stages)) or tr("Preparing the rows"))
        if (learning := job.learning) and learning is not self.shown and len(learning.history) > 1:
            self._turn += 1
            self._show(learning, everything=self.shown is None)
        if self.shown:
            self._reason.setText(
                tr(
                    "Each pass over the rows is an epoch. The error should fall, then level off. "
                    "Stop keeps the best so far."
                )
            )
        if job.plot and job.plot is not self._extra:
            # A search, or a model that grows tree by tree, has the large plot until a network needs it.
            card = self._steps if self.shown else self.errors
            card.show()
            self._waiting.hide()
            card.show_view(job.plot)
        self._extra = job.plot
        self._side.setVisible(self.shown is not None)

    def _draw(self, diagram: Diagram | None) -> None:
        self._diagram.show_diagram(diagram)
        self._picture.setVisible(diagram is not None)

    def _show(self, learning: Learning | None, everything: bool = True) -> None:
        """While live, the lesser parts take turns, so that no one repaint is long."""
        self.shown = learning
        self.errors.setVisible(learning is not None)
        self._waiting.setVisible(learning is None)
        self.errors.show_view(learning.error_plot() if learning else WAITING)
        if (everything or self._turn % 3 == 0) and not (self._extra and self.space.training.job):
            steps = learning.step_plot() if learning else WAITING
            # Once there, it stays until the run ends, or a committee of several trainers would make the page jump.
            self._steps.setVisible(bool(steps.series) or (self._steps.isVisible() and not everything))
            self._steps.show_view(steps)
        if everything or self._turn % 3 == 1:
            self._draw(learning.diagram if learning else None)
        if everything or self._turn % 3 == 2:
            criteria = learning.criteria if learning else ()
            for index, gauge in enumerate(self._gauges):
                gauge.show(criteria[index] if index < len(criteria) else None)


make_page = TrainingPage
