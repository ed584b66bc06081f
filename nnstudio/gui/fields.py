"""The control for one option, chosen by the option's type."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QSlider, QWidget

from nnstudio.core.registry import registry
from nnstudio.render.widgets import Picker, label, row
from nnstudio.sdk import Choice, Forecaster, show
from nnstudio.sdk.text import tr, translate

Choices = Sequence[tuple[Any, str]]
PAUSE_MILLISECONDS = 600
TYPING = "typing"


class Ticks(QListWidget):
    """For a list of some of the choices."""

    def __init__(self, choices: Choices, edited: Callable[[Any], None]) -> None:
        super().__init__()
        self._values = [value for value, _ in choices]
        self.addItems([translate(text) for _, text in choices])
        self.setFixedHeight(32 * min(len(choices), 4))
        self.tick([])
        self.itemChanged.connect(
            lambda: edited(
                [v for at, v in enumerate(self._values) if self.item(at).checkState() == Qt.CheckState.Checked]
            )
        )

    def tick(self, values: list[Any]) -> None:
        self.blockSignals(True)
        for at, value in enumerate(self._values):
            self.item(at).setCheckState(Qt.CheckState.Checked if value in values else Qt.CheckState.Unchecked)
        self.blockSignals(False)


class Slider(QWidget):
    """With its value beside it."""

    def __init__(self, low: float, high: float, step: float, nothing: str, edited: Callable[[Any], None]) -> None:
        """If it may be left unset, `nothing` names that."""
        super().__init__()
        self._low, self._step = low, step
        self.bar, self._figure = QSlider(Qt.Orientation.Horizontal), label()
        self.bar.setMaximum(round((high - low) / step))
        self._figure.setMinimumWidth(40)
        self.bar.valueChanged.connect(lambda: edited(self._shown()))
        self.setFocusProxy(self.bar)
        self.unset = QCheckBox(translate(nothing), self)
        self.unset.setVisible(bool(nothing))
        self.unset.clicked.connect(lambda: edited(None if self.unset.isChecked() else self._shown()))
        self.bar.setMinimumWidth(160)
        self.setLayout(row(self.bar, self._figure, self.unset))

    def slide(self, value: float | None) -> None:
        self.unset.setChecked(value is None)
        if value is not None:
            self.bar.blockSignals(True)
            self.bar.setValue(round((value - self._low) / self._step))
            self.bar.blockSignals(False)
        self._figure.setText("–" if value is None else show(value))

    def _shown(self) -> float:
        value = round(self._low + self.bar.value() * self._step, 10)
        self._figure.setText(show(value))
        self.unset.setChecked(False)
        return value


Field = Picker | Ticks | Slider | QCheckBox | QLineEdit


def extra(info: FieldInfo, name: str) -> Any:
    return info.json_schema_extra.get(name) if isinstance(info.json_schema_extra, dict) else None


def plugin_kind(info: FieldInfo) -> str | None:
    """The kind of plugin that the option names, if it names one."""
    kinds = (info.annotation, *get_args(info.annotation)) if get_origin(info.annotation) is not tuple else ()
    return next((kind.kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Choice)), None)


def make_field(info: FieldInfo, choices: Choices | None, edited: Callable[[Any], None], blank: bool = True) -> Field:
    """Without `blank`, given `choices` are all that is offered, unless the option has a label for None."""
    kinds = get_args(info.annotation) if type(None) in get_args(info.annotation) else (info.annotation,)
    labels, optional = extra(info, "labels") or {}, type(None) in kinds
    nothing = labels.get("", tr("Automatic") if optional else "")
    if step := extra(info, "slider"):
        low, high = (next(getattr(each, end) for each in info.metadata if hasattr(each, end)) for end in ("ge", "le"))
        return Slider(low, high, step, nothing if optional else "", edited)
    if choices is not None:
        optional = optional and (blank or "" in labels) and all(value is not None for value, _ in choices)
    elif kind := plugin_kind(info):
        offered = [cls for cls in registry().of_kind(kind) if getattr(cls, "offered", True) and not cls.domains]
        choices = [(cls.id, cls.title) for cls in offered if not issubclass(cls, Forecaster)]
    elif get_origin(kinds[0]) is Literal:
        choices = [(value, labels.get(value, str(value))) for value in get_args(kinds[0])]
    elif kinds[0] is bool and optional:
        choices = [(True, tr("Yes")), (False, tr("No"))]
    if choices is not None and get_origin(kinds[0]) is list:
        return Ticks(choices, edited)
    if choices is not None:
        picker = Picker(info.title or "", edited)
        picker.offer([*[(None, nothing)] * optional, *choices])
        return picker
    if kinds[0] is bool:
        tick = QCheckBox()
        tick.clicked.connect(lambda: edited(tick.isChecked()))
        return tick
    line = QLineEdit(placeholderText=translate(nothing) or tr("None") * (info.default == []))
    pause = QTimer(line, singleShot=True, interval=PAUSE_MILLISECONDS)
    pause.setObjectName(TYPING)

    def typed() -> None:
        pause.stop()
        if line.isModified():
            edited(line.text().strip() or (None if optional else ""))

    pause.timeout.connect(typed)
    line.textEdited.connect(lambda: pause.start())
    line.editingFinished.connect(typed)
    return line


def finish_typing(window: QWidget) -> None:
    """Take values now that wait for a pause in typing, by which time another project might be open."""
    for pause in window.findChildren(QTimer, TYPING):
        if pause.isActive() and isinstance(line := pause.parent(), QLineEdit):
            line.editingFinished.emit()


def show_value(field: Field, value: Any) -> None:
    if isinstance(field, Picker):
        field.choose(value["id"] if isinstance(value, dict) else value)
    elif isinstance(field, Ticks):
        field.tick(value or [])
    elif isinstance(field, Slider):
        field.slide(value)
    elif isinstance(field, QCheckBox):
        field.setChecked(bool(value))
    else:
        field.setText(_typed(value))


def _typed(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_typed, value))
    if isinstance(value, float):
        return f"{value:g}" if float(f"{value:g}") == value else repr(value)
    return "" if value is None else str(value)
