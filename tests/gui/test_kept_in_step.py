"""What is shown follows the table and the run, and an edit touches only what was selected."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtTest import QTest


def test_cells_picked_with_ctrl_are_the_only_ones_changed(opened):
    sheet, document = opened.page.sheet, opened.window.space.document
    before = document.table.frame
    sheet.cells.sort(0)
    rows = [sheet.cells.row_of(0), sheet.cells.row_of(2)]
    for shown, column in ((0, 0), (2, 1)):
        sheet.selectionModel().select(sheet.cells.index(shown, column), QItemSelectionModel.SelectionFlag.Select)
    for act in (lambda: QTest.keyClick(sheet, Qt.Key.Key_Delete), lambda: sheet.paste("77")):
        act()
        opened.settle()
        changed = np.argwhere(document.table.frame.iloc[:, :2].fillna(-99) != before.iloc[:, :2].fillna(-99)).tolist()
        assert sorted(changed) == sorted([[rows[0], 0], [rows[1], 1]])
        document.undo()
        assert document.table.frame is before


def test_predictions_for_the_open_table_follow_its_edits_and_stay_sorted(trained):
    trained.go("use")
    trained.click("Use the open table")
    trained.settle()
    batch = trained.page.batch
    batch.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    trained.go("data")
    cells = trained.page.sheet.cells
    cells.setData(cells.index(5, 0), "77")
    trained.settle()
    trained.go("use")
    assert batch.predictions.iloc[5, 0] == 77 and batch.table.source.row_of(0) == 5
    trained.window.space.document.undo()
    trained.settle()
    assert batch.predictions.iloc[5, 0] != 77


def test_a_typed_case_outlives_training_on_changed_rows(trained):
    trained.go("use")
    case = trained.page.one_case
    trained.page.tabs.setCurrentWidget(case)
    trained.type(case.fields["a"], "0.25")
    trained.go("data")
    cells = trained.page.sheet.cells
    trained.page.sheet._changes.set_cells(list(range(20)), [cells.names[0]], [["9"]])
    trained.settle()
    trained.go("model")
    trained.click("Train")
    trained.settle()
    trained.go("use")
    trained.page.tabs.setCurrentWidget(case)
    assert case.fields["a"].text() == "0.25"


def test_loaded_rows_are_read_again_for_a_run_that_takes_a_column_as_text(robot, numbers, tmp_path):
    table = numbers.assign(code=np.resize(["1.1", "1.10", "other"], len(numbers)))
    table.to_csv(tmp_path / "data.csv", index=False)
    table[:2].to_csv(tmp_path / "new.csv", index=False)
    robot.drop(tmp_path / "data.csv")
    robot.settle()
    robot.click_column("y")
    document = robot.window.space.document
    for ignore in ((), ("code",)):
        document.set_recipe("", document.recipe.changed(ignore=ignore))
        robot.go("model")
        robot.pick(robot.page.picker, "BP network")
        robot.click("Train")
        robot.settle()
    robot.go("use")
    robot.drop(tmp_path / "new.csv")
    robot.settle()
    document.change("", replace(document.project, chosen=1))
    robot.settle()
    assert robot.page.batch.predictions["code"].tolist() == ["1.1", "1.10"]
