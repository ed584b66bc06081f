import numpy as np

from nnstudio.render.dials import DialCard
from nnstudio.sdk import Plot
from nnstudio_plugins.domains.processes.boiler import BoilerCombustion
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


def test_the_goal_follows_the_boiler_result_that_is_chosen(robot, begin, tmp_path):
    BoilerCombustion().example().table[:60].to_csv(tmp_path / "boiler.csv", index=False)
    begin(tmp_path / "boiler.csv", "Boiler combustion")
    robot.go("model")
    robot.pick(robot.page.picker, "Linear regression")
    robot.click("Train")
    robot.settle()
    robot.go("use")
    tab = robot.open_tab("optimise")

    def after(option, text):
        """The goal that is shown, and the efficiency and carbon that are reached."""
        robot.pick(tab.controls.fields[option], text)
        robot.settle()
        reached = [float(row[1].value.split()[0]) for row in tab.board.grid("outputs").cells.grid.rows]
        return tab.controls.fields["goal"].currentText(), *reached

    goal, _, least = after("output", "Unburnt carbon (%)")
    assert goal == "As low as possible"
    _, poor, most = after("goal", "As high as possible")
    assert after("goal", "As low as possible")[2] == least < most
    goal, efficiency, _ = after("output", "Efficiency (%)")
    assert goal == "As high as possible" and efficiency > poor
    robot.pick(robot.open_tab("profiler").controls.fields["target"], "Unburnt carbon (%)")
    robot.open_tab("optimise")
    assert tab.controls.fields["output"].currentText() == "Efficiency (%)"
