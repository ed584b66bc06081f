import re
from dataclasses import replace
from html.parser import HTMLParser

import docx
import pytest

import nnstudio
from nnstudio.cli import run as command
from nnstudio.core.registry import new_context
from nnstudio.core.report import Report, Section, report_of
from nnstudio.core.study import RunStudy
from nnstudio.render.report.blocks import Table, blocks_of
from nnstudio.render.report.columns import fitted_columns
from nnstudio.sdk import Cell, Grid
from nnstudio.testing.runs import trained_example

NASTY = '<script>alert(1)</script> {{7*7}} "温度"\x07'


@pytest.fixture
def project(numbers, tmp_path, qapp):
    run = nnstudio.train(
        numbers.rename(columns={"a": NASTY}), target="y", model="bp", seed=7, options={"model.epochs": 5}
    )
    run.save(tmp_path / "mix.nnstudio")
    return run, tmp_path / "mix.nnstudio"


def report(project, path):
    with pytest.raises(SystemExit) as ended:
        command(["report", str(project), "-o", str(path)])
    return ended.value.code


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.words, self.sources = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.words.append(text)


def test_the_web_page_stands_alone_says_it_all_and_keeps_text_as_text(project, tmp_path):
    run, path = project
    assert not report(path, tmp_path / "report.html")
    page = Page((tmp_path / "report.html").read_text("utf-8"))
    assert "script" not in page.tags and NASTY.replace("\x07", " ") in page.words
    assert len(page.sources) > 3 and all(source.startswith("data:image/png;base64,") for source in page.sources)
    assert {run.verdict, "Linear regression", "Levenberg-Marquardt (trainlm)", "400 rows, 4 columns"} <= {
        *page.words, *(part for words in page.words for part in words.split(" · "))
    }  # fmt: skip
    assert page.words[page.words.index("Seed") + 1] == "7" and nnstudio.__version__ in page.words


def test_the_word_file_has_the_same_tables_and_figures(project, tmp_path):
    assert not report(project[1], tmp_path / "report.docx")
    document = docx.Document(str(tmp_path / "report.docx"))
    cells = {cell.text for table in document.tables for row in table.rows for cell in row.cells}
    assert {NASTY.replace("\x07", " "), f"{project[0].scores['y']['rmse']:.4g}"} <= cells
    assert len(document.inline_shapes) > 3
    stages = next(table for table in document.tables if table.cell(0, 0).text == "Stage")
    assert stages.columns[2].width > 3 * stages.columns[0].width


def test_a_budget_is_whole_a_long_list_is_cut_and_an_empty_form_is_left_out():
    grids = [
        Grid("", ("a", "b"), (("x", cell),) * count) for cell, count in ((1, 150), (1, 900), (Cell("", "open"), 5))
    ]
    blocks = blocks_of(Report("", "", (Section("", tuple(grids)),)), lambda: None)
    assert [len(block.rows) for block in blocks if isinstance(block, Table)] == [150, 20]


def test_the_pdf_has_pages_and_every_figure(project, tmp_path):
    assert not report(project[1], tmp_path / "report.pdf")
    report(project[1], tmp_path / "report.html")
    content, figures = (
        (tmp_path / "report.pdf").read_bytes(),
        len(Page((tmp_path / "report.html").read_text("utf-8")).sources),
    )
    assert len(re.findall(rb"/Type /Page\b", content)) > 2 and content.count(b"/Subtype /Image") == figures


def test_a_copy_without_data_is_reported_and_a_wrong_name_is_refused(project, tmp_path):
    project[0].save(tmp_path / "bare.nnstudio", data=False)
    assert not report(tmp_path / "bare.nnstudio", tmp_path / "bare.html")
    assert "saved without its data" in (tmp_path / "bare.html").read_text("utf-8")
    assert ".pdf, .docx or .html" in report(project[1], tmp_path / "report.txt")


def test_a_dams_report_shows_each_instrument_and_no_tab_that_only_asks_for_data():
    project = replace(trained_example("dam-deformation"), attached={})
    sections = report_of(RunStudy(project, project.run, new_context()), "Dam").sections
    plotted = {each.title: each.views[0].y_label for each in sections if each.title.startswith("Readings")}
    assert plotted == {f"Readings ({name})": name for name in project.run.result.targets}
    assert "Monitor" not in [each.title for each in sections]


def test_long_names_do_not_squeeze_a_word_tables_numbers_and_dates():
    row = [("2025-01-01", ""), ("Public Hospital District No 1 of Mason County", ""), *[("12,465,294.75", "")] * 5]
    table = Table("", ["Date", "Name", *["Acute_Medicare_Inpatient_Revenue"] * 5], [row], [False, False, *[True] * 5])
    widths, points = fitted_columns(table, 170)
    digit = 0.56 * points * 25.4 / 72  # mm, in Cambria; a comma is under half of that
    assert sum(widths) == pytest.approx(170) and points >= 7
    assert widths[0] - 3.8 > 9 * digit and min(widths[2:]) - 3.8 > 11.5 * digit
