"""The tabs of the Results and Use pages."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget, QWidget

from nnstudio.core.analysing import analyses_for, is_own
from nnstudio.core.registry import new_context
from nnstudio.core.study import RunStudy
from nnstudio.gui.analysis_tab import AnalysisTab
from nnstudio.gui.workspace import Workspace
from nnstudio.render.widgets import button, clear, literal, tooltip
from nnstudio.sdk import Analysis


class AnalysisTabs(QTabWidget):
    def __init__(self, space: Workspace, page: str) -> None:
        super().__init__()
        self._space, self._page = space, page
        self._tabs: dict[type[Analysis], AnalysisTab] = {}
        self._groups: dict[str, list[AnalysisTab]] = {}
        self._listed: object = None
        self.currentChanged.connect(self._refresh_current)
        space.document.replaced.connect(self._forget)

    def show_run(self, first: dict[QWidget, str] | None = None, last: dict[QWidget, str] | None = None) -> None:
        """The page's own tabs, with their titles, go after the domain's and at the end."""
        project = self._space.document.project
        assert project and project.run
        if self._listed is not project.run:
            self._listed, before = project.run, self.currentWidget()
            study = RunStudy(project, project.run, new_context())
            found = [cls for cls in analyses_for(study) if cls.page == self._page]
            self._tabs |= {cls: AnalysisTab(self._space, cls) for cls in found if cls not in self._tabs}
            own, general = (
                {self._tabs[c]: c.title for c in found if (is_own(c, study) and c.leads) == d} for d in (True, False)
            )
            self.blockSignals(True)
            self.clear()
            for widget, title in (*own.items(), *(first or {}).items(), *general.items(), *(last or {}).items()):
                index = self.addTab(widget, literal(title))
                self.setTabToolTip(index, tooltip(widget.analysis.summary if isinstance(widget, AnalysisTab) else ""))
            self.setCurrentIndex(max(self.indexOf(before), 0))
            self._groups = {}
            for tab in (*own, *general):
                self._groups.setdefault(tab.analysis.group or tab.analysis.id, []).append(tab)
            for members in self._groups.values():
                self._show_member(before if before in members else members[0], members)
            self.blockSignals(False)
        self._refresh_current()

    def take(self, source: Path | str) -> bool:
        return isinstance(tab := self.currentWidget(), AnalysisTab) and tab.take(source)

    def _refresh_current(self) -> None:
        if isinstance(tab := self.currentWidget(), AnalysisTab):
            if not self.isTabVisible(self.currentIndex()):
                self._show_member(tab, self._groups[tab.analysis.group])
            tab.refresh()

    def _show_member(self, shown: Any, members: list[AnalysisTab]) -> None:
        """A group has one tab in the bar, that of the member last looked at, which has buttons for the others."""
        for tab in sorted(members, key=lambda tab: tab is not shown):
            self.setTabVisible(self.indexOf(tab), tab is shown)
        clear(shown.siblings)
        for tab in members if len(members) > 1 else ():
            self.setTabText(self.indexOf(tab), literal(tab.analysis.group if tab is shown else tab.analysis.title))
            choice = button(tab.analysis.title, partial(self.setCurrentWidget, tab), "quiet", tip=tab.analysis.summary)
            choice.setCheckable(tab is shown)
            choice.setChecked(True)
            choice.setAutoExclusive(True)
            shown.siblings.addWidget(choice)

    def _forget(self) -> None:
        self._listed = None
        for turn, tab in enumerate(self._tabs.values()):
            tab.forget(200 + 20 * turn)  # one by one, since to delete all their plots at once would be a pause
        with QSignalBlocker(self):  # or each tab, as it came to the front, would start to work out its views
            self.clear()
