"""Saving a run in another program's format."""

from functools import partial

from PySide6.QtCore import QEventLoop, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from nnstudio.core.analysing import export, exporters_for
from nnstudio.core.registry import registry
from nnstudio.core.run import RunRecord
from nnstudio.core.study import RunStudy
from nnstudio.gui.banner import Message
from nnstudio.gui.forms import ask_options
from nnstudio.gui.worker import Worker
from nnstudio.gui.workspace import Workspace
from nnstudio.render.widgets import STRETCH, button, card, clear, column, label, row, scrolled
from nnstudio.sdk import Context, Exporter, UserError
from nnstudio.sdk.text import tr, translate

ABREAST = 3
NO_INPUT = QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents


def save_export(space: Workspace, id: str) -> None:
    if not _run_stays(space):
        return
    project, cls = space.document.project, registry().find(Exporter.kind, id)
    assert project and project.run
    run, name = project.run, tr("{name} ({format})", name=space.document.name, format=cls.title)
    options = ask_options(space.window, cls.title, cls.Options, {}) if cls.Options.model_fields else {}
    if options is not None and (path := space.ask_output(cls.title, name, {cls.title: [cls.suffix]})):
        space.saving.start(
            tr("Saving"),
            lambda ctx: export(RunStudy(project, run, ctx), id, path, options),
            lambda _: space.say(tr("Saved {path}", path=path)),
        )


def save_report(space: Workspace) -> None:
    from nnstudio.core.report import Report, report_of
    from nnstudio.render.report import FORMATS, check_report_path, write_report

    if not _run_stays(space):
        return
    project, name = space.document.project, space.document.name
    assert project and project.run
    run, path = project.run, space.ask_output(tr("Save a report"), tr("{name} (report)", name=name), FORMATS)
    if path is None:
        return

    def gather(ctx: Context) -> Report:
        check_report_path(path)
        return report_of(RunStudy(project, run, ctx), name)

    def write(report: Report) -> None:
        try:
            write_report(report, path, partial(QApplication.processEvents, NO_INPUT))
        except UserError as error:
            space.fail(error)
            return
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
        space.said.emit(Message([tr("Saved {path}", path=path)], "info", [(tr("Open it"), show)]))

    space.saving.start(tr("Writing the report"), gather, write)


def _run_stays(space: Workspace) -> bool:
    """Waiting for what was typed also lets a file that was being read take the project's place."""
    run = space.document.run
    space.take_in_typing()
    return run is not None and space.document.run is run


class ExportTab(QWidget):
    """A card for each format. Those that cannot take this run share one, which says why."""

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
        about = label(
            tr("The data, the method and the results with their figures, as PDF, Word or HTML."), "muted", wrap=True
        )
        report = button(tr("Save a report…"), partial(save_report, self._space), "primary", "save")
        self._cards.addWidget(card(tr("Report"), about, STRETCH, row(report, STRETCH)), 0, 0)
        offered = [cls for cls, refusal in exporters.items() if not refusal]
        for place, cls in enumerate(offered, 1):
            save = button(tr("Save…"), partial(save_export, self._space, cls.id), picture="save")
            save.setAccessibleName(tr("Save as {format}", format=cls.title))
            text = label(cls.summary, "muted", wrap=True)
            self._cards.addWidget(card(cls.title, text, STRETCH, row(save, STRETCH)), *divmod(place, ABREAST))
        lines = []
        for refusal in dict.fromkeys(filter(None, exporters.values())):
            titles = ", ".join(translate(cls.title) for cls, why in exporters.items() if why == refusal)
            lines.append(column(label(titles, wrap=True), label(refusal, "muted", wrap=True), spacing=0))
        if lines:
            refused = card(tr("Not available for this model"), *lines)
            self._cards.addWidget(refused, len(offered) // ABREAST + 1, 0, 1, ABREAST)
        for place in range(ABREAST):
            self._cards.setColumnStretch(place, 1)
