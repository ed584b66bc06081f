"""The dialogs for a formula column and for a join."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from nnstudio.core.editing import AddColumn
from nnstudio.core.editing.combining import likely_key
from nnstudio.core.editing.formula_syntax import quoted
from nnstudio.core.editing.formula_values import FUNCTIONS
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices
from nnstudio.core.table import Table
from nnstudio.gui.forms import Dialog
from nnstudio.gui.preview import PreviewDialog
from nnstudio.gui.workspace import Workspace
from nnstudio.render.table_model import FrameModel
from nnstudio.render.widgets import STRETCH, Picker, box, label, line_edit, restyle, row, tooltip
from nnstudio.sdk import UserError, fresh_name
from nnstudio.sdk.text import tr, translate

PREVIEW_ROWS = 5


class FormulaDialog(Dialog):
    def __init__(self, parent: QWidget, table: Table) -> None:
        self._sample = replace(table, frame=table.frame.head(PREVIEW_ROWS))
        self.name = line_edit(tr("Name"))
        self.name.setText(fresh_name(tr("New column"), table.frame.columns))
        self.formula = line_edit(tr("Formula"), tr("Such as [Loan] / [Value], or IF([Age] > 60, 1, 0)"))
        self._columns, self._functions = (
            Picker(tr("Insert a column"), self._insert),
            Picker(tr("Insert a function"), self._insert),
        )
        self._columns.offer([("", tr("Insert a column")), *((quoted(name), name) for name in table.frame.columns)])
        self._functions.offer([("", tr("Insert a function")), *((f"{name}(", name) for name in FUNCTIONS)])
        self.outcome = label(wrap=True)
        self.outcome.setMinimumHeight(3 * self.outcome.fontMetrics().height())
        form = QFormLayout(horizontalSpacing=16)
        form.addRow(tr("Name"), self.name)
        form.addRow(tr("Formula"), self.formula)
        form.addRow("", row(self._columns, self._functions))
        super().__init__(parent, tr("Add a column"), tr("Add"), form, self.outcome)
        self.setMinimumWidth(560)
        for line in (self.name, self.formula):
            line.textChanged.connect(self._try)
        self.formula.setFocus()
        self._try()

    def edit(self) -> AddColumn:
        return AddColumn(name=self.name.text().strip(), formula=self.formula.text())

    def _insert(self, text: str) -> None:
        self._columns.choose("")
        self._functions.choose("")
        self.formula.insert(text)
        self.formula.setFocus()

    def _try(self) -> None:
        text, works = tr("The column stays up to date, and is worked out for new rows when you predict."), False
        if self.formula.text().strip():
            try:
                cells = FrameModel()
                cells.show_frame(self.edit().apply(self._sample, [], new_context()).frame.iloc[:, -1:])
                values = "   ".join(cells.text(position, 0) or "–" for position in range(cells.rows))
                text, works = tr("First rows: {values}", values=values), True
            except UserError as error:
                text = translate(error.message)
        self.outcome.setText(text)
        restyle(self.outcome, "look", "mistake" if self.formula.text().strip() and not works else "muted")
        self.ok.setEnabled(works)


class JoinDialog(PreviewDialog):
    def __init__(self, space: Workspace, path: Path, ours: Table, every_row: bool) -> None:
        self._ours = ours.frame
        self.pairs = [(Picker(tr("Column of the table")), Picker(tr("Column of the file"))) for _ in range(2)]
        lines = [
            box(row(label(lead), left, label(tr("equals the file's")), right, STRETCH))
            for lead, (left, right) in zip((tr("Match rows where"), tr("And also where")), self.pairs, strict=True)
        ]
        self.every_row = QCheckBox(tr("Keep every row of both files"))
        self.every_row.setToolTip(tooltip(tr("For daily loads and sparse readings: no row is dropped or averaged.")))
        self.every_row.setChecked(every_row)
        for picker in (picker for pair in self.pairs for picker in pair):
            picker.setMinimumWidth(200)
        super().__init__(space, path, ReadChoices(), tr("Join a file"), tr("Join"), *lines, self.every_row)

    def keys(self) -> dict[str, str]:
        return {left.value(): right.value() for left, right in self.pairs if None not in (left.value(), right.value())}

    def show_table(self, table: Table) -> None:
        super().show_table(table)
        likely = likely_key(self._ours, table.frame)
        for optional, pair in enumerate(self.pairs):
            for picker, frame, guess in zip(pair, (self._ours, table.frame), likely, strict=True):
                choices = [*[(None, tr("(nothing)"))] * optional, *((name, name) for name in frame.columns)]
                picker.offer(choices, None if optional else guess)
