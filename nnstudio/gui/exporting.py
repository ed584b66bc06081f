"""Saving a run in another program's format."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from nnstudio.core.analysing import export, exporters_for
from nnstudio.core.registry import registry
from nnstudio.core.run import RunRecord
from nnstudio.core.study import RunStudy
from nnstudio.gui.forms import ask_options
from nnstudio.gui.worker import Worker
from nnstudio.gui.workspace import Workspace
from nnstudio.render.dialogs import ask_save
from nnstudio.render.widgets import STRETCH, button, card, clear, column, label, row, scrolled
from nnstudio.sdk import Exporter
from nnstudio.sdk.text import tr

ABREAST = 3


def save_export(space: Workspace, id: str) -> None:
    space.take_in_typing()
    project, cls = space.document.project, registry().find(Exporter.kind, id)
    assert project and project.run
    run, name = project.run, tr("{name} ({format})", name=space.document.name, format=cls.title)
    options = ask_options(space.window, cls.title, cls.Options, {}) if cls.Options.model_fields else {}
    if options is not None and (path := ask_save(space.window, cls.title, name, {cls.title: [cls.suffix]})):
        space.saving.start(
            tr("Saving"),
            lambda ctx: export(RunStudy(project, run, ctx), id, path, options),
            lambda _: space.say(tr("Saved {path}", path=path)),
        )


class ExportTab(QWidget):
    """A card for each format. One that cannot take this run says why."""

    def __init__(self, space: Workspace) -> None:
        super().__init__()
        self._space, self._worker, self._cards = space, Worker(self, space.fail), QGridLayout()
        self._run: RunRecord | None = None
        self._cards.setSpacing(8)
        self.setLayout(column(scrolled(column(self._cards, STRETCH))))

    def show_run(self, run: RunRecord) -> None:
        if run is not self._run and (project := self._space.document.project):
            self._run = run
            clear(self._cards)
            self._worker.restart(lambda ctx: exporters_for(RunStudy(project, run, ctx)), self._show)

    def _show(self, exporters: dict[type[Exporter], str | None]) -> None:
        for place, (cls, refusal) in enumerate(exporters.items()):
            save = button(tr("Save…"), partial(save_export, self._space, cls.id), picture="save", tip=refusal or "")
            save.setAccessibleName(tr("Save as {format}", format=cls.title))
            save.setEnabled(not refusal)
            text = label(refusal or cls.summary, "muted", wrap=True)
            self._cards.addWidget(card(cls.title, text, STRETCH, row(save, STRETCH)), *divmod(place, ABREAST))
        for place in range(ABREAST):
            self._cards.setColumnStretch(place, 1)
