import numpy as np
from PIL import Image

from nnstudio.testing.runs import trained_example
from nnstudio_plugins.domains.detection import drawn


def test_a_dropped_picture_gets_boxes_that_follow_the_thresholds(robot, tmp_path):
    pixels = drawn.drawing((200, 150), [(20, 30, 40), (120, 60, 54)], np.random.default_rng(3))
    Image.fromarray(pixels).resize((1000, 750)).save(tmp_path / "two.jpg")
    robot.window.space.document.open(trained_example("face-detection"))
    robot.go("use")
    tab = robot.open_tab("find")
    robot.drop(tmp_path / "two.jpg")
    robot.wait(lambda: tab.views and tab.views[0].items[0].caption == "two.jpg")
    boxes = sorted(row[1:4] for row in tab.views[2].rows)
    assert np.allclose(boxes, [(100, 150, 200), (600, 300, 270)], atol=30)
    for name in ("upper", "lower"):
        (bar := tab.controls.fields[name].bar).setValue(bar.maximum())
    robot.wait(lambda: not tab.views[0].items[0].boxes)
