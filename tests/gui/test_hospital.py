import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QLineEdit

import nnstudio
from nnstudio.sdk import Grid


def rows(robot, tab):
    grid = next(view for view in robot.open_tab(tab).views if isinstance(view, Grid))
    return [[getattr(cell, "value", cell) for cell in row] for row in grid.rows]


def paste(robot, tab, id, row, column, text):
    grid = robot.open_tab(tab).board.grid(id)
    grid.setCurrentIndex(grid.cells.index(row, column))
    grid.paste(text)
    robot.settle()


def answering(text):
    def answer(dialog):
        dialog.findChild(QLineEdit).setText(text)
        dialog.accept()

    return answer


def test_a_budget_is_overridden_capped_retrained_approved_followed_and_saved(robot, tmp_path):
    robot.window.training.try_example("hospital-budget")
    robot.settle()
    robot.go("use")
    robot.expect_dialog(answering("New clinic"))
    paste(robot, "budget", "cells", 3, 6, "700\t650")
    cap = round(0.98 * rows(robot, "budget")[1][2])
    paste(robot, "budget-assumptions", "caps", 0, 2, str(cap))
    robot.click("Train")
    robot.settle()
    robot.go("use")
    budget = rows(robot, "budget")
    assert budget[3][6:8] == [700, 650] and budget[1][2] == cap
    robot.click("Approve")
    robot.settle()
    assert ["Orthopaedics", "Consumables"] in [row[:2] for row in rows(robot, "budget-execution")]
    robot.open_tab("budget")
    robot.expect_dialog(robot.file_named(tmp_path / "budget.xlsx"))
    robot.click("Save workbook…")
    robot.settle()
    assert nnstudio.read(tmp_path / "budget.xlsx", sheet="Budget")["Budget"][1] == pytest.approx(cap)
    assert nnstudio.read(tmp_path / "budget.xlsx", sheet="Overrides")["Reason"].tolist() == ["New clinic"] * 2


def test_months_across_become_rows_when_the_job_is_chosen_after_the_file(robot, tmp_path):
    months = [f"{year}年{month}月" for year in (2023, 2024) for month in range(1, 13)]
    ledger = pd.DataFrame(np.arange(72.0).reshape(3, 24) + 100, columns=months)
    ledger.insert(0, "科室", ["内科", "外科", "儿科"])
    ledger.to_csv(tmp_path / "ledger.csv", index=False)
    robot.drop(tmp_path / "ledger.csv")
    robot.settle()
    robot.pick(robot.page.job.picker, "Hospital budget")
    robot.settle()
    document = robot.window.space.document
    assert (document.recipe.time, document.recipe.targets) == ("月份", ("金额",))
    assert document.table.frame.set_index(["科室", "月份"])["金额"]["外科", pd.Timestamp("2024-02-01")] == 137
