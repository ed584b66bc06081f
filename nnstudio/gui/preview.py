"""A dialog that shows a file as it is read, beside the choices that change that."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nnstudio.core.source import ReadChoices
from nnstudio.core.summary import describe_source
from nnstudio.core.table import Table
from nnstudio.gui.banner import Banner, Message, failure
from nnstudio.gui.forms import Dialog, OptionsForm
from nnstudio.gui.reading import answers, choice_lists, offers, read_source, remarks
from nnstudio.gui.worker import Worker
from nnstudio.gui.workspace import Workspace
from nnstudio.render.elided import Elided
from nnstudio.render.table import FrameView
from nnstudio.render.widgets import STRETCH, column, row, scrolled
from nnstudio.sdk.text import tr


class PreviewDialog(Dialog):
    def __init__(
        self, space: Workspace, source: Path | str, choices: ReadChoices, title: str, action: str, *below: QWidget
    ) -> None:
        self._line, self.banner, self._rows, self.form = Elided("muted"), Banner(False), FrameView(title), OptionsForm()
        side = scrolled(column(self.form, STRETCH))
        side.setFixedWidth(340)
        super().__init__(
            space.window, title, action, self._line, self.banner, row(self._rows, side, spacing=16), *below
        )
        self.resize(min(960, space.window.width()), min(560, space.window.height()))
        self.table: Table | None = None
        self._source, self._worker = source, Worker(self, self._failed)
        self.form.changed.connect(lambda values: self.read(ReadChoices(**values)))
        self.finished.connect(self._worker.cancel)
        self.read(choices)

    def read(self, choices: ReadChoices) -> None:
        self.choices = choices
        self.ok.setEnabled(False)
        self._line.setText(tr("Reading…"))
        self.form.show_options(ReadChoices, dict(choices), choice_lists(self.table.source if self.table else None))
        self._worker.restart(partial(read_source, self._source, choices), self.show_table)

    def show_table(self, table: Table) -> None:
        self.table = table
        self.ok.setEnabled(True)
        self._line.setText(describe_source(table))
        self.banner.say(Message(remarks(table.source), "info", offers(table.source, self.read)))
        self.form.show_options(ReadChoices, dict(self.choices), choice_lists(table.source))
        self._rows.show_frame(table.frame)

    def _failed(self, error: BaseException) -> None:
        self._line.setText("")
        self.banner.say(failure(error, *answers(error, self.choices, self.read)))
