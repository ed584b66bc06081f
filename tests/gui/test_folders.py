import numpy as np
import pandas as pd
from PIL import Image

import nnstudio
from nnstudio.gui.reading import dropped


def pictures(root):
    for name in ("cat/1.png", "cat/2.png", "dog/1.png", "fox/1.png"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (9, 9), 90).save(root / name)
    return root


def test_a_folder_of_pictures_opens_in_its_own_kind_of_job(robot, tmp_path):
    robot.expect_dialog(robot.file_named(pictures(tmp_path / "pets")))
    robot.click("Open a folder…")
    robot.settle()
    document = robot.window.space.document
    assert (len(document.table.frame), document.recipe.domain_id) == (4, "image-classes")
    robot.click("Reading options")
    assert set(robot.page.reading.fields) == {("picture_side",), ("classes",)}


def test_only_the_folders_that_were_dropped_are_read_and_reloaded(robot, tmp_path):
    root = pictures(tmp_path / "pets")
    robot.window.files.open(dropped([root / "cat", root / "fox"]))
    robot.settle()
    robot.click("Reload")
    robot.settle()
    assert list(robot.window.space.document.table.frame["Class"]) == ["cat", "cat", "fox"]


def test_choosing_a_kind_of_job_gathers_the_open_table_in_one_step(robot, begin, tmp_path):
    pd.DataFrame(np.random.default_rng(0).normal(size=(2048, 2)), columns=["good", "worn"]).to_csv(tmp_path / "a.csv")
    begin(tmp_path / "a.csv", "Recording classes")
    document = robot.window.space.document
    assert list(document.table.frame["Class"]) == ["good"] * 16 + ["worn"] * 16
    document.undo()
    assert (len(document.table.frame), document.recipe.domain_id) == (2048, None)


def test_a_blank_sheet_for_recordings_can_be_filled_in(robot, tmp_path):
    robot.expect_dialog(robot.file_named(tmp_path / "blank.xlsx"))
    robot.window.files.save_blank_sheet("gas-regulator-fault")
    robot.settle()
    sheet = pd.read_excel(tmp_path / "blank.xlsx", engine="openpyxl")
    samples = [name for name in sheet if str(name).isdigit()]
    values = np.random.default_rng(0).normal(size=(2, 288)).round(3)
    filled = pd.DataFrame(values, columns=samples).reindex(columns=sheet.columns).assign(Class=["good", "leak"])
    filled.to_csv(tmp_path / "filled.csv", index=False)
    frame = nnstudio.read(tmp_path / "filled.csv", holds="recordings")
    np.testing.assert_array_equal([cell.samples for cell in frame["Recording"]], values)
