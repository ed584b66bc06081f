import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.analysing import respond
from nnstudio.sdk import Entry, Event, Grid, UserError


def after(run, *cells, id="bands"):
    project = respond(run._study(), "grades", Event(id, tuple(Entry(*cell) for cell in cells)))[0]
    return type(run)(project, run._record)


def grid(run, id):
    return next(view for view in run.analyse(id) if isinstance(view, Grid))


def test_typed_bands_grade_the_predictions(numbers, tmp_path):
    run = nnstudio.train(numbers, target="y", model="ridge")
    assert "grade" not in run.predict(numbers)
    run = after(run, (0, 1, "60"), (1, 1, "55"), (3, 0, "Top"), (3, 1, "62"))
    run.save(tmp_path / "copy.nnstudio", data=False)
    found = nnstudio.load(tmp_path / "copy.nnstudio").predict(numbers)
    expected = pd.cut(found["y_predicted"], [0, 55, 60, 62, 99], right=False, labels=["Low", "Medium", "High", "Top"])
    assert list(found["grade"]) == list(expected)
    assert set(found["grade_band"][found["grade"] == "High"]) == {"60 to under 62"}
    assert set(after(run, (1, 0, ""), (3, 0, "")).predict(numbers)["grade"]) == {"Medium", "Top"}
    assert "grade" not in after(run, id="reset").predict(numbers)


def test_both_kinds_of_error_agree_with_the_scores_at_one_half(classes):
    run = after(nnstudio.train(classes, target="grade", model="logistic"), (0, 1, "50"), (1, 1, "10%"))
    scores, rows = run.scores["grade"], grid(run, "grades").rows
    assert rows[0][-2:] == (f"{scores['misses']:.1%}", f"{scores['false_alarms']:.1%}")
    assert rows[1][1].value == "10"


@pytest.mark.parametrize(
    "cells", [[(0, 1, "150")], [(0, 1, "x")], [(0, 1, "20"), (1, 1, "20")], [(0, 0, ""), (1, 0, "")], [(3, 0, "Top")]]
)
def test_impossible_bands_are_refused(classes, cells):
    run = nnstudio.train(classes[:60], target="grade", model="logistic")
    with pytest.raises(UserError):
        after(run, *cells)


@pytest.fixture
def kinds():
    rng = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2], [150, 100, 50])
    table = pd.DataFrame(6 * np.eye(3)[kind] + rng.normal(size=(300, 3)), columns=["calls", "data", "texts"])
    return table.assign(left=(rng.random(300) < 0.05 + 0.25 * kind).astype(int)), kind


@pytest.mark.parametrize("method", ["som", "kmeans"])
def test_segments_find_planted_kinds_and_their_rates(kinds, method):
    table, kind = kinds
    options = {"segments.count": 3, "segments.method": method, "segments.mark": True}
    run = nnstudio.train(table, target="left", model="logistic", options=options)
    assert list(run.predict(table)["segment"]) == list(kind + 1)
    rows = grid(run, "segments").rows
    assert [row[2] for row in rows] == [f"{rate:.1%}" for rate in table["left"].groupby(kind).mean()]
    assert rows[2][3].startswith("texts is high")


def test_a_copy_without_data_still_tells_a_customers_segment(kinds, tmp_path):
    run = nnstudio.train(kinds[0], target="left", domain="customer-segments", model="logistic")
    run.save(tmp_path / "copy.nnstudio", data=False)
    assert nnstudio.load(tmp_path / "copy.nnstudio").predict(kinds[0]).equals(run.predict(kinds[0]))


def test_the_first_bands_are_thirds_even_of_a_narrow_range(numbers):
    run = nnstudio.train(numbers.assign(y=1000 + numbers["y"] / 10), target="y", model="ridge")
    assert [row[2] for row in grid(run, "grades").rows[:3]] == pytest.approx([len(numbers) / 3] * 3, rel=0.25)


def test_a_band_typed_with_a_percent_sign_is_in_the_target_s_own_unit(numbers):
    run = after(nnstudio.train(numbers, target="y", model="ridge"), (0, 1, "60%"))
    assert grid(run, "grades").rows[0][1].value == "60"
