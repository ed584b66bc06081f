"""The plugin manager: what is installed and how it fared, and the buttons that change that."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QTableWidget, QTableWidgetItem

from nnstudio.core import plugin_install
from nnstudio.core.plugin_package import Package
from nnstudio.core.plugin_probe import own_command
from nnstudio.core.plugin_watch import SAFE_MODE
from nnstudio.gui import plugin_rows
from nnstudio.gui.banner import Banner, Message, failure
from nnstudio.gui.plugin_rows import Row
from nnstudio.gui.worker import Worker
from nnstudio.render.dialogs import Place, ask_open
from nnstudio.render.theme import theme
from nnstudio.render.widgets import STRETCH, box, button, column, label, line_edit, row, scrolled, tooltip
from nnstudio.sdk.text import tr, translate

if TYPE_CHECKING:
    from nnstudio.gui.window import Window


class PluginManager(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setAcceptDrops(True)
        self.setWindowTitle(tr("Plugins"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self.banner = window, Banner(closable=False)
        self._worker = Worker(self, lambda error: self.banner.say(failure(error)))
        self._worker.switched.connect(self._show_chosen)
        self.rows: list[Row] = []
        self.search = line_edit(tr("Search the plugins"), tr("Search the plugins"))
        self.search.textChanged.connect(lambda: self._fill())
        self.table = _table([tr("Plugin"), tr("State"), tr("Version"), tr("Origin"), tr("Load time"), tr("Adds")])
        self.table.itemSelectionChanged.connect(self._show_chosen)
        self._name, self.error, self.about = label(look="heading"), label(look="mistake", wrap=True), label(wrap=True)
        for words in (self.error, self.about):
            words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._switch, self._remove = button("", self._flip), button(tr("Remove"), self._ask_to_remove, picture="remove")
        self._installers = (
            button(tr("Install a file…"), self.choose_file, "primary", "add", tr("A wheel, a .zip or a .py file.")),
            button(tr("Install a folder…"), self._choose_folder, "", "open", tr("A folder with a plugin’s code.")),
        )
        heading = row(self._name, STRETCH, self._switch, self._remove)
        details = box(column(heading, scrolled(column(self.error, self.about, STRETCH)), margin=12), "card")
        details.setFixedHeight(152)
        hint = label(tr("Plugins add models, steps, domains and formats. Drop one here to install it."), "muted")
        footer = row(hint, STRETCH, button(tr("Close"), self.reject))
        self.setLayout(column(row(self.search, *self._installers), self.banner, self.table, details, footer, margin=16))
        self.resize(min(960, window.width()), min(620, window.height()))
        self._fill()

    @property
    def chosen(self) -> Row | None:
        return next((self.rows[index.row()] for index in self.table.selectionModel().selectedRows()), None)

    def choose_file(self) -> None:
        self.install(ask_open(self, tr("Install a plugin"), {tr("Plugins"): (".whl", ".zip", ".py")}))

    def install(self, source: Path | None) -> None:
        if source:
            self._work(tr("Reading…"), lambda: plugin_install.question(source), lambda text: self._ask(source, text))

    def reject(self) -> None:
        self._worker.finish()  # an installation cannot be left half seen
        super().reject()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self._worker.job and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.install(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def _choose_folder(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, tr("Install a plugin"), str(Place.folder))
        self.install(Path(folder) if folder else None)

    def _ask(self, source: Path, question: str) -> None:
        self.banner.say(None)
        if self._agrees(question, plugin_install.WARNING, tr("Install")):
            self._work(tr("Installing…"), lambda: plugin_install.install(source), self._installed)

    def _installed(self, package: Package) -> None:
        plugin_rows.changed.add(package.key)
        self.search.clear()
        self._fill(package)

    def _flip(self) -> None:
        if chosen := self.chosen:
            if not chosen.entry.classes:
                plugin_rows.changed.add(chosen.package.key)
            self._work("", lambda: plugin_install.set_enabled(chosen.package.name, not chosen.enabled), self._fill)

    def _ask_to_remove(self) -> None:
        if chosen := self.chosen:
            name = chosen.package.name
            result = tr("Its files are deleted. Projects that use it still open, but cannot predict or train with it.")
            if self._agrees(tr("Remove the plugin “{name}”?", name=name), result, tr("Remove")):
                self._work("", lambda: plugin_install.remove(name), self._fill)

    def _work(self, title: str, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
        if title:
            self.banner.say(Message([title]))
        self._worker.start(title, lambda ctx: work(), done)

    def _agrees(self, question: str, consequence: str, action: str) -> bool:
        dialog = QMessageBox(QMessageBox.Icon.Warning, tr("Plugins"), translate(question), parent=self)
        dialog.setTextFormat(Qt.TextFormat.PlainText)
        dialog.setInformativeText(translate(consequence))
        yes = dialog.addButton(action, QMessageBox.ButtonRole.AcceptRole)
        dialog.setDefaultButton(dialog.addButton(tr("Cancel"), QMessageBox.ButtonRole.RejectRole))
        dialog.exec()
        return dialog.clickedButton() is yes

    def _fill(self, select: Package | None = None) -> None:
        every, sought = plugin_rows.rows(), self.search.text().strip().casefold()
        self.table.setRowCount(0)
        self.rows = [each for each in every if sought in " ".join([*each.cells(), *each.details()]).casefold()]
        self.table.setRowCount(len(self.rows))
        for number, each in enumerate(self.rows):
            for place, text in enumerate(each.cells()):
                self.table.setItem(number, place, item := QTableWidgetItem(text))
                if place == 1 and (each.error or not each.enabled):
                    item.setForeground(QColor(theme.colours.danger if each.error else theme.colours.muted))
        for place in range(self.table.columnCount() - 1):
            self.table.setColumnWidth(place, min(max(self.table.sizeHintForColumn(place) + 16, 88), 240))
        wanted = [each.package.key == select.key if select else bool(each.error) for each in self.rows]
        self.table.selectRow(wanted.index(True) if any(wanted) else 0)
        lines, restart = (
            [tr("Your changes take effect when NN Studio next starts.")],
            (tr("Restart now"), self._restart),
        )
        self.banner.say(Message(lines, "info", [restart]) if any(each.waiting for each in every) else None)
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen, idle = self.chosen, self._worker.job is None
        origin = chosen.package.origin if chosen and chosen.present else None
        self._name.setText(chosen.entry.name if chosen else tr("No plugin matches the search."))
        self.error.setText(chosen.error if chosen else "")
        self.error.setVisible(bool(self.error.text()))
        self.about.setText("\n".join(chosen.details()) if chosen else "")
        self._switch.setText(tr("Enable") if chosen and not chosen.enabled else tr("Disable"))
        self._switch.setEnabled(idle and origin in ("folder", "pip"))
        self._remove.setEnabled(idle and origin == "folder")
        fixed = tr("It is part of NN Studio, so it is always there and always on.") if origin == "built-in" else ""
        self._switch.setToolTip(tooltip(fixed))
        self._remove.setToolTip(
            tooltip(tr("It was installed with pip: remove it there.") if origin == "pip" else fixed)
        )
        for installer in self._installers:
            installer.setEnabled(idle)

    def _restart(self) -> None:
        window = self._window
        self.reject()
        document = window.space.document
        if not window.files.may_close():
            return
        project = [str(document.path.absolute())] if document.path else []
        document.open(None)
        window.close()
        # Without the second, a frozen program takes the new one for a helper of its own.
        environment = os.environ | {SAFE_MODE: "", "PYINSTALLER_RESET_ENVIRONMENT": "1"}
        subprocess.Popen([*own_command(), *project], env=environment, start_new_session=True)


def _table(header: list[str]) -> QTableWidget:
    table = QTableWidget(0, len(header))
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setAccessibleName(tr("Plugins"))
    table.setHorizontalHeaderLabels(header)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    table.verticalHeader().hide()
    table.horizontalHeader().setStretchLastSection(True)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    return table
