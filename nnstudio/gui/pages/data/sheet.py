"""The table on the Data page: cells to edit, and menus for rows and columns."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu

from nnstudio.core.domain_roles import GENERAL, declared_roles
from nnstudio.core.roles import Role, with_role, with_target
from nnstudio.core.summary import KIND_TITLES
from nnstudio.core.table import Table
from nnstudio.gui.pages.data.changes import Changes
from nnstudio.gui.pages.data.header import ROLE_TITLES, ColumnHeader
from nnstudio.render.table import FrameView, copied_block
from nnstudio.render.table_model import DISPLAY, EDIT, FONT, FOREGROUND, FrameModel, Index
from nnstudio.render.theme import theme
from nnstudio.render.widgets import literal
from nnstudio.sdk import Array, Text, UserError, kind_of
from nnstudio.sdk.media import MEDIA
from nnstudio.sdk.text import tr

EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
MOST_SELECTED = 200


class SheetModel(FrameModel):
    def __init__(self, typed: Callable[[list[int], list[str], list[list[str]]], None]) -> None:
        super().__init__()
        self._typed = typed
        self.excluded: frozenset[int] = frozenset()
        self.ignored: set[str] = set()
        self._struck = QFont()
        self._struck.setStrikeOut(True)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE & ~Qt.ItemFlag.ItemIsEditable if self.media[index.column()] else EDITABLE

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == EDIT:
            return self.text(self.row_of(index.row()), index.column(), 15)
        if role == FONT:
            return self._struck if self.excluded and self.row_of(index.row()) in self.excluded else None
        if role == FOREGROUND:
            unused = self.names[index.column()] in self.ignored or self.row_of(index.row()) in self.excluded
            return QColor(theme.colours.faint) if unused else None
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        if value != self.data(index, EDIT):
            self._typed([self.row_of(index.row())], [self.names[index.column()]], [[value]])
        return True


class Sheet(FrameView):
    def __init__(self, changes: Changes) -> None:
        self.cells = SheetModel(changes.set_cells)
        self.header = ColumnHeader(self.cells)
        super().__init__(tr("Table"), self.cells, self.header)
        self._changes, self._document = changes, changes.document
        self.setMinimumHeight(240)
        self.header.picked.connect(self._pick)
        self.header.menu_wanted.connect(self._show_column_menu)

    def show_table(self, table: Table) -> None:
        self.cells.excluded = frozenset(table.excluded)
        self.show_frame(table.frame, narrowest=148)

    def show_roles(self, roles: dict[str, Role], targets: tuple[str, ...]) -> None:
        """The targets come apart from the rest, which may lag behind a click on a large table."""
        self.header.roles = {name: role for name, role in roles.items() if role.name != "target"}
        self.header.roles |= dict.fromkeys(targets, Role("target"))
        self.cells.marked = set(targets)
        self.cells.ignored = {name for name, role in self.header.roles.items() if role.name == "ignored"}
        self.header.viewport().update()
        self.viewport().update()

    def jump(self, name: str | None, rows: Array, index: int) -> None:
        """Select the cells of a problem, and show one of them."""
        if name is not None and name not in self.cells.names:
            return
        if self.cells.order is not None:
            self.cells.sort(-1)
        first, last = (0, len(self.cells.names) - 1) if name is None else (self.cells.names.index(name),) * 2
        cells, selection = self.cells, QItemSelection()
        for row in np.roll(rows, -index)[:MOST_SELECTED].tolist():
            selection.select(cells.index(row, first), cells.index(row, last))
        current = cells.index(int(rows[index]) if len(rows) else 0, first)
        self.setCurrentIndex(current)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(current, FrameView.ScrollHint.PositionAtCenter)
        self.setFocus()

    def paste(self, text: str) -> None:
        """As in a spreadsheet: a block goes in from the selection's corner, and one value fills the selection."""
        block = copied_block(text)
        if block == [block[0][:1]]:
            self._fill(block[0][0])
            return
        parts = self.selectionModel().selection().toList()
        top, left = min(part.top() for part in parts), min(part.left() for part in parts)
        texts = [list(cells) for cells in zip_longest(*block, fillvalue="")]
        if top + len(block) > self.cells.rows or left + len(texts) > len(self.cells.names):
            raise UserError(
                Text("The copied cells do not fit here. To make them a new table, paste on the Start page.")
            )
        rows = [self.cells.row_of(shown) for shown in range(top, top + len(block))]
        self._changes.set_cells(rows, self.cells.names[left : left + len(texts)], texts)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Delete):
            self._blank()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        rows = self.selected()[0].tolist()
        if not rows or not self.currentIndex().isValid():
            return
        menu = self._menu()
        menu.addAction(tr("Copy"), self.copy)
        menu.addAction(tr("Make blank"), self._blank)
        menu.addSeparator()
        menu.addAction(tr("Exclude these rows from training"), partial(self._changes.exclude, rows, True))
        include = menu.addAction(tr("Include these rows again"), partial(self._changes.exclude, rows, False))
        include.setEnabled(not self.cells.excluded.isdisjoint(rows))
        menu.addSeparator()
        self._fill_column_menu(menu.addMenu(tr("This column")), self.cells.names[self.currentIndex().column()])
        menu.popup(event.globalPos())

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu

    def _show_column_menu(self, name: str, at: QPoint) -> None:
        menu = self._menu()
        self._fill_column_menu(menu, name)
        menu.popup(at)

    def _fill_column_menu(self, menu: QMenu, name: str) -> None:
        def tick(text: str, ticked: bool, act: Callable[[], object]) -> None:
            action = menu.addAction(literal(text), act)
            action.setCheckable(True)
            action.setChecked(ticked)

        now, kind_now = self.header.roles.get(name, Role("input")), kind_of(self.cells.frame[name])
        own = [each for each in declared_roles(self._document.recipe) if each.id not in GENERAL]
        for role, title in [*ROLE_TITLES.items(), *((r.id, r.title) for r in own if r.kind in (None, kind_now))]:
            tick(
                title,
                title == now.title if now.title else role == now.name,
                partial(self._document.set_recipe, tr("changing a role"), with_role(self._document.recipe, name, role)),
            )
        menu.addSeparator()
        for kind, title in KIND_TITLES.items():
            if kind not in MEDIA and kind_now not in MEDIA:
                tick(title, kind == kind_now, partial(self._changes.set_kind, name, kind))
        menu.addSeparator()
        menu.addAction(tr("Remove this column"), partial(self._changes.remove_column, name))
        menu.addSeparator()
        index = self.cells.names.index(name)
        menu.addAction(tr("Show smallest first"), partial(self.cells.sort, index, Qt.SortOrder.AscendingOrder))
        menu.addAction(tr("Show largest first"), partial(self.cells.sort, index, Qt.SortOrder.DescendingOrder))
        menu.addAction(tr("Show in the file's order"), partial(self.cells.sort, -1)).setEnabled(
            self.cells.order is not None
        )

    def _pick(self, name: str, add: bool) -> None:
        recipe = self._document.recipe
        if add:
            recipe = with_role(recipe, name, "input" if name in recipe.targets else "target")
        self._document.set_recipe(Text("choosing the target"), recipe if add else with_target(recipe, name))

    def _blank(self) -> None:
        self._fill("")

    def _fill(self, text: str) -> None:
        """Cells that are picked with Ctrl need not form one block."""
        spans: dict[tuple[int, int], set[int]] = {}
        for part in self.selectionModel().selection().toList():
            spans.setdefault((part.left(), part.right() + 1), set()).update(range(part.top(), part.bottom() + 1))
        blocks = [
            ([self.cells.row_of(row) for row in sorted(shown)], self.cells.names[slice(*span)])
            for span, shown in spans.items()
        ]
        if blocks:
            self._changes.fill(blocks, text)
