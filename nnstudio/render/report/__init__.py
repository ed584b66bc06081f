"""A report as a self-contained HTML, PDF or Word file."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication

from nnstudio.core.atomic import replacing
from nnstudio.core.report import Report
from nnstudio.render.fonts import with_chinese
from nnstudio.render.report.pages import write_html, write_pdf
from nnstudio.render.report.word import write_word
from nnstudio.sdk import Text, UserError

FORMATS: dict[str, list[str]] = {Text("PDF"): [".pdf"], Text("Word"): [".docx"], Text("Web page"): [".html"]}
WRITERS = {".pdf": write_pdf, ".docx": write_word, ".html": write_html, ".htm": write_html}


def check_report_path(path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise UserError(Text("End the report's name in .pdf, .docx or .html."))


def write_report(report: Report, path: Path, breathe: Callable[[], object] = lambda: None) -> None:
    """In the GUI thread, the only one in which Qt draws safely. `breathe` is called after each figure and page."""
    with replacing(path) as temporary:
        WRITERS[path.suffix.lower()](report, temporary, breathe)


def write_offscreen(report: Report, path: Path) -> None:
    """For a command, which has no window."""
    if sys.platform == "linux":  # elsewhere that platform finds no fonts, and a display is always there
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication.instance() or QApplication([])
    QApplication.setFont(with_chinese(QApplication.font()))
    write_report(report, path)
    del application
