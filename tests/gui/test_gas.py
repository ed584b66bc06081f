import pytest
from PySide6.QtGui import QGuiApplication
from python_calamine import CalamineWorkbook

from nnstudio.sdk import Grid, Note
from nnstudio_plugins.domains.gas.example import LOAD, example


def test_a_dispatcher_pastes_the_weather_nominates_and_marks_a_holiday(robot, begin, tmp_path):
    table = example().table[-407:]
    table[:-7].to_csv(tmp_path / "gas.csv", index=False)
    begin(tmp_path / "gas.csv", "Gas load")
    robot.go("model")
    robot.pick(robot.page.picker, "Linear regression")
    robot.click("Train")
    robot.settle()
    robot.go("use")
    fill = robot.open_tab("ahead").controls.fields["fill"]
    robot.click(fill)
    assert any(isinstance(view, Note) and "estimated" in view.text for view in robot.open_tab("gas-nomination").views)
    robot.window.menus.actions["undo"].trigger()
    grid = robot.open_tab("gas-nomination").board.grid("drivers")
    grid.setCurrentIndex(grid.cells.index(0, 1))
    grid.setFocus()
    QGuiApplication.clipboard().setText(table[-7:].iloc[:, 2:].to_csv(sep="\t", index=False, header=False))
    robot.window.paste()
    robot.settle()
    robot.expect_dialog(robot.file_named(tmp_path / "nomination.xlsx"))
    robot.click("Save the nomination sheet…")
    robot.settle()
    rows = (
        CalamineWorkbook.from_path(tmp_path / "nomination.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[9] for row in rows[4:11]] == pytest.approx(table[LOAD][-7:].tolist(), rel=0.15)
    for _ in range(2):  # a renomination takes the place of the first
        robot.click("Issue this forecast")
        robot.settle()
    assert len(next(view for view in robot.open_tab("gas-record").views if isinstance(view, Grid)).rows) == 7

    month = robot.open_tab("holiday-calendar").board.grid("month")
    month.setCurrentIndex(month.cells.index(2, 2))
    robot.click("Make holiday")
    robot.settle()
    assert robot.window.space.document.project.recipe.domain.options["days_off"] == ["2026-01-14"]
    assert any(
        isinstance(view, Note) and "Train again" in view.text for view in robot.open_tab("holiday-calendar").views
    )
