import numpy as np
from PIL import Image

from nnstudio.gui.runs_panel import RunsPanel
from nnstudio.testing.runs import trained_example
from nnstudio_plugins.domains.detection import drawn
from nnstudio_plugins.domains.detection.windows import overlap


def test_a_dropped_picture_gets_boxes_that_follow_the_thresholds(robot, tmp_path):
    pixels = drawn.drawing((200, 150), [(20, 30, 40), (120, 60, 54)], np.random.default_rng(3))
    Image.fromarray(pixels).resize((1000, 750)).save(tmp_path / "two.jpg")
    robot.window.space.document.open(trained_example("face-detection"))
    robot.go("use")
    tab = robot.open_tab("find")
    robot.drop(tmp_path / "two.jpg")
    robot.wait(lambda: tab.views and tab.views[0].items[0].caption == "two.jpg")
    boxes = np.array([row[1:5] for row in tab.views[2].rows])
    assert len(boxes) == 2
    assert all(overlap(boxes, box).max() > 0.6 for box in np.array([(100, 150, 200, 200), (600, 300, 270, 270)]))
    for name in ("upper", "lower"):
        (bar := tab.controls.fields[name].bar).setValue(bar.maximum())
    robot.wait(lambda: not tab.views[0].items[0].boxes)


def test_a_detectors_run_says_what_it_finds_and_what_to_try_next(robot):
    robot.window.space.document.open(project := trained_example("face-detection"))
    robot.go("results")
    _, _, rate, alarms, _ = robot.open_tab("detector-stages").views[0].rows[0]
    assert robot.window.findChild(RunsPanel).list.item(0).text().endswith(f"Finds {rate}, {alarms} false")
    assert "false alarms" in project.run.result.learning[0].stop_reason
