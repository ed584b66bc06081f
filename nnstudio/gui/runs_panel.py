"""The list of runs down the right, and their comparison."""

from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from nnstudio.core.comparison import best_runs, compare
from nnstudio.core.verdict import headline, verdict
from nnstudio.gui.forms import show_widget
from nnstudio.gui.workspace import Workspace
from nnstudio.render.elided import Elided
from nnstudio.render.views import ViewCard
from nnstudio.render.widgets import button, clear, column, label, tooltip
from nnstudio.sdk import Text
from nnstudio.sdk.text import tr, translate

TEXT_WIDTH = 160  # what the panel leaves for a run, within its margins


class RunsPanel(QFrame):
    def __init__(self, space: Workspace) -> None:
        super().__init__()
        self.setObjectName("runs")
        self._space, self._document = space, space.document
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setAccessibleName(tr("Runs"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.currentRowChanged.connect(self._choose)
        self.list.addAction(tr("Use these settings again"), self._reuse)
        remove = QAction(tr("Remove this run"), self.list, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        remove.setShortcut(QKeySequence.StandardKey.Delete)
        remove.triggered.connect(self._remove)
        self.list.addAction(remove)
        self._baselines = column(spacing=0)
        self._baselines.setContentsMargins(8, 0, 0, 0)
        self.compare = button(
            tr("Compare"), self.show_leaderboard, tip=tr("Every run's scores and settings in one table.")
        )
        heading = label(tr("Runs"), "heading")
        heading.setContentsMargins(8, 12, 0, 0)
        self.setLayout(column(heading, self.list, self._baselines, self.compare, margin=8))
        self.setFixedWidth(200)
        self._shown: object = None
        self._document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project, chosen = self._document.project, self._document.run
        if project is None or chosen is None or self._shown == (project.runs, chosen):
            return
        self._shown, best = (project.runs, chosen), best_runs(project.runs)
        self.list.blockSignals(True)
        self.list.clear()
        for run in reversed(project.runs):
            score = translate(run.conclusion.headline or headline(run.result, run.result.scores))
            if run.test_id != chosen.test_id:
                score = tr("{score} (other test)", score=score)
            item = QListWidgetItem(f"{run.number}  {translate(run.title)}\n{score}", self.list)
            star = tr("The best of the runs that were tested on the same rows.") if run in best else ""
            item.setToolTip(tooltip(run.title, verdict(run).sentence, run.tested, star))
            item.setText(item.text().replace("\n", "\n★ ") if star else item.text())
            lines = self.fontMetrics().boundingRect(0, 0, TEXT_WIDTH, 0, Qt.TextFlag.TextWordWrap, item.text())
            item.setSizeHint(QSize(0, lines.height() + 16))
            if run is chosen:
                self.list.setCurrentItem(item)
        self.list.blockSignals(False)
        clear(self._baselines)
        baselines = () if chosen.conclusion.headline else chosen.result.baselines  # they have no such figure
        if baselines:
            self._baselines.addWidget(label(tr("Simple yardsticks"), "heading"))
        self._baselines.addSpacing(4)
        for baseline in baselines:
            for text, look in ((baseline.title, ""), (headline(chosen.result, baseline.scores), "muted")):
                line = Elided(look)
                line.setText(text)
                self._baselines.addWidget(line)
            self._baselines.addSpacing(8)

    def _choose(self, position: int) -> None:
        if (project := self._document.project) and position >= 0:
            run = project.runs[-1 - position]
            self._document.change(Text("choosing run {number}", number=run.number), replace(project, chosen=run.number))

    def _remove(self) -> None:
        if (project := self._document.project) and (run := project.run):
            self._document.change(Text("removing run {number}", number=run.number), project.without_run(run.number))

    def _reuse(self) -> None:
        from nnstudio.core.roles import for_columns

        if (run := self._document.run) and (table := self._document.table):
            self._document.set_recipe(Text("changing settings"), for_columns(run.recipe, table.frame))
            self._space.go("model")

    def show_leaderboard(self) -> None:
        assert self._document.project
        show_widget(self, tr("Compare runs"), ViewCard(compare(self._document.project.runs), self._space.save_table))
