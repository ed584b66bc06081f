from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core import engine
from nnstudio.core.intervals import margin, unseen_margins
from nnstudio.core.plan import make_plan
from nnstudio.core.project import Project
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context
from nnstudio.core.settings import with_settings
from nnstudio.core.splits import make_splits
from nnstudio.sdk import Cancelled, Model
from nnstudio.testing.comparing import saved


def train(frame, ctx=None, **settings):
    settings = {"targets": ["y"], "model": "bp"} | {key.replace("__", "."): value for key, value in settings.items()}
    return engine.train(from_frame(frame), with_settings(Recipe(), settings), ctx or new_context())


def pressing(button, when):
    """A context in which the user presses Stop or Cancel once `when(progress)` holds."""
    ctx = new_context()
    return replace(ctx, listener=lambda progress: when(progress) and setattr(ctx.control, button, True))


def test_auto_beats_the_linear_baseline_on_a_curve(numbers):
    run = nnstudio.train(numbers, target="y")
    assert run.scores["y"]["rmse"] < 0.3 * run.baselines["Linear regression"]["y"]["rmse"]
    assert "better than “Linear regression”" in run.verdict


def test_several_targets_are_scored_in_their_own_units(numbers):
    run = nnstudio.train(numbers.assign(z=1e6 * numbers.a**2), target=["y", "z"], model="bp")
    assert min(run.scores["y"]["r2"], run.scores["z"]["r2"]) > 0.95
    assert run.scores["z"]["rmse"] > 100 * run.scores["y"]["rmse"]


@pytest.mark.parametrize("model", ["auto", "bp"])
@pytest.mark.parametrize("target", ["y", "grade"])
def test_changing_test_rows_changes_nothing_that_was_fitted(mixes, model, target):
    frame = mixes[["a", "b", "site", target]]
    settings = {"targets": [target], "model": model, "validation__method": "holdout", "validation__refit": False}
    first = train(frame, **settings)
    changed, test = frame.copy(), first.result.held_out.rows
    changed.loc[test, ["a", "b", "site"]] = [1e6, np.nan, "elsewhere"]
    if target == "y":
        changed.loc[test, "y"] *= -7
    second = train(changed, **settings)
    assert saved([first.state, first.preparation, first.inputs]) == saved(
        [second.state, second.preparation, second.inputs]
    )
    assert first.result.scores != second.result.scores


def test_same_seed_same_run_and_another_seed_another(numbers):
    first, again, other = (train(numbers, seed=seed) for seed in (3, 3, 4))
    assert saved(first.state) == saved(again.state) != saved(other.state)
    assert first.result.scores == again.result.scores


def test_cross_validation_scores_every_row_once_and_keeps_class_shares(classes):
    plan = make_plan(from_frame(classes), Recipe(targets=("grade",)))
    splits = make_splits(plan, Recipe())
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(400))
    assert np.ptp([plan.Y[split.test, 0].sum() for split in splits]) <= 1
    assert not any(np.intersect1d(split.train, split.test).size for split in splits)


@pytest.mark.parametrize("method", ["holdout", "kfold"])
def test_with_a_time_column_tests_lie_after_training(numbers, method):
    days = np.random.default_rng(0).integers(0, 90, 400)
    recipe = Recipe(targets=("y",), time="day", validation={"method": method})
    plan = make_plan(from_frame(numbers.assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"))), recipe)
    for split in make_splits(plan, recipe):
        assert days[plan.rows[split.train]].max() < days[plan.rows[split.test]].min()


@pytest.mark.parametrize("count", [12, 30, 500])
def test_intervals_hold_95_percent_of_new_errors(count):
    rng = np.random.default_rng(0)
    held = np.mean([np.mean(np.abs(rng.normal(size=200)) <= margin(rng.normal(size=count))) for _ in range(400)])
    assert held == pytest.approx(0.95, abs=0.01)


def test_measured_coverage_falls_when_errors_grow_with_time():
    errors = np.random.default_rng(0).normal(size=1000) * np.repeat([1, 1, 1, 1, 10], 200)
    assert np.mean(np.abs(errors) <= unseen_margins(errors)) < 0.87


def test_stop_delivers_the_best_weights_with_their_own_scores(numbers):
    ctx = pressing("stop", lambda progress: progress.learning and len(progress.learning.history) > 3)
    run = train(numbers, ctx, model__trainer="adam", model__epochs=10**6, model__max_fail=0)
    assert "stopped this run" in run.warnings[0] and "You stopped" in run.result.learning[0].stop_reason
    held = run.result.held_out
    predicted = (
        nnstudio.Run(Project(from_frame(numbers), run.recipe, (run,)), run).predict(numbers.iloc[held.rows]).y_predicted
    )
    assert predicted.to_numpy() == pytest.approx(held.predicted[:, 0])


def test_stop_while_finishing_delivers_the_model_that_was_scored(numbers):
    ctx = pressing("stop", lambda progress: progress.learning and "Finishing on all rows" in progress.stages)
    stopped = train(numbers, ctx, validation__method="holdout")
    assert saved(stopped.state) == saved(train(numbers, validation__method="holdout", validation__refit=False).state)


@pytest.mark.parametrize(("button", "when"), [("cancel", lambda p: p.learning), ("stop", lambda p: True)])
def test_cancel_or_a_stop_before_any_learning_gives_no_run(numbers, button, when):
    with pytest.raises(Cancelled):
        train(numbers, pressing(button, when))


def test_noise_gets_a_warning(numbers):
    noise = numbers.assign(y=np.random.default_rng(5).normal(size=400))
    assert "no better than guessing" in nnstudio.train(noise, target="y", model="ridge").notes[0]


class Crashing(Model):
    id, title = "crashing", "Crashing model"

    def fit(self, data, ctx):
        raise ZeroDivisionError("oops")

    def predict(self, state, X):
        return np.full((len(X), 1), np.nan)


class NotANumber(Crashing):
    id = "nan"

    def fit(self, data, ctx):
        return {}


@pytest.mark.parametrize(("model", "words"), [("crashing", "“Crashing model” failed.*oops"), ("nan", "not numbers")])
def test_a_faulty_model_is_named(numbers, install, model, words):
    install(Crashing, NotANumber)
    with pytest.raises(nnstudio.UserError, match=words):
        train(numbers, model=model)


def test_a_constant_guess_ranks_nothing_although_it_differs_between_folds():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=63), "y": rng.choice(["bad", "good"], 63, p=[0.2, 0.8])})
    guess = nnstudio.train(table, target="y", model="logistic")._record.result.baselines[-1]
    assert (guess.title, guess.scores["y"]["auc"], guess.scores["y"]["ks"]) == ("Always the usual class", 0.5, 0)
