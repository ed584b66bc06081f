"""A Word document, in Word's own styles so that it can be edited."""

from collections.abc import Callable
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any

from nnstudio.core.report import Report
from nnstudio.render.report.blocks import Picture, Table, blocks_of, plain
from nnstudio.render.report.columns import fitted_columns

WIDTH = 170  # mm between the margins
SHORT_TABLE = 12  # rows, that are kept on one page
INKS = {
    "warning": "A15C00",
    "watch": "A15C00",
    "alarm": "C02626",
    "good": "0A7A55",
    "edited": "2563EB",
    "info": "5B6676",
}


def write_word(report: Report, path: Path, breathe: Callable[[], object]) -> None:
    from docx import Document
    from docx.shared import Mm, Pt

    document = Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    _number_pages(page)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = plain(report.title)[:255], "", ""
    document.styles["Normal"].font.size = Pt(10)
    _prefer_chinese(document)
    document.add_heading(plain(report.title), 0)
    document.add_paragraph(plain(report.subtitle))
    for block in blocks_of(report, breathe):
        if isinstance(block, Picture):
            tall = block.image.height() > 1.3 * block.image.width()
            document.add_picture(BytesIO(block.png()), None if tall else Mm(WIDTH), Mm(220) if tall else None)
            document.paragraphs[-1].paragraph_format.keep_with_next = True
            document.add_paragraph(block.caption, "Caption")
        elif isinstance(block, Table):
            _add_table(document, block)
        elif block.style == "heading":
            document.add_heading(block.text, 1)
        else:
            _write(document.add_paragraph(), block.text, block.style)
    document.save(str(path))


def _add_table(document: Any, block: Table) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.shared import Mm, Pt
    from docx.table import _Cell

    if block.caption:
        document.add_paragraph(block.caption, "Caption").paragraph_format.keep_with_next = True
    table = document.add_table(len(block.rows) + 1, len(block.header), "Light List Accent 1")
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeated on each page
    widths, points = fitted_columns(block, WIDTH)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm(width)
    styled: dict[tuple[int, str, bool], Any] = {}  # copying a cell is several times quicker than styling one
    lines = [[(name, "total") for name in block.header], *block.rows]
    for row, cells in zip(table.rows, lines, strict=True):
        held = cells is not lines[-1] and (cells is lines[0] or len(block.rows) <= SHORT_TABLE)  # to the next row
        row._tr.get_or_add_trPr().insert(0, OxmlElement("w:cantSplit"))
        for place, (empty, (text, look)) in enumerate(zip(row._tr.tc_lst, cells, strict=True)):
            if (place, look, held) not in styled:
                styled[place, look, held], cell = empty, _Cell(empty, table)
                cell.width, paragraph = table.columns[place].width, cell.paragraphs[0]
                _write(paragraph, "", look).font.size = Pt(points)
                paragraph.paragraph_format.keep_with_next = held or None
                if block.numeric[place]:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            row._tr.replace(empty, filled := deepcopy(styled[place, look, held]))
            filled[-1][-1].text = text  # the last run of its last paragraph
    document.add_paragraph()


def _prefer_chinese(document: Any) -> None:
    """The template leaves Han characters to a Japanese font, which lacks many of the simplified ones."""
    from docx.oxml.ns import qn

    for fonts in document.styles.element.xpath("//w:rFonts"):
        fonts.attrib.pop(qn("w:eastAsiaTheme"), None)
        fonts.set(qn("w:eastAsia"), "Microsoft YaHei")
    for language in document.styles.element.xpath("//w:lang"):
        language.set(qn("w:eastAsia"), "zh-CN")


def _number_pages(page: Any) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    paragraph = page.footer.paragraphs[0]
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    paragraph._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))


def _write(paragraph: Any, text: str, look: str) -> Any:
    from docx.shared import RGBColor

    run = paragraph.add_run(text)
    run.bold = look in ("lead", "total", "alarm")
    if look in INKS:
        run.font.color.rgb = RGBColor.from_string(INKS[look])
    return run
