"""The preprocessing steps as a list that can be changed."""

from functools import partial
from typing import Any, Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QWidget

from nnstudio.core.option_words import step_title
from nnstudio.core.registry import registry
from nnstudio.core.settings import complete
from nnstudio.gui.forms import OptionsForm
from nnstudio.gui.pages.model.step_preview import preview
from nnstudio.gui.workspace import Workspace
from nnstudio.render.widgets import STRETCH, button, column, label, literal, row, tooltip
from nnstudio.sdk import Invertible, Options, Preprocessor, StepChoice, Text, UserError
from nnstudio.sdk.text import tr, translate


class StepList(QWidget):
    def __init__(self, space: Workspace, field: Literal["steps", "target_steps"]) -> None:
        super().__init__()
        self._space, self._document, self._field = space, space.document, field
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Preprocessing steps"))
        self.list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._show_step)
        self.form, self._summary = OptionsForm(), label(look="muted", wrap=True)
        self.form.changed.connect(self._configure)
        self.add = button(tr("Add a step"), lambda: None, "quiet", "add")
        self._menu = QMenu(self, toolTipsVisible=True)
        self.add.setMenu(self._menu)
        self.remove = button("", self._remove, "quiet", "remove", tr("Remove the selected step"))
        self._up = button("", partial(self._move, -1), "quiet", "up", tr("Do the selected step earlier"))
        self._down = button("", partial(self._move, 1), "quiet", "down", tr("Do the selected step later"))
        self.preview = button(
            tr("Preview"),
            lambda: preview(space, field, self.list.currentRow()),
            "quiet",
            tip=tr("See the columns before and after the selected step."),
        )
        tools = row(self.add, STRETCH, self.preview, self._up, self._down, self.remove, spacing=0)
        self.setLayout(column(self.list, tools, self._summary, self.form, spacing=4))

    @property
    def _steps(self) -> list[StepChoice]:
        return list(getattr(self._document.recipe, self._field)) if self._document.project else []

    def refresh(self) -> None:
        position, steps = self.list.currentRow(), self._steps
        self._menu.clear()
        domain, media = self._document.recipe.domain_id, self._document.table.media if self._document.table else ()
        for cls in registry().of_kind(Preprocessor.kind):
            if cls.serves(domain, media) and (self._field == "steps" or issubclass(cls, Invertible)):
                self._menu.addAction(literal(cls.title), partial(self._add, cls.id)).setToolTip(tooltip(cls.summary))
        self.list.blockSignals(True)
        self.list.clear()
        for number, step in enumerate(steps, 1):
            title = translate(step_title(step, steps))
            QListWidgetItem(f"{number}.  {title}", self.list).setToolTip(tooltip(title))
        self.list.setCurrentRow(min(position, len(steps) - 1))
        self.list.blockSignals(False)
        self.list.ensurePolished()
        self.list.setFixedHeight(len(steps) * self.list.sizeHintForRow(0) + 2)
        self._show_step()

    def _show_step(self) -> None:
        position, steps = self.list.currentRow(), self._steps
        self.remove.setEnabled(position >= 0)
        self.preview.setEnabled(position >= 0)
        self._up.setEnabled(position > 0)
        self._down.setEnabled(0 <= position < len(steps) - 1)
        summary: str = tr("Select a step to see its options.")
        try:
            cls = registry().find("preprocessor", steps[position].id) if position >= 0 else None
            table, targets = self._document.table, self._document.recipe.targets
            names = (
                [n for n in table.frame.columns if (n in targets) == (self._field == "target_steps")] if table else []
            )
            lists = {"columns": [(name, name) for name in names]}
            self.form.show_options(cls.Options if cls else Options, steps[position].options if cls else {}, lists)
            summary = cls.summary if cls else summary
        except UserError as error:
            self.form.show_options(Options, {})
            summary = error.message
        self._summary.setText(translate(summary))

    def _add(self, id: str) -> None:
        """Where its kind of step belongs, by the plugins' own order."""
        steps, order = self._steps, {cls.id: cls.order for cls in registry().of_kind(Preprocessor.kind)}
        position = sum(order.get(step.id, 0) <= order[id] for step in steps)
        steps.insert(position, complete(StepChoice(id=id)))
        self._set(steps, position)

    def _remove(self) -> None:
        steps = self._steps
        del steps[self.list.currentRow()]
        self._set(steps, -1)

    def _move(self, by: int) -> None:
        steps, position = self._steps, self.list.currentRow()
        steps.insert(position + by, steps.pop(position))
        self._set(steps, position + by)

    def _configure(self, values: dict[str, Any]) -> None:
        steps, position = self._steps, self.list.currentRow()
        if 0 <= position < len(steps):
            steps[position] = steps[position].changed(options=values)
            self._set(steps, position)

    def _set(self, steps: list[StepChoice], position: int) -> None:
        self._document.set_recipe(Text("changing the steps"), self._document.recipe.changed(**{self._field: steps}))
        self.list.setCurrentRow(position)
