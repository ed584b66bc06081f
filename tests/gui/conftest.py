import gc

import pytest
from PySide6.QtCore import QEvent

from nnstudio.gui.robot import Robot
from nnstudio.gui.window import Window


@pytest.fixture
def launch(qapp, qtbot):
    """Opens windows. As in the program, garbage is collected only in this thread."""
    robots = []

    def start():
        window = Window()
        window.resize(1366, 728)
        window.show()
        window.activateWindow()
        robots.append(Robot(window))
        robots[-1].settle()
        return robots[-1]

    gc.disable()
    yield start
    for robot in robots:
        robot.window.space.document.open(None)
        robot.settle()
        robot.window.close()
        robot.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()


@pytest.fixture
def robot(launch):
    return launch()


@pytest.fixture
def opened(robot, numbers, tmp_path):
    """A window on a table whose target has been clicked."""
    numbers.to_csv(tmp_path / "data.csv", index=False)
    robot.drop(tmp_path / "data.csv")
    robot.settle()
    robot.click_column("y")
    return robot


@pytest.fixture
def trained(opened):
    opened.go("model")
    opened.pick(opened.page.picker, "BP network")
    opened.click("Train")
    opened.settle()
    return opened


@pytest.fixture
def begin(robot):
    """Opens a file, and chooses the kind of job."""

    def begin(path, job):
        robot.drop(path)
        robot.settle()
        robot.click("Kind of job")
        robot.pick(robot.page.job.picker, job)
        robot.settle()

    return begin
