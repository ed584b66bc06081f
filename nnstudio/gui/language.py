"""The window's language: ours, Qt's own dialogs', and typing in it."""

import os

from PySide6.QtCore import QLibraryInfo, QObject, QTranslator, Signal
from PySide6.QtWidgets import QApplication

from nnstudio.core.language import remember, spoken
from nnstudio.sdk.text import current_language, set_language


class Language(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._translator = QTranslator(self)
        self._translate_qt()

    def choose(self, choice: str) -> None:
        remember(choice)
        set_language(spoken(choice))
        self._translate_qt()
        self.changed.emit()

    def _translate_qt(self) -> None:
        QApplication.removeTranslator(self._translator)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if current_language() != "en" and self._translator.load(f"qtbase_{current_language()}", folder):
            QApplication.installTranslator(self._translator)


def reach_fcitx() -> None:
    """Call before Qt starts. PySide has no plugin for Fcitx, but Fcitx 5 also answers at IBus's portal."""
    if "fcitx" in (os.environ.get("QT_IM_MODULE") or os.environ.get("XMODIFIERS", "")):
        os.environ.update(QT_IM_MODULE="ibus", IBUS_USE_PORTAL="1")
