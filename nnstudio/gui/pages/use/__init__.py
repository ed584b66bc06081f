"""Use: predict rows or one typed case, forecast, try things out, and export."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from nnstudio.core.folders import is_project
from nnstudio.core.verdict import purpose
from nnstudio.gui.analysis_tabs import AnalysisTabs
from nnstudio.gui.exporting import ExportTab
from nnstudio.gui.pages.page import Page, Step
from nnstudio.gui.pages.use.batch import Batch
from nnstudio.gui.pages.use.one_case import OneCase
from nnstudio.render.widgets import column
from nnstudio.sdk.media import MEDIA
from nnstudio.sdk.text import tr

if TYPE_CHECKING:
    from nnstudio.gui.window import Window


class UsePage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window.space, "use")
        self.batch, self.one_case = Batch(self.space, window.paste), OneCase(self.space)
        self.exports, self.tabs = ExportTab(self.space), AnalysisTabs(self.space, "use")
        self.tabs.currentChanged.connect(self._show_own)
        self.set_content(column(self.tabs))

    def lacking(self) -> tuple[str, Step | None] | None:
        return self.lacking_run()

    def show_project(self) -> None:
        run = self.document.run
        assert run
        self.hint = purpose(run)
        rows: dict[QWidget, str] = {self.batch: tr("Many rows"), self.one_case: tr("One case")}
        if any(seen.kind in MEDIA for seen in run.given):
            del rows[self.one_case]  # nobody can type one
        self.tabs.show_run({} if run.timeline else rows, {self.exports: tr("Export")})
        self._show_own()

    def take(self, source: Path | str) -> bool:
        if self.document.run is None or (isinstance(source, Path) and is_project(source)):
            return False
        if self.tabs.take(source):
            return True
        if self.document.run.timeline:
            self.space.say(tr("To load future drivers or new actuals, use the buttons on the Forecast tab."))
        else:
            self.tabs.setCurrentWidget(self.batch)
            self.batch.read(source)
        return True

    def _show_own(self) -> None:
        if isinstance(tab := self.tabs.currentWidget(), Batch | OneCase | ExportTab) and self.document.run:
            tab.show_run(self.document.run)


make_page = UsePage
