"""The main window: navigation, one page at a time, the runs and the status bar."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QMimeData, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QMenuBar, QStackedWidget

from nnstudio.core.registry import registry
from nnstudio.gui import warm_up
from nnstudio.gui.appearance import Appearance
from nnstudio.gui.autosave import Autosave
from nnstudio.gui.banner import Banner, Message
from nnstudio.gui.files import Files
from nnstudio.gui.language import Language
from nnstudio.gui.menus import Menus
from nnstudio.gui.navigation import PAGES, Navigation
from nnstudio.gui.pages.page import Page
from nnstudio.gui.reading import dropped
from nnstudio.gui.status import Status
from nnstudio.gui.training import Training
from nnstudio.gui.workspace import Workspace
from nnstudio.render.dialogs import Place
from nnstudio.render.elided import Elided
from nnstudio.render.widgets import box, button, column, label, literal, row, tooltip
from nnstudio.sdk.text import tr, translate

if TYPE_CHECKING:
    from nnstudio.gui.help import Help
    from nnstudio.gui.runs_panel import RunsPanel

LIKELY_NEXT = {"data": "training", "training": "results"}


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.space = Workspace(self)
        self.appearance = Appearance(self.space)
        self.files = Files(self.space)
        self.training = Training(self.files)
        self.autosave = Autosave(self.files)
        self.language = Language(self)
        self.language.changed.connect(self._rebuild)
        self.page_name, self._painted, self._leaving = "start", False, False
        self._help: Help | None = None
        self._build()
        self.space.page_wanted.connect(self.show_page)
        self.space.page_expected.connect(self._expect_page)
        self.space.page_left.connect(self._leave_page)
        self.space.row_wanted.connect(self._show_row)
        self.space.trained.connect(self._trained)
        self.space.document.changed.connect(self._refresh)
        self.space.training.switched.connect(self._refresh)
        self.space.outlook_changed.connect(self._refresh)
        self._restore_place()
        if broken := [entry.name for entry in registry().entries if entry.error]:
            lines = [tr("Some plugins did not load: {names}. The rest work as usual.", names=", ".join(broken))]
            self.banner.say(Message(lines, "warning", [(tr("Show why"), self.menus.actions["plugins"].trigger)]))

    def _build(self) -> None:
        """Everything that has words on it. Qt deletes the widgets that these replace."""
        self.setMenuBar(QMenuBar())
        self.menus = Menus(self)
        self.navigation, self.banner, self.status = Navigation(self.space), Banner(), Status(self.files, self.training)
        self.pages: dict[str, Page] = {}
        self.runs: RunsPanel | None = None
        self._stack, self._title, self._hint = QStackedWidget(), label(look="title"), Elided("muted")
        self.next = button("", self._go_on)
        self.train = button(tr("Train"), self.training.start, "primary", "play")
        header = row(self._title, self._hint, row(self.next, self.train), spacing=16)
        middle = column(header, self.banner, self._stack, spacing=12, margin=16)
        middle.setStretchFactor(self._stack, 1)
        self._across = row(self.navigation, middle, spacing=0)
        self.setCentralWidget(box(self._across))
        self.setStatusBar(self.status)
        self.space.said.connect(self.banner.say)
        self.show_page(self.page_name)

    def _rebuild(self) -> None:
        """In another language. The project, its undo steps and any training are not in the widgets, and go on."""
        self.space.take_in_typing()
        self.space.saving.finish()
        self._build()

    @property
    def page(self) -> Page:
        return self.pages[self.page_name]

    def show_page(self, name: str) -> None:
        self._make_page(name)
        if name != self.page_name and self.banner.message and not self.banner.message.buttons:
            self.banner.say(None)
        self.page_name, self._leaving = name, False
        self.navigation.mark(name)
        self._stack.setCurrentWidget(self.page)
        self._refresh()
        if self._help and self._help.isVisible():
            self.show_help()
        if name in LIKELY_NEXT:
            self._expect_page(LIKELY_NEXT[name])

    def _leave_page(self) -> None:
        self._leaving = True

    def _expect_page(self, name: str) -> None:
        """Make it in a turn of its own: to make a page, fill it and paint it at one go would be a pause."""
        if name not in self.pages:
            self.space.chores.start(tr("Opening"), lambda ctx: None, lambda _: self._make_page(name))

    def _make_page(self, name: str) -> None:
        if name not in self.pages:
            if name != "start":
                warm_up.finish()
            self.pages[name] = import_module(f"nnstudio.gui.pages.{name}").make_page(self)
            self._stack.addWidget(self.pages[name])

    def show_help(self) -> None:
        from nnstudio.gui.help import Help

        self._help = self._help or Help(self)
        self._help.explain(self.page_name, self.page)
        self._help.show()

    def paste(self) -> None:
        self._take(QGuiApplication.clipboard().mimeData())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            QTimer.singleShot(50, warm_up.begin)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _source(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # Excel would take a move as leave to delete the cells
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_close():
            event.ignore()
            return
        self.space.document.open(None)
        self.autosave.close()
        self.space.settings.setValue("geometry", self.saveGeometry())
        self.space.settings.setValue("folder", str(Place.folder))
        self.space.settings.sync()

    def _take(self, content: QMimeData | None) -> None:
        if (source := _source(content)) is None:
            self.space.say(tr("There is nothing to paste. Copy some rows, with their column names, in a spreadsheet."))
        elif self.page.take(source):
            return
        elif isinstance(source, str) and self.space.document.project and self.page_name != "start":
            self.space.say(tr("To make the copied rows a new table, paste on the Start page."))
        else:
            self.files.open(source)

    def _trained(self, count: int) -> None:
        if self.page_name == "training":
            self.show_page("results")
            if count > 1 and self.runs:
                self.runs.show_leaderboard()

    def _show_row(self, row: int) -> None:
        self.show_page("data")
        self.page.show_row(row)

    def _go_on(self) -> None:
        if self.page.next:
            self.show_page(self.page.next[0])

    def _refresh(self) -> None:
        if self._leaving:
            return
        document, obstacle = self.space.document, self.training.obstacle()
        self.setWindowTitle(f"{document.name.replace('[*]', '')}[*] – NN Studio" if document.project else "NN Studio")
        self.setWindowModified(document.unsaved)
        self.page.refresh()
        self._title.setText(translate(PAGES[self.page_name]))
        self._hint.setText(self.page.hint)
        self.next.setVisible(self.page.next is not None)
        self.next.setText(literal(self.page.next[1]) if self.page.next else "")
        self.train.setEnabled(not obstacle)
        self.train.setToolTip(tooltip(obstacle or tr("Train a model with the current settings (F5).")))
        if document.run and self.runs is None:
            from nnstudio.gui.runs_panel import RunsPanel

            self.runs = RunsPanel(self.space)
            self._across.addWidget(self.runs)
        if self.runs:
            self.runs.setVisible(document.run is not None and self.page_name not in ("start", "data"))

    def _restore_place(self) -> None:
        saved = self.space.settings.value("geometry")
        if not (isinstance(saved, QByteArray) and self.restoreGeometry(saved)):
            screen = self.screen().availableSize()
            self.resize(min(1280, screen.width()), min(800, screen.height() - 32))


def _source(content: QMimeData | None) -> Path | str | None:
    if content is None:
        return None
    files = [url.toLocalFile() for url in content.urls() if url.isLocalFile()]
    return dropped([*map(Path, files)]) if files else None if content.hasUrls() else content.text() or None
