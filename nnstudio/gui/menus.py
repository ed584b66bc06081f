"""The menu bar."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from nnstudio import __version__
from nnstudio.core.language import SYSTEM, remembered
from nnstudio.gui import warm_up
from nnstudio.gui.appearance import THEMES
from nnstudio.gui.navigation import PAGES
from nnstudio.render.widgets import literal
from nnstudio.sdk.text import LANGUAGES, tr

if TYPE_CHECKING:
    from nnstudio.gui.plugin_manager import PluginManager
    from nnstudio.gui.window import Window

Keys = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window.menuBar())
        self._window, self._document = window, window.space.document
        self.actions: dict[str, QAction] = {}
        bar, files, training = window.menuBar(), window.files, window.training

        menu = bar.addMenu(tr("&File"))
        self._add(menu, "open", tr("&Open…"), files.choose, Keys.Open)
        self._add(menu, "open_folder", tr("Open a &folder…"), files.choose_folder)
        self._recent = menu.addMenu(tr("Open &recent"))
        self._recent.aboutToShow.connect(self._list_recent)
        menu.addSeparator()
        self._add(menu, "save", tr("&Save"), files.save, Keys.Save)
        self._add(menu, "save_as", tr("Save &as…"), files.save_as, "Ctrl+Shift+S")
        self._add(menu, "save_copy", tr("Save a copy &without data…"), files.save_without_data)
        menu.addSeparator()
        self._add(menu, "close", tr("&Close project"), files.close, "Ctrl+W")
        self._add(menu, "quit", tr("&Quit"), window.close, "Ctrl+Q")

        menu = bar.addMenu(tr("&Edit"))
        self._add(menu, "undo", "", self._document.undo, Keys.Undo)
        self._add(menu, "redo", "", self._document.redo, Keys.Redo)
        menu.addSeparator()
        self._add(menu, "paste", tr("&Paste rows"), window.paste, Keys.Paste)

        menu = bar.addMenu(tr("&View"))
        for number, (page, title) in enumerate(PAGES.items(), 1):
            self._add(menu, page, literal(title), partial(window.show_page, page), f"Ctrl+{number}")
        menu.addSeparator()
        self.actions |= self._one_of(menu, THEMES, window.appearance.chosen, window.appearance.choose)

        menu = bar.addMenu(tr("&Run"))
        self._add(menu, "train", tr("&Train"), training.start, "F5")
        self._add(menu, "compare", tr("Compare &all models"), training.compare_all)
        self._add(menu, "stop", tr("&Stop and keep the best"), training.stop, "Shift+F5")
        self._add(menu, "cancel", tr("&Cancel"), training.cancel)

        menu = bar.addMenu(tr("&Plugins"))
        self._add(menu, "plugins", tr("&Manage plugins…"), self._manage_plugins)
        self._add(menu, "install", tr("&Install a plugin…"), lambda: self._manage_plugins().choose_file())

        # In both languages, so that it can be found by someone who cannot read the present one.
        menu = bar.addMenu("&Language 语言")
        self.languages = self._one_of(menu, {SYSTEM: THEMES[SYSTEM], **LANGUAGES}, remembered(), window.language.choose)

        menu = bar.addMenu(tr("&Help"))
        self._add(menu, "help", tr("&Help on this page"), window.show_help, "F1")
        self._add(menu, "about", tr("&About NN Studio"), self._about)
        self._document.changed.connect(self._refresh)
        window.space.training.switched.connect(self._refresh)
        window.space.outlook_changed.connect(self._refresh)
        files.recent_changed.connect(self._refresh)
        self._refresh()

    def _add(self, menu: QMenu, name: str, text: str, act: Callable[[], object], keys: Keys | str = "") -> QAction:
        self.actions[name] = action = menu.addAction(text)
        action.setShortcuts(QKeySequence.keyBindings(keys) if isinstance(keys, Keys) else [QKeySequence(keys)])
        action.triggered.connect(lambda: act())
        return action

    def _one_of(
        self, menu: QMenu, titles: Mapping[str, str], chosen: str, choose: Callable[[str], object]
    ) -> dict[str, QAction]:
        group, actions = QActionGroup(self), {}
        for name, title in titles.items():
            actions[name] = action = group.addAction(menu.addAction(literal(title), partial(choose, name)))
            action.setCheckable(True)
            action.setChecked(name == chosen)
        return actions

    def _refresh(self) -> None:
        document, busy = self._document, self._window.space.training.job is not None
        enabled = dict.fromkeys(("save", "save_as", "close"), document.project is not None)
        enabled |= {"save_copy": document.run is not None, "undo": bool(document.undos), "redo": bool(document.redos)}
        for name, allowed in (
            enabled
            | {
                **dict.fromkeys(("train", "compare"), not self._window.training.obstacle()),
                "stop": busy,
                "cancel": busy,
            }
        ).items():
            self.actions[name].setEnabled(allowed)
        undo, redo = (literal(steps[-1][0]) if steps else "" for steps in (document.undos, document.redos))
        self.actions["undo"].setText(tr("&Undo {step}", step=undo) if undo else tr("&Undo"))
        self.actions["redo"].setText(tr("&Redo {step}", step=redo) if redo else tr("&Redo"))
        self._recent.setEnabled(bool(self._window.files.recent()))

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._window.files.recent():
            self._recent.addAction(literal(str(path)), partial(self._window.files.open_project, path))

    def _manage_plugins(self) -> PluginManager:
        warm_up.finish()
        from nnstudio.gui.plugin_manager import PluginManager

        manager = PluginManager(self._window)
        manager.open()
        return manager

    def _about(self) -> None:
        text = tr("NN Studio {version}\nNeural-network models, by pointing and clicking.", version=__version__)
        QMessageBox.about(self._window, tr("About NN Studio"), text)
