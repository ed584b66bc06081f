import numpy as np
import pandas as pd

from nnstudio.sdk import Figures, Note


def test_an_engineer_types_a_limit_and_reads_the_time_left(robot, begin, tmp_path):
    days = np.arange(1, 41)
    table = pd.DataFrame(
        {"日期": pd.date_range("2025-01-01", periods=40), "振动": 2 + 0.1 * days + 0.002 * np.sin(days)}
    )
    table.to_csv(tmp_path / "pump.csv", index=False)
    begin(tmp_path / "pump.csv", "Remaining life")
    robot.click("Train")
    robot.settle()
    robot.go("use")
    tab = robot.open_tab("time-left")
    assert isinstance(tab.views[0], Note) and "Type the limit" in tab.views[0].text
    robot.type(tab.controls.fields["limit"], "7.95")
    robot.settle()
    assert (
        next(view for view in robot.open_tab("time-left").views if isinstance(view, Figures)).items[0].value
        == "20 days"
    )
