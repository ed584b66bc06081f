"""Opening and saving projects, without ever losing work."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTime, Signal
from PySide6.QtWidgets import QMessageBox

from nnstudio.core.atomic import stamp
from nnstudio.core.folders import PROJECT_SUFFIX, is_project
from nnstudio.core.registry import blame, registry
from nnstudio.core.source import ReadChoices
from nnstudio.gui import warm_up
from nnstudio.gui.reading import read_then
from nnstudio.gui.workspace import Workspace
from nnstudio.render.dialogs import Place, ask_folder, ask_open, ask_save, readable_filters
from nnstudio.sdk import Context, Text, UserError
from nnstudio.sdk.options import DomainChoice
from nnstudio.sdk.text import tr, translate

if TYPE_CHECKING:
    from pandas import DataFrame

    from nnstudio.core.project import Project
    from nnstudio.core.table import Table

MOST_RECENT = 8
Answer = QMessageBox.StandardButton


class Files(QObject):
    recent_changed = Signal()

    def __init__(self, space: Workspace) -> None:
        super().__init__(space)
        self.space, self.document = space, space.document
        self.saved_at = ""
        self.document.replaced.connect(self._forget)
        Place.folder = Path(str(space.settings.value("folder", Path.home())))

    def recent(self) -> list[Path]:
        return [Path(path) for path in str(self.space.settings.value("recent", "")).split("\n") if path]

    def choose(self, domain: str | None = None) -> None:
        if path := ask_open(self.space.window, tr("Open a table or project"), readable_filters(projects=True)):
            self.open(path, domain)

    def choose_folder(self, domain: str | None = None) -> None:
        if path := ask_folder(self.space.window, tr("Open a folder of pictures or recordings")):
            self.open(path, domain)

    def open(self, source: Path | str, domain: str | None = None) -> None:
        """A project, a file, a folder or pasted text. Only once it is read is the user asked to give up the last."""
        if isinstance(source, Path) and is_project(source):
            self.open_project(source.absolute())
        else:
            self.space.page_expected.emit("data")
            read_then(self.space, source, ReadChoices(), lambda table: self._start(table, domain), domain, first=True)

    def open_project(self, path: Path) -> None:
        def work(ctx: Context) -> tuple[str, Project]:
            from nnstudio.core.project_file import open_project

            warm_up.ready_tabs()
            return stamp(path), open_project(path)

        def done(outcome: tuple[str, Project]) -> None:
            version, project = outcome
            if not self.may_close():
                return
            if stamp(path) != version:  # the work that was just saved went into this very file
                self.open_project(path)
                return
            self.show(project, path, version=version)
            self._remember(path)

        self.space.page_expected.emit("results")
        self.space.chores.start(tr("Opening"), work, done)

    def show(self, project: Project, path: Path | None, unsaved: bool = False, version: str = "") -> None:
        self.space.page_left.emit()
        self.document.open(project, path, unsaved, version)
        self.space.go("results" if project.runs else "data")
        choices = [
            choice
            for run in project.runs
            for choice in filter(None, (run.recipe.domain, run.recipe.model, *run.recipe.steps))
        ]
        if missing := sorted({choice.id for choice in choices if not registry().has(choice)}):
            message = tr(
                "This project uses plugins that are not installed: {names}. Their results are shown and will be kept, "
                "but those runs cannot predict.",
                names=", ".join(missing),
            )
            self.space.say(message)

    def close(self) -> None:
        if self.may_close():
            self.document.open(None)
            self.space.go("start")

    def may_close(self) -> bool:
        self.space.take_in_typing()
        self.space.saving.finish()
        if not (self.document.unsaved or self.space.training.job or self._overwritten()):
            return True
        question = tr("Save your changes to “{name}”?", name=self.document.name)
        if self._overwritten():
            question = tr("“{name}” was replaced or removed since you saved it. Save again?", name=self.document.name)
        if self.space.training.job:
            question = tr("Training will be cancelled. Save your other changes to “{name}”?", name=self.document.name)
        answer = self._ask(question, Answer.Save | Answer.Discard | Answer.Cancel)
        if answer == Answer.Save:
            self.save()
            self.space.saving.finish()
        return answer == Answer.Discard or (
            answer == Answer.Save and not (self.document.unsaved or self._overwritten())
        )

    def save(self) -> None:
        self.space.take_in_typing()
        self.space.saving.finish()
        if self.document.path:
            self._write(self.document.path)
        else:
            self.save_as()

    def save_as(self) -> None:
        self.space.take_in_typing()
        self.space.saving.finish()
        if path := self._ask_path(tr("Save the project"), self.document.name):
            self._write(path)

    def save_without_data(self) -> None:
        from nnstudio.core.project_file import save_project

        assert self.document.project
        try:
            copy = self.document.project.without_data()
        except UserError as error:
            self.space.fail(error)
            return
        path = self._ask_path(tr("Save a copy without data"), tr("{name} (model only)", name=self.document.name))
        if path and self.document.path and path.resolve() == self.document.path.resolve():
            self.space.fail(UserError(Text("That would take the data out of the open project. Choose another name.")))
        elif path:
            said = [tr("Saved the models, with no rows of data, in {path}", path=path)]
            if left := len(self.document.project.runs) - len(copy.runs):
                said.append(tr("Runs that were left out because their models hold training rows: {count}.", count=left))
            self.space.saving.start(tr("Saving"), lambda ctx: save_project(copy, path), lambda _: self.space.say(*said))

    def save_blank_sheet(self, domain: str) -> None:
        def work(ctx: Context) -> DataFrame:
            plugin = registry().create(DomainChoice(id=domain))
            with blame(plugin):
                return plugin.blank_sheet().rename(columns=translate)

        name = tr("{title} (blank)", title=registry().find("domain", domain).title)
        self.space.chores.start(tr("Opening"), work, lambda frame: self.space.save_table(frame, name))

    def _start(self, table: Table, domain: str | None) -> None:
        from nnstudio.core.domain_roles import with_found_roles
        from nnstudio.core.project import Project
        from nnstudio.core.reading.starting import default_domain
        from nnstudio.core.settings import start_recipe

        if self.may_close():
            recipe = start_recipe(domain or default_domain(table))
            self.show(Project(table, with_found_roles(recipe, table.frame)), None)

    def _write(self, path: Path) -> None:
        from nnstudio.core.project_file import save_project

        found, own = stamp(path), self.document.path and path.resolve() == self.document.path.resolve()
        if own and found not in ("", self.document.stamp):
            question = tr("“{name}” was changed by another window or program. Replace it?", name=path.name)
            if self._ask(question, Answer.Yes | Answer.No) != Answer.Yes:
                self.save_as()
                return
        project = self.document.project
        assert project

        def done(version: str) -> None:
            self.saved_at = QTime.currentTime().toString("HH:mm")
            self.document.mark_saved(project, path, version)
            self._remember(path)

        self.space.saving.start(tr("Saving"), lambda ctx: save_project(project, path, found), done)

    def _overwritten(self) -> bool:
        """Whether what this window saved is no longer in its file."""
        return bool(self.saved_at and self.document.path and stamp(self.document.path) != self.document.stamp)

    def _ask_path(self, title: str, name: str) -> Path | None:
        return ask_save(self.space.window, title, name, {tr("NN Studio project"): [PROJECT_SUFFIX]})

    def _ask(self, question: str, answers: QMessageBox.StandardButton) -> int:
        box = QMessageBox(QMessageBox.Icon.NoIcon, "NN Studio", question, answers, self.space.window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        answer = box.exec()
        box.deleteLater()
        return answer

    def _remember(self, path: Path) -> None:
        paths = [path, *(each for each in self.recent() if each != path)][:MOST_RECENT]
        self.space.settings.setValue("recent", "\n".join(map(str, paths)))
        self.recent_changed.emit()

    def _forget(self) -> None:
        self.saved_at = ""
