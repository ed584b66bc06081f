"""Results: the verdict, the key figures, and a tab for each analysis."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nnstudio.core.folders import is_project
from nnstudio.core.run import RunRecord
from nnstudio.core.verdict import key_figures, purpose, verdict
from nnstudio.gui.analysis_tabs import AnalysisTabs
from nnstudio.gui.banner import Banner, Message
from nnstudio.gui.exporting import save_report
from nnstudio.gui.pages.page import LEAST_TABS, Page, Step
from nnstudio.render.views import FiguresView
from nnstudio.render.widgets import box, button, clear, column, label, row, tooltip
from nnstudio.sdk.text import tr, translate

if TYPE_CHECKING:
    from nnstudio.gui.window import Window


class ResultsPage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window.space, "results")
        self._run: RunRecord | None = None
        self.verdict, self._notes = label(look="lead", wrap=True), label(look="muted", wrap=True)
        self.warnings, self._figures, self.tabs = Banner(closable=False), column(), AnalysisTabs(self.space, "results")
        self._more = button("", lambda: self.space.say(*(self._run.notes if self._run else ())), "link")
        self._more.setToolTip(tooltip(tr("What was left out, filled in or assumed.")))
        tip = tr("The data, the method and the results, as PDF, Word or HTML.")
        tested = row(
            self._notes,
            self._more,
            button(tr("Report…"), partial(save_report, self.space), "link", tip=tip),
            spacing=16,
        )
        tested.setStretch(0, 1)
        self._foldable, self.fold = (box(tested), box(self._figures)), button("", self._fold, "link")
        self.fold.setCheckable(True)
        self.fold.setToolTip(tooltip(tr("Hide the key figures to give the plots more room, or show them again.")))
        corner = row(self.fold)
        corner.setContentsMargins(0, 0, 0, 10)  # level with the tabs' titles
        self._corner = box(corner)
        self.tabs.setCornerWidget(self._corner)
        self.tabs.setMinimumHeight(LEAST_TABS)
        content = column(
            column(self.verdict, self._foldable[0], spacing=2), self.warnings, self._foldable[1], self.tabs
        )
        content.setStretchFactor(self.tabs, 1)
        self.set_content(content)
        self._fold()

    def _fold(self) -> None:
        self.fold.setText(tr("Key figures") if self.fold.isChecked() else tr("Enlarge"))
        for widget in self._foldable:
            widget.setVisible(not self.fold.isChecked())

    def lacking(self) -> tuple[str, Step | None] | None:
        return self.lacking_run()

    def show_project(self) -> None:
        run = self.document.run
        assert run
        self.hint = purpose(run)
        self.next = "use", tr("Use this model")
        found, table = verdict(run), self.document.table
        stale = ""
        if table and table.revision != run.revision:
            stale = tr("The table has changed since this run. Train again to use it.")
            if run.timeline:
                stale = tr(
                    "The table has changed since this run. Forecasts go on from its latest rows as they are now."
                )
        self.warnings.say(Message([text for text in (found.warning, *run.warnings, stale) if text], "warning"))
        if run is not self._run:
            self._run = run
            self.verdict.setText(translate(found.sentence))
            self._notes.setText(translate(run.tested))
            self._more.setText(tr("Notes ({count})", count=len(run.notes)))
            self._more.setVisible(bool(run.notes))
            clear(self._figures)
            self._figures.addWidget(FiguresView(key_figures(run)))
        self.tabs.show_run()

    def take(self, source: Path | str) -> bool:
        return not (isinstance(source, Path) and is_project(source)) and self.tabs.take(source)


make_page = ResultsPage
