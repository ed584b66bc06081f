"""HTML, and PDF by Qt's layout of the same HTML."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from jinja2 import Environment, Template
from PySide6.QtCore import QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import QFont, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument, QTextTable

from nnstudio.core.report import Report
from nnstudio.render.report.blocks import Block, Picture, Table, Words, blocks_of, plain
from nnstudio.sdk.text import current_language
from nnstudio_resources import FOLDER

WIDTH, FOOTER = 680, 28  # in pixels of the layout, which is then scaled to the paper
LEAST_ROOM, FRESH = 150, 1  # for two headings and some rows; where a new page begins


def write_html(report: Report, path: Path, breathe: Callable[[], object]) -> None:
    def source(picture: Picture) -> str:
        return f"data:image/png;base64,{b64encode(picture.png()).decode()}"

    path.write_text(_html(report, blocks_of(report, breathe), source, browser=True), "utf-8")


def write_pdf(report: Report, path: Path, breathe: Callable[[], object]) -> None:
    writer = QPdfWriter(str(path))
    writer.setTitle(plain(report.title))
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(20, 18, 20, 12), QPageLayout.Unit.Millimeter)
    scale = writer.width() / WIDTH
    height = writer.height() / scale - FOOTER
    pages, painter = _pages(report, height, breathe), QPainter()
    if not painter.begin(writer):
        raise PermissionError(13, "it cannot be written")
    with painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(scale, scale)
        font = QFont()
        font.setPixelSize(10)
        painter.setFont(font)
        for number, pieces in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            painter.drawText(QRectF(0, height, WIDTH, FOOTER), Qt.AlignmentFlag.AlignCenter, f"{number} / {len(pages)}")
            for document, page in pieces:
                painter.save()
                painter.translate(0, -page * height)
                document.drawContents(painter, QRectF(0, page * height, WIDTH, height))
                painter.restore()
                breathe()


def _pages(report: Report, height: float, breathe: Callable[[], object]) -> list[list[tuple[QTextDocument, int]]]:
    """What goes on each page: documents, each with the page of its own to draw.

    Qt cannot keep a heading with what follows, and lays a whole document out again after each forced break. So every
    block, with any heading before it, is a document of its own that begins where the last one ended.
    """
    pages: list[list[tuple[QTextDocument, int]]] = [[]]
    blocks, top = [], 0.0
    for block in blocks_of(report, breathe):
        blocks.append(block)
        if isinstance(block, Words) and block.style == "heading":
            continue
        document = _document(report, blocks, top, height)
        if document.pageCount() > 1 and top > (height - LEAST_ROOM if isinstance(block, Table) else FRESH):
            pages.append([])
            document = _document(report, blocks, FRESH, height)
        pages[-1].append((document, 0))
        pages += [[(document, page)] for page in range(1, document.pageCount())]
        blocks = []
        top = _end_of(document) - height * (document.pageCount() - 1)
    return pages


def _end_of(document: QTextDocument) -> float:
    if tables := document.findChildren(QTextTable):
        return document.documentLayout().frameBoundingRect(tables[-1]).bottom()
    lines = document.lastBlock().layout()
    return lines.position().y() + lines.boundingRect().bottom()


def _document(report: Report, blocks: list[Block], top: float, height: float) -> QTextDocument:
    document = QTextDocument()

    def source(picture: Picture) -> str:
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl("figure:1"), picture.image)
        return "figure:1"

    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    document.setHtml(_html(report, blocks, source, top=top))
    document.setPageSize(QSizeF(WIDTH, height))
    return document


def _html(report: Report, blocks: Iterable[Block], source: Callable[[Picture], str], **layout: float) -> str:
    return _template().render(
        title=plain(report.title),
        subtitle=plain(report.subtitle),
        blocks=blocks,
        source=source,
        width=WIDTH,
        language=current_language().replace("_", "-"),
        **layout,
    )


@cache
def _template() -> Template:
    return Environment(autoescape=True, trim_blocks=True).from_string((FOLDER / "report.html").read_text("utf-8"))
