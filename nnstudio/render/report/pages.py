"""HTML, and PDF by Qt's layout of the same HTML."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment
from PySide6.QtCore import QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QFont,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)  # fmt: skip

from nnstudio.core.report import Report
from nnstudio.render.report.blocks import Picture, blocks_of, plain
from nnstudio.sdk.text import current_language
from nnstudio_resources import FOLDER

WIDTH, FOOTER = 680, 28  # in pixels of the layout, which is then scaled to the paper


def write_html(report: Report, path: Path, breathe: Callable[[], object]) -> None:
    page = _html(report, breathe, lambda picture: f"data:image/png;base64,{b64encode(picture.png()).decode()}", True)
    path.write_text(page, "utf-8")


def write_pdf(report: Report, path: Path, breathe: Callable[[], object]) -> None:
    document, writer = QTextDocument(), QPdfWriter(str(path))

    def source(picture: Picture) -> str:
        document.addResource(
            QTextDocument.ResourceType.ImageResource, QUrl(name := f"figure:{picture.image.cacheKey()}"), picture.image
        )
        return name

    writer.setTitle(plain(report.title))
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(20, 18, 20, 12), QPageLayout.Unit.Millimeter)
    scale = writer.width() / WIDTH
    height = writer.height() / scale - FOOTER
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    document.setHtml(_html(report, breathe, source, False))
    document.setPageSize(QSizeF(WIDTH, height))
    _keep_titles_with_what_follows(document, height)
    painter = QPainter()
    if not painter.begin(writer):
        raise PermissionError(13, "it cannot be written")
    with painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(scale, scale)
        font = QFont()
        font.setPixelSize(10)
        painter.setFont(font)
        for page in range(count := document.pageCount()):
            if page:
                writer.newPage()
            painter.drawText(QRectF(0, height, WIDTH, FOOTER), Qt.AlignmentFlag.AlignCenter, f"{page + 1} / {count}")
            painter.save()
            painter.translate(0, -page * height)
            document.drawContents(painter, QRectF(0, page * height, WIDTH, height))
            painter.restore()
            breathe()


def _html(report: Report, breathe: Callable[[], object], source: Callable[[Picture], str], browser: bool) -> str:
    template = Environment(autoescape=True, trim_blocks=True).from_string((FOLDER / "report.html").read_text("utf-8"))
    return template.render(
        title=plain(report.title),
        subtitle=plain(report.subtitle),
        blocks=blocks_of(report, breathe),
        source=source,
        width=WIDTH,
        browser=browser,
        language=current_language().replace("_", "-"),
    )


def _keep_titles_with_what_follows(document: QTextDocument, height: float) -> None:
    """Qt has no such rule of its own. Sections and captions are the headings."""

    def page_of(block: QTextBlock) -> int:
        top = document.documentLayout().blockBoundingRect(block).top()
        lines = block.layout()
        return int((top + (lines.lineAt(0).y() if lines.lineCount() else 0) + 2) // height)

    block = document.begin()
    while (after := block.next()).isValid():
        while after.blockFormat().headingLevel() and after.next().isValid():
            after = after.next()
        if block.blockFormat().headingLevel() > 1 and page_of(block) < page_of(after):
            style = block.blockFormat()
            style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(block).setBlockFormat(style)
            document.setPageSize(document.pageSize())  # after an edit Qt lays out only a part again, and wrongly
        block = block.next()
