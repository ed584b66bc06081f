"""A form made from an Options class: common options first, the rest behind one link."""

from collections.abc import Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QWidget

from nnstudio.core.option_checks import BadOption, validated
from nnstudio.core.registry import registry
from nnstudio.core.settings import complete
from nnstudio.gui.fields import Choices, Field, extra, make_field, plugin_kind, show_value
from nnstudio.render.widgets import STRETCH, button, column, label, line_edit, restyle, row, tooltip
from nnstudio.sdk import Options, UserError
from nnstudio.sdk.text import tr, translate

Key = tuple[str, ...]  # the way to a value; the options of a chosen plugin lie under (name, "options")


class OptionsForm(QWidget):
    changed = Signal(object)  # all the values, once they are valid

    def __init__(self) -> None:
        super().__init__()
        self.values: dict[str, Any] = {}
        self.fields: dict[Key, Field] = {}
        self._options: type[Options] = Options
        self._lists: Mapping[str, Choices] = {}
        self._shape: object = None
        self._advanced: list[Field] = []
        self._defaults: dict[Key, Any] = {}
        self._errors: dict[Key, QLabel] = {}
        self._rows = QFormLayout(horizontalSpacing=16, verticalSpacing=8)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._rows.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.more = button("", self._fold, "link")
        self.more.setCheckable(True)
        self.setLayout(column(self._rows, row(self.more, STRETCH), spacing=4))

    @property
    def invalid(self) -> bool:
        return any(message.text() for message in self._errors.values())

    def show_options(
        self, options: type[Options], values: Mapping[str, Any], lists: Mapping[str, Choices] | None = None
    ) -> None:
        """`lists` turns fields into drop-down lists, or hides those for which it has nothing to offer."""
        values = complete(validated(options, values)).model_dump(mode="json")
        shape = options, lists, _chosen_plugins(values)
        if shape != self._shape:
            self._shape, self._options, self._lists = shape, options, lists or {}
            self._build(values)
        elif values == self.values:
            return  # it would rewrite what the user is in the middle of typing
        self.values = values
        for key, field in self.fields.items():
            show_value(field, _parent(values, key)[key[-1]])
            self._complain(key, "")

    def _build(self, values: dict[str, Any]) -> None:
        while self._rows.rowCount():
            taken = self._rows.takeRow(0)
            for item in filter(None, (taken.labelItem, taken.fieldItem)):
                if widget := item.widget():
                    widget.blockSignals(True)
                    widget.hide()
                    widget.deleteLater()  # not at once: its own signal may have brought us here
        self.fields, self._errors, self._advanced = {}, {}, []
        for advanced in (False, True):
            self._add_rows(self._options, values, (), advanced)
        self.more.setVisible(bool(self._advanced))
        self._fold()

    def _add_rows(
        self,
        options: type[Options],
        values: dict[str, Any],
        within: Key,
        advanced: bool,
        folded: bool = False,
        owner: str | None = None,
    ) -> None:
        for name, info in options.model_fields.items():
            key, choices = (*within, name), None if within else self._lists.get(name)
            if info.title and bool(extra(info, "advanced")) == advanced and (choices is None or choices):
                self.fields[key] = field = make_field(info, choices, partial(self._edit, key))
                self._defaults[key] = info.default
                text = tr("{member}: {option}", member=owner, option=info.title) if owner else info.title
                title, self._errors[key] = label(text, wrap=len(text) > 28), label(look="mistake", wrap=True)
                field.setAccessibleName(title.text())
                for widget in (title, field):
                    widget.setToolTip(tooltip(info.description or ""))
                self._rows.addRow(title, field)
                self._rows.addRow(self._errors[key])
                self._advanced += [field] * (advanced or folded)
            if (kind := plugin_kind(info)) and values[name]:
                chosen = registry().find(kind, values[name]["id"])
                # A member model's options would crowd out the owner's, so they all wait behind the link.
                for level in [advanced] if kind != "model" else [False, True] * advanced:
                    self._add_rows(
                        chosen.Options,
                        values[name]["options"],
                        (*key, "options"),
                        level,
                        folded or kind == "model",
                        info.title if kind == "model" else owner,
                    )

    def _fold(self) -> None:
        self.more.setText(tr("Fewer options") if self.more.isChecked() else tr("More options"))
        for field in self._advanced:
            self._rows.setRowVisible(field, self.more.isChecked())

    def _edit(self, key: Key, value: Any) -> None:
        if key not in self.fields:
            return
        values = deepcopy(self.values)
        if isinstance(before := _parent(values, key)[key[-1]], dict) and before.get("id") == value:
            return
        # The owner's usual trainer comes back with the owner's settings for it.
        usual = self._defaults[key]
        _parent(values, key)[key[-1]] = usual if isinstance(usual, dict) and usual.get("id") == value else value
        try:
            values = complete(validated(self._options, values)).model_dump(mode="json")
        except UserError as error:
            self._complain(key, error.reason if isinstance(error, BadOption) else error.message)
            return
        self._complain(key, "")
        if values != self.values:
            self.values = values
            self.show_options(self._options, values, self._lists or None)
            self.changed.emit(values)

    def _complain(self, key: Key, text: str) -> None:
        self._errors[key].setText(translate(text))
        self._rows.setRowVisible(self._errors[key], bool(text))
        restyle(self.fields[key], "invalid", bool(text))


class Dialog(QDialog):
    """Some widgets above a Cancel button and one that goes on."""

    def __init__(self, parent: QWidget, title: str, action: str, *items: Any) -> None:
        super().__init__(parent.window())  # a lesser parent may be deleted while this is open
        self.setWindowTitle(translate(title))
        self.setMinimumWidth(440)
        self.ok = button(action, self.accept, "primary")
        self.ok.setDefault(True)
        self.setLayout(column(*items, row(STRETCH, button(tr("Cancel"), self.reject), self.ok), spacing=12, margin=16))

    def ask(self) -> bool:
        accepted = bool(self.exec())
        self.deleteLater()
        return accepted

    def accept(self) -> None:
        self.ok.setFocus()
        if not any(form.invalid for form in self.findChildren(OptionsForm)):
            super().accept()


def ask_options(
    parent: QWidget, title: str, options: type[Options], values: Mapping[str, Any]
) -> dict[str, Any] | None:
    form = OptionsForm()
    form.show_options(options, values)
    return form.values if Dialog(parent, title, tr("OK"), form).ask() else None


def ask_text(parent: QWidget, title: str, question: str) -> str | None:
    line = line_edit(translate(question))
    return line.text().strip() if Dialog(parent, title, tr("OK"), label(question, wrap=True), line).ask() else None


def show_widget(parent: QWidget, title: str, widget: QWidget) -> None:
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(widget, margin=16))
    dialog.resize(min(1120, parent.window().width()), min(560, parent.window().height()))
    dialog.open()


def _parent(values: dict[str, Any], key: Key) -> dict[str, Any]:
    return values if len(key) == 1 else _parent(values[key[0]], key[1:])


def _chosen_plugins(values: dict[str, Any]) -> list[Any]:
    chosen = [value for value in values.values() if isinstance(value, dict) and value.keys() == {"id", "options"}]
    return [(choice["id"], _chosen_plugins(choice["options"])) for choice in chosen]
