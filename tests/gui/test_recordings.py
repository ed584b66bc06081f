import numpy as np

from nnstudio.sdk import Note
from nnstudio_plugins.domains.signals.examples import regulator_days


def test_from_folders_of_days_to_a_diagnosis_of_a_dropped_one(robot, tmp_path):
    days = regulator_days(["Normal", "Dirty valve"] * 16, np.random.default_rng(0))
    for cell, state in zip(days["Recording"], days["Class"], strict=True):
        (folder := tmp_path / "days" / state).mkdir(parents=True, exist_ok=True)
        np.savetxt(folder / f"{cell.name}.csv", cell.samples, "%.3f")
    creeping = max(days["Recording"], key=lambda cell: cell.samples.max() - np.median(cell.samples)).samples
    np.savetxt(tmp_path / "today.csv", creeping, "%.3f")
    np.savetxt(tmp_path / "pascals.csv", 1000 * creeping, "%.0f")
    robot.drop(tmp_path / "days")
    robot.settle()
    robot.click("Train")
    robot.wait(lambda: robot.window.page_name == "results")
    robot.go("use")
    tab = robot.open_tab("diagnose")

    def says(words):
        return any(words in view.text for view in tab.views if isinstance(view, Note))

    robot.drop(tmp_path / "today.csv")
    robot.wait(lambda: says("Dirty valve"), 20)
    robot.drop(tmp_path / "pascals.csv")
    robot.wait(lambda: says("Unknown"), 20)
    assert says("check the gain and the unit")
