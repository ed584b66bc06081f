"""An analysis's options and further tables, in a line above its views."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from nnstudio.core.option_checks import BadOption, validated
from nnstudio.core.settings import complete
from nnstudio.core.table import Table
from nnstudio.gui.fields import Choices, Field, Slider, extra, make_field, show_value
from nnstudio.render.flow import Flow
from nnstudio.render.widgets import Picker, box, button, clear, column, label, restyle, row, tooltip
from nnstudio.sdk import Analysis, Slot, UserError
from nnstudio.sdk.text import tr, translate


class Controls(QWidget):
    changed = Signal(str, object)  # an option, and its valid value

    def __init__(self, analysis: type[Analysis], load: Callable[[Slot, str], None]) -> None:
        """`load` is given a slot and "file", "paste" or "clear"."""
        super().__init__()
        self._analysis, self._load = analysis, load
        self.fields: dict[str, Field] = {}
        self._values: dict[str, Any] = {}
        self._shape: object = None
        self._advanced: list[QWidget] = []
        self._flow, self._mistake = Flow(), label(look="mistake", wrap=True)
        self._unfolded = False
        self._mistake.hide()
        self.setLayout(column(self._flow, self._mistake, spacing=4))

    def show_options(self, values: dict[str, Any], lists: Mapping[str, Choices], tables: Mapping[str, Table]) -> None:
        shape = lists, [tables.get(slot.id) for slot in self._analysis.slots]
        if shape != self._shape:
            self._shape, self._values = shape, {}
            self._build(lists, tables)
        for name, field in self.fields.items():
            if name not in self._values or values[name] != self._values[name]:  # else it may be in mid-typing
                show_value(field, values[name])
        self._values = values
        self.setVisible(bool(self._flow.count()))

    def show_automatic(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            if isinstance(field := self.fields.get(name), Slider) and self._values[name] is None:
                field.slide(value)
                field.unset.setChecked(True)

    def _build(self, lists: Mapping[str, Choices], tables: Mapping[str, Table]) -> None:
        clear(self._flow)
        self.fields, self._advanced = {}, []
        for slot in self._analysis.slots:
            self._flow.addWidget(self._slot(slot, tables.get(slot.id)))
        offered = self._analysis.Options.model_fields.items()
        for name, info in sorted(offered, key=lambda item: bool(extra(item[1], "advanced"))):
            if info.title and (name not in lists or lists[name]):
                self.fields[name] = field = make_field(info, lists.get(name), partial(self._edit, name), blank=False)
                _fit(field)
                field.setAccessibleName(translate(info.title))
                pair = box(row(label(info.title), field))
                pair.setMinimumHeight(32)
                pair.setToolTip(tooltip(info.description or ""))
                self._flow.addWidget(pair)
                self._advanced += [pair] * bool(extra(info, "advanced"))
        if self._advanced:
            self.more = button("", lambda: self._fold(not self._unfolded), "link")
            self.more.setMinimumHeight(32)
            self._flow.addWidget(self.more)
            self._fold(self._unfolded)

    def _slot(self, slot: Slot, table: Table | None) -> QWidget:
        title = tr("{title}…", title=slot.title)
        if table:
            title = tr("{title} ({count})…", title=slot.title, count=len(table.frame))
        load = button(title, partial(self._load, slot, "file"), picture="open")
        load.setToolTip(tooltip(slot.help, tr("From {name}", name=table.source.name) if table else ""))
        load.setAccessibleName(translate(slot.title))
        paste = tr("Paste rows, with their column names, as “{title}”", title=slot.title)
        line = row(load, button("", partial(self._load, slot, "paste"), "quiet", "paste", paste), spacing=0)
        if table:
            remove = tr("Remove “{title}”", title=slot.title)
            line.addWidget(button("", partial(self._load, slot, "clear"), "quiet", "close", remove))
        return box(line)

    def _fold(self, unfolded: bool) -> None:
        self._unfolded = unfolded
        self.more.setText(tr("Fewer options") if unfolded else tr("More options"))
        for pair in self._advanced:
            pair.setVisible(unfolded)

    def _edit(self, name: str, value: Any) -> None:
        mistake = ""
        try:
            values = complete(validated(self._analysis.Options, self._values | {name: value})).model_dump(mode="json")
        except UserError as error:
            mistake = error.reason if isinstance(error, BadOption) else error.message
        restyle(self.fields[name], "invalid", bool(mistake))
        self._mistake.setText(translate(mistake))
        self._mistake.setVisible(bool(mistake))
        if not mistake and values != self._values:
            self._values = values
            if isinstance(field := self.fields[name], Slider):
                field.slide(values[name])
            self.changed.emit(name, values[name])


def _fit(field: Field) -> None:
    if isinstance(field, QLineEdit):
        field.setFixedWidth(max(88, field.fontMetrics().horizontalAdvance(field.placeholderText()) + 24))
    elif isinstance(field, Picker):
        field.setFixedWidth(min(field.view().sizeHintForColumn(0) + 48, 280))
