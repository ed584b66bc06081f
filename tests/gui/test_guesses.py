"""Required columns whose headings say nothing."""

import pandas as pd
import pytest

from nnstudio.sdk import Setup
from nnstudio_plugins.domains.dam import simulation
from nnstudio_plugins.domains.hospital.reading.guessing import likely_amounts


def test_a_dams_coded_columns_are_guessed_openly_and_can_be_undone(robot, begin, tmp_path):
    instruments = {"K7": simulation.Instrument(30, -8, 25, 0.2), "K9": simulation.Instrument(12, -3, 60, 0.1)}
    table = simulation.dam(instruments, years=4, every=10, seed=2)
    air = table.pop(next(name for name in table if "temperature" in name.lower()))
    table.assign(inside=air.ewm(halflife=20).mean(), S1=air, S2=air - 3).to_csv(tmp_path / "dam.csv", index=False)
    begin(tmp_path / "dam.csv", "Dam deformation")
    document = robot.window.space.document
    assert document.recipe.targets == ("K7", "K9") and document.recipe.roles["air_temperature"] == ("S1",)
    assert "“S1”, but “S2” may suit better" in robot.page.guesses.text() and robot.window.train.isEnabled()
    robot.window.menus.actions["undo"].trigger()
    robot.settle()
    assert not document.recipe.targets and not robot.page.guesses.text()


@pytest.mark.parametrize(
    ("others", "amounts"),
    [
        ({"late": [3, 4], "admitted": [20, 30]}, ("seen",)),
        ({"late": [3, 4], "GBP": [9000, 9500]}, ("GBP",)),
        ({"GBP": [9000, 9500], "A": [1.5, 2.5]}, ()),
    ],
)
def test_a_hospital_forecasts_its_workload_only_if_nothing_could_be_money(others, amounts):
    assert likely_amounts(pd.DataFrame({"seen": [100, 120], **others}), Setup(roles={"visits": ("seen",)})) == amounts
