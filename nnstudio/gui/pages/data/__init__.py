"""Data: the table, how it was read, and what each column is for."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabWidget

from nnstudio.core.domain_roles import declared_roles
from nnstudio.core.leaks import in_brief
from nnstudio.core.problems import Problem, find_problems
from nnstudio.core.source import ReadChoices, Source
from nnstudio.core.summary import Summary, describe_source, summarise
from nnstudio.core.table import Table
from nnstudio.gui.banner import Banner, Message
from nnstudio.gui.forms import OptionsForm
from nnstudio.gui.pages.data.browser import Browser
from nnstudio.gui.pages.data.changes import Changes
from nnstudio.gui.pages.data.guesses import Guesses
from nnstudio.gui.pages.data.job_panel import JobPanel
from nnstudio.gui.pages.data.plots import Plots
from nnstudio.gui.pages.data.problem_list import ProblemList
from nnstudio.gui.pages.data.sheet import Sheet
from nnstudio.gui.pages.data.target_bar import TargetBar
from nnstudio.gui.pages.page import LEAST_TABS, Page, Step
from nnstudio.gui.reading import choice_lists, offers, remarks
from nnstudio.gui.worker import Worker
from nnstudio.render.elided import Elided
from nnstudio.render.widgets import STRETCH, box, button, column, label, row, scrolled, tooltip
from nnstudio.sdk import Context, UserError
from nnstudio.sdk.text import joined, tr

if TYPE_CHECKING:
    from nnstudio.gui.window import Window

WIDE = 1060  # enough for the tools' names beside a panel


class DataPage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window.space, "data")
        self._table: Table | None = None
        self._described: Source | None = None  # by the reading options, which are filled in only when they are shown
        self._worker = Worker(self, self.space.fail)
        self.changes = changes = Changes(self.space)
        self.sheet, self.plots, self.target = Sheet(changes), Plots(self.space), TargetBar(self.document)
        self.problems = ProblemList(changes, self._jump)
        self._line, self.notes, self.obstacle = Elided("muted"), Banner(), Banner(closable=False)
        self.reading = OptionsForm()
        self.reading.changed.connect(lambda values: changes.reread(ReadChoices(**values)))
        self._panel = box(
            column(scrolled(column(label(tr("Reading options"), "heading"), self.reading, STRETCH, margin=16))), "card"
        )
        self._panel.setFixedWidth(380)
        self._panel.hide()
        self.options = button(tr("Reading options"), self._show_panels, "quiet", "options")
        self.job, tip = JobPanel(changes), tr("The kind of job, its columns and its options.")
        self.roles = button(tr("Kind of job"), lambda: self._show_panels(reading=False), "quiet", "start", tip)
        for toggle in (self.options, self.roles):
            toggle.setCheckable(True)
        self.reload = button(tr("Reload"), changes.reload, "quiet", "reload")
        self.tabs = QTabWidget()
        self.browser = Browser(self.space)
        self.tabs.addTab(self.sheet, tr("Table"))
        self.tabs.addTab(self.browser, tr("Browse"))
        self.tabs.addTab(self.plots, tr("Plots"))
        self.tabs.addTab(self.problems, tr("Problems"))
        self._tools = {
            title: button(title, act, "quiet", picture, tip)
            for title, act, picture, tip in (
                (tr("Add a column"), changes.add_column, "formula", tr("Work out a new column from a formula.")),
                (
                    tr("Join a file"),
                    changes.join,
                    "join",
                    tr("Add the columns of another file, matched by date or key."),
                ),
                (tr("Add rows"), changes.append, "append", tr("Add the rows of another file below these.")),
            )
        }
        save = button("", self._save, "quiet", "save", tr("Save this table as a file"))
        tools = row(*self._tools.values(), save, spacing=0)
        tools.setContentsMargins(0, 0, 0, 8)
        self.tabs.setCornerWidget(box(tools))
        top = row(self._line, self.roles, self.options, self.reload, spacing=0)
        self.guesses = Guesses(self.space)
        self.tabs.setMinimumHeight(LEAST_TABS)
        left = column(self.notes, self.guesses, self.target, self.obstacle, self.tabs)
        left.setStretchFactor(self.tabs, 1)
        self.set_content(column(top, row(left, self._panel, self.job)))
        self.document.replaced.connect(self._begin)
        self._begin()

    def lacking(self) -> tuple[str, Step | None] | None:
        return self.lacking_table()

    def show_project(self) -> None:
        table = self.document.table
        assert table
        if self.document.recipe.has_goal:
            ready = not (self.space.outlook and self.space.outlook.obstacle)
            self.hint, self.next = tr("Ready to train.") if ready else "", ("model", tr("Choose a model"))
        else:
            self.hint = tr("Click the column that you want to predict.")
        if table is not self._table:
            self._show_table(table)
        self.browser.refresh()
        self.guesses.refresh()
        self._show_outlook()

    def take(self, source: Path | str) -> bool:
        if isinstance(source, Path) or self.document.table is None:
            return False
        if self.sheet.isVisible() and self.sheet.selectionModel().hasSelection():
            try:
                self.sheet.paste(source)
            except UserError as error:
                self.space.fail(error)
        else:
            self.space.say(tr("Select the cell to paste into. To make the rows a new table, paste on the Start page."))
        return True

    def show_row(self, row: int) -> None:
        if self.document.table and 0 <= row < len(self.document.table.frame):
            self.tabs.setCurrentWidget(self.sheet)
            self.sheet.jump(None, np.array([row]), 0)

    def _begin(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.roles.setChecked(bool(self.document.project and declared_roles(self.document.recipe)))
        self._show_panels(reading=not self.roles.isChecked())

    def _show_panels(self, reading: bool = True) -> None:
        """There is room for one: that which was asked for last."""
        if self.options.isChecked() and self.roles.isChecked():
            (self.roles if reading else self.options).setChecked(False)
        self._panel.setVisible(self.options.isEnabled() and self.options.isChecked())
        if self.options.isChecked() and self._table and (source := self._table.source) is not self._described:
            self._described = source
            self.reading.show_options(ReadChoices, dict(source.asked or {}), choice_lists(source))
        self.job.setVisible(self.roles.isChecked())
        self._fit_tools()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_tools()

    def _fit_tools(self) -> None:
        crowded = self.width() < WIDE and (self.options.isChecked() or self.roles.isChecked())
        for title, tool in self._tools.items():
            tool.setText("" if crowded else title)

    def _show_table(self, table: Table) -> None:
        source = table.source
        if self._table is None or source is not self._table.source:
            self.notes.say(Message(remarks(source), "info", offers(source, self.changes.reread)))
        self._table = table
        self._line.setText(describe_source(table))
        no_file = tr("This table did not come from a file.")
        self.reload.setEnabled(bool(source.path))
        self.reload.setToolTip(
            tooltip(tr("Read the file again, and redo your changes on it.") if source.path else no_file)
        )
        self.options.setEnabled(bool(source.path or table.pasted))
        self.options.setToolTip(
            tooltip(tr("Sheet, header row, encoding and more.") if self.options.isEnabled() else no_file)
        )
        self._show_panels()
        self.sheet.show_table(table)
        self.plots.show_table(table)
        self.tabs.setTabVisible(self.tabs.indexOf(self.browser), bool(table.media))

        def work(ctx: Context) -> tuple[dict[str, Summary], list[Problem]]:
            return summarise(table.frame, ctx), find_problems(table, ctx)

        self._worker.restart(work, self._show_findings)

    def _show_findings(self, findings: tuple[dict[str, Summary], list[Problem]]) -> None:
        self.sheet.header.show_summaries(findings[0])
        self.plots.show_summaries(findings[0])
        self.problems.found = findings[1]
        self._show_outlook()

    def _show_outlook(self) -> None:
        if self.document.table is None:
            return
        outlook = self.space.outlook
        self.target.refresh(outlook)
        self.job.refresh(outlook)
        self.sheet.show_roles(outlook.roles if outlook else {}, self.document.recipe.targets)
        leaks = outlook.leaks if outlook else {}
        if outlook and outlook.obstacle and self.job.unfilled:
            roles = joined(role.title for role in self.job.unfilled)
            self.obstacle.say(Message([tr("Under “Kind of job”, choose a column for: {roles}.", roles=roles)]))
        elif outlook and outlook.obstacle:
            self.obstacle.say(Message([outlook.obstacle], "error"))
        else:
            self.obstacle.say(Message([*(outlook.warnings if outlook else ()), *in_brief(leaks)], "warning"))
        count = self.problems.show_problems(leaks)
        title = tr("Problems ({count})", count=count) if count else tr("Problems")
        self.tabs.setTabText(self.tabs.indexOf(self.problems), title)

    def _jump(self, problem: Problem, index: int) -> None:
        self.tabs.setCurrentWidget(self.sheet)
        self.sheet.jump(problem.column, problem.rows, index)

    def _save(self) -> None:
        if self._table:
            self.space.save_table(self._table.frame, tr("{name} (as read)", name=self.document.name), whole=True)


make_page = DataPage
