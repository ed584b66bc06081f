import numpy as np
from PIL import Image

from nnstudio.sdk import Tiles


def save(path, rng, upright):
    """Stripes of any size, in grey or with colour channels."""
    height, width = rng.integers(10, 15, 2)
    stripes = 120 + 100 * np.sin(1.5 * np.indices((height, width))[int(upright)] + rng.uniform(0, 6))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(stripes.astype(np.uint8)).convert(rng.choice(["L", "RGB"])).save(path)


def tiles(tab):
    return [tile for view in tab.views if isinstance(view, Tiles) for tile in view.items]


def test_from_a_folder_of_pictures_to_filters_and_a_new_picture(robot, tmp_path):
    rng = np.random.default_rng(0)
    for number in range(20):
        save(tmp_path / "stripes" / ("lying", "upright")[number % 2] / f"{number}.png", rng, number % 2)
    save(tmp_path / "new.png", rng, True)
    robot.drop(tmp_path / "stripes")
    robot.settle()
    robot.click("Train")
    robot.wait(lambda: robot.window.page_name == "results")
    assert [tile.pixels.shape for tile in tiles(robot.open_tab("model"))[:16]] == [(3, 3, 1)] * 16
    robot.go("use")
    tab = robot.open_tab("classify-picture")
    robot.drop(tmp_path / "new.png")
    robot.wait(lambda: tiles(tab))
    assert "upright" in tiles(tab)[0].caption
