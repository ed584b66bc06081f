"""Results: the verdict, the key figures, and a tab for each analysis."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QTabWidget, QWidget

from nnstudio.core.registry import blame, new_context, registry, validated
from nnstudio.core.run import RunRecord
from nnstudio.core.study import RunStudy
from nnstudio.core.verdict import key_figures, purpose, verdict
from nnstudio.gui.banner import Banner, Message, failure
from nnstudio.gui.forms import OptionsForm
from nnstudio.gui.pages.page import Page, Step
from nnstudio.gui.worker import Worker
from nnstudio.gui.workspace import Workspace
from nnstudio.render.views import arrange, figures_widget
from nnstudio.render.widgets import clear, column, label, literal, row, scrolled, tooltip
from nnstudio.sdk import Analysis, Context, UserError, View
from nnstudio.sdk.text import tr, translate

if TYPE_CHECKING:
    from nnstudio.gui.window import Window


class AnalysisTab(QWidget):
    """Works out its views when it is first looked at, off the GUI thread."""

    def __init__(self, space: Workspace, analysis: type[Analysis]) -> None:
        super().__init__()
        self._space, self.analysis = space, analysis
        self._shown: object = None
        self.views: list[View] = []
        self._worker, self._banner, self._holder = Worker(self, self._failed), Banner(closable=False), column()
        self.form = OptionsForm()
        self.form.setMaximumWidth(200)
        self.form.setVisible(bool(analysis.Options.model_fields))
        self.form.changed.connect(self._change)
        top = row(label(analysis.summary, "muted", wrap=True), self.form)
        top.setStretch(0, 1)
        self.setLayout(column(top, self._banner, scrolled(self._holder)))

    def show_run(self, run: RunRecord, values: dict[str, Any]) -> None:
        if self._shown == (run, values):
            return
        self._shown = run, values
        clear(self._holder)
        try:
            self.form.show_options(self.analysis.Options, values)
        except UserError:  # saved by another version of the plugin
            self.form.show_options(self.analysis.Options, {})
        options = dict(validated(self.analysis.Options, self.form.values))

        project = self._space.document.project
        assert project

        def work(ctx: Context) -> list[View]:
            with blame(self.analysis):
                return self.analysis(**options).views(RunStudy(project, run, ctx))

        self._worker.restart(work, self._show)

    def _show(self, views: list[View]) -> None:
        self.views = views
        self._banner.say(None)
        self._holder.addWidget(arrange(views, self._space.save_table))

    def _failed(self, error: BaseException) -> None:
        self._banner.say(failure(error))

    def _change(self, values: dict[str, Any]) -> None:
        if project := self._space.document.project:
            changed = replace(project, analyses=project.analyses | {self.analysis.id: values})
            self._space.document.change(tr("changing a view"), changed)


class ResultsPage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window.space, "results")
        self._run: RunRecord | None = None
        self.verdict, self._notes = label(look="lead", wrap=True), label(look="muted", wrap=True)
        self.warnings, self._figures, self.tabs = Banner(closable=False), column(), QTabWidget()
        self._tabs = {cls: AnalysisTab(self.space, cls) for cls in registry().of_kind(Analysis.kind)}
        self.tabs.currentChanged.connect(self._show_tab)
        content = column(column(self.verdict, self._notes, spacing=2), self.warnings, self._figures, self.tabs)
        content.setStretchFactor(self.tabs, 1)
        self.set_content(content)

    def lacking(self) -> tuple[str, Step | None] | None:
        return self.lacking_run()

    def show_project(self) -> None:
        run = self.document.run
        assert run
        self.hint = purpose(run)
        self.next = "use", tr("Use this model")
        found, table = verdict(run), self.document.table
        stale = tr("The table has changed since this run. Train again to use it.") * bool(
            table and table.revision != run.revision
        )
        self.warnings.say(Message([text for text in (found.warning, *run.warnings, stale) if text], "warning"))
        if run is not self._run:
            self._run = run
            self.verdict.setText(translate(found.sentence))
            self._notes.setText(" ".join(map(translate, (run.tested, *run.notes[:3], *["…"] * (len(run.notes) > 3)))))
            self._notes.setToolTip(tooltip(*run.notes))
            clear(self._figures)
            self._figures.addWidget(figures_widget(key_figures(run)))
            self._list_tabs(run)
        self._show_tab()

    def _list_tabs(self, run: RunRecord) -> None:
        before = self.tabs.currentWidget()
        self.tabs.blockSignals(True)
        self.tabs.clear()
        for cls, tab in self._tabs.items():
            try:
                with blame(cls):
                    applies = cls().applies(RunStudy(self.document.project, run, new_context()))  # type: ignore[arg-type]
            except UserError:
                applies = True  # its own tab will show the failure
            if applies:
                self.tabs.addTab(tab, literal(cls.title))
        self.tabs.setCurrentIndex(max(self.tabs.indexOf(before), 0))
        self.tabs.blockSignals(False)

    def _show_tab(self) -> None:
        tab, project = self.tabs.currentWidget(), self.document.project
        if isinstance(tab, AnalysisTab) and project and project.run:
            tab.show_run(project.run, project.analyses.get(tab.analysis.id, {}))


make_page = ResultsPage
