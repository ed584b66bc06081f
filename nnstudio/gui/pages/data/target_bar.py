"""What is to be predicted, as what, and in which order the rows come."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QFrame, QLabel, QSpinBox, QWidget

from nnstudio.core.names import in_short
from nnstudio.core.outlook import Outlook
from nnstudio.core.recipe import LONGEST_HORIZON
from nnstudio.core.roles import with_columns_in_role, with_role, with_target
from nnstudio.gui.document import Document
from nnstudio.gui.pages.data.job_panel import ColumnsButton
from nnstudio.render.flow import Flow
from nnstudio.render.widgets import Picker, box, column, label, row, tooltip
from nnstudio.sdk import Task, Text, kind_of, media_names
from nnstudio.sdk.text import tr, translate

NO_TARGET = object()
TASKS: dict[Task, str] = {
    "regression": Text("A number"),
    "classification": Text("Classes"),
    "forecasting": Text("Its future"),
}


class TargetBar(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._document = document
        self._time: str | None = None
        self.target, self.task = (
            Picker(tr("Predict"), self._pick_target),
            Picker(tr("Kind of prediction"), self._pick_task),
        )
        self.time, self._count = Picker(tr("Time order"), self._pick_time), label(look="muted")
        self.series, self._periods = ColumnsButton(tr("Series"), self._pick_series), label()
        self.horizon = QSpinBox(minimum=1, maximum=LONGEST_HORIZON)
        self.horizon.setKeyboardTracking(False)
        self.horizon.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.horizon.setAccessibleName(tr("Horizon"))
        self.horizon.valueChanged.connect(self._pick_horizon)
        self.target.setMinimumWidth(176)
        self.target.setToolTip(tooltip(tr("Or click a column's heading. Ctrl+click adds a second target.")))
        self.task.setToolTip(
            tooltip(tr("Text, or just two values, are classes. “Its future” forecasts the periods after the table."))
        )
        self.time.setToolTip(tooltip(tr("If the rows follow one another in time, the model is tested on the latest.")))
        self._ahead = _group(self.horizon, self._periods)
        self._ahead.setToolTip(tooltip(tr("The horizon: how far ahead to forecast.")))
        self._apart = _group(label(tr("Series")), self.series)
        self._apart.setToolTip(tooltip(tr("If each time has several rows: the columns that tell them apart.")))
        self._order, flow = _group(label(tr("Time order")), self.time), Flow()
        predict = _group(label(tr("Predict"), "heading"), self.target, self.task)
        for group in (predict, self._ahead, self._order, self._apart, _group(self._count)):
            flow.addWidget(group)
        layout = column(flow)
        layout.setContentsMargins(16, 8, 8, 8)
        self.setLayout(layout)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self.setMinimumHeight(self.heightForWidth(self.width()))  # or a crowded page would cut off its last line
        return super().event(event)

    def refresh(self, outlook: Outlook | None) -> None:
        assert self._document.table
        recipe, frame, roles = self._document.recipe, self._document.table.frame, outlook.roles if outlook else {}
        grouping = recipe.task == "clustering"
        several = [(None, in_short(recipe.targets) or tr("Choose a column"))] * (
            len(recipe.targets) != 1 and not grouping
        )
        choices = [
            *several,
            *((name, name) for name in frame.columns.drop(media_names(frame))),
            (NO_TARGET, tr("Nothing: find groups")),
        ]
        self.target.offer(choices, NO_TARGET if grouping else None if several else recipe.targets[0])
        self.task.offer(TASKS.items(), "forecasting" if recipe.forecasts else recipe.task or (outlook and outlook.task))
        self.task.setVisible(bool(recipe.targets))
        others = [name for name in frame.columns if name not in recipe.targets]
        self._time = next((name for name, role in roles.items() if role.name == "time"), recipe.time)
        times = [(name, name) for name in others if kind_of(frame[name]) in ("number", "date") or name == self._time]
        self.time.offer([(None, tr("None")), *times], self._time)
        self._order.setVisible(bool(times))
        series = recipe.series or tuple(name for name, role in roles.items() if role.name == "series")
        self.series.offer([name for name in others if name != self._time], series, tr("None"))
        self._apart.setVisible(recipe.forecasts or bool(series))
        self._ahead.setVisible(recipe.forecasts and bool(recipe.targets))
        self.horizon.blockSignals(True)
        self.horizon.setValue(recipe.horizon or (outlook and outlook.horizon) or 1)
        self.horizon.blockSignals(False)
        periods = outlook.timeline.clock.plural if outlook and outlook.timeline else Text("periods")
        self._periods.setText(translate(Text("{periods} ahead", periods=periods)))
        inputs = sum(role.name == "input" for role in roles.values()) if recipe.has_goal else 0
        self._count.setText(tr("Inputs: {count}", count=inputs) if inputs else "")

    def _pick_target(self, name: object) -> None:
        if name is NO_TARGET:
            recipe = self._document.recipe.changed(targets=(), task="clustering", horizon=None)
            self._document.set_recipe(Text("choosing the task"), recipe)
        elif isinstance(name, str):
            self._document.set_recipe(Text("choosing the target"), with_target(self._document.recipe, name))

    def _pick_task(self, task: Task) -> None:
        horizon = self._document.recipe.horizon if task == "forecasting" else None
        self._document.set_recipe(Text("choosing the task"), self._document.recipe.changed(task=task, horizon=horizon))

    def _pick_horizon(self, horizon: int) -> None:
        self._document.set_recipe(Text("choosing the horizon"), self._document.recipe.changed(horizon=horizon))

    def _pick_series(self, names: tuple[str, ...]) -> None:
        self._document.set_recipe(Text("changing a role"), with_columns_in_role(self._document.recipe, "series", names))

    def _pick_time(self, name: str | None) -> None:
        column = name or self._time
        if column:
            recipe = with_role(self._document.recipe, column, "time" if name else "input")
            self._document.set_recipe(Text("choosing the time order"), recipe)


def _group(*widgets: QWidget | QLabel) -> QFrame:
    frame = box(row(*widgets))
    frame.setFixedHeight(34)
    return frame
