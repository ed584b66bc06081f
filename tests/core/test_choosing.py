"""Searches, the leaderboard, the other ways to split, presets and clustering."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio import sdk
from nnstudio.core import engine
from nnstudio.core.comparison import compare
from nnstudio.core.pipeline import prepare
from nnstudio.core.plan import make_plan
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context, registry
from nnstudio.core.settings import with_settings
from nnstudio.core.splits import make_splits
from nnstudio.testing.comparing import saved


class Slope(sdk.Model):
    """Predicts the first input times an option, so the right value is known."""

    id, title, tasks = "slope", "Slope", ("regression",)

    class Options(sdk.Options):
        slope: float = sdk.option(0.0, "Slope", "Times the input.", tune=sdk.Span(-2.0, 2.0))

    def fit(self, data, ctx):
        ctx.check()
        return {}

    def predict(self, state, X):
        return self.options.slope * X[:, :1]


@pytest.fixture
def falling():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    return pd.DataFrame({"x": x, "y": 5 - 3 * x + rng.normal(0, 0.1, 200)})


@pytest.fixture
def clouds():
    rng = np.random.default_rng(0)
    cloud = np.repeat([0, 1, 2], [150, 100, 50])
    return pd.DataFrame({"a": 100 * cloud + rng.normal(0, 5, 300), "b": (cloud == 1) + rng.normal(0, 0.1, 300)})


@pytest.mark.parametrize("search", ["grid", "random", "genetic", "pso", "fish-swarm", "fish-bee"])
def test_a_search_finds_the_best_option_and_the_saved_model_uses_it(install, falling, tmp_path, search):
    install(Slope)
    options = {"tuning.search": search, "tuning.trials": 80, "validation.method": "holdout"}
    nnstudio.train(falling, target="y", model="slope", options=options).save(tmp_path / "p.nnstudio")
    run = nnstudio.load(tmp_path / "p.nnstudio")
    assert run._record.model.options["slope"] == pytest.approx(-1, abs=0.15)
    assert np.std(run.predict(falling).y_predicted - falling.y) < 0.5
    assert [type(view) for view in run._record.result.pictures["search"]] == [sdk.Plot, sdk.Grid]


def test_test_rows_do_not_steer_a_search(install, falling):
    install(Slope)
    settings = {"model": "slope", "tuning.search": "pso", "validation.method": "holdout", "validation.refit": False}
    recipe = with_settings(Recipe(targets=("y",)), settings)
    first = engine.train(from_frame(falling), recipe, new_context())
    falling.loc[first.result.held_out.rows, "y"] *= -50
    second = engine.train(from_frame(falling), recipe, new_context())
    assert saved(first.result.pictures) == saved(second.result.pictures)


def test_stop_during_a_search_delivers_the_best_settings_so_far(install, falling):
    install(Slope)
    ctx = new_context()
    ctx = replace(ctx, listener=lambda progress: progress.plot and setattr(ctx.control, "stop", True))
    recipe = with_settings(
        Recipe(targets=("y",)), {"model": "slope", "tuning.search": "random", "tuning.trials": 10**5}
    )
    run = engine.train(from_frame(falling), recipe, ctx)
    assert len(run.result.pictures["search"][1].rows) == 2 and "stopped" in run.warnings[-1]


def test_a_model_with_nothing_to_search_says_so(falling):
    with pytest.raises(nnstudio.UserError, match="no options to search"):
        nnstudio.train(falling, target="y", options={"tuning.search": "grid"})


def test_compare_all_ranks_on_the_same_rows_and_knows_a_tie(install, falling, monkeypatch):
    install(Slope)
    few = {
        key: cls
        for key, cls in registry()._classes.items()
        if key[0] != "model" or key[1] in ("ridge", "auto", "slope", "logistic")
    }
    monkeypatch.setattr(registry(), "_classes", few)
    run = nnstudio.train(falling, target="y", model="all")
    assert run.leaderboard.Standing.tolist() == ["Best", "Within noise of the best", "Worse"]
    assert run.leaderboard.Model[0] == run._record.title and "Test set" not in run.leaderboard


def test_runs_that_are_sure_and_right_are_a_tie():
    x = np.random.default_rng(0).normal(np.repeat([0, 20], 30))
    table = pd.DataFrame({"x": x, "y": np.repeat(["low", "high"], 30)})
    runs = [nnstudio.train(table, target="y", model=model)._record for model in ("lda", "bp")]
    assert [row[3] for row in compare(runs).rows] == ["Best", "Within noise of the best"]


@pytest.mark.parametrize("count", [7, 80])
def test_no_group_is_on_both_sides_of_any_split(numbers, count):
    table = pd.concat([numbers] * 3, ignore_index=True).assign(unit=np.arange(1200) % count)
    recipe = Recipe(targets=("y",), validation={"method": "groups", "column": "unit"})
    plan = make_plan(from_frame(table), recipe)
    assert "unit" not in plan.inputs
    for split in make_splits(plan, recipe):
        assert not set(table.unit[split.train]) & set(table.unit[split.test])
        data = prepare(plan, split.train, recipe, new_context()).data
        learned, judged = data.split(0.2, np.random.default_rng(0))
        assert len(judged) and not set(data.groups[learned]) & set(data.groups[judged])


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        *(("part", marks) for marks in [("train", "Test "), (0, 1), ("训练", "测试"), ("训练样本", "测试样本")]),
        ("Train/test", ("Training set", "Test set")),
        ("is_train", (1, 0)),
        ("是否训练", ("是", "否")),
    ],
)
def test_a_column_can_mark_the_test_rows(numbers, name, marks):
    table = numbers.assign(**{name: np.repeat(marks, [370, 30])})
    run = nnstudio.train(
        table, target="y", model="ridge", options={"validation.method": "column", "validation.column": name}
    )
    assert run._record.result.held_out.rows.tolist() == list(range(370, 400))


def test_pictures_can_speak_in_the_users_units(numbers):
    recipe = Recipe(targets=("y",))
    data = prepare(make_plan(from_frame(numbers), recipe), np.arange(400), recipe, new_context()).data
    raw = pd.DataFrame(data.user_x(data.X), columns=data.inputs)
    assert raw.a.to_numpy() == pytest.approx(numbers.a.to_numpy())
    assert raw["site = south"].to_numpy() == pytest.approx((numbers.site == "south").to_numpy(float))
    assert data.user_y(data.Y)[:, 0] == pytest.approx(numbers.y.to_numpy())


def test_the_matlab_preset_splits_70_15_15_and_later_options_win(numbers):
    run = nnstudio.train(numbers, target="y", preset="matlab-classic", options={"model.hidden": 4})
    assert len(run._record.result.held_out.rows) == 60 and not run.recipe["validation"]["refit"]
    assert run.recipe["model"]["options"]["hidden"] == [4]


def test_with_no_target_rows_are_clustered_and_profiled(clouds, tmp_path):
    nnstudio.train(clouds).save(tmp_path / "p.nnstudio")
    run = nnstudio.load(tmp_path / "p.nnstudio")
    assert run.task == "clustering" and "3 clearly separate groups" in run.verdict
    assert run.predict(clouds).cluster.tolist() == np.repeat([1, 2, 3], [150, 100, 50]).tolist()
    profile = next(view for view in run._record.result.pictures["clusters"] if isinstance(view, sdk.Grid))
    assert [row[1] for row in profile.rows] == [150, 100, 50]
    assert [row[3] for row in profile.rows] == pytest.approx([0, 100, 200], abs=2)


def test_a_model_that_holds_rows_cannot_be_shared_without_data(numbers, tmp_path):
    with pytest.raises(nnstudio.UserError, match="cannot be saved without them"):
        nnstudio.train(numbers, target="y", model="grnn").save(tmp_path / "p.nnstudio", data=False)
