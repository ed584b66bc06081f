"""A dam engineer's job: two files, a reset to mark, a design limit, and new readings to judge."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import nnstudio
from nnstudio.sdk import Grid
from nnstudio_plugins.domains.dam import simulation
from nnstudio_plugins.domains.dam.simulation import Instrument

INSTRUMENTS = {"PL1": Instrument(30, -8, 25, 0.2), "PL2": Instrument(12, -3, 60, 0.1)}


def join(robot, dialog):
    robot.wait(dialog.ok.isEnabled)
    robot.click(dialog.ok)


def paste(robot, grid, row, column, text):
    grid.setCurrentIndex(grid.cells.index(row, column))
    grid.paste(text)
    robot.settle()


def test_from_two_files_to_a_table_of_exceedances(robot, begin, tmp_path):
    table = simulation.dam(INSTRUMENTS, years=6, every=10, seed=2)
    table["PL1"] -= 9 * (table["Date"] >= "2015-05-01")
    table["PL2"] += 3 * (table["Date"] >= "2018-10-01")
    readings = table.melt("Date", list(INSTRUMENTS), "Instrument", "Reading").dropna()
    readings["Date"] += pd.Timedelta("9h")
    loads = table.drop(columns=list(INSTRUMENTS))
    loads.to_csv(tmp_path / "loads.csv", index=False)
    parts = pd.cut(readings["Date"], pd.to_datetime(["2000-01", "2018-01", "2018-07", "2030-01"]), labels=False)
    for part, name in enumerate(("old", "new", "newer")):
        readings[parts == part].to_csv(tmp_path / f"{name}.csv", index=False)

    begin(tmp_path / "loads.csv", "Dam deformation")
    robot.expect_dialog(robot.file_named(tmp_path / "old.csv"), lambda dialog: join(robot, dialog))
    robot.click("Join a file")
    robot.settle()
    robot.click("Train")
    robot.settle()
    document = robot.window.space.document
    before = document.run.result.scores["PL1"]["mae"]

    marks = robot.open_tab("dam-jumps").board
    marks.grid("suggested").selectRow(0)
    robot.click("Mark as a jump")
    robot.settle()
    paste(robot, marks.grid("marks"), 1, 0, "2016/7/1")
    sizes = [jump["size"] for jump in document.project.recipe.domain.options["jumps"]]
    assert sizes == pytest.approx([-9, 0], abs=0.8)
    marks.grid("marks").setCurrentIndex(marks.grid("marks").cells.index(1, 0))
    QTest.keyClick(marks.grid("marks"), Qt.Key.Key_Delete)
    robot.settle()
    assert len(document.project.recipe.domain.options["jumps"]) == 1
    robot.click("Train")
    robot.settle()
    assert document.run.result.scores["PL1"]["mae"] < 0.8 * before

    robot.go("use")
    paste(robot, robot.open_tab("dam-limits").board.grid("limits"), 0, 2, "-100")
    monitor = robot.open_tab("dam-monitor")
    for name in ("new", "newer"):
        robot.expect_dialog(robot.file_named(tmp_path / f"{name}.csv"))
        robot.click("New readings")
        robot.settle()
    assert document.project.attached["dam-readings"].frame["Reading"].count() == (parts > 0).sum()
    latest = next(view for view in monitor.views if isinstance(view, Grid)).rows
    assert {row[0]: row[6] for row in latest} == {"PL1": "Above the design limit", "PL2": "Far outside the band"}
    robot.expect_dialog(robot.file_named(tmp_path / "exceedances.xlsx"))
    robot.click("Save the exceedances")
    robot.settle()
    saved = nnstudio.read(tmp_path / "exceedances.xlsx")
    assert (saved["Instrument"] == "PL1").sum() == (
        (readings["Instrument"] == "PL1") & (readings["Date"] >= "2018")
    ).sum()
