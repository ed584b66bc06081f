from unittest.mock import patch

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QScrollArea

from nnstudio.core.project_file import open_project
from nnstudio.core.source import ReadChoices
from nnstudio.gui.fields import PAUSE_MILLISECONDS
from nnstudio.gui.navigation import PAGES
from nnstudio.gui.pages.data.plots import KINDS
from nnstudio.sdk import Note


def frame(robot):
    return robot.window.space.document.table.frame


def open_text(robot, path, text, encoding="utf-8"):
    path.write_text(text, encoding)
    robot.drop(path)
    robot.settle()


def confirm(robot, prepare=lambda dialog: None):
    def answer(dialog):
        prepare(dialog)
        robot.wait(dialog.ok.isEnabled)
        robot.click(dialog.ok)

    return answer


def test_a_typed_cell_lands_in_the_right_row_of_a_sorted_table_and_can_be_undone(opened, numbers):
    sheet = opened.page.sheet
    sheet.cells.sort(0, Qt.SortOrder.DescendingOrder)
    sheet.edit(sheet.cells.index(0, 1))
    opened.type(sheet.findChild(QLineEdit), "12.5")
    opened.wait(lambda: frame(opened).b[numbers.a.idxmax()] == 12.5)
    opened.window.menus.actions["undo"].trigger()
    assert 12.5 not in frame(opened).b.to_numpy()


def test_a_problem_jumps_to_its_cells_and_its_rows_can_be_excluded(opened):
    page = opened.page
    page.tabs.setCurrentWidget(page.problems)
    opened.settle()
    opened.click("Show")
    rows, columns = page.sheet.selected()
    assert page.sheet.isVisible() and (rows.tolist(), columns.tolist()) == (list(range(0, 400, 25)), [1])
    page.tabs.setCurrentWidget(page.problems)
    opened.click("Exclude rows")
    opened.settle()
    assert (
        len(opened.window.space.document.table.excluded) == 16
        and page.tabs.tabText(page.tabs.indexOf(page.problems)) == "Problems"
    )


def test_a_formula_is_checked_as_it_is_typed_and_one_that_leaks_is_ignored(opened):
    def fill(dialog):
        dialog.formula.setText("y +")
        assert not dialog.ok.isEnabled() and "ends too soon" in dialog.outcome.text()
        dialog.formula.setText("y + 1")

    opened.expect_dialog(confirm(opened, fill))
    opened.click("Add a column")
    opened.settle()
    assert frame(opened)["New column"].equals(frame(opened).y + 1)
    assert "uses the target" in opened.page.sheet.header.roles["New column"].reason


def test_join_append_and_reload(robot, tmp_path):
    open_text(robot, tmp_path / "load.csv", "day,load\n2024-01-01,10\n2024-01-02,20\n")
    (tmp_path / "more.csv").write_text("day,load\n2024-01-03,30\n")
    (tmp_path / "weather.csv").write_text("T,date\n3,2024-01-03\n1,2024-01-01\n2,2024-01-02\n")
    for button, name in (("Add rows", "more.csv"), ("Join a file", "weather.csv")):
        robot.expect_dialog(robot.file_named(tmp_path / name), confirm(robot))
        robot.click(button)
        robot.settle()
    (tmp_path / "load.csv").write_text("day,load\n2024-01-01,11\n2024-01-02,20\n")
    robot.click("Reload")
    robot.settle()
    assert frame(robot)[["load", "T"]].to_numpy().tolist() == [[11, 1], [20, 2], [30, 3]]


def test_an_ambiguous_file_is_settled_by_a_button(robot, tmp_path):
    open_text(robot, tmp_path / "d.csv", "day,x\n01/02/2024,1\n05/03/2024,2\n04/07/2024,4\n")
    assert robot.window.space.document.table is None
    robot.click(next(text for text, _ in robot.window.banner.message.buttons if "Feb" in text or "Day" in text))
    robot.settle()
    assert frame(robot).day[0] == pd.Timestamp("2024-02-01")


def test_reading_options_change_the_table_at_once(robot, tmp_path):
    open_text(robot, tmp_path / "d.csv", "日期,水位,位移\n2024-01-01,1,2\n2024-01-02,3,4\n", "gbk")
    assert list(frame(robot)) == ["日期", "水位", "位移"]
    robot.click("Reading options")
    robot.pick(robot.page.reading.fields["encoding",], "Western European (Windows-1252)")
    robot.settle()
    assert "日期" not in frame(robot)
    robot.window.menus.actions["undo"].trigger()
    assert "日期" in frame(robot) and robot.page.reading.values["encoding"] is None


