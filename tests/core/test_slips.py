import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.plan import make_plan
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe
from nnstudio.sdk import StepChoice


def table(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    return pd.DataFrame({"x": x, "y": 450 + 10 * x + rng.normal(size=rows), "z": 5 - x + rng.normal(size=rows)})


def plan(frame, targets=("y",), **recipe):
    return make_plan(from_frame(frame), Recipe(targets=targets, **recipe))


@pytest.mark.parametrize("slips", [{16: 44523.0}, {16: -9999.0, 50: 4.5e5, 51: 4.6e7}])
def test_a_lost_decimal_point_gives_the_model_of_the_other_rows_and_names_its_cell(slips):
    slipped, blank = table(), table()
    slipped.loc[list(slips), "y"], blank.loc[list(slips), "y"] = list(slips.values()), np.nan
    ours, clean = (nnstudio.train(each, target="y", ignore="z", model="ridge") for each in (slipped, blank))
    assert ours.scores == clean.scores
    assert ours.scores["y"]["rmse"] < 1.2
    assert sum("so far from all the rest" in note for note in ours.notes) == len(slips)
    assert any("“y” in row 17 is" in note for note in ours.notes)
    assert not any("Rows with no" in note for note in ours.notes)


def test_the_other_targets_of_that_row_still_train():
    frame = table()
    frame.loc[16, "y"] = 44523
    assert np.argwhere(np.isnan(plan(frame, ("y", "z")).Y)).tolist() == [[16, 0]]


@pytest.mark.parametrize(
    "y",
    [
        np.exp(np.random.default_rng(1).normal(size=200) * 1.5),
        np.append(np.zeros(197), [900, 950, 1000]),
        np.append(np.linspace(0, 1, 194), [900, 950, 1000, 1100, 1200, 1300]),
    ],
    ids=["a long tail", "nothing but rare events", "a kind of case"],
)
def test_large_values_that_belong_are_kept(y):
    assert len(plan(table().assign(y=y)).rows) == 200


def test_the_logarithm_keeps_a_value_that_is_right():
    frame = table()
    frame.loc[16, "y"] = 44523
    kept = plan(frame, target_steps=(StepChoice(id="log"),))
    assert (len(kept.rows), kept.warnings) == (200, ())
