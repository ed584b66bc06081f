"""Starting, stopping and cancelling a run."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from nnstudio.gui import warm_up
from nnstudio.gui.files import Files
from nnstudio.gui.forms import OptionsForm
from nnstudio.sdk import Cancelled, Context, Text, UserError
from nnstudio.sdk.text import tr

if TYPE_CHECKING:
    from nnstudio.core.project import Project
    from nnstudio.core.recipe import Recipe
    from nnstudio.core.run import RunRecord
    from nnstudio.core.table import Table

    Outcome = tuple[list[RunRecord], list[str]]  # and why any model was left out


class Training(QObject):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._files, self._space, self._document = files, files.space, files.document

    def obstacle(self) -> str:
        """Why Train is disabled, if it is."""
        if self._document.project is None:
            return tr("Open a table first.")
        if self._document.table is None:
            return tr("This copy holds no data to train on.")
        if not self._document.recipe.has_goal:
            return tr("First click the column to predict, on the Data page.")
        return tr("Training is under way.") if self._space.training.job else self._space.obstacle

    def start(self) -> None:
        def work(table: Table, recipe: Recipe, ctx: Context) -> Outcome:
            from nnstudio.core.engine import train

            return [train(table, recipe, ctx)], []

        self._begin(work)

    def compare_all(self) -> None:
        def work(table: Table, recipe: Recipe, ctx: Context) -> Outcome:
            from nnstudio.core.compare_all import compare_all

            return compare_all(table, recipe, ctx)

        self._begin(work)

    def compare_presets(self) -> None:
        def work(table: Table, recipe: Recipe, ctx: Context) -> Outcome:
            from nnstudio.core.compare_all import compare_presets

            return compare_presets(table, recipe, ctx)

        self._begin(work)

    def _begin(self, work: Callable[[Table, Recipe, Context], Outcome]) -> None:
        self._space.take_in_typing()
        if self.obstacle():
            return
        if any(form.invalid and form.isVisible() for form in self._space.window.findChildren(OptionsForm)):
            self._space.fail(UserError(Text("Correct the option that is marked in red, then train.")))
            return
        table, recipe = self._document.table, self._document.recipe
        assert table

        def job(ctx: Context) -> Outcome:
            warm_up.ready_tabs()
            return work(table, recipe, ctx)

        self._space.said.emit(None)
        self._space.training.start(tr("Training"), job, self._done, self._failed)
        self._space.go("training")

    def stop(self) -> None:
        if job := self._space.training.job:
            job.control.stop = True

    def cancel(self) -> None:
        self._space.training.cancel()
        self._space.say(tr("Training was cancelled, and nothing of it was kept."))

    def try_example(self, domain: str) -> None:
        def work(ctx: Context) -> Project:
            from nnstudio.core.examples import example_project

            return example_project(domain)[0]

        def done(project: Project) -> None:
            if self._files.may_close():
                self._document.open(project)
                self.start()

        self._space.page_expected.emit("training")
        self._space.chores.start(tr("Opening"), work, done)

    def _done(self, outcome: Outcome) -> None:
        assert self._document.project
        runs, notes = outcome
        self._document.change(Text("training"), self._document.project.with_runs(runs))
        self._space.trained.emit(len(runs))
        self._space.say(*notes)

    def _failed(self, error: BaseException) -> None:
        if isinstance(error, Cancelled):
            self._space.say(tr("Training was stopped before anything had been learned, so there is no new run."))
        else:
            self._space.fail(error)