def test_pasted_rows_become_the_table_and_copy_back_as_text(robot):
    QGuiApplication.clipboard().setText("name\tx\n=1+1\t-2\nplain\t3\n")
    robot.click("Paste rows")
    robot.settle()
    robot.page.sheet.selectAll()
    QTest.keyClick(robot.page.sheet, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text() == "name\tx\n'=1+1\t-2\nplain\t3\n"


def test_every_plot_draws(opened):
    plots = opened.page.plots
    opened.page.tabs.setCurrentWidget(plots)
    seen = []
    for title in KINDS.values():
        opened.pick(plots.kind, title)
        opened.settle()
        assert not isinstance(plots.view, Note) and not plots.grab().isNull()
        seen.append(id(plots.view.__class__))
    assert len(set(seen)) == 3


def test_pasting_fills_cells_and_marks_the_results_as_stale(trained):
    trained.go("data")
    sheet = trained.page.sheet
    sheet.setCurrentIndex(sheet.cells.index(3, 1))
    QGuiApplication.clipboard().setText("7\tSOUTH\n8\twest\n")
    trained.window.menus.actions["paste"].trigger()
    trained.settle()
    assert frame(trained).loc[3:4, ["b", "site"]].to_numpy().tolist() == [[7, "south"], [8, "west"]]
    trained.go("results")
    assert "table has changed" in trained.page.warnings.text()


def test_enter_moves_down_and_a_half_typed_cell_is_saved(opened, tmp_path):
    sheet = opened.page.sheet
    sheet.setFocus()
    sheet.setCurrentIndex(sheet.cells.index(0, 0))
    for text in "56":
        QTest.keyClicks(sheet, text)
        if text == "5":
            QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
            opened.settle()
    opened.expect_dialog(opened.file_named(tmp_path / "p.nnstudio"))
    opened.window.menus.actions["save"].trigger()
    opened.settle()
    assert open_project(tmp_path / "p.nnstudio").table.frame.a[:2].tolist() == [5, 6]


def test_no_page_makes_the_window_larger_than_a_small_screen(trained):
    for page in PAGES:
        trained.go(page)
    least = trained.window.minimumSizeHint()
    assert least.width() <= 900 and least.height() <= 480


def test_the_first_plot_is_not_of_a_column_against_itself(robot, tmp_path):
    open_text(robot, tmp_path / "t.csv", "y,x\n" + "".join(f"{k * k},{k % 7}\n" for k in range(30)))
    robot.click_column("y")
    robot.page.tabs.setCurrentWidget(plots := robot.page.plots)
    assert (plots.kind.value(), plots.up.value(), plots.across.value()) == ("scatter", "y", "x")


def test_a_missing_role_is_asked_for_and_leaves_the_page_unticked(robot, begin, tmp_path):
    days = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=60), "load": [k % 9 + 50 for k in range(60)]})
    days.to_csv(tmp_path / "t.csv", index=False)
    begin(tmp_path / "t.csv", "Gas load")
    assert robot.page.obstacle.text().endswith("choose a column for: Temperature.")
    assert not robot.window.navigation.steps["data"].done


def test_the_start_page_fits_a_narrow_window(robot):
    robot.window.resize(1000, 600)
    robot.page.gallery.search("")
    robot.pause(20)
    assert not any(area.horizontalScrollBar().maximum() for area in robot.page.findChildren(QScrollArea))


def test_a_cell_typed_while_the_file_is_read_again_does_not_land_on_another_row(opened):
    opened.page.changes.reread(ReadChoices(header=0))
    opened.page.changes.exclude([3], True)
    opened.settle()
    assert "changed meanwhile" in opened.window.banner.text() and not opened.window.space.document.table.excluded


def test_nothing_is_saved_over_a_file_that_the_rows_came_from(trained, numbers, tmp_path):
    numbers[:5].to_csv(tmp_path / "new.csv", index=False)
    trained.go("use")
    trained.drop(tmp_path / "new.csv")
    trained.settle()
    for name in ("data.csv", "new.csv"):
        before = (tmp_path / name).read_bytes()
        with patch("nnstudio.gui.workspace.ask_save", return_value=tmp_path / name):
            trained.page.batch.save.click()
        trained.settle()
        assert "which is being read" in trained.window.banner.text()
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize("with_data", [False, True])
def test_an_option_still_being_typed_does_not_reach_the_next_project(trained, with_data):
    window, document = trained.window, trained.window.space.document
    following = document.project if with_data else document.project.without_data()
    window.space.go("data")
    trained.click("Reading options")
    trained.page.reading.fields["header",].insert("3")  # as in a window that is not active, where no focus is lost
    window.space.take_in_typing()
    assert document.table.source.asked.header == 3
    window.files.show(following, None)
    trained.pause(PAUSE_MILLISECONDS + 100)
    trained.settle()
    assert document.project is following and not window.banner.message
