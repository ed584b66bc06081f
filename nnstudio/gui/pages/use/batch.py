"""Predicting many rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from pandas import DataFrame
from PySide6.QtWidgets import QFormLayout, QStackedWidget

from nnstudio.core.headings import headings
from nnstudio.core.names import MissingColumns, listed
from nnstudio.core.prediction import Prediction, choices_for
from nnstudio.core.run import RunRecord
from nnstudio.core.source import ReadChoices
from nnstudio.core.study import RunStudy
from nnstudio.core.summary import describe_source
from nnstudio.core.table import Table
from nnstudio.gui.banner import Banner, Button, Message
from nnstudio.gui.forms import Dialog
from nnstudio.gui.pages.start import drop_zone
from nnstudio.gui.preview import PreviewDialog
from nnstudio.gui.reading import offers, read_then, remarks
from nnstudio.gui.workspace import Workspace
from nnstudio.render.dialogs import ask_folder, ask_open, readable_filters
from nnstudio.render.elided import Elided
from nnstudio.render.table import FrameView
from nnstudio.render.widgets import STRETCH, Picker, box, button, clear, column, label, row, scrolled
from nnstudio.sdk import media_names
from nnstudio.sdk.text import Text, tr, translate

_INVITATIONS = {
    "pictures": (Text("Drop new pictures here"), Text("A picture, or a folder or zip of them, in any size.")),
    "recordings": (
        Text("Drop new recordings here"),
        Text("A WAV file, a table of samples, or a folder or zip of them."),
    ),
}


class Batch(QStackedWidget):
    def __init__(self, space: Workspace, paste: Callable[[], None]) -> None:
        super().__init__()
        self._space, self._paste = space, paste
        self._run: RunRecord | None = None
        self._options: object = None
        self._rows: Table | None = None
        self._source: Path | str = ""
        self._own: Table | None = None  # the open table, if the rows are its own
        self._mapping: dict[str, str] = {}
        self.predictions: DataFrame | None = None
        self._zone, self._line, self.notes = column(), Elided("muted"), Banner()
        self.table = FrameView(tr("Predictions"))
        self.save = button(tr("Save predictions…"), self._save, "primary", "save")
        self._folder = button(tr("A folder…"), self.choose_folder, "quiet", "open")
        tools = row(
            self._line,
            button("", self._preview, "quiet", "options", tr("Reading options")),
            button(tr("Another file…"), self.choose, "quiet", "open"),
            self._folder,
            button(tr("Copy"), lambda: self.table.copy(everything=True), "quiet", "copy"),
            self.save,
        )
        self.addWidget(box(self._zone))
        filled = column(tools, self.notes, self.table)
        filled.setStretchFactor(self.table, 1)
        self.addWidget(box(filled))
        space.document.replaced.connect(self._forget)

    def show_run(self, run: RunRecord) -> None:
        assert self._space.document.project
        options = self._space.document.project.analyses  # such as grades or a cut-off
        edited = self._own is not None and self._own is not self._space.document.table
        if (run, options) == (self._run, self._options) and not edited:
            return
        before, self._run, self._options = self._run, run, options
        self._mapping = {seen.name: self._mapping[seen.name] for seen in run.given if seen.name in self._mapping}
        clear(self._zone)
        needs = tr("It needs the columns {names}, in any order.", names=listed([seen.name for seen in run.given]))
        choose = button(tr("Open a file…"), self.choose, "primary", "open")
        own = button(
            tr("Use the open table"), self._use_own, "quiet", tip=tr("Add predictions to the rows on the Data page.")
        )
        own.setEnabled(self._space.document.table is not None)
        title, others = (
            tr("Drop a file of new rows here"),
            [button(tr("Paste rows"), self._paste, picture="paste"), own],
        )
        holds = run.reading.holds if run.reading.like else None
        if holds:
            title, needs = _INVITATIONS[holds]
            others = [button(tr("Open a folder…"), self.choose_folder), *others[holds == "pictures" :]]
        self._folder.setVisible(bool(holds))
        self._zone.addWidget(drop_zone(title, needs, choose, *others))
        if self._own:
            self._use_own()
        elif not (before and self._read_anew(before, run)):
            self._predict()

    def _read_anew(self, before: RunRecord, run: RunRecord) -> bool:
        """Rows are read for one run: its recordings' rate and length, and which columns are text."""
        old, new = (choices_for(each, ReadChoices(), self._mapping) for each in (before, run))
        if old == new or not (self._rows and (asked := self._rows.source.asked)):
            return False
        self._take(None)
        chosen = {name: value for name, value in asked if value != getattr(old, name)}
        self.read(self._source, ReadChoices(**chosen), self._mapping)
        return True

    def choose(self) -> None:
        if path := ask_open(self, tr("Choose the rows to predict"), readable_filters()):
            self.read(path)

    def choose_folder(self) -> None:
        if path := ask_folder(self, tr("Open a folder of pictures or recordings")):
            self.read(path)

    def read(
        self, source: Path | str, choices: ReadChoices | None = None, mapping: dict[str, str] | None = None
    ) -> None:
        assert self._run

        def done(rows: Table) -> None:
            self._source, self._mapping, self._own = source, mapping or {}, None
            self._take(rows)

        read_then(self._space, source, choices_for(self._run, choices or ReadChoices(), mapping or {}), done)

    def _use_own(self) -> None:
        if table := self._space.document.table:
            self._source = Path(table.source.path) if table.source.path else table.pasted
            self._mapping, self._own = {}, table
            self._take(replace(table, source=replace(table.source, notes=(), offers=())))

    def _take(self, rows: Table | None) -> None:
        self._rows = rows
        self._predict()

    def _predict(self) -> None:
        run, rows, mapping = self._run, self._rows, dict(self._mapping)
        self.predictions = None
        self.setCurrentIndex(0)

        def show(prediction: Prediction) -> None:
            if rows and (run, rows) == (self._run, self._rows):
                self._show(rows, prediction)

        if run and rows and (project := self._space.document.project):
            self._space.chores.start(
                tr("Predicting"), lambda ctx: RunStudy(project, run, ctx).prediction(rows, mapping), show, self._failed
            )

    def _show(self, rows: Table, prediction: Prediction) -> None:
        assert self._run
        self.table.source.titles = headings(self._run, prediction.added.columns)
        self.predictions = prediction.beside(rows.frame)
        self._line.setText(describe_source(rows))
        again = offers(rows.source, lambda choices: self.read(self._source, choices, self._mapping))
        self.notes.say(Message([*prediction.notes, *remarks(rows.source)], "info", again))
        self.table.source.marked = set(prediction.added.columns)
        self.table.source.chances = {name for name in self.table.source.marked if name.startswith("probability_")}
        self.table.show_frame(self.predictions)
        self.setCurrentIndex(1)
        # A recording or picture is best seen beside its class, which follows it closely.
        last = 0 if media_names(rows.frame) else self.predictions.shape[1] - 1
        self.table.scrollTo(self.table.source.index(0, last))

    def _failed(self, error: BaseException) -> None:
        buttons: list[Button] = [(tr("Reading options…"), self._preview)]
        if isinstance(error, MissingColumns) and len(error.spare) >= len(error.missing) and self._rows:
            buttons.insert(0, (tr("Match the columns…"), partial(self._ask_mapping, error, self._rows)))
        self._space.fail(error, *buttons)
        if len(buttons) > 1:
            buttons[0][1]()

    def _ask_mapping(self, error: MissingColumns, rows: Table) -> None:
        form = QFormLayout()
        pickers = {name: Picker(name, lambda _: check()) for name in error.missing}
        for name, picker in pickers.items():
            picker.offer([(None, tr("Choose a column")), *((spare, spare) for spare in error.spare)])
            form.addRow(label(name), picker)
        question = label(
            tr("The model needs columns that this file does not have. Which hold the same things?"), wrap=True
        )
        dialog = Dialog(self, tr("Match the columns"), tr("Predict"), question, scrolled(column(form, STRETCH)))

        def check() -> None:
            dialog.ok.setEnabled(len({picker.value() for picker in pickers.values()} - {None}) == len(pickers))

        check()
        if dialog.ask():
            # Read again, since a column that is now known to be text may have been taken for numbers.
            self.read(
                self._source,
                rows.source.asked,
                self._mapping | {name: picker.value() for name, picker in pickers.items()},
            )

    def _preview(self) -> None:
        if self._rows:
            choices = self._rows.source.asked or ReadChoices()
            dialog = PreviewDialog(self._space, self._source, choices, tr("Reading options"), tr("Predict"))
            if dialog.ask():
                self.read(self._source, dialog.choices)

    def _save(self) -> None:
        if self.predictions is not None and self._rows:
            self._space.save_table(
                self.predictions,
                tr("{name} predictions", name=Path(translate(self._rows.source.name)).stem),
                rows=self._rows,
            )

    def _forget(self) -> None:
        self._run = self._rows = self._own = self.predictions = None
        self.table.show_frame(DataFrame())
