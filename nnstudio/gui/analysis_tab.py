"""One analysis in the window. It works out its views when it is looked at, off the GUI thread."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QHideEvent
from PySide6.QtWidgets import QApplication, QWidget

from nnstudio.core.analysing import check_unmoved, respond, views_of
from nnstudio.core.prediction import choices_for
from nnstudio.core.project import Project
from nnstudio.core.registry import blame, registry
from nnstudio.core.source import ReadChoices
from nnstudio.core.study import RunStudy
from nnstudio.core.table import Table
from nnstudio.gui.banner import Banner, failure
from nnstudio.gui.controls import Controls
from nnstudio.gui.exporting import save_export
from nnstudio.gui.forms import ask_text
from nnstudio.gui.reading import read_then
from nnstudio.gui.worker import Worker
from nnstudio.gui.workspace import Workspace
from nnstudio.render.board import Board
from nnstudio.render.dialogs import ask_open, readable_filters
from nnstudio.render.elided import TwoLines
from nnstudio.render.grid import GridView
from nnstudio.render.widgets import column, row, scrolled
from nnstudio.sdk import Analysis, Button, Context, Entry, Event, Grid, Slot, Text, UserError, View
from nnstudio.sdk.text import tr

SHARED = ("target", "series")
# The options, their choices, what the unset ones come to, and the views.
Outcome = tuple[dict[str, Any], Any, dict[str, float], list[View] | UserError]


class AnalysisTab(QWidget):
    def __init__(self, space: Workspace, analysis: type[Analysis]) -> None:
        super().__init__()
        self._space, self._document, self.analysis = space, space.document, analysis
        self._begun: Project | None = None
        self._shown: Project | None = None
        self.views: list[View] = []
        self._worker, self.banner, self.board = (
            Worker(self, self._failed),
            Banner(closable=False),
            Board([], space.save_table),
        )
        self.controls, self._summary = Controls(analysis, self._load), TwoLines("muted")
        self._summary.setText(analysis.summary)
        self.controls.changed.connect(self._change)
        self.board.pressed.connect(self._press)
        self.board.turned.connect(self._change)
        self.board.typed.connect(self._type)
        self.board.row_wanted.connect(space.row_wanted)
        self._worker.ticked.connect(self._show_progress)
        self.siblings = row(spacing=0)  # the other analyses of its group

    def _lay_out(self) -> None:
        """Only when it is first looked at: a run has some twenty tabs, and styling them all would be a pause."""
        content = column(row(self.siblings, self._summary), self.controls, self.banner, self.board)
        content.setStretchFactor(self.board, 1)
        self.setLayout(column(scrolled(content)))

    def refresh(self) -> None:
        """While a slider is dragged, each calculation ends before the next begins, so that something always shows."""
        if self.layout() is None:
            self._lay_out()
        project, begun = self._document.project, self._begun
        if project is None or project.run is None or project is begun:
            return
        run, id, same_run = project.run, self.analysis.id, begun is not None and begun.run is project.run
        if same_run and self._worker.job and self._worker.young:
            return
        if not same_run:
            self.board.show_views([])
        self._begun = project

        def work(ctx: Context) -> Outcome:
            study = RunStudy(project, run, ctx)
            analysis, lists, automatic = study.analysis(id), {}, {}
            try:
                with blame(analysis):
                    lists, automatic = analysis.choices(study), analysis.automatic(study)
                return analysis.options.model_dump(mode="json"), lists, automatic, views_of(study, id)
            except UserError as error:
                return analysis.options.model_dump(mode="json"), lists, automatic, error

        self._worker.restart(work, partial(self._show, project))

    def forget(self, milliseconds: int) -> None:
        """Or it would keep the table and runs of a closed project. Its plots go after that delay."""
        self._worker.cancel()
        self._begun, self._shown, self.views = None, None, []
        QTimer.singleShot(milliseconds, self, lambda: None if self._begun else self.board.show_views([]))

    def hideEvent(self, event: QHideEvent) -> None:
        if self._worker.job and not event.spontaneous():  # slow work must not hold up the tab that is wanted now
            self._worker.cancel()
            self._begun = None

    def take(self, source: Path | str) -> bool:
        """Pasted cells go into the grid that has the focus; other rows, and files, into the first slot."""
        grid = QApplication.focusWidget()
        if isinstance(source, str) and isinstance(grid, GridView) and grid.cells.grid.id:
            try:
                grid.paste(source)
            except UserError as error:
                self._space.fail(error)
            return True
        if self.analysis.slots:
            self._read(self.analysis.slots[0], source)
        return bool(self.analysis.slots)

    def _show(self, project: Project, outcome: Outcome) -> None:
        values, lists, automatic, views = outcome
        self._summary.setText(self.analysis.summary)
        if project is self._document.project:
            self.controls.show_options(values, lists, project.attached)
            self.controls.show_automatic(automatic)
        self._shown, self.views = project, [] if isinstance(views, UserError) else views
        self.banner.say(failure(views) if isinstance(views, UserError) else None)
        self.board.show_views(self.views)
        self.refresh()

    def _show_progress(self) -> None:
        if self._worker.job and not self._worker.young:
            self._summary.setText(tr("Working it out…"))

    def _failed(self, error: BaseException) -> None:
        self.banner.say(failure(error))

    def _change(self, name: str, value: Any) -> None:
        if project := self._document.project:
            # An instrument or series stays chosen from tab to tab.
            others = registry().of_kind(Analysis.kind) if name in SHARED and isinstance(value, str) else []
            for cls in (self.analysis, *(cls for cls in others if name in cls.Options.model_fields)):
                project = project.with_options(cls.id, {name: value})
            self._document.change(Text("changing a view"), project, sequel=(self.analysis.id, name))

    def _press(self, pressed: Button) -> None:
        if pressed.export:
            save_export(self._space, pressed.id)
            return
        grid = self.board.grid(pressed.grid) if pressed.grid else None
        if grid and not grid.chosen():
            self._space.fail(UserError(Text("First select the cells in “{title}”.", title=grid.cells.grid.title)))
        else:
            self._send(
                pressed.id, grid.chosen() if grid else [], pressed.title, pressed.ask, grid.cells.grid if grid else None
            )

    def _type(self, grid: Grid, entries: list[Entry]) -> None:
        self._send(grid.id, entries, grid.title, grid.ask if any(e.text.strip() for e in entries) else "", grid)

    def _send(self, id: str, cells: list[Entry], title: str, question: str, grid: Grid | None) -> None:
        shown = self._shown
        answer = ask_text(self, title, question) if question else ""
        if answer is None:
            return

        def work(ctx: Context) -> tuple[Project, str]:
            project = self._document.project  # as it is when its turn comes, after any cell that was typed before
            assert project and project.run
            if grid and project is not shown:
                check_unmoved(grid, views_of(RunStudy(project, project.run, ctx), self.analysis.id))
            return respond(RunStudy(project, project.run, ctx), self.analysis.id, Event(id, tuple(cells), answer))

        def done(outcome: tuple[Project, str]) -> None:
            after, message = outcome
            if now := self._document.project:
                changed = replace(now, analyses=after.analyses, attached=after.attached, recipe=after.recipe)
                self._document.change(Text("changing “{title}”", title=self.analysis.title), changed)
                self._space.say(*filter(None, [message]))

        self._space.chores.start(tr("Working it out…"), work, done)

    def _load(self, slot: Slot, how: str) -> None:
        if how == "clear":
            self._attach(slot, None)
        elif how == "paste":
            self._read(slot, QGuiApplication.clipboard().text())
        elif path := ask_open(self, tr("Choose the file for “{title}”", title=slot.title), readable_filters()):
            self._read(slot, path)

    def _read(self, slot: Slot, source: Path | str) -> None:
        if run := self._document.run:
            read_then(self._space, source, choices_for(run, ReadChoices(), {}), partial(self._take_in, slot))

    def _take_in(self, slot: Slot, table: Table) -> None:
        def work(ctx: Context) -> Table:
            project = self._document.project
            return (
                RunStudy(project, project.run, ctx).after_earlier_rows(slot, table)
                if project and project.run
                else table
            )

        self._space.chores.start(tr("Reading…"), work, partial(self._attach, slot))

    def _attach(self, slot: Slot, table: Table | None) -> None:
        if project := self._document.project:
            self._document.change(Text("changing “{title}”", title=slot.title), project.with_attached(slot.id, table))
            self._space.say(*(table.source.notes if table else ()))
