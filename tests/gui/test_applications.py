import numpy as np

from nnstudio.render.dials import DialCard
from nnstudio.sdk import Plot
from nnstudio_plugins.domains.processes.weld import WeldBead


def test_from_a_file_of_welds_to_a_bead_that_follows_a_slider(robot, begin, tmp_path):
    WeldBead().example().table[:20].to_csv(tmp_path / "welds.csv", index=False)
    begin(tmp_path / "welds.csv", "Weld bead shape")
    robot.click("Train")
    robot.wait(lambda: robot.window.page_name == "results")
    robot.go("use")
    tab = robot.open_tab("bead")

    def width():
        plot = next(view for view in tab.views if isinstance(view, Plot))
        return np.ptp(next(each.x for each in plot.series if each.style == "line"))

    before = width()
    next(card for card in tab.findChildren(DialCard) if "speed" in card.dial.name).slider.setValue(0)
    robot.wait(lambda: width() != before, 10)
    assert width() > before + 0.5  # a slower torch puts in more heat
