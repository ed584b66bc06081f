import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnstudio.render.dials import DialCard
from nnstudio.render.grid import GridView
from nnstudio.sdk import Dials


def test_a_dragged_slider_moves_the_prediction_and_is_one_step_to_undo(trained):
    trained.go("use")
    tab = trained.open_tab("profiler")
    card = tab.findChild(DialCard)

    def predicted():
        trained.settle()
        return next(view for view in tab.views if isinstance(view, Dials)).at

    before = predicted()
    for position in (60, 100, 152):  # to a = 1.04, where the sine peaks
        card.slider.setValue(position)
    peak = predicted()
    trained.type(card.line, "-1.04")
    assert peak - predicted() == pytest.approx(20, abs=2.5)
    trained.window.space.document.undo()
    assert predicted() == before


def test_a_fixed_input_is_typed_in_the_optimiser_s_grid(trained):
    trained.go("use")
    grid = trained.open_tab("optimise").board.grid("inputs")
    assert grid.cells.grid.rows[2][1].value == "south"
    grid.cells.setData(grid.cells.index(2, 2), "NORTH")
    trained.settle()
    assert grid.cells.grid.rows[2][1].value == "north"
    grid.cells.setData(grid.cells.index(2, 2), "up")
    trained.settle()
    assert "can be one of these" in trained.window.banner.text()


def test_a_worst_row_leads_to_its_place_in_the_table(trained):
    grid = trained.open_tab("worst").findChild(GridView)
    place = grid.visualRect(grid.cells.index(1, 1)).center()
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=place)
    QTest.mouseDClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert trained.window.page_name == "data"
    assert trained.page.sheet.currentIndex().row() + 1 == int(grid.cells.grid.rows[1][0])


def test_a_report_takes_one_click(trained, tmp_path):
    trained.expect_dialog(trained.file_named(tmp_path / "report.pdf"))
    trained.click("Report…")
    trained.settle()
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF") and "Saved" in trained.window.banner.text()


def test_a_tick_box_of_a_form_changes_its_option(opened):
    opened.go("model")
    opened.page.validation.more.click()
    QTest.keyClick(opened.page.validation.fields["refit",], Qt.Key.Key_Space)
    assert opened.window.space.document.recipe.validation.refit is False


def test_a_kind_of_job_is_chosen_for_an_open_table_and_its_roles_are_picked(robot, tmp_path):
    days = pd.date_range("2023-01-01", periods=60)
    pd.DataFrame({"日期": days, "用气量": range(100, 160), "x": 1.5, "w": range(60, 0, -1)}).to_csv(
        tmp_path / "gas.csv", index=False
    )
    robot.drop(tmp_path / "gas.csv")
    robot.settle()
    robot.click("Kind of job")
    job, document = robot.page.job, robot.window.space.document
    job.picker.choose("gas-load")
    robot.pick(job.picker, job.picker.currentText())
    robot.settle()
    assert (document.recipe.targets, document.recipe.time) == (("用气量",), "日期")
    assert job.fields["temperature"].property("invalid") and "for: Temperature" in robot.page.obstacle.text()
    robot.pick(job.fields["temperature"], "x")
    robot.pick(job.fields["wind"], "x")
    assert (document.recipe.roles["temperature"], document.recipe.roles["wind"]) == ((), ("x",))


def test_predictions_that_are_open_gain_the_grades_chosen_meanwhile(trained):
    trained.go("use")
    trained.click("Use the open table")
    trained.go("results")
    trained.open_tab("grades")
    trained.click("Use these grades")
    trained.settle()
    trained.go("use")
    shown = trained.page.batch.predictions
    assert shown.grade[shown.y_predicted.idxmax()] == "High"
