import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import nnstudio
from nnstudio.core.registry import new_context
from nnstudio_plugins.domains.credit.bands import find_bands
from nnstudio_plugins.domains.credit.ratios import Ratios
from nnstudio_plugins.domains.credit.scorecard import PENALTY, fit_weights

QUIET = {"cut-off.reasons": "never"}


def risks_along(run, rows, name, values):
    swept = rows.loc[rows.index.repeat(len(values))].assign(**{name: np.tile(values, len(rows))})
    return run.predict(swept, options=QUIET).probability_bad.to_numpy().reshape(len(rows), -1)


@pytest.mark.parametrize("count", [10, 150])  # few rows and many are worked out in different precisions
def test_required_directions_hold_for_every_applicant_even_against_the_data(run, accounts, count):
    rows = accounts(count, seed=3)
    rows.loc[::3, "debt"] *= 50
    for name, values in {"age": np.arange(-20, 150.0), "income": np.geomspace(1e8, 1, 100)}.items():
        risks = risks_along(run, rows, name, values)
        assert np.diff(risks).min() >= -1e-15 and (risks[:, -1] > risks[:, 0]).all()


def test_the_scorecard_keeps_directions_too_and_other_models_say_that_they_do_not(accounts, train):
    table, roles, ages = accounts(), {"raises_risk": "age"}, np.arange(20, 70.0)
    assert np.diff(risks_along(train(table, preset="scorecard"), table[:5], "age", ages)).min() < 0
    assert np.diff(risks_along(train(table, preset="scorecard", roles=roles), table[:5], "age", ages)).min() >= 0
    assert "does not keep the required directions" in train(table, preset="logistic", roles=roles).notes[0]
    with pytest.raises(nnstudio.UserError, match="removes or mixes it"):
        train(table, roles=roles, options={"steps": ["woe"]})


def test_weights_of_evidence_and_information_value_follow_the_textbook():
    counts = {"a": (900, 100), "b": (600, 400), None: (250, 250)}
    column = pd.Series([k for k, (g, b) in counts.items() for _ in range(g + b)], dtype="category", name="x")
    bands = find_bands(column, np.concatenate([np.repeat([False, True], each) for each in counts.values()]))
    shares = np.array(list(counts.values())) / [1750, 750]
    evidence = np.log(shares[:, 0] / shares[:, 1])
    found = bands.evidence[bands.slots(pd.Series([*counts, "new"], dtype="category"))]
    assert found == pytest.approx([*evidence, 0], abs=0.01)
    assert bands.information == pytest.approx((shares[:, 0] - shares[:, 1]) @ evidence, rel=0.01)


def test_the_scorecard_regression_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 3))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y = X @ [1, -0.5, 0.7] + rng.logistic(size=800) > 1
    theirs = LogisticRegression(C=1 / PENALTY, tol=1e-9).fit(X, y)
    assert fit_weights(X, y.astype(float), new_context())["weights"] == pytest.approx(theirs.coef_[0], abs=1e-3)


def test_a_telling_ratio_is_found_and_none_in_noise():
    rng = np.random.default_rng(0)
    columns = pd.DataFrame(np.exp(rng.normal(size=(3000, 6))), columns=list("abcdef"))

    def pairs(risk):
        targets = pd.DataFrame({"y": pd.Categorical.from_codes((rng.random(3000) < risk).astype(int), ["0", "1"])})
        return Ratios().fit(columns, targets, new_context())["pairs"]

    assert set(pairs(np.where(np.abs(np.log(columns.b / columns.e)) < 0.3, 0.6, 0.1))[0]) == {"b", "÷", "e"}
    assert pairs(0.2) == []


@pytest.mark.parametrize("preset", [None, "scorecard"])
def test_the_exported_program_gives_the_same_decisions(accounts, train, tmp_path, preset):
    run = train(accounts(1000), preset=preset, options={"domain.true_rate": 5, "credit-grades.scale": "320-800"})
    run.export("python", tmp_path / "model.py")
    rows = accounts(60, seed=2).drop(columns="y")
    theirs, ours = runpy.run_path(str(tmp_path / "model.py"))["predict"](rows.to_dict("list")), run.predict(rows)
    assert np.allclose(theirs["probability_bad"], ours.probability_bad, atol=1e-6)
    assert all(list(theirs[name]) == list(ours[name]) for name in ("score", "grade", "decision"))


def test_the_comparison_trains_the_classic_set_ups(accounts, train):
    board = train(accounts(1000), preset="all").leaderboard
    assert len(board) == 6 and board["AUC"].astype(float).min() > 0.6
