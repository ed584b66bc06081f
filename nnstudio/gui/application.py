"""Starting Qt, and keeping the process steady while threads work beside it."""

import gc
import logging
import os
import signal
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from nnstudio import __version__
from nnstudio.core.folders import home
from nnstudio.core.plugin_watch import watching_window
from nnstudio.core.registry import registry
from nnstudio.gui.language import reach_fcitx
from nnstudio.gui.window import Window
from nnstudio.render.fonts import with_chinese
from nnstudio.sdk import UserError
from nnstudio.sdk.text import tr, translate
from nnstudio_resources import FOLDER

log = logging.getLogger(__name__)


def run_window(file: Path | None) -> int:
    application = start_application()
    try:
        registry()
    except UserError as error:
        # After a double-click there is no console to read it in.
        QMessageBox.critical(None, "NN Studio", translate(error.message))
        return 1
    with watching_window():
        window = open_window()
        application.processEvents()
    if file:
        QTimer.singleShot(0, lambda: window.files.open(file))
    return application.exec()


def start_application() -> QApplication:
    handler = RotatingFileHandler(home() / "nnstudio.log", maxBytes=2**20, backupCount=1, encoding="utf-8", delay=True)
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s: %(message)s")
    qInstallMessageHandler(_qt_message)
    reach_fcitx()
    application = QApplication(sys.argv[:1])
    application.setApplicationName("NN Studio")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("nnstudio")  # Wayland takes the icon from the desktop entry
    application.setWindowIcon(QIcon(str(FOLDER / "icons" / "app.svg")))
    application.setStyle("Fusion")
    font = with_chinese(application.font())
    font.setPointSizeF(max(font.pointSizeF(), 10))
    application.setFont(font)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.setswitchinterval(0.0001)  # or a training thread keeps the window waiting 5 ms for each Python call
    # The collector would otherwise run in whichever thread allocates, and destroy Qt's objects there.
    gc.disable()
    gc.set_threshold(700)
    QTimer(application, interval=500, timeout=_collect).start()  # type: ignore[call-arg]
    return application


def open_window() -> Window:
    window = Window()
    sys.excepthook = lambda kind, error, trace: window.space.fail(error)
    window.show()
    return window


def _collect() -> None:
    due = [
        age for age, (count, limit) in enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True)) if count > limit
    ]
    if due:
        gc.collect(due[-1])


def _qt_message(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    log.warning("Qt: %s", message)
    if kind == QtMsgType.QtFatalMsg and "platform plugin" in message:
        # Qt would abort next.
        why = tr("The window cannot open on this display; {log} says why.", log=home() / "nnstudio.log")
        print(why, file=sys.stderr, flush=True)
        os._exit(1)
