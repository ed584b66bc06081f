import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

import nnstudio
from nnstudio.sdk import Entry, Grid, Note, Plot


@pytest.fixture
def sales():
    rng, days = np.random.default_rng(0), pd.date_range("2023-01-01", periods=130)
    warmth = rng.normal(10, 5, 130).round(1)
    return pd.DataFrame({"day": days, "warmth": warmth, "sales": (200 - 4 * warmth + rng.normal(0, 1, 130)).round(2)})


@pytest.fixture
def forecasting(robot, sales, tmp_path):
    sales[:120].to_csv(tmp_path / "sales.csv", index=False)
    robot.drop(tmp_path / "sales.csv")
    robot.settle()
    robot.click_column("sales")
    robot.pick(robot.page.target.task, "Its future")
    robot.settle()
    assert robot.page.target.horizon.value() == 7
    robot.page.target.horizon.setValue(3)
    robot.go("model")
    robot.pick(robot.page.picker, "Linear regression")
    robot.click("Train")
    robot.settle()
    robot.go("use")
    return robot


def shown(robot, kind):
    return [view for view in robot.page.tabs.currentWidget().views if isinstance(view, kind)]


def paste_drivers(robot, text):
    grid = robot.page.tabs.currentWidget().board.grid("drivers")
    grid.setCurrentIndex(grid.cells.index(0, 1))
    grid.setFocus()
    QGuiApplication.clipboard().setText(text)
    robot.window.paste()
    robot.settle()
    return grid


def test_drivers_are_pasted_and_typed_in_a_dated_grid_and_the_forecast_is_saved(forecasting, sales, tmp_path):
    robot = forecasting
    assert [row[0] for row in shown(robot, Grid)[0].rows] == ["2023-05-01", "2023-05-02", "2023-05-03"]
    grid = paste_drivers(robot, "5\n10\n")
    assert "Cells missing: 1" in shown(robot, Note)[0].text and not shown(robot, Plot)
    grid.setCurrentIndex(grid.cells.index(2, 1))
    QTest.keyClicks(grid, "2")
    robot.type(grid.findChild(QLineEdit), "20")
    robot.settle()
    assert [row[1] for row in shown(robot, Grid)[1].rows] == pytest.approx([180, 160, 120], abs=4)
    robot.expect_dialog(robot.file_named(tmp_path / "ahead.xlsx"))
    robot.click("Save the forecast…")
    robot.settle()
    assert nnstudio.read(tmp_path / "ahead.xlsx")["warmth"].tolist() == [5, 10, 20]
    robot.window.space.document.undo()
    robot.settle()
    assert "Cells missing: 1" in shown(robot, Note)[0].text


def test_a_word_in_a_number_s_cell_is_refused_and_loses_nothing(forecasting):
    paste_drivers(forecasting, "5\n10\n20")
    paste_drivers(forecasting, "cold")
    assert "needs a number, not “cold”" in forecasting.window.banner.text()
    assert [row[1].value for row in shown(forecasting, Grid)[0].rows] == [5, 10, 20]
    paste_drivers(forecasting, "1\n2\n3\n4")
    assert "do not fit" in forecasting.window.banner.text()


def test_new_actuals_move_it_on_and_typed_drivers_outlive_retraining(forecasting, sales, tmp_path):
    robot = forecasting
    paste_drivers(robot, "5\n10\n20")
    sales[120:121].to_csv(tmp_path / "since.csv", index=False)
    robot.expect_dialog(robot.file_named(tmp_path / "since.csv"))
    robot.click("New actuals")
    robot.settle()
    expected = [("2023-05-02", 10), ("2023-05-03", 20), ("2023-05-04", "")]
    assert [(day, cell.value) for day, cell in shown(robot, Grid)[0].rows] == expected
    QTest.keyClick(robot.page.tabs.currentWidget().controls.fields["fill"], Qt.Key.Key_Space)
    robot.click("Train")
    robot.settle()
    robot.go("use")
    assert [(day, cell.value) for day, cell in shown(robot, Grid)[0].rows] == expected
    assert "itself forecast" in shown(robot, Grid)[1].rows[2][-1]


def test_every_tab_of_a_forecast_shows_something(forecasting):
    paste_drivers(forecasting, "5\n10\n20")
    for page, expected in (("results", {"Over time", "By horizon", "Errors"}), ("use", {"Scenarios"})):
        forecasting.go(page)
        tabs = forecasting.page.tabs
        assert expected <= {tabs.tabText(index) for index in range(tabs.count())}
        for index in range(tabs.count()):
            tabs.setCurrentIndex(index)
            forecasting.settle()
            assert tabs.tabText(index) in ("Export", "Report") or tabs.currentWidget().views


def test_cells_typed_in_a_grid_that_has_since_changed_are_not_entered(forecasting):
    tab, document = forecasting.page.tabs.currentWidget(), forecasting.window.space.document
    seen = tab.board.grid("drivers").cells.grid
    document.change("", document.project.with_options("ahead", {"horizon": 1}))
    tab.board.typed.emit(seen, [Entry(2, 1, "5")])
    forecasting.settle()
    assert "changed meanwhile" in forecasting.window.banner.text() and not document.project.attached
