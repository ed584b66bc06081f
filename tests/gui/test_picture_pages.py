import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import nnstudio
from nnstudio.sdk import Plot, Tiles
from nnstudio_plugins.domains.vehicles import BODIES, side_view


def test_side_views_from_a_folder_to_one_new_picture(robot, tmp_path):
    rng = np.random.default_rng(1)
    for name in ("Car", "Bus"):
        (tmp_path / "views" / name).mkdir(parents=True)
        for number in range(35):
            Image.fromarray(side_view(*BODIES[name], rng)).save(tmp_path / "views" / name / f"{number}.png")
    robot.window.files.open(tmp_path / "views", "vehicle-type")
    robot.settle()
    browser = robot.page.browser
    robot.page.tabs.setCurrentWidget(browser)
    robot.settle()
    assert [tile.caption for tile in browser.board.widgets[0].view.items] == ["Bus", "Car"] * 30
    robot.click("Next", browser)
    robot.settle()
    (card,) = browser.board.widgets
    assert len(card.view.items) == 10 and not browser.later.isEnabled()
    QTest.mouseDClick(card.body, Qt.MouseButton.LeftButton, pos=QPoint(40, 20))
    assert robot.page.sheet.isVisible() and robot.page.sheet.selected()[0].tolist() == [card.view.items[0].row]

    robot.expect_dialog(robot.file_named(tmp_path / "saved.zip"))
    robot.click("Save this table as a file")
    robot.settle()
    assert nnstudio.read(tmp_path / "saved.zip")["Class"].value_counts().to_dict() == {"Bus": 35, "Car": 35}

    robot.go("model")
    robot.pick(robot.page.picker, "Linear discriminant (fitcdiscr)")
    robot.click("Train")
    robot.settle()
    robot.go("use")
    tab = robot.open_tab("classify-picture")
    Image.fromarray(side_view(*BODIES["Bus"], rng)).resize((400, 200)).save(tmp_path / "new.jpg")
    robot.drop(tmp_path / "new.jpg")
    robot.settle()
    answer, picture, chances = tab.views
    assert picture.items[0].caption in answer.text
    assert isinstance(picture, Tiles) and picture.items[0].caption.startswith("Bus")
    assert isinstance(chances, Plot) and chances.categories == ("Bus", "Car")
