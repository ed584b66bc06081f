"""The domain's side of the Data page: which column plays each role, and the domain's own options."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QLabel, QMenu, QPushButton, QSizePolicy

from nnstudio.core.domain_roles import GENERAL, columns_in_role, with_found_roles
from nnstudio.core.layout import setup_of
from nnstudio.core.names import in_short
from nnstudio.core.outlook import Outlook
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import blame, registry
from nnstudio.core.roles import with_columns_in_role
from nnstudio.gui.forms import OptionsForm
from nnstudio.gui.pages.data.changes import Changes
from nnstudio.render.widgets import STRETCH, Picker, clear, column, label, literal, restyle, scrolled, tooltip
from nnstudio.sdk import Domain, Options, Role, Text, UserError, kind_of
from nnstudio.sdk.text import tr, translate

LABEL_WIDTH = 128


class ColumnsButton(QPushButton):
    """Shows some columns' names, and ticks them in a menu."""

    def __init__(self, name: str, picked: Any) -> None:
        super().__init__()
        self.setAccessibleName(translate(name))
        self.setProperty("look", "field")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._picked = picked
        self.choices = QMenu(self)
        self.setMenu(self.choices)

    def sizeHint(self) -> QSize:
        return QSize(152, super().sizeHint().height())

    minimumSizeHint = sizeHint

    def offer(self, names: list[str], chosen: tuple[str, ...], nothing: str) -> None:
        text = self.fontMetrics().elidedText(in_short(chosen) or nothing, Qt.TextElideMode.ElideRight, 120)
        self.setText(literal(f"  {text}"))  # Qt drops the left padding of a button that has a menu
        self.setToolTip(tooltip(*chosen[:30]))
        self.choices.clear()
        for name in names:
            others = tuple(each for each in chosen if each != name)
            action = self.choices.addAction(
                literal(name), partial(self._picked, others if name in chosen else (*others, name))
            )
            action.setCheckable(True)
            action.setChecked(name in chosen)


class JobPanel(QFrame):
    def __init__(self, changes: Changes) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setFixedWidth(360)
        self._changes, self._document, self._domain = changes, changes.document, "?"
        self.fields: dict[str, Picker | ColumnsButton] = {}
        self.unfilled: list[Role] = []  # those that are required
        self.picker, self.form = Picker(tr("Kind of job"), self._pick_domain), OptionsForm()
        self.picker.offer((cls.id, cls.title) for cls in registry().of_kind(Domain.kind))
        self.form.changed.connect(self._configure)
        self._roles, self._notes, self._guide = column(), label(look="muted", wrap=True), column()
        self.setLayout(
            column(scrolled(column(self.picker, self._roles, self.form, self._notes, self._guide, STRETCH, margin=16)))
        )

    def refresh(self, outlook: Outlook | None) -> None:
        assert self._document.table
        frame, recipe = self._document.table.frame, self._found(outlook)
        self.picker.choose(recipe.domain_id or "general")
        domain = registry().create(recipe.domain) if recipe.domain and registry().has(recipe.domain) else None
        if (domain.id if domain else "") != self._domain:
            self._build(domain)
        self.unfilled = [
            r for r in (domain.roles if domain else ()) if r.required and not columns_in_role(recipe, r.id)
        ]
        for role in domain.roles if domain else ():
            chosen, field = columns_in_role(recipe, role.id), self.fields[role.id]
            names = [name for name in frame.columns if role.kind in (None, kind_of(frame[name])) or name in chosen]
            restyle(field, "invalid", role in self.unfilled)
            nothing = tr("Choose a column") if role.required else tr("None")
            if isinstance(field, ColumnsButton):
                field.offer(names, chosen, nothing)
            else:
                field.offer([((), nothing), *(((name,), name) for name in names)], chosen[:1])
        try:
            with blame(domain or Domain):
                lists = domain.choices(frame, setup_of(recipe)) if domain else {}
        except UserError:
            lists = {}
        self.form.show_options(domain.Options if domain else Options, dict(domain.options) if domain else {}, lists)
        for title in self.form.findChildren(QLabel):  # in line with the roles above
            if not title.property("look"):
                title.setWordWrap(True)
                title.setFixedWidth(LABEL_WIDTH)
        self._notes.setText("\n".join(map(translate, outlook.tidying if outlook else ())))
        self._notes.setVisible(bool(self._notes.text()))

    def _found(self, outlook: Outlook | None) -> Recipe:
        """The recipe with the columns that training would find by itself."""
        assert self._document.table
        recipe = with_found_roles(self._document.recipe, self._document.table.frame)
        roles = outlook.roles if outlook else {}
        time, series = ([name for name, role in roles.items() if role.name == id] for id in GENERAL[1:])
        return recipe.changed(time=recipe.time or next(iter(time), None), series=recipe.series or series)

    def _build(self, domain: Domain | None) -> None:
        self._domain, self.fields, rows = domain.id if domain else "", {}, QFormLayout(horizontalSpacing=16)
        clear(self._roles)
        clear(self._guide)
        for role in domain.roles if domain else ():
            picked = partial(self._pick, role)
            self.fields[role.id] = field = (
                ColumnsButton(role.title, picked) if role.many else Picker(role.title, picked)
            )
            title = label(role.heading, wrap=True)
            title.setFixedWidth(LABEL_WIDTH)
            for widget in (title, field):
                widget.setToolTip(tooltip(role.help))
            rows.addRow(title, field)
        self._roles.addLayout(rows)
        lines = domain.guide if domain and domain.guide else [tr("A kind of job brings its own settings and views.")]
        for line in lines:
            self._guide.addWidget(label(line, "muted", wrap=True))

    def _pick(self, role: Role, names: tuple[str, ...]) -> None:
        assert self._document.table
        recipe = with_found_roles(self._document.recipe, self._document.table.frame)
        self._document.set_recipe(Text("changing a role"), with_columns_in_role(recipe, role.id, names))

    def _pick_domain(self, id: str) -> None:
        if id != self._document.recipe.domain_id:
            self._changes.choose_domain(id)
            self.picker.choose(self._document.recipe.domain_id or "general")  # until the file has been read again

    def _configure(self, values: dict[str, Any]) -> None:
        if domain := self._document.recipe.domain:
            recipe = self._document.recipe.changed(domain=domain.changed(options=values))
            self._document.set_recipe(Text("changing settings"), recipe)
