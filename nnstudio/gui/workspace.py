"""What the pages share: the document, the workers, and a way to speak to the user."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from nnstudio.core.atomic import check_output
from nnstudio.core.folders import home
from nnstudio.gui.banner import Button, Message, failure
from nnstudio.gui.document import Document
from nnstudio.gui.fields import finish_typing
from nnstudio.gui.forms import ask_options
from nnstudio.gui.worker import Worker
from nnstudio.render.dialogs import Filters, ask_save, table_filters
from nnstudio.sdk import Context, UserError, names_of
from nnstudio.sdk.text import tr, translate

if TYPE_CHECKING:
    from pandas import DataFrame

    from nnstudio.core.outlook import Outlook
    from nnstudio.core.table import Table


class Workspace(QObject):
    said = Signal(object)  # a Message, or None to take the last one away
    page_wanted = Signal(str)
    page_expected = Signal(str)  # it will be wanted when the next chore ends
    page_left = Signal()  # another is about to be wanted, so this one need not be filled in
    row_wanted = Signal(int)  # of the table, to be shown on the Data page
    outlook_changed = Signal()
    trained = Signal(int)  # how many runs

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.settings = QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)
        self.document = Document()
        self.training = Worker(self, self.fail)
        self.chores = Worker(self, self.fail, patient=True)  # reading, editing, predicting and exporting
        self.saving = Worker(self, self.fail)
        self.outlook: Outlook | None = None  # may lag a moment behind the document
        self._looking = Worker(self, self.fail)
        self._looked_at: object = None
        self.document.replaced.connect(self._forget)
        self.document.changed.connect(self._look_ahead)

    @property
    def obstacle(self) -> str:
        """Why training with the present settings would fail, if that is known already."""
        return translate(self.outlook.obstacle) if self.outlook and not self._looking.job else ""

    def say(self, *lines: str) -> None:
        self.said.emit(Message(lines))

    def fail(self, error: BaseException, *buttons: Button) -> None:
        self.said.emit(failure(error, *buttons))

    def take_in_typing(self) -> None:
        """Make a value that is still being typed count, as leaving its field would."""
        if isinstance(focused := QApplication.focusWidget(), QLineEdit):
            focused.clearFocus()
        finish_typing(self.window)
        self.chores.finish()

    def go(self, page: str) -> None:
        self.page_wanted.emit(page)

    def ask_output(self, title: str, name: str, filters: Filters, rows: Table | None = None) -> Path | None:
        """Any file but those that the project, or these other `rows`, came from: they may hold other sheets too."""
        path, project = ask_save(self.window, title, name, filters), self.document.project
        files = [*(project.files if project else []), rows.source.path if rows else None]
        try:
            if path:
                check_output(path, *map(Path, filter(None, files)))
        except UserError as error:
            self.fail(error)
            return None
        return path

    def save_table(self, frame: DataFrame, name: str, whole: bool = False, rows: Table | None = None) -> None:
        """With `whole`, recordings and pictures are written out, and not just named. It was made from `rows`."""
        from nnstudio.core.reading.media.saving import write_data
        from nnstudio.core.writing import write_table, writer_for

        zipped = {tr("Pictures in a zip"): [".zip"]} if whole and names_of(frame, "picture") else {}
        path = self.ask_output(tr("Save as a table"), name, {**zipped, **table_filters()}, rows)
        if path is None:
            return
        try:
            writer = None if zipped and path.suffix.lower() == ".zip" else writer_for(path)
        except UserError as error:
            self.fail(error)
            return
        write = write_data if whole else write_table
        asked = writer and writer.Options.model_fields
        options = ask_options(self.window, writer.title, writer.Options, {}) if writer and asked else {}
        if options is not None:
            saved = tr("Saved {count} rows in {path}", count=len(frame), path=path)
            self.saving.start(tr("Saving"), lambda ctx: write(frame, path, ctx, options), lambda _: self.say(saved))

    def _forget(self) -> None:
        self.outlook = None
        self.said.emit(None)
        for worker in (self.training, self.chores, self._looking):
            worker.cancel()

    def _look_ahead(self) -> None:
        table = self.document.table
        recipe = self.document.recipe if table else None
        if (table, recipe) == self._looked_at and (self.outlook or self._looking.job):
            return
        self._looked_at = table, recipe
        if table is None or recipe is None:
            return

        def work(ctx: Context) -> Outlook:
            from nnstudio.core.outlook import look_ahead

            return look_ahead(table, recipe, ctx)

        self._looking.restart(work, self._show_outlook)

    def _show_outlook(self, outlook: Outlook) -> None:
        self.outlook = outlook
        self.outlook_changed.emit()
